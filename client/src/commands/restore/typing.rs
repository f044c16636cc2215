//! Has a shell start an entry, and waits for its Pi to open the session.

use std::thread::sleep;
use std::time::Duration;

use anyhow::bail;
use pictl_protocol::methods::restore::{GetEntry, Restorable, RestoreState};

use super::panes::RestoreTarget;
use crate::actions::shell;
use crate::clock::Stopwatch;
use crate::daemon::Daemon;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const PI_TIMEOUT: Duration = Duration::from_secs(15);

/// Returns once the shell has run `pictl restore --here`, and that has taken the entry.
pub fn start(daemon: &mut Daemon, entry: &Restorable, target: &RestoreTarget) -> anyhow::Result<()> {
    let arguments = ["restore", "--here", &entry.key, "--unattended"];
    shell::run_pictl(&target.server, &target.pane, &arguments, || is_taken(daemon, entry))
}

/// Whether some process has taken the entry since it was read.
pub fn is_taken(daemon: &mut Daemon, entry: &Restorable) -> anyhow::Result<bool> {
    let now = read_entry(daemon, &entry.key)?;
    Ok(now.attempt != entry.attempt || now.state == RestoreState::Live)
}

/// Whether the Pi has opened the session in time. If not, it is alive and may yet.
pub fn wait_until_open(daemon: &mut Daemon, entry: &Restorable) -> anyhow::Result<bool> {
    let waiting = Stopwatch::start();
    loop {
        match read_entry(daemon, &entry.key)?.state {
            RestoreState::Live => return Ok(true),
            RestoreState::Pending if waiting.elapsed() > PI_TIMEOUT => return Ok(false),
            RestoreState::Pending => sleep(POLL_INTERVAL),
            _ => {
                let agent = entry.entry.agent.clone().unwrap_or_default();
                bail!("{agent} ended before it had opened the session; its pane shows why")
            }
        }
    }
}

/// The entry as it stands now.
pub fn read_entry(daemon: &mut Daemon, key: &str) -> anyhow::Result<Restorable> {
    Ok(daemon.call(&GetEntry { key: key.into() })?)
}
