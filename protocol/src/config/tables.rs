//! The tables of `config.toml`, but for [`notify`](super::notify).

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

/// What a refused agent is told.
pub const AGENT_REFUSAL: &str = "only a person may answer, land, discard or run a slash command, and this call \
    comes from an agent's own tools. The user can allow that with answer.allow_agents in config.toml";

/// Who may answer an agent's dialogs, run its slash commands, and land or discard a task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AnswerSettings {
    /// Let a program that an agent has started do so too.
    pub allow_agents: bool,
}

/// Another machine whose agents are listed here. It is reached by ssh, with your own configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Host {
    /// What ssh is given, such as `me@box.example`; by default the host's name.
    pub address: Option<String>,
    /// The command that runs pictl there, for its shell to read; by default `pictl`, on PATH or in a usual folder.
    pub pictl: Option<String>,
    /// Go through your own shared connection (`ControlMaster`) while one is open, as a host that asks for a code needs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub share_connection: bool,
}

/// The live list, wherever it is drawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListSettings {
    /// Show what each session has cost, in a column of its own.
    pub cost: bool,
}

/// Names for sessions and windows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct NamingSettings {
    /// On a session's first prompt, ask the model for a label, and name the window and the multiplexer's session.
    #[default(true)]
    pub enabled: bool,
}

/// Profiles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct ProfilesSettings {
    /// How many background agents an owner may have at once.
    #[default(8)]
    pub max_agents: u32,
    /// About how many tokens of the main conversation each window is given. With 0, windows cannot read it at all.
    #[default(8000)]
    pub view_tokens: u32,
}

/// Which flags a restored agent is given again. Each is a name, such as `--depth`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RestoreSettings {
    /// The flags that are given again with no question, whatever their value.
    pub keep_flags: Vec<String>,
    /// The flags that are never given again, even if `keep_flags` has them.
    pub drop_flags: Vec<String>,
}

/// Saved sessions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SessionsSettings {
    /// How many sessions a page of `/rs` has: 1 to 50. By default pi-fast-resume's setting, else 20.
    pub page: Option<i64>,
    /// How many days `/rs` looks back at first: 0 (no limit) to 30. By default pi-fast-resume's setting, else 7.
    pub days: Option<i64>,
    /// Move a project's legacy subagent forks out of the way when a Pi starts there.
    pub tidy_legacy_forks: bool,
}

/// The tmux plugin, which reads these each time that it is loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct TmuxSettings {
    /// Add the counts to the right of the status line.
    #[default(true)]
    pub counts: bool,
    /// The keys that follow the prefix.
    pub keys: TmuxKeys,
}

/// Each is a key as tmux names it, or empty for none. Without a value, the default key is taken if it is free.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TmuxKeys {
    /// Opens the dashboard in a popup; `a` by default.
    pub dashboard: Option<String>,
    /// Opens or closes the sidebar; `A` by default.
    pub sidebar: Option<String>,
    /// Goes to the agent that needs you most; `g` by default.
    pub next: Option<String>,
    /// Goes back; `G` by default.
    pub back: Option<String>,
}

/// Where worktrees go if no setting says.
pub const DEFAULT_FOLDER: &str = "../{repo}-worktrees";

/// The worktrees that `pictl new -w` makes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorktreesSettings {
    /// The folder that holds them, relative to the main checkout. `{repo}` stands for the repository's name.
    pub folder: Option<String>,
    /// Settings for one repository, by the path of its main checkout.
    pub repos: BTreeMap<String, RepoSettings>,
}

/// How a new worktree of one repository is made ready, and how its work is checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RepoSettings {
    /// Overrides `worktrees.folder`.
    pub folder: Option<String>,
    /// Files to copy from the main checkout, by their relative paths.
    pub copy: Vec<String>,
    /// A command for `sh`, which is run in the worktree before the agent starts.
    pub setup: Option<String>,
    /// A command for `sh`, which must pass on the tree that will land.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
}
