//! A live Pi's conversation, in a shape that does not change with Pi's releases.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ids::MessageId;
pub use crate::question::Question;
use crate::status::Outcome;
use crate::time::Timestamp;

/// One finished message.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChatMessage {
    /// Who it is from.
    pub role: Speaker,
    /// When it was added.
    pub at: Timestamp,
    /// The message's text. An image is `[image]`.
    pub text: String,
    /// What the model thought first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thinking: Option<String>,
    /// The tools that an assistant message calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// The `id` of the call that a tool message answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// What Pi needs to draw a tool message, such as an edit's diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Value>,
    /// How an assistant or tool message ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// Why an assistant message failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The end of the text is missing: the model reached its output limit, or it was over a million characters.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl ChatMessage {
    /// A message of which only the text is known.
    pub fn saying(role: Speaker, text: String) -> Self {
        let (at, calls) = (Timestamp::default(), Vec::new());
        Self {
            role,
            at,
            text,
            thinking: None,
            calls,
            call: None,
            details: None,
            outcome: None,
            error: None,
            truncated: false,
        }
    }
}

/// Who a message is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    /// A person, or `instances.send`.
    User,
    /// The model.
    Assistant,
    /// A tool that the model called.
    Tool,
    /// Anything else that Pi shows: a summary, a `!command`, an extension's message.
    #[serde(other)]
    Note,
}

/// The model's request to run a tool.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    /// Unique within the conversation.
    pub id: String,
    /// The tool.
    pub name: String,
    /// The arguments as the model gave them; empty if they are too large.
    pub arguments: Value,
}

/// What a viewer has yet to see. Apply the fields in their order.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChatUpdate {
    /// Forget all that came before: this is the start, or another session or branch.
    pub reset: bool,
    /// Messages to append. An assistant message replaces the draft.
    pub messages: Vec<ChatMessage>,
    /// More of the assistant message that is being written.
    pub draft: Option<Draft>,
    /// All that is going on, if it has changed. The first one marks the end of the replay.
    pub activity: Option<Activity>,
    /// Where this leaves the viewer. Opaque.
    pub cursor: String,
}

/// Text to append to the assistant message that is being written.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Draft {
    /// To its thinking.
    pub thinking: String,
    /// To its text.
    pub text: String,
}

/// What is going on in an agent, besides the model's writing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    /// A run or a compaction is under way.
    pub working: bool,
    /// The output so far of the tools that are running.
    pub tools: Vec<ToolProgress>,
    /// What was sent and has not been delivered, oldest first. Pi's own queue is not shown.
    pub queued: Vec<QueuedMessage>,
    /// The question that the agent is blocked on.
    pub dialog: Option<OpenDialog>,
}

/// A running tool's output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ToolProgress {
    /// The `id` of the call.
    pub call: String,
    /// The end of what it has printed.
    pub output: String,
}

/// A message that is waiting for its turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct QueuedMessage {
    /// As in its receipt.
    pub message: MessageId,
    /// The message's text; in an activity, only the start.
    pub text: String,
    /// The message goes in after the present tool calls, not after the answer.
    pub steer: bool,
}

/// A question that an extension has put to the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OpenDialog {
    /// Pi's word for it: `confirm`, `select`, `input`, `editor` or `custom`.
    pub kind: String,
    /// A custom dialog has none.
    pub title: Option<String>,
    /// Tells it from a like one just before it.
    pub opened_at: Option<Timestamp>,
}
