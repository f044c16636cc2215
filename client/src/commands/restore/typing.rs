//! Has a shell start an entry, and waits for its Pi to open the session.
//!
//! A start-up file may take its time and throw away what was typed. So the line is typed when the
//! shell's editor is reading, and again until the daemon says that the entry was taken.

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, bail};
use pictl_protocol::methods::restore::{ListRestorable, Restorable, RestoreState};
use pictl_protocol::text::shell_line;
use pictl_tmux::PaneDetails;
use rustix::fs::{Mode, OFlags};
use rustix::termios::{LocalModes, tcgetattr};

use super::panes::{RestoreTarget, is_idle_shell};
use crate::clock::Stopwatch;
use crate::daemon::Daemon;
use crate::program;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const RETYPE_AFTER: Duration = Duration::from_secs(2);
/// Some shells have no line editor, and some prompts keep a child.
const TYPE_ANYWAY_AFTER: Duration = Duration::from_secs(6);
const SHELL_TIMEOUT: Duration = Duration::from_secs(30);
const PI_TIMEOUT: Duration = Duration::from_secs(15);

/// Returns once the shell has run `pictl restore --here`, and that has taken the entry.
pub fn start(daemon: &mut Daemon, entry: &Restorable, target: &RestoreTarget) -> anyhow::Result<()> {
    let pane = &target.pane;
    let line = command_line(&entry.key)?;
    let waiting = Stopwatch::start();
    let mut since_typed: Option<Stopwatch> = None;
    loop {
        let now = reread(daemon, entry)?;
        if now.attempt != entry.attempt || now.state == RestoreState::Live {
            return Ok(());
        }
        if waiting.elapsed() > SHELL_TIMEOUT {
            bail!("the shell in its pane did not start it; type there: {line}");
        }
        let is_due = match &since_typed {
            Some(since_typed) => since_typed.elapsed() > RETYPE_AFTER && is_idle_shell(pane),
            None => waiting.elapsed() > TYPE_ANYWAY_AFTER || is_editing(pane) && is_idle_shell(pane),
        };
        if is_due {
            target.server.type_line(&pane.id, &line)?;
            since_typed = Some(Stopwatch::start());
        }
        sleep(POLL_INTERVAL);
    }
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

/// The leading space keeps it out of the history.
fn command_line(key: &str) -> anyhow::Result<String> {
    let mut argv = Vec::new();
    // The pane's shell has the tmux server's environment, not ours.
    if let Ok(home) = std::env::var("PICTL_HOME") {
        argv.extend(["env".into(), format!("PICTL_HOME={home}")]);
    }
    argv.push(program::own_path()?.to_string_lossy().into_owned());
    argv.extend(["restore", "--here", key].map(String::from));
    Ok(format!(" {}", shell_line(&argv)))
}

/// A line editor takes the terminal out of canonical mode.
fn is_editing(pane: &PaneDetails) -> bool {
    let tty = rustix::fs::open(&pane.tty, OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK, Mode::empty());
    tty.and_then(tcgetattr).is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
}
