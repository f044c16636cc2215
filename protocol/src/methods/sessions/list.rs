//! Listing and finding saved sessions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SessionDirs;
use crate::agent::AgentKind;
use crate::conversation::Speaker;
use crate::ids::InstanceId;
use crate::time::Timestamp;

/// A longer search is refused.
pub const MAX_SEARCH_BYTES: usize = 1000;
/// A longer number is not a rank, but the start of an id.
pub const MAX_RANK_DIGITS: usize = 3;

/// Lists saved sessions, last changed first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListSessions {
    /// Where to look.
    #[serde(flatten)]
    pub dirs: SessionDirs,
    /// The sessions of every project.
    #[serde(default)]
    pub all: bool,
    /// Only those with this text, in any case, in their name or in what the user or the model said.
    pub search: Option<String>,
    /// Only those that changed at or after this.
    pub since: Option<Timestamp>,
    /// At most this many; by default 20.
    pub limit: Option<usize>,
    /// Only those with all of these words, each anywhere in a name or in what was said. Double quotes make a phrase.
    pub words: Option<String>,
    /// More projects to list with `cwd`, such as its repository's worktrees.
    pub other_cwds: Option<Vec<String>>,
    /// Only those after the page that gave this.
    pub cursor: Option<String>,
    /// Only this agent's.
    pub agent: Option<AgentKind>,
}

/// The first sessions of a list.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SessionPage {
    /// Last changed first.
    pub sessions: Vec<SavedSession>,
    /// A higher limit would give more.
    pub more: bool,
    /// With `more`: send it with the same request for the next page. Opaque.
    pub cursor: Option<String>,
    /// The request's `words`, split into words and phrases.
    pub words: Vec<String>,
    /// What has been passed over, and why.
    #[serde(default)]
    pub problems: Vec<String>,
}

/// One session. What cannot be read is null.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SavedSession {
    /// Whose conversation it is.
    #[serde(default)]
    pub agent: AgentKind,
    /// The file. All of OpenCode's sessions are in one.
    pub path: String,
    /// The id in its header.
    pub id: Option<String>,
    /// The project in its header.
    pub cwd: Option<String>,
    /// The latest name that it was given.
    pub name: Option<String>,
    /// The label that was generated for it.
    pub label: Option<String>,
    /// The start of the user's first message.
    pub first_message: Option<String>,
    /// When it last changed.
    pub modified: Timestamp,
    /// In bytes; 0 if it has no file of its own.
    pub size: u64,
    /// The agent that has it open, as a target: its id, or its pid if it has no row yet.
    pub held_by: Option<InstanceId>,
    /// The words around what a search found.
    pub snippet: Option<String>,
    /// Why the session cannot be resumed.
    #[serde(rename = "flaw")]
    pub damage: Option<Damage>,
    /// The only major release of its agent that has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<u64>,
    /// The next major release has yet to take over the sessions of that one, which it does at its first start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_takeover: bool,
}

/// Why a file is not a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum Damage {
    #[error("the file is empty")]
    Empty,
    #[error("its first line is not a session header")]
    NoHeader,
    #[error("its first line is not valid JSON")]
    BrokenHeader,
    #[error("its format is not one that this release of pictl knows")]
    Unrecognised,
    #[error("the file cannot be read")]
    #[serde(other)]
    Unreadable,
}

/// Finds the one valid session that a word names.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FindSession {
    /// Where to look.
    #[serde(flatten)]
    pub dirs: SessionDirs,
    /// An absolute path; a rank in this project, of up to three digits; or an id, its start or a whole name, in any project.
    pub session: String,
    /// With this, `session` is the whole id of one of that agent's, which need not be listed. Not for Pi.
    pub agent: Option<AgentKind>,
}

/// Reads the end of a saved conversation, on the branch that its agent would open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PreviewSession {
    /// The file.
    pub path: String,
    /// By default Pi.
    pub agent: Option<AgentKind>,
    /// Needed if the file has several sessions.
    pub id: Option<String>,
}

/// The end of a saved conversation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SessionPreview {
    /// Up to 30, oldest first. Tool calls, their output and thinking are left out.
    pub messages: Vec<SavedMessage>,
}

/// What the user or the model said.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SavedMessage {
    /// Who said it.
    pub role: Speaker,
    /// Of a long text, `…` and its last 32 KiB.
    pub text: String,
}

/// Reads the settings of `/rs`, after writing to `config.toml` those that are given, clamped.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SetPaging {
    /// Where pi-fast-resume's settings may be.
    pub agent_dir: Option<String>,
    /// As in `[sessions]`.
    pub page: Option<i64>,
    /// As in `[sessions]`.
    pub days: Option<i64>,
}

/// The settings of `/rs`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Paging {
    /// Sessions a page.
    pub page: i64,
    /// Days of the first tier; 0 for no limit.
    pub days: i64,
}

impl SavedSession {
    /// Whether the two are one session, however it has changed.
    pub fn is(&self, other: &Self) -> bool {
        self.path == other.path && self.id == other.id
    }

    /// The request for the end of its conversation.
    pub fn preview(&self) -> PreviewSession {
        PreviewSession { path: self.path.clone(), agent: Some(self.agent.clone()), id: self.id.clone() }
    }

    /// What a list calls it.
    pub fn title(&self) -> &str {
        let names = [&self.name, &self.label, &self.first_message, &self.id];
        let file_name = self.path.rsplit('/').next().unwrap_or_default();
        names.into_iter().find_map(Option::as_deref).unwrap_or(file_name)
    }
}
