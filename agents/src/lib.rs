//! What pictl knows of each coding agent. To add one, write its folder and name it in the list below.
//!
//! An agent's module has its [`About`], which is plain data that any code may ask, and its [`Driver`], which installs,
//! starts and restores it. No other code tells one agent from another by its name.

mod claude;
mod codex;
mod driver;
pub mod environment;
pub mod flags;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod opencode;
pub mod pi;
pub mod reach;
pub mod sessions;

use std::path::PathBuf;

use pictl_os::process::{self, Process, Program};
use pictl_protocol::agent::{AgentKind, Verb};
use pictl_protocol::instance::Instance;
use serde::{Deserialize, Serialize};

pub use self::driver::{
    Driver, Entrance, Invocation, MANIFEST, NextMajor, Plugin, PluginList, Resumption, StoredFlag, Switch, version_of,
};
use self::flags::Flags;
use self::sessions::SessionStore;

macro_rules! agents {
    ($($agent:ident => $module:ident,)*) => {
        /// An agent that pictl knows. A row's [`AgentKind`] may be any other word too.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Agent { $($agent),* }

        impl Agent {
            pub const ALL: &[Self] = &[$(Self::$agent),*];

            pub fn about(self) -> &'static About {
                match self { $(Self::$agent => &$module::ABOUT),* }
            }

            /// The daemon never calls this, and so is linked without the plugins' files.
            pub fn driver(self) -> &'static dyn Driver {
                match self { $(Self::$agent => &$module::$agent),* }
            }

            /// The client never calls this, and so is linked without SQLite.
            pub fn sessions(self) -> &'static dyn SessionStore {
                match self { $(Self::$agent => $module::SESSIONS),* }
            }
        }
    };
}

agents! {
    Pi => pi,
    Claude => claude,
    OpenCode => opencode,
    Codex => codex,
}

/// An agent's names, and what it can do. In a list of names, a final `*` stands for any ending.
pub struct About {
    /// The agent's word in a record and after `--agent`, which is also its command.
    pub name: &'static str,
    /// The names that its process may have.
    pub process_names: &'static str,
    /// The agent needs no `--agent`, is listed without a set-up, and is not named in its rows.
    pub is_default: bool,
    /// `pictl setup` installs a plugin for the agent, and so pictl can start it.
    pub has_plugin: bool,
    /// The plugin is a program that starts the agent, and speaks for it.
    pub launcher: Option<Launcher>,
    /// The flag of a server that its terminals share. That has no row, outlives them, and runs the commands of them all.
    pub shared_server_flag: Option<&'static str>,
    /// The terminals that a person starts have no plugin. The launcher's script, run with `shared`, watches their server.
    pub watched_server: Option<WatchedServer>,
    /// The plugin is pictl's whole extension: it lists no verbs because it answers them all, and `/reload` upgrades it.
    pub has_extension: bool,
    /// The plugin may have no sockets, and then runs `pictl proxy` for its link.
    pub links_through_child: bool,
    /// The record names the repository before the first count of changes.
    pub reports_repository: bool,
    /// A session is known by its file, which the daemon grants to one process. Otherwise it is known by its id.
    pub claims_session_files: bool,
    /// Finds the folder or the file in which it keeps its sessions. `None` if a request names that in another way.
    pub sessions_place: Option<fn() -> anyhow::Result<PathBuf>>,
    /// From this major release on, if it is told to open a session that it lacks, it begins an empty one.
    pub makes_missing_session_since: Option<u64>,
    /// The variable that moves the sessions to another folder.
    pub sessions_variable: &'static str,
    /// Variables that the agent sets for its commands, and that no person's terminal has.
    pub marks: &'static str,
    /// Variables that the agent sets for its commands, and that an editor may set in a person's terminal too.
    pub weak_marks: &'static str,
    /// The rest of what the agent sets for its commands.
    pub command_variables: &'static str,
    /// The variables that restrict the agent, or choose its provider, address or account.
    pub choosing_variables: &'static str,
    /// `None` if the plugin sorts the flags itself.
    pub flags: Option<Flags>,
    /// The option that names a new session.
    pub name_option: Option<&'static str>,
    /// The options that open a picker before any plugin is loaded.
    pub picker_options: &'static str,
}

#[derive(Clone, Copy)]
pub struct Launcher {
    /// The file in the plugin's folder that Node runs. It gets `launch`, the main checkout if it is in a linked
    /// worktree or else an empty word, and the agent's arguments.
    pub script: &'static str,
    /// The agent's options that would not work there as they do by hand.
    pub unfit_options: &'static str,
}

#[derive(Clone, Copy)]
pub struct WatchedServer {
    /// Its path from the agent's settings folder.
    pub socket: &'static str,
    /// The options and subcommands with which the agent does not use it.
    pub avoided_by: &'static str,
}

impl Launcher {
    /// The folder in the plugin's that has a command of the agent's name, for the user's alias to find.
    pub const STAND_INS: &str = "bin";
}

impl About {
    /// What holds for any program that writes a record.
    const ANY: Self = Self {
        name: "",
        process_names: "",
        is_default: false,
        has_plugin: false,
        launcher: None,
        shared_server_flag: None,
        watched_server: None,
        has_extension: false,
        links_through_child: true,
        reports_repository: false,
        claims_session_files: false,
        sessions_place: None,
        makes_missing_session_since: None,
        sessions_variable: "",
        marks: "",
        weak_marks: "",
        command_variables: "",
        choosing_variables: "",
        flags: None,
        name_option: None,
        picker_options: "",
    };
}

impl Agent {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|agent| agent.name() == name)
    }

    /// The agent whose process has this program.
    pub fn running(program: Program) -> Option<Self> {
        Self::ALL.iter().copied().find(|agent| program.is_among(agent.about().process_names))
    }

    pub fn name(self) -> &'static str {
        self.about().name
    }

    pub fn kind(self) -> AgentKind {
        self.name().into()
    }
}

pub fn about(kind: &AgentKind) -> &'static About {
    Agent::named(kind.as_str()).map_or(&About::ANY, Agent::about)
}

/// Whether `verb` is worth offering for a row. What the extension lacks, `/reload` brings, and the refusal says so.
pub fn offers(row: &Instance, verb: Verb) -> bool {
    about(&row.agent).has_extension || row.can.contains(&verb)
}

pub fn is_shared_server(process: &Process) -> bool {
    let flag = Agent::running(process.program).and_then(|agent| agent.about().shared_server_flag);
    flag.is_some_and(|flag| process::arguments(process.pid).iter().any(|word| word == flag))
}

pub fn is_agent(program: Program) -> bool {
    Agent::running(program).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_from_an_earlier_release_is_a_pi_and_is_offered_everything() {
        let json = r#"{"id":"a","pid":7,"status":"waiting","unread":false,"children":{"running":0,"dialog":0}}"#;
        let row: Instance = serde_json::from_str(json).unwrap();
        assert_eq!(row.agent, Agent::Pi.kind());
        assert!(offers(&row, Verb::Send));
    }

    #[test]
    fn an_agents_name_is_its_stored_word_and_its_process_and_it_has_the_plugin_that_it_claims() {
        for &agent in Agent::ALL {
            assert_eq!(serde_json::json!(agent), agent.name());
            assert_eq!(Agent::running(Program::named(agent.name().as_bytes())), Some(agent));
            assert_eq!(!agent.driver().plugin("pictl").files.is_empty(), agent.about().has_plugin, "{agent:?}");
            assert_eq!(agent.kind() == AgentKind::default(), agent.about().is_default, "{agent:?}");
        }
        assert!(!is_agent(Program::named(b"pip")) && !about(&"parrot".into()).has_plugin);
    }
}
