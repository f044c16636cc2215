//! Work that has piled up: a `tell` behind 900 others, and a plan for 1,000 restore entries.

use std::fs;

use crate::measure::{interleave, report, time};
use crate::support::*;

const WAITING: usize = 900;
/// Each round adds a message, and the mailbox holds 1,000.
const TELL_ROUNDS: usize = 41;

pub fn run() {
    for bytes in [200, 2000] {
        tell(bytes);
    }
    restore();
}

/// A profile whose owner has been offered its mail, and is too busy to take it.
struct BusyProfile {
    sandbox: Sandbox,
    /// This process is the owner. It does on the socket what the extension does.
    owner: Socket,
    membership: Value,
    text: String,
}

impl BusyProfile {
    fn new(session_mb: usize, waiting: usize, message_bytes: usize) -> Self {
        let sandbox = Sandbox::bare();
        let prompt = "lorem ipsum ".repeat(50_000 / 12);
        let session = (0..session_mb * 20).fold(sandbox.session("app"), |session, _| session.user(&prompt)).save();
        sandbox.pictl(["profile", "create", "work"]).success();
        let membership = json!({"profile": "work", "instance": "i", "connect": "off", "cwd": "/", "session_file": session, "have": []});
        let mut profile = Self { owner: sandbox.connect(), sandbox, membership, text: "x".repeat(message_bytes) };
        profile.owner.call("seats.open", profile.membership.clone());
        for _ in 0..waiting {
            profile.owner.call("profiles.tell", json!({"profile": "work", "text": profile.text}));
        }
        profile.sync();
        profile
    }

    /// Returns the mail that is offered.
    fn sync(&mut self) -> Value {
        self.owner.call("seats.sync", self.membership.clone())["mail"].take()
    }

    /// The time of one `pictl tell`. The owner then hears of it, which is not timed.
    fn tell(&mut self) -> (f64, Value) {
        let ms = time(self.sandbox.command(program("pictl")).args(["tell", "work", &self.text]));
        (ms, self.sync())
    }

    /// Puts the mail in the owner's session, so that none is waiting.
    fn take(&mut self, mail: &Value) {
        let entry = json!({"type": "custom_message", "details": {"id": mail[0]["id"]}});
        let path = self.membership["session_file"].as_str().unwrap();
        fs::write(path, format!("{}{entry}\n", fs::read_to_string(path).unwrap())).unwrap();
        assert_eq!(self.sync(), json!([]));
    }
}

fn tell(message_bytes: usize) {
    let mut busy = BusyProfile::new(50, WAITING, message_bytes);
    let mut idle = BusyProfile::new(0, 0, message_bytes);
    rustix::fs::sync();
    let mut to_idle = || {
        let (ms, mail) = idle.tell();
        idle.take(&mail);
        ms
    };
    let [behind, alone] = interleave(TELL_ROUNDS, [&mut || busy.tell().0, &mut to_idle]);
    assert_eq!(busy.sandbox.pictl(["profile", "ls", "--json"]).json()[0]["pending"], WAITING + TELL_ROUNDS);
    let measure = format!("`tell` with 900 messages of {message_bytes} bytes waiting, and a 50 MB session");
    report(&measure, "ms", behind.median(), ("with none", alone.median()), Some(2.0));
}

fn restore() {
    let [many, few] = [1000, 100].map(with_entries);
    let plan = |sandbox: &Sandbox| time(sandbox.command(program("pictl")).args(["restore", "--dry-run"]));
    let [longer, shorter] = interleave(15, [&mut || plan(&many), &mut || plan(&few)]);
    report("`restore --dry-run` of 1,000 entries", "ms", longer.median(), ("of 100", shorter.median()), Some(12.0));
}

/// Each entry has a session and a window of its own, on a tmux server that has gone.
fn with_entries(count: usize) -> Sandbox {
    let sandbox = Sandbox::bare();
    for n in 0..count {
        let entry = json!({
            "v": 1, "instance": format!("pi{n}"), "saved_at": 1, "command": [], "flags": [],
            "session_file": sandbox.session("app").user("hello").save(),
            "cwd": sandbox.folder("app"), "agent_dir": sandbox.agent_dir(),
            "tmux": {
                "socket": sandbox.path("tmux/gone"), "server_pid": 4_194_304, "session": "work", "window_index": n,
                "window": "old", "named_by": "user", "pane": format!("%{n}"), "pane_index": 0,
            },
        });
        sandbox.write(sandbox.pictl_home().join(format!("state/restore/{n:016x}.json")), entry.to_string());
    }
    let plan = sandbox.pictl(["restore", "--dry-run", "--json"]).json();
    assert_eq!(plan.as_array().unwrap().iter().filter(|entry| entry["outcome"] == "planned").count(), count);
    sandbox
}
