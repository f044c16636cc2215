//! The published rows, and what each subscriber has yet to hear of them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::Notify;

#[derive(Default)]
pub struct Rows {
    /// Grows with each change.
    version: u64,
    by_id: HashMap<InstanceId, Arc<Instance>>,
    /// The JSON of each row that has been sent since it last changed.
    encoded: HashMap<InstanceId, Rc<RawValue>>,
    inboxes: Vec<Weak<Inbox>>,
}

/// One subscriber's changes. It holds ids rather than rows, so that it is bounded however slowly it is read.
pub struct Inbox {
    is_wanted: Box<dyn Fn(&Instance) -> bool>,
    /// For each changed row, whether the subscriber knew it before the change.
    changed: RefCell<HashMap<InstanceId, bool>>,
    pub notify: Notify,
}

/// All that differs from when an inbox was last emptied.
#[derive(Debug, Default)]
pub struct RowChanges {
    pub updated: Vec<Arc<Instance>>,
    pub removed: Vec<InstanceId>,
}

impl Rows {
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn get(&self, id: &InstanceId) -> Option<&Arc<Instance>> {
        self.by_id.get(id)
    }

    /// Replaces, adds or removes a row. Nobody hears of a row that is as it was.
    pub fn publish(&mut self, id: &InstanceId, row: Option<Arc<Instance>>) {
        if self.by_id.get(id) == row.as_ref() {
            return;
        }
        self.version += 1;
        self.encoded.remove(id);
        let before = match &row {
            Some(row) => self.by_id.insert(id.clone(), row.clone()),
            None => self.by_id.remove(id),
        };
        // The newest inboxes are the clients'. Waking them first only makes them hear sooner.
        for inbox in self.inboxes.iter().rev().filter_map(Weak::upgrade) {
            inbox.note_change(id, before.as_deref(), row.as_deref());
        }
    }

    /// The wanted rows, most urgent first.
    pub fn sorted(&self, is_wanted: impl Fn(&Instance) -> bool) -> Vec<Arc<Instance>> {
        let mut rows: Vec<_> = self.by_id.values().filter(|row| is_wanted(row)).cloned().collect();
        rows.sort_unstable_by(|a, b| a.by_urgency(b));
        rows
    }

    /// Current rows as JSON. Most rows are as they were at the last list, and encoding them would be most of its cost.
    pub fn as_json(&mut self, rows: &[Arc<Instance>]) -> Vec<Rc<RawValue>> {
        let encode = |row: &Arc<Instance>| {
            let afresh = || to_raw_value(row).expect("a row holds only UTF-8 text and string keys").into();
            self.encoded.entry(row.id.clone()).or_insert_with(afresh).clone()
        };
        rows.iter().map(encode).collect()
    }

    /// Collects the changes of the wanted rows, from now until the inbox is dropped.
    pub fn open_inbox(&mut self, is_wanted: impl Fn(&Instance) -> bool + 'static) -> Rc<Inbox> {
        let inbox =
            Rc::new(Inbox { is_wanted: Box::new(is_wanted), changed: RefCell::default(), notify: Notify::new() });
        self.inboxes.retain(|inbox| inbox.strong_count() > 0);
        self.inboxes.push(Rc::downgrade(&inbox));
        inbox
    }

    /// Empties an inbox.
    pub fn take_changes(&self, inbox: &Inbox) -> RowChanges {
        let mut changes = RowChanges::default();
        for id in inbox.changed.take().into_keys() {
            match self.by_id.get(&id).filter(|row| (inbox.is_wanted)(row)) {
                Some(row) => changes.updated.push(row.clone()),
                None => changes.removed.push(id),
            }
        }
        changes
    }
}

impl Inbox {
    fn note_change(&self, id: &InstanceId, before: Option<&Instance>, after: Option<&Instance>) {
        let mut changed = self.changed.borrow_mut();
        let was_known = changed.get(id).copied().unwrap_or_else(|| before.is_some_and(&self.is_wanted));
        if was_known || after.is_some_and(&self.is_wanted) {
            changed.insert(id.clone(), was_known);
            self.notify.notify_one();
        } else {
            // The row came and went before the subscriber heard of it.
            changed.remove(id);
        }
    }
}

impl RowChanges {
    pub fn is_empty(&self) -> bool {
        self.updated.is_empty() && self.removed.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn publish(rows: &mut Rows, id: &str, name: Option<&str>) {
        let row = name.map(|name| Arc::new(Instance { name: Some(name.into()), ..Instance::unknown(id.into(), 1) }));
        rows.publish(&id.into(), row);
    }

    /// Such as `a=first` for an updated row, and `-b` for a removed one.
    fn take(rows: &Rows, inbox: &Inbox) -> Vec<String> {
        let changes = rows.take_changes(inbox);
        let updated = changes.updated.iter().map(|row| format!("{}={}", row.id, row.name.as_ref().unwrap()));
        updated.chain(changes.removed.iter().map(|id| format!("-{id}"))).collect()
    }

    #[test]
    fn a_slow_reader_gets_only_the_last_state_of_each_row() {
        let mut rows = Rows::default();
        publish(&mut rows, "known", Some("first"));
        let inbox = rows.open_inbox(|_| true);
        for (id, name) in
            [("a", Some("one")), ("a", Some("two")), ("brief", Some("x")), ("brief", None), ("known", None)]
        {
            publish(&mut rows, id, name);
        }
        assert_eq!(take(&rows, &inbox), ["a=two", "-known"]);
        assert!(rows.take_changes(&inbox).is_empty());
    }

    #[test]
    fn an_unchanged_row_is_no_change() {
        let mut rows = Rows::default();
        publish(&mut rows, "a", Some("same"));
        let inbox = rows.open_inbox(|_| true);
        publish(&mut rows, "a", Some("same"));
        assert_eq!((take(&rows, &inbox).len(), rows.version()), (0, 1));
    }

    #[test]
    fn a_row_that_is_no_longer_wanted_is_removed_for_that_reader() {
        let mut rows = Rows::default();
        publish(&mut rows, "a", Some("shown"));
        let inbox = rows.open_inbox(|row| row.name.as_deref() == Some("shown"));
        publish(&mut rows, "a", Some("hidden"));
        publish(&mut rows, "b", Some("hidden"));
        assert_eq!(take(&rows, &inbox), ["-a"]);
    }

    #[test]
    fn the_json_follows_the_row() {
        let mut rows = Rows::default();
        for name in ["before", "after"] {
            publish(&mut rows, "a", Some(name));
            assert!(rows.as_json(&rows.sorted(|_| true))[0].get().contains(name));
        }
    }
}
