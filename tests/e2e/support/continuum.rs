//! A stand-in for tmux-continuum with tmux-resurrect, which no package registry has.
//!
//! Its scripts, in `tests/fixtures/continuum/`, restore a layout in the steps and the order of the real ones.

use super::process::quote;
use super::{Sandbox, Tmux, fixture, wait_until};

const SAVED_PANE: &str =
    "#{session_name}\t#{window_index}\t#{pane_index}\t#{pane_current_path}\t#{automatic-rename}\t#{window_name}";

impl Sandbox {
    /// Lines for a `tmux.conf`. A second after its start, the server then recreates what [`Tmux::save_layout`] saved.
    pub fn continuum_config(&self) -> String {
        let settings = [
            "set -g @continuum-restore on".to_owned(),
            format!("set -g @resurrect-dir {}", quote(self.folder(".tmux/resurrect"))),
            format!("set -g @resurrect-restore-script-path {}", quote(fixture("continuum/restore.sh"))),
            format!("run-shell \"sh {} >/dev/null 2>&1 &\"", quote(fixture("continuum/continuum_restore.sh"))),
        ];
        settings.map(|line| line + "\n").concat()
    }
}

impl Tmux {
    /// Saves the sessions, windows and panes, as continuum does every 15 minutes.
    pub fn save_layout(&self) {
        self.sandbox().write("home/.tmux/resurrect/last", self.run(["list-panes", "-aF", SAVED_PANE]) + "\n");
    }

    /// Awaits the end of continuum's restore.
    pub fn wait_layout_restored(&self) {
        wait_until("continuum's restore", || self.run(["show", "-gqv", "@stand-in-restored"]), |done| done == "yes");
    }
}
