//! Many panes, each with a sleeping process called `pi`, a record whose heartbeat runs, and a connection.

use std::fs::{self, File, FileTimes};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use crate::support::fake::now_ms;
use crate::support::*;

const WINDOWS_PER_CALL: usize = 40;
const HEARTBEAT_BATCHES: usize = 20;

pub struct FakePis {
    pub records: Vec<Value>,
    /// Each Pi's own connection to the daemon.
    pub links: Vec<Socket>,
    pub tmux_pid: u32,
    _heartbeat: mpsc::Sender<()>,
}

impl FakePis {
    pub fn start(sandbox: &Sandbox, count: usize) -> Self {
        let tmux = sandbox.tmux();
        let pi = sandbox.folder("fake").join("pi");
        let started = sandbox.write("started", "");
        fs::copy("/bin/sleep", &pi).unwrap();
        tmux.window("bench");
        // The pane outlives its Pi.
        let script = format!("{} 99999 & echo $TMUX_PANE $! >>{}; wait; read _", pi.display(), started.display());
        for done in (0..count).step_by(WINDOWS_PER_CALL) {
            tmux.run(["new-window", "-d", "sh", "-c", &script, ";"].repeat(WINDOWS_PER_CALL.min(count - done)));
        }
        let lines =
            wait_until("the panes", || fs::read_to_string(&started).unwrap(), |text| text.lines().count() == count);
        let tmux_pid = tmux.pid();
        let record = |(n, line): (usize, &str)| {
            let (pane, pid) = line.split_once(' ').unwrap();
            let id = format!("{:08x}-5c1f-4f0e-9d57-0b6f1c1f3a10", (n as u32).wrapping_mul(0x9e37_79b1));
            let project = format!("project-{n}");
            json!({
                "v": 1, "id": id, "pid": pid.parse::<u32>().unwrap(), "started_at": now_ms(), "status": "waiting", "reason": "editor",
                "status_since": now_ms() - 3_600_000, "cwd": format!("/home/u/{project}"), "project": project, "branch": "main",
                "name": format!("task number {n}"), "model": "mock/m1", "session_id": id, "cost": 0.25,
                "session_file": format!("/home/u/.pi/agent/sessions/--home-u-{project}--/2026-12-25T17-11-17-201Z_{id}.jsonl"),
                "rev": 1, "repo": project, "changes": {"files": 3, "added": 120, "removed": 45}, "agent": "pi",
                "extension_version": env!("CARGO_PKG_VERSION"),
                "context": {"tokens": 11_000, "window": 100_000, "percent": 11.0},
                "tmux": {"socket": tmux.socket, "server_pid": tmux_pid, "pane": pane},
            })
        };
        let records: Vec<Value> = lines.lines().enumerate().map(record).collect();
        for record in &records {
            sandbox.write_record(record);
        }
        sandbox.wait_rows(count);
        let link = |record| {
            let mut link = sandbox.connect();
            link.send_bytes(report_line(record)).unwrap();
            link
        };
        let links = records.iter().map(link).collect();

        let paths: Vec<_> = records.iter().map(|record| sandbox.record_path(record)).collect();
        let (heartbeat, stopped) = mpsc::channel();
        std::thread::spawn(move || {
            let pause = Duration::from_secs(2) / HEARTBEAT_BATCHES as u32;
            let batches = (0..HEARTBEAT_BATCHES)
                .cycle()
                .take_while(|_| stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout));
            for path in batches.flat_map(|batch| paths.iter().skip(batch).step_by(HEARTBEAT_BATCHES)) {
                // Both times, as the extension sets them: Linux reports the mtime alone as a write.
                let times = FileTimes::new().set_accessed(SystemTime::now()).set_modified(SystemTime::now());
                let _ = File::open(path).and_then(|file| file.set_times(times));
            }
        });
        Self { records, links, tmux_pid, _heartbeat: heartbeat }
    }
}

/// What the extension sends ahead of each write of its record.
pub fn report_line(record: &Value) -> String {
    let params = json!({"record": record, "detail": "The upload now retries three times, and all 48 tests pass."});
    format!("{}\n", json!({"jsonrpc": "2.0", "method": "instances.report", "params": params}))
}
