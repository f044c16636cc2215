//! What an agent is doing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::Timestamp;

/// What an agent is doing, in one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Needs input.
    Waiting,
    /// At work.
    Running,
    /// A run settled. Says nothing about success, or about being read.
    Finished,
    /// A run settled on a failed response.
    Error,
    /// Cancelled or suspended.
    Stopped,
    /// No source can say, or the status is from a later release.
    #[serde(other)]
    #[default]
    Unknown,
}

/// The detail of a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Waiting: ready for a prompt.
    Editor,
    /// Waiting: blocked on an answer.
    Dialog,
    /// Running: the model is answering.
    Generating,
    /// Running: a tool is.
    Tool,
    /// Running: the context is being compacted.
    Compacting,
    /// Stopped: the run was interrupted.
    Cancelled,
    /// Stopped: the process is, as by Ctrl+Z.
    Suspended,
    /// Unknown: no heartbeat for 15 seconds.
    Stale,
    /// Unknown: Pi is starting, or asking whether to trust the folder.
    Starting,
    /// Unknown: this Pi has not loaded the extension.
    NoExtension,
    /// A reason from a later release.
    #[serde(other)]
    Other,
}

/// The latest run that ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LastRun {
    /// Grows with each run of this process.
    pub n: u64,
    /// How the run ended.
    pub outcome: Outcome,
    /// When it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    /// When it settled.
    pub ended_at: Timestamp,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The run ended with an answer.
    #[serde(alias = "finished")]
    Completed,
    /// The run ended with a failed response.
    Error,
    /// By an interruption.
    #[serde(alias = "cancelled")]
    Aborted,
    /// An outcome from a later release.
    #[serde(other)]
    Other,
}

impl Status {
    /// Every status, with the reasons that it can have.
    pub const ALL: [(Self, &[Reason]); 6] = [
        (Self::Waiting, &[Reason::Editor, Reason::Dialog]),
        (Self::Running, &[Reason::Generating, Reason::Tool, Reason::Compacting]),
        (Self::Finished, &[]),
        (Self::Error, &[]),
        (Self::Stopped, &[Reason::Cancelled, Reason::Suspended]),
        (Self::Unknown, &[Reason::Stale, Reason::Starting, Reason::NoExtension]),
    ];
}

// Serde writes a unit variant to a formatter by its name on the wire.
display_as_stored!(Status, Reason);

/// `status` or `status/reason`.
pub fn describe(status: Status, reason: Option<Reason>) -> String {
    match reason {
        Some(reason) => format!("{status}/{reason}"),
        None => status.to_string(),
    }
}
