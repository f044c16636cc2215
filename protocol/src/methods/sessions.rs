//! Saved sessions: finding one, and making sure that only one Pi opens it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Done;
use crate::ids::{InstanceId, Pid};
use crate::time::Timestamp;

messages! {
    method "sessions.list": ListSessions => SessionPage;
    method "sessions.find": FindSession => SavedSession;
    method "sessions.pick": PickSession => Picked;
    method "sessions.claim": ClaimSession => Claim;
    method "sessions.release": ReleaseSession => Done;
    method "sessions.paging": SetPaging => Paging;
}

/// A longer search is refused.
pub const MAX_SEARCH_BYTES: usize = 1000;

/// Where the caller's Pi keeps sessions. All paths are absolute.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Shelf {
    /// The project: a folder's real path.
    pub cwd: String,
    /// Pi's agent directory; by default `~/.pi/agent`.
    pub agent_dir: Option<String>,
    /// Where sessions are, if not in the agent directory's folder for this project.
    pub session_dir: Option<String>,
}

/// Lists saved sessions, last changed first.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListSessions {
    /// Where to look.
    #[serde(flatten)]
    pub shelf: Shelf,
    /// Those of every project.
    #[serde(default)]
    pub all: bool,
    /// Only those with this text, in any case, in their name or in what the user or the model said.
    pub search: Option<String>,
    /// Only those that changed at or after this.
    pub since: Option<Timestamp>,
    /// At most this many; by default 20.
    pub limit: Option<usize>,
}

/// The first sessions of a list.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SessionPage {
    /// Last changed first.
    pub sessions: Vec<SavedSession>,
    /// A higher limit would give more.
    pub more: bool,
}

/// One session file. What cannot be read is null.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SavedSession {
    /// The file.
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
    /// When the file last changed.
    pub modified: Timestamp,
    /// In bytes.
    pub size: u64,
    /// The Pi that has it open, as a target: its id, or its pid if it has no row yet.
    pub held_by: Option<InstanceId>,
    /// The words around what a search found.
    pub snippet: Option<String>,
    /// Why it cannot be resumed.
    pub flaw: Option<Flaw>,
}

/// Why a file is not a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum Flaw {
    #[error("the file is empty")]
    Empty,
    #[error("its first line is not a session header")]
    NoHeader,
    #[error("its first line is not valid JSON")]
    BrokenHeader,
    #[error("the file cannot be read")]
    #[serde(other)]
    Unreadable,
}

/// Finds the one sound session that a word names.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FindSession {
    /// Where to look.
    #[serde(flatten)]
    pub shelf: Shelf,
    /// An absolute path; a rank in this project, of up to three digits; or an id or its start, in any project.
    pub session: String,
}

/// Chooses a session of this project that no Pi has open, and claims it. `not_found` if there is none.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PickSession {
    /// Where to look.
    #[serde(flatten)]
    pub shelf: Shelf,
    /// The caller's own session file, which is never chosen. One that is not saved yet counts as the newest.
    pub current: Option<String>,
    /// Which one.
    pub choice: Choice,
}

/// Which session to go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// The last to have changed.
    Latest,
    /// The one before that.
    SecondLatest,
    /// The one that was created before the current one.
    Older,
    /// The one that was created after it.
    Newer,
}

/// A session that is now the caller's to open.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Picked {
    /// The session.
    pub session: SavedSession,
    /// Its place among the project's sessions, from 1, in the order of the choice.
    pub position: usize,
    /// How many those are.
    pub total: usize,
}

/// Reserves a session for the calling process, until a Pi has it open, the caller dies, or 30 seconds pass.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClaimSession {
    /// The file, by any of its names.
    pub path: String,
    /// Where pi-fast-resume's records may be; by default `~/.pi/agent`.
    pub agent_dir: Option<String>,
}

/// Of several claims at once, exactly one has no holder.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// Who has the session instead. Null if the claim was granted.
    pub holder: Option<Holder>,
}

/// A process that has a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Holder {
    /// As in `held_by`.
    pub id: InstanceId,
    /// The process.
    pub pid: Pid,
    /// It has only claimed the session so far.
    pub opening: bool,
}

/// Ends the calling process's claims.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReleaseSession {}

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
    /// What a list calls it.
    pub fn title(&self) -> &str {
        let names = [&self.name, &self.label, &self.first_message, &self.id];
        let file_name = self.path.rsplit('/').next().unwrap_or_default();
        names.into_iter().find_map(Option::as_deref).unwrap_or(file_name)
    }
}
