//! What relates one instance to the others.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use pictl_protocol::ids::{InstanceId, PaneId, Pid};

use crate::live_list::facts::{Facts, InstanceFacts};

/// It is built again only when instances or panes come and go, so that a change of status costs
/// the same however many Pis there are.
#[derive(Default)]
pub struct Index {
    pub(super) parents: HashMap<InstanceId, InstanceId>,
    pub(super) descendants: HashMap<InstanceId, Vec<InstanceId>>,
    /// For each instance that claims no pane, the socket and the pane that its process is under.
    pub(super) unclaimed_panes: HashMap<InstanceId, (String, PaneId)>,
    /// The instances whose session file another instance has open too.
    pub(super) sharing_a_session: HashSet<InstanceId>,
}

impl Index {
    pub fn of(facts: &Facts) -> Self {
        let parents = parents(facts);
        Self {
            descendants: descendants(&parents),
            parents,
            unclaimed_panes: unclaimed_panes(facts),
            sharing_a_session: sharing_a_session(facts),
        }
    }

    /// `id`, and each row that counts it among its children.
    pub fn self_and_ancestors<'a>(&'a self, id: &'a InstanceId) -> impl Iterator<Item = &'a InstanceId> {
        successors(Some(id), |id| self.parents.get(*id))
    }
}

/// Each pane's socket and id, by the process that tmux started in it.
pub fn panes_by_pid(facts: &Facts) -> HashMap<Pid, (&str, &PaneId)> {
    let mut panes = HashMap::new();
    for (socket, server) in &facts.servers {
        for (id, pane) in &server.listing.panes {
            panes.insert(pane.pid, (socket.as_str(), id));
        }
    }
    panes
}

/// The nearest Pi above in the process tree, else the one that the record names.
fn parents(facts: &Facts) -> HashMap<InstanceId, InstanceId> {
    let by_pid: HashMap<Pid, &InstanceId> = facts.instances.iter().map(|(id, pi)| (pi.process.pid, id)).collect();
    let birth_order = |pi: &InstanceFacts| (pi.process.birth, pi.process.pid);
    let mut parents = HashMap::new();
    for (id, instance) in &facts.instances {
        let by_ancestry = instance.ancestors.iter().filter_map(|pid| by_pid.get(pid).copied());
        let by_record = instance.record().and_then(|record| record.parent.as_ref());
        // Only an older process can be a parent. That rules out a reused pid, and a cycle.
        let is_older = |other: &&InstanceId| {
            facts.instances.get(*other).is_some_and(|other| birth_order(other) < birth_order(instance))
        };
        if let Some(parent) = by_ancestry.chain(by_record).find(is_older) {
            parents.insert(id.clone(), parent.clone());
        }
    }
    parents
}

fn descendants(parents: &HashMap<InstanceId, InstanceId>) -> HashMap<InstanceId, Vec<InstanceId>> {
    let mut descendants: HashMap<_, Vec<_>> = HashMap::new();
    for (id, parent) in parents {
        for ancestor in successors(Some(parent), |id| parents.get(*id)) {
            descendants.entry(ancestor.clone()).or_default().push(id.clone());
        }
    }
    descendants
}

fn unclaimed_panes(facts: &Facts) -> HashMap<InstanceId, (String, PaneId)> {
    let panes = panes_by_pid(facts);
    let mut found = HashMap::new();
    for (id, instance) in &facts.instances {
        if instance.record().is_some_and(|record| record.tmux.is_some()) {
            continue;
        }
        let mut pids = [&instance.process.pid].into_iter().chain(&instance.ancestors);
        if let Some(&(socket, pane)) = pids.find_map(|pid| panes.get(pid)) {
            found.insert(id.clone(), (socket.into(), pane.clone()));
        }
    }
    found
}

fn sharing_a_session(facts: &Facts) -> HashSet<InstanceId> {
    let mut holders = HashMap::new();
    let mut sharing = HashSet::new();
    for (id, instance) in &facts.instances {
        let Some(file) = instance.record().and_then(|record| record.session_file.as_ref()) else { continue };
        if let Some(other) = holders.insert(file, id) {
            sharing.extend([id.clone(), other.clone()]);
        }
    }
    sharing
}
