//! Which variables a new agent gets. They are laid over those that the shell's start-up files set.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use pictl_agents::environment;
use pictl_os::login;
use pictl_os::process::{self, Program};
use pictl_os::shell::Shell;
use pictl_tmux::Server;
use serde::{Deserialize, Serialize};

use super::PANE_MARKER;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Variables {
    /// The caller's. Empty if it has none of its own.
    pub values: BTreeMap<String, OsString>,
    /// The folder that they belong to, which direnv or mise must see the shell leave.
    pub folder: Option<PathBuf>,
    /// A person typed the command, in a shell that had run the start-up files. So a variable that it lacks was unset.
    pub are_complete: bool,
    /// If given, no other names reach the agent.
    pub only: Option<Vec<String>>,
    /// Set, or unset, after all else.
    pub last: BTreeMap<String, Option<String>>,
}

impl Variables {
    pub fn of_caller() -> Self {
        let shells: Vec<_> = Shell::above_us().collect();
        let typed_in = shells.iter().find(|shell| shell.is_interactive);
        let outermost = process::find(shells.last().map_or(std::process::id(), |shell| shell.pid));
        // A popup or a key binding has only the variables of the tmux server.
        let is_tmux = |pid| process::find(pid).is_some_and(|above| above.program == Program::Tmux);
        if typed_in.is_none() && outermost.is_some_and(|outermost| is_tmux(outermost.parent)) {
            return Self::none();
        }
        let skips_start_up =
            |option: &String| ["--norc", "-f", "--no-rcs", "-N", "--no-config"].contains(&option.as_str());
        let are_complete = typed_in.is_some_and(|shell| !shell.options.iter().any(skips_start_up));
        Self { values: environment::of_user(), folder: env::current_dir().ok(), are_complete, ..Self::none() }
    }

    /// The agent still reports to the daemon that this command uses.
    pub fn none() -> Self {
        let last = [("PICTL_HOME".into(), env::var("PICTL_HOME").ok()), (PANE_MARKER.into(), None)];
        Self { last: last.into(), ..Self::default() }
    }

    /// What a new pane's shell is started with.
    ///
    /// A running server has the variables of whoever started it. Those that the caller lacks are emptied, so that the
    /// start-up files alone decide them, as they would on a new server.
    pub fn for_new_pane(&self, server: &Server) -> Vec<(String, &'static str)> {
        let is_laid_over = !self.values.is_empty() && !self.are_complete;
        let names = if is_laid_over { server.variable_names().unwrap_or_default() } else { Vec::new() };
        let emptied = names.into_iter().filter(|name| self.lacks(name)).map(|name| (name, ""));
        emptied.chain([(PANE_MARKER.into(), "1")]).collect()
    }

    /// Whether the caller lacks a variable that no login would give either.
    pub(super) fn lacks(&self, name: &str) -> bool {
        environment::is_passed_on(name) && !self.values.contains_key(name) && !login::has_variable(name)
    }

    /// The caller's PATH, behind what the start-up files would have added to it.
    pub(super) fn search_path(&self) -> Option<OsString> {
        let callers: Vec<_> = env::split_paths(self.values.get("PATH")?).collect();
        let shells = env::var_os("PATH").filter(|_| !self.are_complete);
        let added = shells.iter().flat_map(env::split_paths).filter(|folder| !callers.contains(folder));
        env::join_paths(added.chain(callers.iter().cloned())).ok()
    }
}
