//! Moving the caller's tmux client to an agent, and back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Caller;
use crate::ids::InstanceId;
use crate::instance::Location;

/// Moves the caller's tmux client to an instance's pane; for a child, to its parent's.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Jump {
    /// As for `instances.get`.
    pub target: String,
    /// Decides which client moves.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Where a jump landed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Jumped {
    /// The instance that was asked for.
    pub id: InstanceId,
    /// The pane, in the session that now shows it.
    pub tmux: Location,
    /// The client that moved.
    pub client: String,
    /// At the end of a round of `instances.next`, for a person: who else needs them, and cannot be jumped to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Jumps to the oldest dialog, else unread error, else unread result. Repeated, it visits each before any again.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Next {
    /// Decides which client moves.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Undoes the client's latest jump, or its whole round of `instances.next`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Back {
    /// Decides which client moves.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Where going back landed, which need not be at an agent.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Returned {
    /// The pane.
    pub tmux: Location,
    /// The client that moved.
    pub client: String,
}
