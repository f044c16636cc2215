//! The one way to start an agent: as if the caller had typed `cd` to its folder, and then its command.
//!
//! Only a shell knows the user's aliases, functions and prompt hooks. So a [`Start`] becomes a [`script`], which the
//! user's shell runs: that of a tmux pane ([`in_pane`]), or a new one in this terminal ([`here`]). The script calls
//! `pictl start` for the [`steps`] that need more than a shell.

mod channel;
mod checks;
mod here;
mod in_pane;
mod launcher;
pub mod new;
mod prompt;
pub mod resume;
mod saved;
mod script;
pub mod steps;
pub mod variables;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use pictl_agents::reach::callers_sandbox;
use pictl_agents::{Agent, Invocation};
use pictl_protocol::methods::restore::{ListRestorable, Restorable};
use pictl_protocol::text::sanitize;
use pictl_tmux::Server;
use serde::{Deserialize, Serialize};

pub use self::channel::Stage;
pub use self::here::start_here;
pub use self::in_pane::{PaneStart, Tell, tell_on_stderr};
pub use self::prompt::is_at_prompt;
pub use self::script::print_script;
use self::variables::Variables;
use crate::daemon::Daemon;

/// Marks a shell that is made for a certain agent, so that a shell hook resumes no other there.
pub const PANE_MARKER: &str = "PICTL_NEW_PANE";

/// An agent that is to be started.
#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    pub checks: Checks,
    pub arguments: Vec<String>,
    pub variables: Variables,
    pub setup: Option<Setup>,
}

/// What the last step makes sure of. This goes in an argument list, so it holds nothing secret.
#[derive(Clone, Serialize, Deserialize)]
pub struct Checks {
    pub agent: Agent,
    pub folder: String,
    pub purpose: Purpose,
    pub invocation: Invocation,
    /// The major release that has the saved session, if the agent has several.
    pub release: Option<u64>,
    /// The sandbox that the agent must be in.
    pub sandbox: Option<Sandbox>,
    /// The id of the saved session that the agent is told to open.
    pub session: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Purpose {
    /// Nothing has to be checked or claimed.
    Plain,
    /// The agent has to load pictl's extension or plugin, to be given its prompt.
    New,
    /// The session in this file is claimed for it.
    Resume(String),
    /// The restore entry with this key is taken for it.
    Restore(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sandbox {
    pub wrappers: Vec<String>,
    pub limits: Vec<String>,
    /// What the user is told if the agent's name leads into no sandbox.
    pub refusal: String,
}

/// The user's command that makes a new worktree ready.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub command: String,
    /// The worktree's top folder, in which the command is run.
    pub worktree: PathBuf,
    pub main_checkout: PathBuf,
}

impl Start {
    /// A start with the caller's variables.
    pub fn new(agent: Agent, folder: &str, purpose: Purpose, arguments: Vec<String>) -> Self {
        let checks = Checks {
            agent,
            folder: folder.into(),
            purpose,
            invocation: Invocation::ByName,
            release: None,
            sandbox: None,
            session: None,
        };
        Self { checks, arguments, variables: Variables::of_caller(), setup: None }
    }

    /// Gives the agent the flag that it needs to do all its work within these limits.
    pub fn keep_within(&mut self, limits: &[String]) {
        if let Some(flag) = self.checks.agent.driver().flag_for_sandbox(limits, self.checks.release) {
            self.add_flag(flag);
        }
    }

    /// Keeps the agent from starting a shared server, if that would resume another's run outside its sandbox. Says so.
    fn avoid_resuming_others(&mut self) -> anyhow::Result<Vec<String>> {
        let Checks { agent, release, .. } = self.checks;
        if agent.about().shared_server_flag.is_none() {
            return Ok(Vec::new());
        }
        let mut notes = Vec::new();
        for Restorable { entry: other, .. } in Daemon::connect()?.call(&ListRestorable {})? {
            if let Some(flag) = agent.driver().flag_beside(&other, release).filter(|flag| self.add_flag(flag)) {
                let (kind, folder) = (agent.kind(), sanitize(&other.cwd));
                notes.push(format!(
                    "this {kind} gets {flag}, because its shared server would go on with the run in {folder}, \
                    outside that one's sandbox. Give that one a prompt before you start another {kind} by hand"
                ));
            }
        }
        Ok(notes)
    }

    /// Returns false if it has that flag already.
    fn add_flag(&mut self, flag: &str) -> bool {
        let is_new = !self.arguments.iter().any(|argument| argument == flag);
        if is_new {
            self.arguments.insert(0, flag.into());
        }
        is_new
    }
}

impl Checks {
    /// What the user would type to start the agent.
    pub fn command_name(&self) -> &str {
        match &self.invocation {
            Invocation::ByOtherName(name) => name,
            _ => self.agent.name(),
        }
    }
}

/// Fails if opening a pane would start `server` inside an agent's sandbox, where all its later panes would be too.
pub fn check_may_open_pane(server: &Server) -> anyhow::Result<()> {
    let may_open = server.probe().is_ok() || callers_sandbox().is_none();
    ensure!(may_open, "tmux is not running, and is not started inside an agent's sandbox; start it outside");
    Ok(())
}

/// The name of the tmux session for an agent in `folder`. tmux would change other characters, and not find it again.
pub fn tmux_session_for(folder: &Path) -> String {
    let name = folder.file_name().map_or("pi".into(), |name| name.to_string_lossy());
    name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}
