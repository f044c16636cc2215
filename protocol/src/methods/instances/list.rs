//! Reading and following the live list.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Target;
use crate::filter::Filter;
use crate::ids::InstanceId;
use crate::instance::Instance;
use crate::problem::Problem;

/// Which rows are wanted besides this machine's top-level ones.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scope {
    /// Agents that another agent started.
    pub children: bool,
    /// Of the children, only the background agents of profiles.
    pub agents: bool,
    /// Agents on other machines.
    pub remote: bool,
}

impl Scope {
    /// What a person is shown: every machine's rows, without children.
    pub const TOP_LEVEL: Self = Self { children: false, agents: false, remote: true };

    /// What tables and dashboards show: those, and their background agents.
    pub const WITH_AGENTS: Self = Self { agents: true, ..Self::TOP_LEVEL };

    /// Every row on this machine.
    pub const LOCAL: Self = Self { children: true, agents: true, remote: false };

    /// Every row.
    pub const ALL: Self = Self { children: true, agents: true, remote: true };

    /// Whether `instance` is wanted.
    pub fn covers(self, instance: &Instance) -> bool {
        let is_wanted_child = self.children || self.agents && instance.is_background_agent();
        (instance.parent.is_none() || is_wanted_child) && (self.remote || instance.host.is_none())
    }
}

/// Lists the live agents. What tmux and the process table say is at most two seconds old.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {
    /// Keeps only the rows that pass.
    pub filter: Option<Filter>,
    /// Someone will look at `changes`, so the agents are given up to a second to count them again.
    #[serde(default)]
    pub recount: bool,
    /// Which rows are wanted.
    #[serde(flatten)]
    pub scope: Scope,
}

/// Lists the live agents, then sends `instances.changed` until `instances.unsubscribe` or the connection closes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Subscribe {
    /// Someone is looking: also poll for what raises no event, such as a renamed window.
    #[serde(default)]
    pub live: bool,
    /// Each row then has only these keys and `id`, and is quicker to read. A key that no row has is ignored.
    pub keys: Option<Vec<String>>,
    /// Which rows are wanted.
    #[serde(flatten)]
    pub scope: Scope,
}

/// Ends this connection's subscriptions, if it has any. No `instances.changed` follows the answer.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Unsubscribe {}

/// The list at one moment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Snapshot")]
pub struct Snapshot<Row = Arc<Instance>> {
    /// Larger is later. Comparable within one connection only, and not consecutive.
    pub seq: u64,
    /// Most urgent first.
    pub instances: Vec<Row>,
    /// What may make the list incomplete.
    pub problems: Vec<Problem>,
}

/// All that differs since the last message. A slow reader gets several changes as one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Changed")]
pub struct Changed<Row = Arc<Instance>> {
    /// As in the snapshot.
    pub seq: u64,
    /// New and changed rows, each of which replaces the one with its id.
    pub updated: Vec<Row>,
    /// Rows that are gone.
    pub removed: Vec<InstanceId>,
    /// All present problems.
    pub problems: Vec<Problem>,
}

/// Finds the one instance that a target names.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Get {
    /// The agent.
    #[serde(flatten)]
    pub target: Target,
    /// Someone will look at its diff, so its `changes` are counted again. Only its very first count is waited for.
    #[serde(default)]
    pub recount: bool,
}

/// Counts the live agents.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Count {
    /// Which rows count.
    #[serde(flatten)]
    pub scope: Scope,
}
