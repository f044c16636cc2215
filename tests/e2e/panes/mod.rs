//! A Pi's pane, its window's name, and the user's own tmux.

mod claims;
mod guests;
mod names;
mod plugin;
mod servers;
mod sidebar;

use std::os::unix::fs::symlink;

use crate::support::sandbox::tools;
use crate::support::*;

/// Makes a program in `.tools/bin` the `tmux` on PATH.
fn put_on_path(sandbox: &Sandbox, tmux: &str) {
    symlink(tools().join(tmux), sandbox.path("bin/tmux")).unwrap();
}

#[track_caller]
fn wait_window_name(pane: &Pane, wanted: &str) {
    wait_until(wanted, || pane.format("#{window_name}"), |name| name == wanted);
}

#[track_caller]
fn wait_named_by_tmux(pane: &Pane) {
    wait_until("tmux to name the window", || pane.format("#{automatic-rename}"), |automatic| automatic == "1");
}

/// The one restore entry, once it has a place.
fn wait_placed_entry(sandbox: &Sandbox) -> Value {
    let is_placed = |entries: &Vec<Value>| entries.first().is_some_and(|entry| entry["tmux"].is_object());
    wait_until("an entry's place", || sandbox.restore_entries(), is_placed).remove(0)
}
