//! Reading a live agent's conversation, and waiting for it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Target;
use crate::conversation::{ChatMessage, ChatUpdate};
use crate::filter::StatusPattern;
use crate::ids::InstanceId;
use crate::rpc;

/// Reads the end of a conversation.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReadChat {
    /// The agent.
    #[serde(flatten)]
    pub target: Target,
    /// How many messages to give. Without it, the last answer alone.
    pub last: Option<u32>,
}

/// The end of a conversation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    /// Oldest first.
    pub messages: Vec<ChatMessage>,
    /// Older messages were asked for, and left out to keep this under 4 MiB.
    pub truncated: bool,
    /// The last answer is older than the work that is under way or queued.
    #[serde(default)]
    pub outdated: bool,
}

/// Answers with an agent's row as soon as it is in a wanted state, which may be at once.
///
/// A settled agent is still waited for while it has a task that it has not begun, a queued message or working agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct WaitUntil {
    /// The agent.
    #[serde(flatten)]
    pub target: Target,
    /// Any one will do. None means `idle`.
    #[serde(default)]
    pub until: Vec<StatusPattern>,
    /// Ends the wait with the error `timeout`.
    pub timeout_ms: Option<u64>,
}

/// Answers with an agent's row, then sends `instances.chat` until `instances.detached` or the connection closes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Attach {
    /// The agent.
    #[serde(flatten)]
    pub target: Target,
    /// A `cursor` from an earlier attachment, to go on from there.
    pub after: Option<String>,
}

/// Ends this connection's attachments, if it has any. No `instances.chat` of theirs follows the answer.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Detach {
    /// Only those to this agent, by the `id` that `instances.attach` answered with.
    pub id: Option<InstanceId>,
}

/// More of an attached conversation. A slow reader gets several changes as one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Chat {
    /// Whose it is.
    pub id: InstanceId,
    /// What is new.
    #[serde(flatten)]
    pub update: ChatUpdate,
}

/// The last word of an attachment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Detached {
    /// Whose it was.
    pub id: InstanceId,
    /// Why the attachment ended. It has `data.exited` if the agent did.
    pub error: rpc::Error,
}
