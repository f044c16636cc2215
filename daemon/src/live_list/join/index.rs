//! What relates one instance to the others.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::record::Record;

use crate::live_list::facts::{Facts, InstanceFacts};

/// The index is built again only when instances or panes come and go, so that a change of status costs
/// the same however many agents there are.
#[derive(Default)]
pub struct Index {
    pub(super) parents: HashMap<InstanceId, InstanceId>,
    pub(super) descendants: HashMap<InstanceId, Vec<InstanceId>>,
    /// The instances whose session file another instance has open too.
    pub(super) sharing_a_session: HashSet<InstanceId>,
    pub(super) sharing_a_checkout: HashSet<InstanceId>,
}

impl Index {
    pub fn of(facts: &Facts) -> Self {
        let parents = parents(facts);
        let sharing_a_session = sharing(facts, |record| &record.session_file);
        let sharing_a_checkout = sharing(facts, |record| &record.checkout);
        Self { descendants: descendants(&parents), parents, sharing_a_session, sharing_a_checkout }
    }

    /// Whether any other row would change if this instance went.
    pub fn relates(&self, id: &InstanceId) -> bool {
        let shares = self.sharing_a_session.contains(id) || self.sharing_a_checkout.contains(id);
        self.parents.contains_key(id) || self.descendants.contains_key(id) || shares
    }

    /// `id`, and each row that counts it among its children.
    pub fn self_and_ancestors<'a>(&'a self, id: &'a InstanceId) -> impl Iterator<Item = &'a InstanceId> {
        successors(Some(id), |id| self.parents.get(*id))
    }
}

/// The nearest agent above in the process tree, else the one that the record names.
fn parents(facts: &Facts) -> HashMap<InstanceId, InstanceId> {
    // A shared server is below the first of its terminals, and what it runs may be for any of them.
    let with_own_commands = facts.instances.iter().filter(|(_, agent)| !agent.is_on_shared_server());
    let by_pid: HashMap<Pid, &InstanceId> = with_own_commands.map(|(id, agent)| (agent.process.pid, id)).collect();
    let birth_order = |agent: &InstanceFacts| (agent.process.birth, agent.process.pid);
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

/// The instances whose record has the same `path` as another's.
fn sharing(facts: &Facts, path: fn(&Record) -> &Option<String>) -> HashSet<InstanceId> {
    let mut holders = HashMap::new();
    let mut sharing = HashSet::new();
    for (id, instance) in &facts.instances {
        let Some(file) = instance.record().and_then(|record| path(record).as_ref()) else { continue };
        if let Some(other) = holders.insert(file, id) {
            sharing.extend([id.clone(), other.clone()]);
        }
    }
    sharing
}
