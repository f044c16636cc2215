//! `restore.*`: bringing back interrupted agents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::restore;

messages! {
    read "restore.list": ListRestorable => Vec<Restorable>;
    read "restore.get": GetEntry => Restorable;
    method "restore.take": TakeEntry => Restorable;
    method "restore.release": ReleaseEntry => Restorable;
    method "restore.forget": ForgetEntry => Restorable;
    notification "restore.moved": Moved;
}

/// An entry, and where it stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Restorable {
    /// Names the entry.
    pub key: String,
    /// Where the entry stands.
    pub state: RestoreState,
    /// Why the agent cannot come back as things are.
    pub obstacle: Option<String>,
    /// The last try at bringing it back.
    pub attempt: Option<restore::Attempt>,
    /// The entry.
    #[serde(flatten)]
    pub entry: restore::RestoreEntry,
}

/// Where an entry stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RestoreState {
    /// The entry's agent ended without being quit.
    Interrupted,
    /// The agent's pane was closed on purpose. The entry is forgotten after 30 days.
    Closed,
    /// An agent has been started on it, and has not opened it yet.
    Pending,
    /// Another machine that shares the home has a fresh record of its session.
    Elsewhere,
    /// An agent has its session open.
    #[serde(other)]
    Live,
}

/// Lists the entries, in the order in which to bring them back.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListRestorable {}

/// Gives one entry, without reading the others.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetEntry {
    /// The entry's key, or its start.
    pub key: String,
}

/// Claims an entry's session for the calling process, which is then to become that agent. `busy` if it is live,
/// elsewhere, or pending for another process.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TakeEntry {
    /// The entry's key, or its start.
    pub key: String,
    /// As in `sessions.claim`.
    #[serde(default)]
    pub for_parent: bool,
}

/// Ends what the caller's parent has taken, for a shell that lives on after the agent that it started.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReleaseEntry {
    /// The entry's key, or its start.
    pub key: String,
}

/// Deletes an entry, and nothing else.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ForgetEntry {
    /// The entry's key, or its start.
    pub key: String,
}

/// Tells an agent, over its link, that its window or session has been moved or renamed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Moved {}
