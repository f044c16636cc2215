//! Has a shell start an entry, and waits for its Pi to open the session.

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, bail};
use pictl_protocol::methods::restore::{ListRestorable, Restorable, RestoreState};

use super::panes::RestoreTarget;
use crate::actions::shell;
use crate::clock::Stopwatch;
use crate::daemon::Daemon;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const PI_TIMEOUT: Duration = Duration::from_secs(15);

/// Returns once the shell has run `pictl restore --here`, and that has taken the entry.
pub fn start(daemon: &mut Daemon, entry: &Restorable, target: &RestoreTarget) -> anyhow::Result<()> {
    shell::run_pictl(&target.server, &target.pane, &["restore", "--here", &entry.key], || {
        let now = reread(daemon, entry)?;
        Ok(now.attempt != entry.attempt || now.state == RestoreState::Live)
    })
}

/// Whether the Pi has opened the session in time. If not, it is alive and may yet.
pub fn wait_until_open(daemon: &mut Daemon, entry: &Restorable) -> anyhow::Result<bool> {
    let waiting = Stopwatch::start();
    loop {
        match reread(daemon, entry)?.state {
            RestoreState::Live => return Ok(true),
            RestoreState::Pending if waiting.elapsed() > PI_TIMEOUT => return Ok(false),
            RestoreState::Pending => sleep(POLL_INTERVAL),
            _ => bail!("Pi ended before it had opened the session; its pane shows why"),
        }
    }
}

/// The entry as it stands now.
pub fn reread(daemon: &mut Daemon, entry: &Restorable) -> anyhow::Result<Restorable> {
    let mut entries = daemon.call(&ListRestorable {})?.into_iter();
    entries.find(|now| now.key == entry.key).context("its entry has been removed meanwhile")
}
