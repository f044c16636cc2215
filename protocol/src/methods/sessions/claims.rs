//! Making sure that only one agent opens a session.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SavedSession, SessionDirs};
use crate::agent::AgentKind;
use crate::ids::{InstanceId, Pid};

/// Chooses a session of this project that no Pi has open, and claims it. `not_found` if there is none.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PickSession {
    /// Where to look.
    #[serde(flatten)]
    pub dirs: SessionDirs,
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
    /// The session's place among the project's sessions, from 1, in the order of the choice.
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
    /// The claim is for the caller's parent: a shell that is about to start the agent.
    #[serde(default)]
    pub for_parent: bool,
}

/// The same for an agent that knows a session by its id. `busy` if another process has it, or has claimed it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClaimSessionId {
    /// Whose conversation it is.
    pub agent: AgentKind,
    /// What that agent calls it.
    pub id: String,
    /// The claim is for the caller's parent: a shell that is about to start the agent.
    #[serde(default)]
    pub for_parent: bool,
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
    /// The holder has only claimed the session so far.
    pub opening: bool,
}

/// Ends the calling process's claims.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReleaseSession {}
