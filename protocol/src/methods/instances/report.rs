//! Reporting a change sooner than a file can, and with text that no file may hold.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::Record;

/// A longer detail is cut.
pub const MAX_DETAIL_CHARS: usize = 200;

/// A writer's whole new state, sent ahead of its file, and again whenever it reconnects.
///
/// The file is still what makes a row, and what has the heartbeat.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReportState {
    /// The record is ignored if the daemon has one with a higher `rev`.
    pub record: Record,
    /// The row's `detail`.
    pub detail: Option<String>,
}
