//! The list as a subscriber knows it: a snapshot with each change folded in.

use std::collections::HashMap;
use std::sync::Arc;

use crate::ids::InstanceId;
use crate::instance::Instance;
use crate::methods::instances::{Changed, Snapshot};
use crate::problem::Problem;

/// Equal to the daemon's list once every change that was sent has been applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveListCopy {
    /// The rows.
    pub instances: HashMap<InstanceId, Arc<Instance>>,
    /// What may make them incomplete.
    pub problems: Vec<Problem>,
}

impl From<Snapshot> for LiveListCopy {
    fn from(snapshot: Snapshot) -> Self {
        let instances = snapshot.instances.into_iter().map(|row| (row.id.clone(), row)).collect();
        Self { instances, problems: snapshot.problems }
    }
}

impl LiveListCopy {
    /// Folds in one `instances.changed`.
    pub fn apply(&mut self, change: Changed) {
        for id in &change.removed {
            self.instances.remove(id);
        }
        self.instances.extend(change.updated.into_iter().map(|row| (row.id.clone(), row)));
        self.problems = change.problems;
    }

    /// The rows, most urgent first.
    pub fn sorted(&self) -> Vec<Arc<Instance>> {
        let mut rows: Vec<_> = self.instances.values().cloned().collect();
        rows.sort_unstable_by(|a, b| a.by_urgency(b));
        rows
    }
}
