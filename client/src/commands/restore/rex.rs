//! Restoring in a block of the Rex multiplexer, from our entry or from pi-rex's `rex-resume` record.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, bail};
use pictl_agents::{Agent, pi};
use pictl_protocol::methods::sessions::ClaimSession;
use pictl_protocol::restore::RestoreEntry;

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::launch::{Purpose, Start};

/// The key that stands for this block's record, where there is no entry of ours.
pub const RECORD_KEY: &str = "rex";

pub fn was_in_this_block(entry: &RestoreEntry) -> bool {
    entry.rex.as_ref().is_some_and(|old| env::var("REX_BLOCK").is_ok_and(|block| old.block == block))
}

/// [`RECORD_KEY`], if this is a Rex block that has a record.
pub fn record_key() -> anyhow::Result<Option<String>> {
    Ok(record_path()?.filter(|path| path.is_file()).map(|_| RECORD_KEY.into()))
}

fn record_path() -> anyhow::Result<Option<PathBuf>> {
    let block = env::var("REX_BLOCK").unwrap_or_default();
    let id = block.strip_prefix("block:").unwrap_or(&block);
    let is_an_id = id.starts_with(|c: char| c.is_ascii_alphanumeric()) && !id.contains('/');
    Ok(is_an_id.then_some(pi::agent_dir()?.join("rex-resume").join(id)))
}

/// The Pi that this block's record names. The record is used up.
pub fn start_of_record() -> anyhow::Result<Start> {
    let path = record_path()?.context("this is not a Rex block")?;
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let [cwd, "pi", "--session", session] = text.lines().collect::<Vec<_>>()[..] else {
        bail!("{} is not a resume record; delete it", path.display());
    };
    folders::check_exists(cwd)?;
    let claim = ClaimSession { path: session.into(), agent_dir: None, for_parent: false };
    if let Some(holder) = Daemon::connect()?.call(&claim)?.holder {
        bail!("another Pi (pid {}) has this block's session", holder.pid);
    }
    fs::remove_file(&path)?;
    Ok(Start::new(Agent::Pi, cwd, Purpose::Resume(session.into()), pi::opening(session)))
}
