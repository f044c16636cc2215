//! What the user's `notify.command` is given.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::instance::{Attention, Instance};

/// The version of the format that this release writes.
pub const VERSION: u32 = 1;

/// What `notify.command` reads on its stdin: one event, or a burst of them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Notification {
    /// The format's version: 1.
    pub v: u32,
    /// A few words.
    pub title: String,
    /// One line.
    pub body: String,
    /// Most urgent first.
    pub events: Vec<NotificationEvent>,
}

/// One agent that needs you.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NotificationEvent {
    /// Why.
    pub kind: Attention,
    /// The dialog is still open, some time after it was first notified.
    #[serde(default)]
    pub reminder: bool,
    /// The agent has died in the middle of a run, so `instance` is its last row. The `kind` is then `error`.
    #[serde(default)]
    pub died: bool,
    /// The agent's row, whose `detail` is null unless the setting `notify.detail` is on.
    pub instance: Arc<Instance>,
}
