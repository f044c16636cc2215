//! The other agents that pictl has a plugin for: how each is started, and where its plugin goes.

pub mod environment;
pub mod flags;
pub mod loading;
pub mod pi;
pub mod plugin;
mod plugin_list;
pub mod reach;

use std::path::PathBuf;

use anyhow::Context;
use pictl_protocol::agent::AgentKind;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum OtherAgent {
    Claude,
    OpenCode,
}

impl OtherAgent {
    pub const ALL: [Self; 2] = [Self::Claude, Self::OpenCode];

    pub fn of(kind: &AgentKind) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.name() == kind.as_str())
    }

    /// Its word in a record, which is also its program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::OpenCode => "opencode",
        }
    }

    pub fn kind(self) -> AgentKind {
        self.name().into()
    }

    /// The release that its plugin was written and tested against. Earlier ones lack parts of the interface.
    pub fn oldest_version(self) -> semver::Version {
        match self {
            Self::Claude => semver::Version::new(2, 1, 358),
            Self::OpenCode => semver::Version::new(1, 19, 5),
        }
    }

    pub fn how_to_upgrade(self) -> &'static str {
        match self {
            Self::Claude => "claude update",
            Self::OpenCode => "opencode upgrade",
        }
    }

    /// The option that is given a session's id, to open exactly that session.
    pub fn resume_option(self) -> &'static str {
        match self {
            Self::Claude => "--resume",
            Self::OpenCode => "--session",
        }
    }

    /// The variable that moves its sessions to another folder.
    pub fn sessions_variable(self) -> &'static str {
        match self {
            Self::Claude => "CLAUDE_CONFIG_DIR",
            Self::OpenCode => "XDG_DATA_HOME",
        }
    }

    /// The folder of the user's own settings.
    pub fn settings_folder(self) -> anyhow::Result<PathBuf> {
        match self {
            Self::Claude => folder_named_by("CLAUDE_CONFIG_DIR", ".claude"),
            Self::OpenCode => Ok(folder_named_by("XDG_CONFIG_HOME", ".config")?.join("opencode")),
        }
    }
}

fn folder_named_by(variable: &str, default_in_home: &str) -> anyhow::Result<PathBuf> {
    match std::env::var_os(variable).filter(|value| !value.is_empty()) {
        Some(named) => Ok(std::path::absolute(named)?),
        None => Ok(std::env::home_dir()
            .context("cannot tell where your home directory is; set HOME")?
            .join(default_in_home)),
    }
}
