//! Controlling the sandbox's daemon. Most tests need none of this: `pictl` and Pi start one.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde_json::json;

use super::process::kernel_state;
use super::{Process, Sandbox, Signal, Socket, eventually, signal, wait_gone, wait_until};

/// A daemon stopped by SIGSTOP. It continues when this is dropped.
#[must_use]
pub struct Paused(u32);

impl Sandbox {
    pub fn socket_path(&self) -> PathBuf {
        self.pictl_home().join("pid.sock")
    }

    pub fn daemon_listens(&self) -> bool {
        UnixStream::connect(self.socket_path()).is_ok()
    }

    /// Runs `pid` in the foreground as the test's child, and awaits its socket.
    #[must_use = "the daemon is killed when this is dropped"]
    pub fn start_daemon(&self) -> Process {
        let daemon = self.spawn(&mut self.command("pid"));
        assert_eq!(self.daemon_pid(), daemon.pid(), "another daemon was there first");
        daemon
    }

    /// Runs what a printed systemd unit would: its program, with its variables and a minimal PATH.
    #[must_use = "the daemon is killed when this is dropped"]
    pub fn start_daemon_from_unit(&self, unit: &str) -> Process {
        let values = |key: &'static str| {
            let after_key = unit.lines().filter_map(move |line| line.strip_prefix(key));
            after_key.map(|value| value.trim_matches('"'))
        };
        let mut command = self.command(values("ExecStart=").next().unwrap());
        command.env_clear().env("HOME", self.path("home")).env("PATH", "/nonexistent");
        command.envs(values("Environment=").map(|variable| variable.split_once('=').unwrap()));
        let daemon = self.spawn(&mut command);
        assert_eq!(self.daemon_pid(), daemon.pid(), "another daemon was there first");
        daemon
    }

    /// Awaits a daemon, without starting one, and asks it for its process id.
    #[track_caller]
    pub fn daemon_pid(&self) -> u32 {
        let hello = eventually("a daemon to listen", || Socket::connect(&self.socket_path())).call("hello", json!({}));
        hello["pid"].as_u64().unwrap().try_into().unwrap()
    }

    /// SIGKILL. A running Pi will start another, unless [`Sandbox::forbid_autostart`] was called.
    pub fn kill_daemon(&self) {
        let pid = self.daemon_pid();
        signal(pid, Signal::KILL);
        self.wait_daemon_gone(pid);
    }

    pub fn wait_daemon_gone(&self, pid: u32) {
        wait_gone(pid);
        // A child that it was just starting still holds its socket.
        let listener = || pictl_os::socket::peer(&UnixStream::connect(self.socket_path()).ok()?).ok()?.pid;
        wait_until("its socket to close", listener, |listener| *listener != Some(pid));
    }

    pub fn pause_daemon(&self) -> Paused {
        let pid = self.daemon_pid();
        signal(pid, Signal::STOP);
        wait_until("the daemon to pause", || kernel_state(pid), |state| *state == Some('T'));
        Paused(pid)
    }

    /// Keeps Pis from starting a daemon until a `pictl` command does, as `pictl daemon stop` does.
    pub fn forbid_autostart(&self) {
        self.write(self.pictl_home().join("state/stopped"), "");
    }

    /// A new connection, to a daemon started for it if need be.
    pub fn connect(&self) -> Socket {
        Socket::connect(&self.socket_path()).unwrap_or_else(|_| {
            self.pictl(["daemon", "start"]).success();
            eventually("a daemon to listen", || Socket::connect(&self.socket_path()))
        })
    }
}

impl Paused {
    pub fn pid(&self) -> u32 {
        self.0
    }
}

impl Drop for Paused {
    fn drop(&mut self) {
        if super::is_alive(self.0) {
            signal(self.0, Signal::CONT);
        }
    }
}
