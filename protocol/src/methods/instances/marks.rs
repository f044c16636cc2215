//! Unread marks, and muting.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Target;

/// Sets or clears an instance's unread mark.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    /// The agent.
    #[serde(flatten)]
    pub target: Target,
    /// Set while you view the pane, the mark stays until you have left and come back.
    pub unread: bool,
}

/// Makes notifications and `instances.next` pass an instance and its children by, or stop doing so.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Mute {
    /// The agent.
    #[serde(flatten)]
    pub target: Target,
    /// A mute lasts until it is undone, or the process exits.
    pub muted: bool,
}

/// Asks whether a person is looking at an instance's pane.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct IsViewed {
    /// As for `instances.get`.
    pub target: String,
}
