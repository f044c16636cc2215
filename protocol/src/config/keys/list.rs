use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a key does in a dashboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each has its help in the crate `view`")]
pub enum ListCommand {
    Open,
    Reply,
    SlashCommand,
    New,
    Retry,
    Review,
    Land,
    Discard,
    Close,
    Complete,
    Interrupt,
    Continue,
    Rename,
    Unread,
    Mute,
    Path,
    ClearLanded,
    Mark,
    MarkAll,
    NextInNeed,
    Up,
    Down,
    ScrollUp,
    ScrollDown,
    PageUp,
    PageDown,
    AnswerStart,
    FullScreen,
    Group,
    Sort,
    NextTab,
    PreviousTab,
    Menu,
}
