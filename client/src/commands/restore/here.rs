//! Starting an entry in this very terminal, and finding which one belongs here.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use pictl_protocol::home::Home;
use pictl_protocol::ids::Pid;
use pictl_protocol::json;
use pictl_protocol::methods::restore::{ListRestorable, Restorable, RestoreEntry, RestoreState, TakeEntry};
use pictl_protocol::methods::sessions::ClaimSession;
use rustix::termios::{QueueSelector, tcflush};

use super::panes::Server;
use crate::daemon::Daemon;
use crate::{caller, pi, program, view};

/// Stands for this block's `rex-resume` record, where there is no entry of ours.
const REX_RECORD: &str = "rex";
/// A new shell is not kept waiting for longer.
const HOOK_PATIENCE: Duration = Duration::from_secs(1);

pub fn start(key: &str) -> anyhow::Result<()> {
    if key == REX_RECORD {
        return start_rex_record();
    }
    let Restorable { entry, .. } = Daemon::connect()?.call(&TakeEntry { key: key.into() })?;
    let fallback = ["pi".to_owned()];
    // An upgrade of Pi or of Node may have moved what was run.
    let is_whole = !entry.command.is_empty() && entry.command.iter().all(|part| Path::new(part).is_file());
    let invocation = if is_whole { &entry.command[..] } else { &fallback };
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

/// Prints nothing unless `shell` is the first in a pane or block that an interrupted Pi was in.
pub fn print_key(shell: Pid) -> anyhow::Result<()> {
    let caller = caller::locate(None);
    let key = match (caller.from_socket, caller.from_pane) {
        (Some(socket), Some(pane)) => key_for_pane(shell, socket, pane.as_str())?,
        _ => key_for_block(shell)?,
    };
    Ok(key.map_or(Ok(()), |key| view::say!("{key}"))?)
}

fn key_for_pane(shell: Pid, socket: String, pane: &str) -> anyhow::Result<Option<String>> {
    let server_pid = caller::server_pid();
    let cwd = std::env::current_dir()?;
    // Nearly every shell stops here, having asked neither tmux nor the daemon.
    let may_belong = |entry: &RestoreEntry| {
        entry.tmux.as_ref().is_some_and(|was| was.socket == socket && Some(was.server_pid) != server_pid)
            && Path::new(&entry.cwd).canonicalize().is_ok_and(|folder| folder == cwd)
    };
    if !stored_entries()?.any(|entry| may_belong(&entry)) {
        return Ok(None);
    }
    let own = Server(Some(socket.clone())).panes(&["display-message", "-p", "-t", pane])?.pop();
    let Some(own) = own.filter(|pane| pane.shell == shell) else { return Ok(None) };
    waiting_key(shell, |entry| may_belong(entry) && own.stands_for(entry))
}

fn key_for_block(shell: Pid) -> anyhow::Result<Option<String>> {
    let Ok(block) = std::env::var("REX_BLOCK") else { return Ok(None) };
    let was_here = |entry: &RestoreEntry| entry.rex.as_ref().is_some_and(|was| was.block == block);
    if stored_entries()?.any(|entry| was_here(&entry)) {
        return waiting_key(shell, was_here);
    }
    Ok(rex_record_path()?.filter(|path| path.is_file()).map(|_| REX_RECORD.into()))
}

/// An entry that this shell has tried, and failed at, is not tried again.
fn waiting_key(shell: Pid, belongs: impl Fn(&RestoreEntry) -> bool) -> anyhow::Result<Option<String>> {
    let mut entries = Daemon::connect()?.call_within(&ListRestorable {}, Some(HOOK_PATIENCE))?;
    entries.retain(|found| found.state == RestoreState::Interrupted && belongs(&found.entry));
    let latest = entries.into_iter().max_by_key(|found| found.entry.saved_at);
    Ok(latest.filter(|found| found.attempt.is_none_or(|tried| tried.shell != shell)).map(|found| found.key))
}

fn stored_entries() -> anyhow::Result<impl Iterator<Item = RestoreEntry>> {
    let files = fs::read_dir(Home::from_env()?.restore()).into_iter().flatten().flatten();
    let small = files.filter(|file| file.metadata().is_ok_and(|found| found.is_file() && found.len() < 1 << 20));
    Ok(small.filter_map(|file| json::parse(&fs::read(file.path()).ok()?).ok()))
}

fn rex_record_path() -> anyhow::Result<Option<PathBuf>> {
    let block = std::env::var("REX_BLOCK").unwrap_or_default();
    let id = block.strip_prefix("block:").unwrap_or(&block);
    let is_an_id = id.starts_with(|c: char| c.is_ascii_alphanumeric()) && !id.contains('/');
    Ok(is_an_id.then_some(pi::agent_dir()?.join("rex-resume").join(id)))
}

fn start_rex_record() -> anyhow::Result<()> {
    let path = rex_record_path()?.context("this is not a Rex block")?;
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let [cwd, "pi", "--session", session] = text.lines().collect::<Vec<_>>()[..] else {
        bail!("{} is not a resume record; delete it", path.display());
    };
    let mut command = pi::command_in("pi", cwd)?;
    let claim = ClaimSession { path: session.into(), agent_dir: None };
    if let Some(holder) = Daemon::connect()?.call(&claim)?.holder {
        bail!("another Pi (pid {}) has this block's session", holder.pid);
    }
    fs::remove_file(&path)?;
    Err(program::replace_with(command.args(["--session", session])))
}
