//! `state/attention.json`: which agents are unread, and which are muted.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{InstanceId, Pid};
use crate::time::Timestamp;

/// The version of the format that this release reads and writes.
pub const VERSION: u32 = 1;

/// The whole file.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MarksFile {
    /// The format's version: 1.
    pub v: u32,
    /// The live agents that have ended a run, or been marked or muted.
    pub instances: BTreeMap<InstanceId, StoredMark>,
}

/// What is remembered of one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoredMark {
    /// The entry goes when this process has.
    pub pid: Pid,
    /// The `n` of the last run whose end was noticed.
    pub run: Option<u64>,
    /// Since when it is unread, if it is.
    pub unread_since: Option<Timestamp>,
    /// Whether the agent is muted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub muted: bool,
}
