//! Answering an agent's dialog from outside its pane.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Target;

/// More keys than this in one request are refused.
pub const MAX_KEYS: usize = 10_000;

/// Reads the dialog that an agent, or else a child of it, is blocked on. Null if there is none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetQuestion {
    /// The agent.
    #[serde(flatten)]
    pub target: Target,
    /// Match the target as `instances.answer` does, for a question that is about to be answered.
    #[serde(default)]
    pub whole_name: bool,
    /// The columns that a custom dialog may draw in; by default 80.
    pub width: Option<u16>,
}

/// Answers that dialog for a person. If it has gone or another has opened, the error is `not_found`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct AnswerQuestion {
    /// The agent. Text must be its whole name.
    #[serde(flatten)]
    pub target: Target,
    /// The question's `id`, so that no later one is answered unseen.
    pub question: String,
    /// One of its options, or any text if it has none. Null cancels it.
    pub reply: Option<String>,
}

/// Presses keys in a custom dialog, and answers with it as it then is. Null if the keys closed it.
///
/// The keys go to that dialog alone. Those that are left when it closes are dropped.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct PressKeys {
    /// The agent. Text must be its whole name.
    #[serde(flatten)]
    pub target: Target,
    /// As for `instances.answer`.
    pub question: String,
    /// Each is one character, or a name such as `enter`, `escape`, `up`, `shift+tab` or `ctrl+a`.
    pub keys: Vec<String>,
    /// Any unique text. With it, `question` still counts after keys that had the same `sender`, so a
    /// person can type ahead. Anyone else's key makes it `not_found`.
    pub sender: Option<String>,
    /// As for `instances.question`.
    pub width: Option<u16>,
}
