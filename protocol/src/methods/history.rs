//! `history.*`: what has happened to agents and tasks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::history::HistoryEntry;
use crate::problem::Problem;

messages! {
    read "history.list": ListHistory => HistoryList;
}

/// Lists what has finished, failed, died, been closed, landed or been discarded.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListHistory {
    /// Only what happened at most this long ago. Without it, all that is kept.
    pub since_ms: Option<u64>,
    /// What happened on other machines too.
    pub remote: bool,
}

/// The history at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct HistoryList {
    /// Newest first.
    pub entries: Vec<HistoryEntry>,
    /// The sum of their `cost`, or null if none has one.
    pub cost: Option<f64>,
    /// What may make the list incomplete.
    pub problems: Vec<Problem>,
}
