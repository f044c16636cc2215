//! Answering a Pi's dialog from outside its pane.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Reads the dialog that a background agent is blocked on. Null for any other Pi, whose dialogs are its terminal's or its host's.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetQuestion {
    /// As for `instances.get`.
    pub target: String,
}

/// Answers that dialog for a person.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AnswerQuestion {
    /// As for `instances.send`.
    pub target: String,
    /// The question's `id`, so that no later one is answered unseen.
    pub question: String,
    /// One of its options, or any text if it has none. Null cancels it.
    pub reply: Option<String>,
}
