//! What has happened to agents and tasks, and `state/history.jsonl`, which keeps it. It holds no conversation text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agent::AgentKind;
use crate::ids::InstanceId;
use crate::time::Timestamp;

/// The version of the format that this release reads and writes.
pub const VERSION: u32 = 1;

/// One thing that has happened. What is not known is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HistoryEntry {
    /// When, by the clock of its own machine.
    pub at: Timestamp,
    /// What.
    pub event: HistoryEvent,
    /// The task's name, or else what the list called the agent.
    pub name: String,
    /// The name of the repository, or else of the folder.
    pub repo: Option<String>,
    /// Which agent it was.
    pub agent: Option<AgentKind>,
    /// The US dollars that the agent has spent since its previous entry. So the costs of any entries add up.
    pub cost: Option<f64>,
    /// What a task that landed or was discarded has cost in all. The entries of its runs have counted that already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task_cost: Option<f64>,
    /// The agent ended while it was at work or at a question; absent if not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mid_run: bool,
    /// The id of the agent's row; absent for what happened to a task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instance: Option<InstanceId>,
    /// The machine that it happened on; absent for this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
}

/// What can happen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HistoryEvent {
    /// A run ended with an answer.
    Finished,
    /// A run ended with a failed response.
    Failed,
    /// An agent was killed, crashed, or lost its terminal.
    Died,
    /// An agent was closed or quit on purpose.
    Closed,
    /// A task's work reached its base.
    Landed,
    /// A task was thrown away.
    Discarded,
    /// An event from a later release.
    #[serde(other)]
    #[default]
    Other,
}

display_as_stored!(HistoryEvent);

/// One line of `state/history.jsonl`, which has them in the order written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HistoryLine {
    /// The format's version: 1.
    pub v: u32,
    /// What happened.
    #[serde(flatten)]
    pub entry: HistoryEntry,
    /// The `n` of the agent's last run, so that the next daemon does not record that run again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<u64>,
    /// What the agent had spent by then, which the cost of its next entry counts from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spent: Option<f64>,
    /// The line only adds its cost to the entry of the same run, because the agent reported that cost after the run's end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_late_cost: bool,
}

/// What `entries` have cost together, in US dollars. `None` if no cost is known.
pub fn total_cost(entries: &[HistoryEntry]) -> Option<f64> {
    entries.iter().filter_map(|entry| entry.cost).reduce(|sum, cost| sum + cost)
}
