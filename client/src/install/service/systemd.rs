//! The commands of systemd.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use pictl_protocol::home::Home;

use super::{Control, LOG_LINES};
use crate::program;

pub const SOCKET: &str = "pictl.socket";
pub const SERVICE: &str = "pictl.service";
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Systemd;

impl Control for Systemd {
    fn is_running(&self) -> bool {
        systemctl(&["show-environment"]).is_ok()
    }

    fn load(&self, _: &Path) -> anyhow::Result<()> {
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", SOCKET, SERVICE])
    }

    fn unload(&self) {
        let _ = systemctl(&["disable", "--now", SOCKET, SERVICE]);
    }

    fn forget_files(&self) {
        let _ = systemctl(&["daemon-reload"]);
    }

    fn start(&self, _: &Path) -> anyhow::Result<()> {
        // Quick restarts by hand count towards the limit for crashes.
        let _ = systemctl(&["reset-failed", SOCKET, SERVICE]);
        // A socket whose service fails would take connections that nobody answers.
        systemctl(&["start", SOCKET, SERVICE]).inspect_err(|_| self.prevent_restart())
    }

    fn prevent_restart(&self) {
        let _ = systemctl(&["stop", SOCKET, SERVICE]);
    }

    fn runs_the_daemon(&self) -> bool {
        systemctl(&["is-active", SERVICE]).is_ok()
    }

    fn log(&self, _: &Home) -> (String, Vec<String>) {
        let mut journal = Command::new("journalctl");
        journal.args(["--user", "--unit", SERVICE, "--quiet", "--output=cat", &format!("--lines={LOG_LINES}")]);
        let text = program::output(&mut journal, TIMEOUT).unwrap_or_default();
        (format!("journalctl --user --unit {SERVICE}"), text.lines().map(String::from).collect())
    }
}

fn systemctl(arguments: &[&str]) -> anyhow::Result<()> {
    program::output(Command::new("systemctl").arg("--user").args(arguments), TIMEOUT).map(drop)
}
