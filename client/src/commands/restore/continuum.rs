//! Waits while tmux-continuum recreates a new server's panes.
//!
//! A second after the server has started, continuum runs tmux-resurrect's script. That replaces the
//! server's first pane, whatever runs there, and then makes the others. Neither says when it is done.

use std::time::Duration;

use pictl_os::process::{self, Process, Program, Table};
use pictl_protocol::time::Timestamp;
use pictl_tmux::{Continuum, Server};

use crate::clock::Stopwatch;

const CONTINUUM_SCRIPT: &str = "/continuum_restore.sh";
/// Longer than continuum's own pause, in case its scripts cannot be seen.
const QUIET_FOR: Duration = Duration::from_secs(2);
/// A server that is older than this, with no such script running, has long been restored.
const MAY_BEGIN_WITHIN: Duration = Duration::from_secs(30);
const TIMEOUT: Duration = Duration::from_secs(120);

/// Returns the time at which the wait ended, or `None` at once if continuum has nothing left to restore there.
pub fn wait_until_done(server: &Server) -> Option<Timestamp> {
    let continuum = server.continuum().ok()??;
    if Timestamp::now().since(continuum.started_at) > MAY_BEGIN_WITHIN && !is_running(&continuum) {
        return None;
    }
    let waiting = Stopwatch::start();
    let mut quiet = Stopwatch::start();
    let mut layout = Vec::new();
    while quiet.elapsed() < QUIET_FOR && waiting.elapsed() < TIMEOUT {
        waiting.pause();
        let panes = server.all_panes().unwrap_or_default();
        let latest: Vec<_> = panes.into_iter().map(|pane| (pane.id, pane.window_index, pane.index)).collect();
        if latest != layout || is_running(&continuum) {
            quiet = Stopwatch::start();
        }
        layout = latest;
    }
    Some(Timestamp::now())
}

fn is_running(continuum: &Continuum) -> bool {
    let is_its_script =
        |word: &String| word.ends_with(CONTINUUM_SCRIPT) || !word.is_empty() && *word == continuum.restore_script;
    let runs_it =
        |shell: Process| shell.program == Program::Shell && process::arguments(shell.pid).iter().any(is_its_script);
    Table::read().is_ok_and(|table| table.all().any(runs_it))
}
