//! The live list, and the way to a row's pane.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::filter::Filter;
use crate::ids::{InstanceId, PaneId, TmuxSessionId};
use crate::instance::{Instance, Location};
use crate::problem::Problem;

messages! {
    method "instances.list": List => Snapshot;
    method "instances.subscribe": Subscribe => Snapshot;
    notification "instances.changed": Changed;
    method "instances.get": Get => Arc<Instance>;
    method "instances.jump": Jump => Jumped;
}

/// Which rows are wanted besides this machine's top-level ones.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scope {
    /// Pis that another Pi started.
    pub children: bool,
    /// Pis on other machines.
    pub remote: bool,
}

impl Scope {
    /// Every row on this machine.
    pub const LOCAL: Self = Self { children: true, remote: false };

    /// Every row.
    pub const ALL: Self = Self { children: true, remote: true };

    /// Whether `instance` is wanted.
    pub fn covers(self, instance: &Instance) -> bool {
        (self.children || instance.parent.is_none()) && (self.remote || instance.host.is_none())
    }
}

/// Lists the live Pis. What tmux and the process table say is at most two seconds old.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {
    /// Keeps only the rows that pass.
    pub filter: Option<Filter>,
    /// Which rows are wanted.
    #[serde(flatten)]
    pub scope: Scope,
}

/// Lists the live Pis, then sends `instances.changed` until the connection closes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Subscribe {
    /// Someone is looking: also poll for what raises no event, such as a renamed window.
    #[serde(default)]
    pub live: bool,
    /// Which rows are wanted.
    #[serde(flatten)]
    pub scope: Scope,
}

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
pub struct Changed {
    /// As in the snapshot.
    pub seq: u64,
    /// New and changed rows, whole.
    pub updated: Vec<Arc<Instance>>,
    /// Rows that are gone.
    pub removed: Vec<InstanceId>,
    /// All present problems.
    pub problems: Vec<Problem>,
}

/// Where in tmux a request comes from. All of it is optional.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Caller {
    /// The tmux client to move, by `#{client_name}`.
    pub client: Option<String>,
    /// `$TMUX_PANE`.
    pub from_pane: Option<PaneId>,
    /// The first part of `$TMUX`.
    pub from_socket: Option<String>,
    /// `$` and the last part of `$TMUX`; used when there is no pane, as in a popup.
    pub from_session: Option<TmuxSessionId>,
}

/// Finds the one instance that a target names.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Get {
    /// An id, four or more of its first characters, a pane id, a pid, or text.
    pub target: String,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Moves the caller's tmux client to an instance's pane; for a child, to its parent's.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Jump {
    /// As for `instances.get`.
    pub target: String,
    /// Decides which client moves.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Where a jump landed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Jumped {
    /// The instance that was asked for.
    pub id: InstanceId,
    /// The pane, in the session that now shows it.
    pub tmux: Location,
    /// The client that moved.
    pub client: String,
}
