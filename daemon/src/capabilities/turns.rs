//! Lets the requests that act on one instance in several steps take turns.

use std::cell::RefCell;
use std::collections::HashSet;

use pictl_protocol::ids::InstanceId;
use tokio::sync::Notify;

#[derive(Default)]
pub struct Turns {
    taken: RefCell<HashSet<InstanceId>>,
    ended: Notify,
}

/// A turn lasts until it is dropped.
#[must_use]
pub struct Turn<'a> {
    turns: &'a Turns,
    ids: Vec<InstanceId>,
}

impl Turns {
    /// Takes all of `ids` at once, so that two requests never wait on each other.
    pub async fn take(&self, ids: Vec<InstanceId>) -> Turn<'_> {
        while ids.iter().any(|id| self.taken.borrow().contains(id)) {
            self.ended.notified().await;
        }
        self.taken.borrow_mut().extend(ids.iter().cloned());
        Turn { turns: self, ids }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.taken.borrow_mut().retain(|id| !self.ids.contains(id));
        self.turns.ended.notify_waiters();
    }
}
