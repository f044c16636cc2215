//! The faults of files and resources. Each is met, must stay where it is, and is then lifted.

use std::fs::{self, File};

use super::{Random, Soak, summarise};
use crate::support::faults::open_descriptors;
use crate::support::*;

type Fault = fn(&mut Soak, &mut Random);

/// They take turns, so that a short run meets them all.
const FAULTS: [Fault; 6] = [
    Soak::pipe_among_sessions,
    Soak::damaged_entry,
    Soak::no_descriptors,
    Soak::abandoned_reads,
    Soak::full_disk,
    Soak::hung_folder,
];

impl Soak {
    pub fn suffer_fault(&mut self, round: u64, random: &mut Random) {
        FAULTS[round as usize % FAULTS.len()](self, random);
    }

    fn pipe_among_sessions(&mut self, random: &mut Random) {
        let sound = self.sandbox.session("app").user("sound").save();
        let pipe = sound.with_file_name("pipe.jsonl");
        self.sandbox.run(self.sandbox.command("mkfifo").arg(&pipe)).success();
        assert!(self.sandbox.pictl(["sessions", "--json"]).success().stdout.contains("sound"));
        self.carry_on_despite("pipe.jsonl", random);
        fs::remove_file(pipe).unwrap();
    }

    fn damaged_entry(&mut self, random: &mut Random) {
        let entry = self.sandbox.write(self.sandbox.pictl_home().join("state/restore/damaged.json"), "{");
        self.sandbox.connect().call("restore.list", json!({}));
        self.carry_on_despite("damaged.json", random);
        fs::remove_file(entry).unwrap();
    }

    fn no_descriptors(&mut self, random: &mut Random) {
        let at = self.add_instance("finished");
        let mut socket = self.sandbox.connect();
        socket.call("hello", json!({}));
        let _shortage = self.sandbox.take_descriptors(self.daemon.pid());
        self.instances[at].change_state(random);
        let row = socket.call("instances.get", json!({"target": self.instances[at].fake.id}));
        assert_eq!(state(&row), "unknown/stale");
        assert!(socket.try_call("restore.list", json!({})).is_err());
    }

    fn abandoned_reads(&mut self, random: &mut Random) {
        let at = self.add_instance("running/tool");
        let endless = self.sandbox.session("huge").save();
        File::options().write(true).open(&endless).unwrap().set_len(1 << 40).unwrap();
        let is_searched = || open_descriptors(self.daemon.pid()).contains(&endless);

        let mut socket = self.sandbox.connect();
        for _ in 0..=random.below(4) {
            socket.request("sessions.list", json!({"cwd": self.sandbox.folder("huge"), "search": "needle"}));
        }
        for _ in 0..200 + random.below(100) {
            socket.request("instances.wait", json!({"target": self.instances[at].fake.id}));
        }
        wait_until("a search to begin", is_searched, |searched| *searched);
        drop(socket);
        wait_until("the searches to stop", is_searched, |searched| !searched);
        fs::remove_file(endless).unwrap();
    }

    fn full_disk(&mut self, random: &mut Random) {
        let at = self.add_instance("running/tool");
        let _full = self.sandbox.fill_disk(self.daemon.pid());
        assert_eq!(self.sandbox.pictl(["mute", &self.instances[at].fake.id]).code, 1);
        self.carry_on_despite("attention.json", random);
    }

    fn hung_folder(&mut self, random: &mut Random) {
        self.sandbox.session("app").user("sound").save();
        self.sandbox.session("mounted").user("lost").save();
        let _hang = self.sandbox.hang(self.daemon.pid(), &self.sandbox.sessions_of("mounted"));
        let listed = self.sandbox.pictl(["sessions", "--all", "--json"]).success().stdout;
        assert!(listed.contains("sound") && !listed.contains("lost"), "{listed}");
        self.carry_on_despite("-mounted-", random);
    }

    /// A problem names `path`, and the list still follows a change.
    fn carry_on_despite(&mut self, path: &str, random: &mut Random) {
        let problems = || json!(self.sandbox.problems()).to_string();
        wait_until(&format!("{path} to be named"), problems, |problems| problems.contains(path));
        let at = random.below(self.instances.len().max(1));
        if let Some(instance) = self.instances.get_mut(at) {
            instance.change_state(random);
        }
        let expected = self.expected();
        wait_until("the list", || self.sandbox.rows().iter().map(summarise).collect(), |list| expected == *list);
    }
}
