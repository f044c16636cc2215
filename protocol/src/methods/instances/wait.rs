//! Waiting for several agents at once, or for their end.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::filter::StatusPattern;
use crate::ids::InstanceId;
use crate::instance::Instance;

/// Waits as `instances.wait` does, for several agents. Answers with one entry for each id, in their order.
///
/// It takes ids, not targets, so that it means the same when it is repeated after a daemon restart.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct WaitMany {
    /// Whole ids. One that no live agent has counts as exited.
    pub ids: Vec<InstanceId>,
    /// Any one will do. None means `idle`, unless `exited` is set.
    #[serde(default)]
    pub until: Vec<StatusPattern>,
    /// The end of the process will do too.
    #[serde(default)]
    pub exited: bool,
    /// Answer when the wait for one of them has ended, not for all.
    #[serde(default)]
    pub any: bool,
    /// Answer after this long at the latest. That is no error: the late entries are `waiting`.
    pub timeout_ms: Option<u64>,
}

/// How the wait for one agent stands.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Waited {
    /// The agent.
    pub id: InstanceId,
    /// Whether the wait for it has ended, and how.
    pub outcome: WaitOutcome,
    /// What holds it up, if that is known.
    pub waiting_on: Option<Pending>,
    /// The agent's row when that wait ended, or else the last one that was seen.
    pub instance: Option<Arc<Instance>>,
}

/// Whether a wait has ended, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WaitOutcome {
    /// The agent was in a wanted state.
    Reached,
    /// The agent has exited.
    Exited,
    /// Neither has happened yet.
    #[serde(other)]
    Waiting,
}

/// What keeps an agent from being done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pending {
    /// The agent, or a child of it, is blocked on an answer. The row's `detail` has the question.
    Dialog,
    /// The agent was started with a task that it has not begun.
    Task,
    /// A message that was sent to it, or its profile's mail, is queued.
    Message,
    /// An agent that it started is at work, or has yet to report.
    Agents,
    /// The agent, or its machine, has not said whether it has work to do.
    NoAnswer,
    /// The agent is at work.
    #[serde(other)]
    Run,
}
