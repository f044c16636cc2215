//! Restoring in a block of the Rex multiplexer, from our entry or from pi-rex's `rex-resume` record.
//!
//! pi-rex has a hook too. Each hook removes the block's record before it starts Pi, so only one of them does.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, bail};
use pictl_agents::{Agent, pi};
use pictl_os::process::{self, Process};
use pictl_os::shell::Shell;
use pictl_os::terminal::Terminal;
use pictl_protocol::ids::Pid;
use pictl_protocol::methods::sessions::ClaimSession;
use pictl_protocol::record::RexPlace;
use pictl_protocol::restore::RestoreEntry;
use pictl_protocol::time::Timestamp;

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::launch::{Purpose, Start};

/// The key that stands for this block's record, where there is no entry of ours.
pub const RECORD_KEY: &str = "rex";
/// A terminal sets this if it resumes programs itself, and Pi then tells it how.
const RESUME_TOKEN: &str = "OSC7577_TOKEN";

pub fn is_this_block(place: Option<&RexPlace>) -> bool {
    place.is_some_and(|place| env::var("REX_BLOCK").is_ok_and(|block| place.block == block))
}

/// Whether this block has a record in `agent_dir` that is left to `shell`, and to no other shell or to Rex.
pub fn has_record_for(shell: Pid, agent_dir: &Path) -> bool {
    let written = record_path(agent_dir).and_then(|path| path.metadata().ok()?.modified().ok());
    let Some((written, shell)) = written.zip(process::find(shell)) else { return false };
    // A later record is that of a Pi which has run in this shell already.
    env::var_os(RESUME_TOKEN).is_none() && Timestamp::from(written) < shell.started_at() && !is_nested(&shell)
}

fn is_nested(shell: &Process) -> bool {
    let mut above = shell.ancestors().into_iter().filter_map(Shell::of);
    above.any(|outer| outer.is_interactive && Terminal::of(outer.pid) == Terminal::of(shell.pid))
}

fn record_path(agent_dir: &Path) -> Option<PathBuf> {
    let block = env::var("REX_BLOCK").ok()?;
    let id = block.strip_prefix("block:").unwrap_or(&block);
    let is_an_id = id.starts_with(|c: char| c.is_ascii_alphanumeric()) && !id.contains('/');
    is_an_id.then(|| agent_dir.join("rex-resume").join(id))
}

/// Fails if the entry is this block's, and another hook has taken its record.
pub fn take_record_of(entry: &RestoreEntry) -> anyhow::Result<()> {
    let path = record_path(Path::new(&entry.agent_dir)).filter(|_| is_this_block(entry.rex.as_ref()));
    path.map_or(Ok(()), |path| take(&path))
}

fn take(record: &Path) -> anyhow::Result<()> {
    fs::remove_file(record).with_context(|| format!("not resumed, as {} cannot be removed", record.display()))
}

/// The Pi that this block's record names. The record is used up.
pub fn start_of_record() -> anyhow::Result<Start> {
    let path = record_path(&pi::agent_dir()?).context("this is not a Rex block")?;
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let [cwd, "pi", "--session", session] = text.lines().collect::<Vec<_>>()[..] else {
        bail!("{} is not a resume record; delete it", path.display());
    };
    folders::check_exists(cwd)?;
    let claim = ClaimSession { path: session.into(), agent_dir: None, for_parent: false };
    if let Some(holder) = Daemon::connect()?.call(&claim)?.holder {
        bail!("another Pi (pid {}) has this block's session", holder.pid);
    }
    take(&path)?;
    Ok(Start::new(Agent::Pi, cwd, Purpose::Resume(session.into()), pi::opening(session)))
}
