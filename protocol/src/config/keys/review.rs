use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a key does in a review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each has its help in the crate `view`")]
pub enum ReviewCommand {
    Down,
    Up,
    PageDown,
    PageUp,
    Start,
    End,
    NextHunk,
    PreviousHunk,
    NextFile,
    PreviousFile,
    Files,
    Search,
    NextMatch,
    PreviousMatch,
    Fold,
    WholeFile,
    Seen,
    Since,
    Refresh,
    Comment,
    Select,
    DeleteComment,
    NextComment,
    PreviousComment,
    Send,
    Edit,
    Shell,
    Land,
    Discard,
    Help,
    Quit,
}
