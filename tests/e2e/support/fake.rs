//! Instances without Pi: a sleeping process, and a record that the test writes for it.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::{Pane, Process, Sandbox, Signal, signal, wait_gone};

/// A fake that is yet to be started.
pub struct FakeBuilder {
    sandbox: Sandbox,
    pane: Option<Pane>,
    program: PathBuf,
    fields: Value,
    reports: bool,
    beats: bool,
}

/// A fake instance. Keep it: once dropped, its heartbeat stops, and outside a pane so does it.
#[must_use]
pub struct Fake {
    sandbox: Sandbox,
    pub pid: u32,
    pub id: String,
    pub record: Value,
    heartbeat: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
    _child: Option<Process>,
}

impl Sandbox {
    /// By default it is outside tmux, `waiting/editor`, and has a heartbeat.
    pub fn fake(&self) -> FakeBuilder {
        let program = "/bin/sleep".into();
        FakeBuilder { sandbox: self.clone(), pane: None, program, fields: json!({}), reports: true, beats: true }
    }

    /// Writes a record in the way that the contract asks: whole, by a rename.
    pub fn write_record(&self, record: &Value) {
        self.folder(self.live_dir());
        let draft = self.write(self.unique_path("record"), record.to_string());
        fs::rename(draft, self.record_path(record)).unwrap();
    }
}

impl FakeBuilder {
    /// Runs it from the pane's shell, and has its record claim the pane.
    pub fn in_pane(self, pane: &Pane) -> Self {
        Self { pane: Some(pane.clone()), ..self }
    }

    /// Gives the process Pi's name in the process table.
    pub fn named_pi(self) -> Self {
        let program = self.sandbox.folder(self.sandbox.unique_path("fake")).join("pi");
        symlink(&self.program, &program).unwrap();
        Self { program, ..self }
    }

    /// Sets fields of the record.
    pub fn with(mut self, fields: Value) -> Self {
        merge(&mut self.fields, fields);
        self
    }

    /// Sets `status` and `reason` from a [`super::state`], such as `running/tool`.
    pub fn state(self, state: &str) -> Self {
        self.with(state_fields(state))
    }

    pub fn without_record(self) -> Self {
        Self { reports: false, beats: false, ..self }
    }

    pub fn without_heartbeat(self) -> Self {
        Self { beats: false, ..self }
    }

    pub fn start(self) -> Fake {
        let sandbox = self.sandbox;
        let mut command = sandbox.command(&self.program);
        command.arg("86400");
        let child = self.pane.is_none().then(|| sandbox.spawn(without_terminal(&mut command)));
        let pid = child.as_ref().map_or_else(|| self.pane.as_ref().unwrap().launch(&command), Process::pid);

        // Scrambled, so that neighbouring pids do not give ids with a common prefix.
        let id = format!("{:08x}-fake", pid.wrapping_mul(0x9e37_79b1));
        let mut record = json!({"v": 1, "id": id, "pid": pid, "started_at": now_ms(), "cwd": sandbox.folder("app")});
        merge(&mut record, state_fields("waiting/editor"));
        if let Some(pane) = &self.pane {
            record["tmux"] = json!({"socket": pane.tmux.socket, "server_pid": pane.tmux.pid(), "pane": pane.id});
        }
        merge(&mut record, self.fields);

        if self.reports {
            sandbox.write_record(&record);
        }
        let heartbeat = self.beats.then(|| start_heartbeat(sandbox.record_path(&record)));
        let id = record["id"].as_str().unwrap().into();
        Fake { sandbox, pid, id, record, heartbeat, _child: child }
    }
}

impl Fake {
    /// Sets fields of the record, and writes it.
    pub fn update(&mut self, fields: Value) {
        merge(&mut self.record, fields);
        self.sandbox.write_record(&self.record);
    }

    pub fn set_state(&mut self, state: &str) {
        self.update(state_fields(state));
    }

    /// Reports the end of one more run: `completed`, `error` or `aborted`.
    pub fn settle(&mut self, outcome: &str) {
        let n = self.record["last_run"]["n"].as_u64().unwrap_or(0) + 1;
        let started_at = self.record["status_since"].clone();
        self.record["last_run"] = json!({"n": n, "outcome": outcome, "started_at": started_at, "ended_at": now_ms()});
        self.set_state(match outcome {
            "completed" => "finished",
            "aborted" => "stopped/cancelled",
            _ => "error",
        });
    }

    #[track_caller]
    pub fn wait_state(&self, wanted: &str) -> Value {
        self.sandbox.wait_state(self.pid, wanted)
    }

    pub fn record_path(&self) -> PathBuf {
        self.sandbox.record_path(&self.record)
    }

    /// One heartbeat, now.
    pub fn beat(&self) {
        touch(&self.record_path()).unwrap();
    }

    /// There is no further beat once this has returned.
    pub fn stop_heartbeat(&mut self) {
        if let Some((stop, thread)) = self.heartbeat.take() {
            drop(stop);
            thread.join().unwrap();
        }
    }

    /// SIGKILL. The record stays behind, as it does after a crash.
    pub fn kill(&mut self) {
        self.stop_heartbeat();
        signal(self.pid, Signal::KILL);
        wait_gone(self.pid);
    }
}

/// It would otherwise be on the terminal that the tests were started from.
#[allow(unsafe_code, reason = "the standard library has no stable way to start a session")]
fn without_terminal(command: &mut Command) -> &mut Command {
    // SAFETY: `setsid` is one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }
}

pub fn now_ms() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_millis().try_into().unwrap()
}

fn touch(record: &Path) -> std::io::Result<()> {
    File::open(record)?.set_modified(SystemTime::now())
}

fn start_heartbeat(record: PathBuf) -> (mpsc::Sender<()>, JoinHandle<()>) {
    let (stop, stopped) = mpsc::channel();
    let thread = thread::spawn(move || {
        while stopped.recv_timeout(Duration::from_secs(2)) == Err(RecvTimeoutError::Timeout) {
            // The test may have removed the file.
            let _ = touch(&record);
        }
    });
    (stop, thread)
}

fn state_fields(state: &str) -> Value {
    let (status, reason) = state.split_once('/').map_or((state, None), |(status, reason)| (status, Some(reason)));
    json!({"status": status, "reason": reason, "status_since": now_ms()})
}

fn merge(into: &mut Value, mut fields: Value) {
    into.as_object_mut().unwrap().append(fields.as_object_mut().unwrap());
}
