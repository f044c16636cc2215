//! All that the sources have said, as plain data.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use pictl_os::process::Process;
use pictl_protocol::ids::{InstanceId, PaneId, Pid};
use pictl_protocol::record::Record;
use pictl_protocol::time::Timestamp;
use pictl_tmux::{Listing, ServerRun};

use super::KnownTasks;
use crate::sources::tmux_servers::LastAnswer;

#[derive(Debug, Default)]
pub struct Facts {
    pub instances: HashMap<InstanceId, InstanceFacts>,
    /// By socket.
    pub servers: BTreeMap<String, LastAnswer>,
    /// The tasks of the background agents, by profile.
    pub tasks: HashMap<String, HashMap<InstanceId, String>>,
    /// The tasks that have a branch, by repository.
    pub known_tasks: Vec<KnownTasks>,
    /// The pane that each instance has been found in.
    pub panes: HashMap<InstanceId, FoundPane>,
    /// The processes that are a container's client, such as `docker`, or have one below them.
    pub above_containers: HashSet<Pid>,
    /// Whoever changes a fact notes here what has to be done about it.
    pub dirty: Dirty,
}

/// What has changed since the rows were last joined.
#[derive(Debug, Default)]
pub struct Dirty {
    /// The instances that have changed, or have gone.
    pub rows: HashSet<InstanceId>,
    /// An instance came, or panes came or went, so any row may have changed.
    pub index: bool,
    /// The instances that are new, so that their exit is not awaited yet.
    pub inserted: Vec<InstanceId>,
    /// A new record may name a pane that tmux has not been asked about.
    pub needs_poll: bool,
}

/// An agent whose process is alive.
#[derive(Clone, Debug)]
pub struct InstanceFacts {
    pub process: Process,
    /// The processes above the agent as they were when it was first seen, parent first.
    pub ancestors: Vec<Pid>,
    pub report: Report,
}

/// A pane on one run of one server.
#[derive(Clone, Debug)]
pub struct FoundPane {
    pub socket: String,
    pub server: ServerRun,
    pub id: PaneId,
}

/// What an agent says of itself.
#[derive(Clone, Debug)]
pub enum Report {
    Record {
        record: Box<Record>,
        /// The detail comes only over the socket, and is never written down.
        detail: Option<String>,
        heartbeat: Timestamp,
        stale: bool,
    },
    /// The agent has not loaded the extension. This much is known from the process table.
    NoRecord { cwd: Option<String>, started_at: Timestamp },
}

impl Facts {
    pub fn insert(&mut self, id: InstanceId, instance: InstanceFacts) {
        tracing::debug!(%id, pid = instance.process.pid, "found an agent");
        self.dirty.inserted.push(id.clone());
        self.dirty.index = true;
        self.panes.remove(&id);
        self.instances.insert(id, instance);
    }

    pub fn remove(&mut self, id: &InstanceId) -> Option<InstanceFacts> {
        let instance = self.instances.remove(id)?;
        tracing::debug!(%id, pid = instance.process.pid, "lost an agent");
        self.panes.remove(id);
        self.dirty.rows.insert(id.clone());
        Some(instance)
    }

    pub fn apply_tmux_answers(&mut self, servers: BTreeMap<String, LastAnswer>) {
        let is_unchanged = |(socket, new): (&String, &LastAnswer)| {
            let Some(old) = self.servers.get(socket) else { return false };
            old.stale == new.stale
                && (Rc::ptr_eq(&old.listing, &new.listing) || old.listing.has_same_layout(&new.listing))
        };
        self.dirty.index |= servers.len() != self.servers.len() || !servers.iter().all(is_unchanged);
        self.servers = servers;
    }

    pub fn apply_tasks(&mut self, profile: &str, tasks: HashMap<InstanceId, String>) {
        let known = self.tasks.entry(profile.into()).or_default();
        // An agent is handed off a moment before it exits, and its row keeps the task until then.
        known.retain(|id, _| self.instances.contains_key(id));
        for (id, task) in tasks {
            if known.insert(id.clone(), task).is_none() {
                self.dirty.rows.insert(id);
            }
        }
    }

    pub fn apply_known_tasks(&mut self, known: Vec<KnownTasks>) {
        if self.known_tasks != known {
            self.known_tasks = known;
            self.dirty.rows.extend(self.instances.keys().cloned());
        }
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.instances.values().filter_map(InstanceFacts::record)
    }
}

impl FoundPane {
    pub fn new(socket: &str, listing: &Listing, id: &PaneId) -> Self {
        Self { socket: socket.into(), server: listing.server_run(), id: id.clone() }
    }
}

impl InstanceFacts {
    pub fn record(&self) -> Option<&Record> {
        match &self.report {
            Report::Record { record, .. } => Some(record),
            Report::NoRecord { .. } => None,
        }
    }

    pub fn is_on_shared_server(&self) -> bool {
        self.record().is_some_and(|record| record.on_shared_server)
    }

    /// Whether its work has stopped with its process.
    pub fn is_suspended(&self) -> bool {
        self.process.suspended && !self.is_on_shared_server()
    }
}

/// The id of a Pi without a record. Every daemon derives the same one for a process.
pub fn derived_id(process: &Process) -> InstanceId {
    // The multiplication mixes the bits, so that the ids of two neighbours differ from their first digit.
    let mixed = (process.birth << 24 ^ u64::from(process.pid)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    format!("{mixed:016x}").into()
}
