//! The published rows, and what each subscriber has yet to hear of them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Changed, Scope, Snapshot};
use pictl_protocol::problem::Problem;
use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::Notify;

/// More would bury the list, and ride along with every change.
const MAX_PROBLEMS: usize = 100;

#[derive(Default)]
pub struct Feed {
    seq: u64,
    rows: HashMap<InstanceId, Arc<Instance>>,
    /// The JSON of each row that has been listed since it last changed.
    encoded: HashMap<InstanceId, Rc<RawValue>>,
    /// By what each is about, so that a later report replaces an earlier one.
    problems: BTreeMap<String, Problem>,
    inboxes: Vec<Weak<Inbox>>,
}

/// Holds ids rather than changes, so that it is bounded however slowly it is read.
pub struct Inbox {
    scope: Scope,
    /// For each changed row, whether the subscriber knows of it.
    changed: RefCell<HashMap<InstanceId, bool>>,
    problems_changed: Cell<bool>,
    pub bell: Notify,
}

impl Feed {
    pub fn rows(&self) -> &HashMap<InstanceId, Arc<Instance>> {
        &self.rows
    }

    /// Replaces, adds or removes a row. Nobody hears of one that is as it was.
    pub fn publish(&mut self, id: &InstanceId, row: Option<Instance>) {
        if self.rows.get(id).map(Arc::as_ref) == row.as_ref() {
            return;
        }
        self.encoded.remove(id);
        let after = row.map(Arc::new);
        let before = match &after {
            Some(row) => self.rows.insert(id.clone(), row.clone()),
            None => self.rows.remove(id),
        };
        self.announce(|inbox| {
            let covers = |row: &Option<Arc<Instance>>| row.as_ref().is_some_and(|row| inbox.scope.covers(row));
            let mut changed = inbox.changed.borrow_mut();
            let known = *changed.entry(id.clone()).or_insert(covers(&before));
            if !known && !covers(&after) {
                changed.remove(id);
            }
            known || covers(&after)
        });
    }

    /// Raises, replaces or clears the problem with `subject`.
    pub fn report(&mut self, subject: &str, problem: Option<Problem>) {
        if self.problems.get(subject) == problem.as_ref() {
            return;
        }
        match problem {
            Some(problem) => {
                tracing::warn!("{}", problem.message);
                self.problems.insert(subject.into(), problem);
            }
            None => drop(self.problems.remove(subject)),
        }
        self.announce(|inbox| {
            inbox.problems_changed.set(true);
            true
        });
    }

    pub fn snapshot(&self, wanted: impl Fn(&Instance) -> bool) -> Snapshot {
        let mut instances: Vec<_> = self.rows.values().filter(|row| wanted(row)).cloned().collect();
        instances.sort_unstable_by(|a, b| a.by_urgency(b));
        Snapshot { seq: self.seq, instances, problems: self.problems() }
    }

    /// Most rows are as they were at the last list, and encoding them would be most of its cost.
    pub fn encoded_snapshot(&mut self, wanted: impl Fn(&Instance) -> bool) -> Snapshot<Rc<RawValue>> {
        let Snapshot { seq, instances, problems } = self.snapshot(wanted);
        let encode = |row: &Arc<Instance>| {
            let afresh = || to_raw_value(row).expect("a row holds only UTF-8 text and string keys").into();
            self.encoded.entry(row.id.clone()).or_insert_with(afresh).clone()
        };
        Snapshot { seq, instances: instances.iter().map(encode).collect(), problems }
    }

    /// Collects changes from now until it is dropped.
    pub fn open_inbox(&mut self, scope: Scope) -> Rc<Inbox> {
        let (changed, problems_changed) = Default::default();
        let inbox = Rc::new(Inbox { scope, changed, problems_changed, bell: Notify::new() });
        self.inboxes.retain(|inbox| inbox.strong_count() > 0);
        self.inboxes.push(Rc::downgrade(&inbox));
        inbox
    }

    /// Empties an inbox into one message, unless there is nothing to tell.
    pub fn collect(&self, inbox: &Inbox) -> Option<Changed> {
        let changed = inbox.changed.take();
        if !inbox.problems_changed.take() && changed.is_empty() {
            return None;
        }
        let mut change = Changed { seq: self.seq, updated: Vec::new(), removed: Vec::new(), problems: self.problems() };
        for id in changed.into_keys() {
            match self.rows.get(&id).filter(|row| inbox.scope.covers(row)) {
                Some(row) => change.updated.push(row.clone()),
                None => change.removed.push(id),
            }
        }
        Some(change)
    }

    fn problems(&self) -> Vec<Problem> {
        self.problems.values().take(MAX_PROBLEMS).cloned().collect()
    }

    fn announce(&mut self, concerns: impl Fn(&Inbox) -> bool) {
        self.seq += 1;
        // Clients came after the daemon's own subscribers, and should not wait for their work.
        for inbox in self.inboxes.iter().rev().filter_map(Weak::upgrade) {
            if concerns(&inbox) {
                inbox.bell.notify_one();
            }
        }
    }
}
