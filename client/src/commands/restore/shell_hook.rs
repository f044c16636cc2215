//! For the shell hooks: finds the entry that belongs in a shell which has just started.

use std::path::Path;
use std::time::Duration;

use pictl_agents::pi;
use pictl_os::process;
use pictl_protocol::home::Home;
use pictl_protocol::ids::Pid;
use pictl_protocol::methods::instances::List;
use pictl_protocol::methods::restore::{ListRestorable, Restorable, RestoreState};
use pictl_protocol::restore::{self, RestoreEntry};
use pictl_protocol::versioned;
use pictl_tmux::Server;
use pictl_tmux::environment::Enclosing;

use super::matching::{self, is_same_folder};
use super::{continuum, rex};
use crate::clock::TMUX_START_TIMEOUT;
use crate::daemon::Daemon;
use crate::launch::PANE_MARKER;

/// A new shell is not kept waiting for longer.
const DAEMON_TIMEOUT: Duration = Duration::from_secs(1);

/// The key of an interrupted agent's entry, if `shell` is the first in the pane or block that the agent was in.
pub fn key_for_shell(shell: Pid) -> anyhow::Result<Option<String>> {
    match Enclosing::from_env() {
        _ if std::env::var_os(PANE_MARKER).is_some() => Ok(None),
        Some(tmux) => key_in_tmux(shell, &tmux),
        None => key_in_rex(shell),
    }
}

fn key_in_tmux(shell: Pid, tmux: &Enclosing) -> anyhow::Result<Option<String>> {
    let Some(pane) = &tmux.pane else { return Ok(None) };
    let may_belong = |entry: &RestoreEntry| {
        was_on_earlier_server(entry, tmux) && is_same_folder(Path::new(&entry.cwd), Path::new("."))
    };
    // Nearly every shell stops here, having asked neither tmux nor the daemon.
    if !stored_entries()?.any(|entry| may_belong(&entry)) {
        return Ok(None);
    }
    let server = Server::new(&tmux.socket, TMUX_START_TIMEOUT);
    if server.pane(pane)?.pid != shell {
        return Ok(None);
    }
    // This pane may yet be replaced, renumbered or named.
    continuum::wait_until_done(&server);
    let panes = server.all_panes()?;
    let entries = read_entries()?;
    // An entry that is being started keeps its pane, which is then not given to another.
    let is_rival = |found: &&Restorable| match found.state {
        RestoreState::Interrupted | RestoreState::Pending => was_on_earlier_server(&found.entry, tmux),
        _ => false,
    };
    let assigned = matching::assign(&entries.iter().filter(is_rival).collect::<Vec<_>>(), &panes);
    let own = entries.iter().find(|found| assigned.get(&found.key).is_some_and(|given| given.id == *pane));
    Ok(own.filter(|found| is_due(found, shell)).map(|found| found.key.clone()))
}

fn key_in_rex(shell: Pid) -> anyhow::Result<Option<String>> {
    let latest =
        stored_entries()?.filter(|entry| rex::is_this_block(entry.rex.as_ref())).max_by_key(|entry| entry.saved_at);
    let agent_dir = latest.as_ref().map_or_else(pi::agent_dir, |entry| Ok(entry.agent_dir.clone().into()))?;
    // Nearly every shell stops here, without having asked the daemon.
    if !rex::has_record_for(shell, &agent_dir) {
        return Ok(None);
    }
    // An editor that was opened from the block hands its variable to terminals of its own.
    let rows = Daemon::connect()?.call_within(&List::default(), Some(DAEMON_TIMEOUT))?.instances;
    if rows.iter().any(|row| row.host.is_none() && rex::is_this_block(row.rex.as_ref())) {
        return Ok(None);
    }
    let Some(latest) = latest else { return Ok(Some(rex::RECORD_KEY.into())) };
    let found = read_entries()?.into_iter().find(|found| found.entry.instance == latest.instance);
    Ok(found.filter(|found| is_due(found, shell)).map(|found| found.key))
}

/// After a reboot, the new server may have the old one's pid.
fn was_on_earlier_server(entry: &RestoreEntry, tmux: &Enclosing) -> bool {
    let Some(old) = entry.tmux.as_ref().filter(|old| old.socket == tmux.socket) else { return false };
    old.server_pid != tmux.server_pid || process::find(old.server_pid).is_some_and(|now| !now.predates(entry.saved_at))
}

/// An entry that this shell has tried, and failed at, is not tried again.
fn is_due(found: &Restorable, shell: Pid) -> bool {
    found.state == RestoreState::Interrupted && found.attempt.is_none_or(|tried| tried.shell != shell)
}

fn read_entries() -> anyhow::Result<Vec<Restorable>> {
    Ok(Daemon::connect()?.call_within(&ListRestorable {}, Some(DAEMON_TIMEOUT))?)
}

/// Reads the files directly, which is quicker than starting a daemon.
fn stored_entries() -> anyhow::Result<impl Iterator<Item = RestoreEntry>> {
    // A new shell is not the place for a warning, and `pictl ls` names what cannot be read.
    let files = versioned::json_files(&Home::from_env()?.restore()).unwrap_or_default().into_iter();
    Ok(files.filter_map(|path| versioned::load(&path, restore::VERSION).ok().flatten()))
}
