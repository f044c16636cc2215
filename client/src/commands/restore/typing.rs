//! Has a shell start an entry, and waits for its Pi to open the session.
//!
//! A start-up file may take its time and throw away what was typed. So the line is typed when the
//! shell's editor is reading, and again until the daemon says that the entry was taken.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use pictl_protocol::methods::restore::{ListRestorable, Restorable, RestoreState};
use pictl_protocol::text::shell_line;
use rustix::fs::{Mode, OFlags};
use rustix::termios::{LocalModes, tcgetattr};

use super::panes::Pane;
use crate::daemon::Daemon;
use crate::program;

const GLANCE: Duration = Duration::from_millis(100);
const RETYPE_AFTER: Duration = Duration::from_secs(2);
/// Some shells have no line editor, and some prompts keep a child.
const TYPE_ANYWAY_AFTER: Duration = Duration::from_secs(6);
const SHELL_PATIENCE: Duration = Duration::from_secs(30);
const PI_PATIENCE: Duration = Duration::from_secs(15);

/// Whether the Pi has opened the session. If not, it is alive and may yet.
pub fn start(daemon: &mut Daemon, entry: &Restorable, pane: &Pane) -> anyhow::Result<bool> {
    let line = command_line(&entry.key)?;
    let began = Instant::now();
    let mut typed_at: Option<Instant> = None;
    while current(daemon, entry).map(|now| now.attempt == entry.attempt && now.state != RestoreState::Live)? {
        if began.elapsed() > SHELL_PATIENCE {
            bail!("the shell in its pane did not start it; type there: {line}");
        }
        let is_due = match typed_at {
            Some(typed_at) => typed_at.elapsed() > RETYPE_AFTER && pane.is_idle(),
            None => began.elapsed() > TYPE_ANYWAY_AFTER || is_editing(pane) && pane.is_idle(),
        };
        if is_due {
            let keys = ["send-keys", "-t", &pane.id];
            // The space gives Ctrl+U something to delete: on an empty line, bash rings the bell.
            let (clear, enter) = ([&keys[..], &["Space", "C-u"]].concat(), [&keys[..], &["Enter"]].concat());
            pane.server.run(&[&clear, &[&keys[..], &["-l", &line]].concat(), &enter])?;
            typed_at = Some(Instant::now());
        }
        sleep(GLANCE);
    }

    let taken = Instant::now();
    loop {
        match current(daemon, entry)?.state {
            RestoreState::Live => return Ok(true),
            RestoreState::Pending if taken.elapsed() > PI_PATIENCE => return Ok(false),
            RestoreState::Pending => sleep(GLANCE),
            _ => bail!("Pi ended before it had opened the session; its pane shows why"),
        }
    }
}

pub fn current(daemon: &mut Daemon, entry: &Restorable) -> anyhow::Result<Restorable> {
    let mut entries = daemon.call(&ListRestorable {})?.into_iter();
    entries.find(|now| now.key == entry.key).context("its entry has been removed meanwhile")
}

/// The leading space keeps it out of the history.
fn command_line(key: &str) -> anyhow::Result<String> {
    let home = std::env::var("PICTL_HOME").ok().map(|home| ["env".into(), format!("PICTL_HOME={home}")]);
    let own = [program::own_path()?.to_string_lossy().into_owned(), "restore".into(), "--here".into(), key.into()];
    Ok(format!(" {}", shell_line(&home.into_iter().flatten().chain(own).collect::<Vec<_>>())))
}

/// A line editor takes the terminal out of canonical mode.
fn is_editing(pane: &Pane) -> bool {
    let tty = rustix::fs::open(&pane.tty, OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK, Mode::empty());
    tty.and_then(tcgetattr).is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
}
