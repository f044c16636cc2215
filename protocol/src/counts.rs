//! The numbers that a status line shows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many agents need you, and how many have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    /// All.
    pub total: u32,
    /// The rows with the attention `dialog`.
    pub dialogs: u32,
    /// The rows with the attention `error`.
    pub errors: u32,
    /// The rows with the attention `result`.
    pub results: u32,
    /// The rows that need nobody, and are running or have a child that is.
    pub working: u32,
    /// The rows that are unread.
    pub unread: u32,
    /// The rows with the status `waiting`.
    pub waiting: u32,
    /// The rows with the status `running`.
    pub running: u32,
    /// The rows with the status `finished`.
    pub finished: u32,
    /// The rows with the status `error`.
    pub error: u32,
    /// The rows with the status `stopped`.
    pub stopped: u32,
    /// The rows with the status `unknown`.
    pub unknown: u32,
    /// The agents of this machine that `pictl restore` would bring back.
    pub interrupted: u32,
}
