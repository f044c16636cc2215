//! Gives the unread marks what they need from outside: who is viewing a pane, and the disk.

use std::rc::Rc;
use std::sync::Arc;

use pictl_os::process;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::time::Timestamp;

use super::{LiveList, MAX_POLL_AGE};
use crate::sources::viewers::ViewedPanes;
use crate::store::StoreError;

impl LiveList {
    /// Calls `listener` whenever a run ends or a dialog opens on this machine, and nobody sees it.
    pub fn on_unseen(&self, listener: impl Fn(&Instance, Attention) + 'static) {
        self.unseen_listeners.borrow_mut().push(Box::new(listener));
    }

    /// Whether a person is looking at the row's pane.
    pub async fn is_viewed(&self, row: &Arc<Instance>) -> bool {
        let Some(pane) = self.pane_of(row) else { return false };
        self.viewers.viewed(std::slice::from_ref(&pane)).await.contains(&pane)
    }

    pub fn mark_read(self: &Rc<Self>, row: &Instance) {
        self.update(|state| {
            state.unread.set_unread(row, None);
            state.facts.dirty.rows.insert(row.id.clone());
        });
    }

    pub async fn mark_unread(self: &Rc<Self>, row: &Arc<Instance>) {
        let is_viewed = self.is_viewed(row).await;
        self.update(|state| {
            state.unread.set_unread(row, Some(Timestamp::now()));
            if is_viewed {
                state.unread.pin(&row.id);
            }
            state.facts.dirty.rows.insert(row.id.clone());
        });
    }

    /// Returns once the marks, as they are now, are on the disk.
    pub async fn save_marks(&self) -> Result<(), StoreError> {
        let mut saved_version = self.marks_lock.lock().await;
        let version = self.state.borrow().unread.version();
        if *saved_version != version {
            self.forget_exited_marks();
            let marks = self.state.borrow().unread.marks().clone();
            self.marks_store.save(marks).await?;
            *saved_version = version;
        }
        Ok(())
    }

    /// Decides, for each run that has ended and each dialog that has opened, whether it was seen.
    ///
    /// When this returns, all that was published before the call has been decided.
    pub(super) async fn check_transitions(self: &Rc<Self>) {
        let _lock = self.check_lock.lock().await;
        if !self.state.borrow().unread.has_unchecked() {
            return;
        }
        self.poll_if_needed().await;
        let transitions = self.update(|state| state.unread.begin_check(|id| state.rows.get(id).cloned()));
        let concerning = transitions.iter().filter(|transition| transition.concerns_a_person());
        let panes: Vec<_> = concerning.filter_map(|transition| self.pane_of(&transition.row)).collect();
        let viewed = self.viewers.viewed(&panes).await;

        for transition in &transitions {
            let is_viewed = self.is_among(&viewed, &transition.row);
            let unseen = self.update(|state| {
                state.facts.dirty.rows.insert(transition.row.id.clone());
                state.unread.finish_check(transition, is_viewed)
            });
            for attention in unseen {
                for listener in self.unseen_listeners.borrow().iter() {
                    listener(&transition.row, attention);
                }
            }
        }
    }

    pub(super) async fn follow_transitions(self: Rc<Self>) {
        loop {
            self.check_transitions().await;
            self.transition_noted.notified().await;
        }
    }

    /// tmux has no event for a visit, so it is asked, but only while something is unread.
    pub(super) async fn follow_visits(self: Rc<Self>) {
        loop {
            while !self.state.borrow().unread.has_any_unread() {
                self.marks_changed.notified().await;
            }
            tokio::time::sleep(MAX_POLL_AGE).await;
            self.forget_exited_marks();
            let unread = self.rows(|row| row.unread && row.host.is_none());
            let panes: Vec<_> = unread.iter().filter_map(|row| self.pane_of(row)).collect();
            let Some(viewed) = self.viewers.viewed_if_active(&panes).await else { continue };
            for row in &unread {
                let is_viewed = self.is_among(&viewed, row);
                self.update(|state| {
                    state.unread.note_visit(row, is_viewed);
                    state.facts.dirty.rows.insert(row.id.clone());
                });
            }
        }
    }

    fn is_among(&self, viewed: &ViewedPanes, row: &Arc<Instance>) -> bool {
        self.pane_of(row).is_some_and(|pane| viewed.contains(&pane))
    }

    /// This goes by the process, because a row is gone for a moment whenever its record is deleted.
    fn forget_exited_marks(&self) {
        let state = &mut *self.state.borrow_mut();
        state.unread.forget_exited(|id, pid| state.rows.get(id).is_none() && process::find(pid).is_none());
    }
}
