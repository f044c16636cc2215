//! Starting an entry in this very terminal.

use std::path::Path;

use pictl_protocol::methods::restore::{Restorable, TakeEntry};
use rustix::termios::{QueueSelector, tcflush};

use super::rex;
use crate::daemon::Daemon;
use crate::{pi, program};

/// Becomes the entry's Pi, and so returns only a failure.
pub fn start(key: &str) -> anyhow::Result<()> {
    if key == rex::RECORD_KEY {
        return rex::start_from_record();
    }
    let Restorable { entry, .. } = Daemon::connect()?.call(&TakeEntry { key: key.into() })?;
    let fallback = ["pi".to_owned()];
    // An upgrade of Pi or of Node may have moved what was run.
    let still_exists = !entry.command.is_empty() && entry.command.iter().all(|part| Path::new(part).is_file());
    let invocation = if still_exists { &entry.command[..] } else { &fallback };
    let mut command = pi::command_in(&invocation[0], &entry.cwd)?;
    command.args(&invocation[1..]).args(&entry.flags).args(["--session", &entry.session_file]);
    if pi::agent_dir()? != Path::new(&entry.agent_dir) {
        command.env("PI_CODING_AGENT_DIR", &entry.agent_dir);
    }
    command.envs(entry.session_dir.iter().map(|folder| ("PI_CODING_AGENT_SESSION_DIR", folder)));
    // If the line was typed twice, the second must not become a prompt.
    let _ = tcflush(std::io::stdin(), QueueSelector::IFlush);
    Err(program::replace_with(&mut command))
}
