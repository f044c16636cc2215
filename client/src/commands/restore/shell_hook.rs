//! For the shell hooks: finds the entry that belongs in a shell which has just started.

use std::fs;
use std::path::Path;
use std::time::Duration;

use pictl_os::process;
use pictl_protocol::home::Home;
use pictl_protocol::ids::Pid;
use pictl_protocol::methods::restore::{ListRestorable, RestoreState};
use pictl_protocol::restore::{self, RestoreEntry};
use pictl_protocol::versioned;
use pictl_tmux::Server;
use pictl_tmux::environment::Enclosing;

use super::panes::{TMUX_TIMEOUT, is_in_old_place, is_same_folder};
use super::rex;
use crate::actions::shell::PANE_MARKER;
use crate::daemon::Daemon;

/// A new shell is not kept waiting for longer.
const DAEMON_TIMEOUT: Duration = Duration::from_secs(1);

/// The key of an interrupted Pi's entry, if `shell` is the first in the pane or block that the Pi was in.
pub fn key_for_shell(shell: Pid) -> anyhow::Result<Option<String>> {
    match Enclosing::from_env() {
        Some(_) if std::env::var_os(PANE_MARKER).is_some() => Ok(None),
        Some(tmux) => key_in_tmux(shell, &tmux),
        None if has_entry(rex::was_in_this_block)? => interrupted_key(shell, rex::was_in_this_block),
        None => rex::record_key(),
    }
}

fn key_in_tmux(shell: Pid, tmux: &Enclosing) -> anyhow::Result<Option<String>> {
    let Some(pane) = &tmux.pane else { return Ok(None) };
    let may_belong = |entry: &RestoreEntry| {
        was_on_earlier_server(entry, tmux) && is_same_folder(Path::new(&entry.cwd), Path::new("."))
    };
    // Nearly every shell stops here, having asked neither tmux nor the daemon.
    if !has_entry(may_belong)? {
        return Ok(None);
    }
    let pane = Server::new(&tmux.socket, TMUX_TIMEOUT).pane(pane)?;
    if pane.pid != shell {
        return Ok(None);
    }
    interrupted_key(shell, |entry| may_belong(entry) && is_in_old_place(&pane, entry))
}

/// A restarted server may have the old one's pid, but it is younger than the entry.
fn was_on_earlier_server(entry: &RestoreEntry, tmux: &Enclosing) -> bool {
    let Some(old) = entry.tmux.as_ref().filter(|old| old.socket == tmux.socket) else { return false };
    let is_younger = || process::find(tmux.server_pid).is_some_and(|server| !server.predates(entry.saved_at));
    old.server_pid != tmux.server_pid || is_younger()
}

/// The latest entry that `belongs`. One that this shell has tried, and failed at, is not tried again.
fn interrupted_key(shell: Pid, belongs: impl Fn(&RestoreEntry) -> bool) -> anyhow::Result<Option<String>> {
    let mut entries = Daemon::connect()?.call_within(&ListRestorable {}, Some(DAEMON_TIMEOUT))?;
    entries.retain(|found| found.state == RestoreState::Interrupted && belongs(&found.entry));
    let latest = entries.into_iter().max_by_key(|found| found.entry.saved_at);
    Ok(latest.filter(|found| found.attempt.is_none_or(|tried| tried.shell != shell)).map(|found| found.key))
}

/// Reads the files directly, which is quicker than starting a daemon.
fn has_entry(is_wanted: impl Fn(&RestoreEntry) -> bool) -> anyhow::Result<bool> {
    let paths = fs::read_dir(Home::from_env()?.restore()).into_iter().flatten().flatten().map(|file| file.path());
    let files = paths.filter(|path| path.is_file());
    let mut entries = files.filter_map(|path| versioned::load(&path, restore::VERSION).ok().flatten());
    Ok(entries.any(|entry| is_wanted(&entry)))
}
