//! Gives the unread marks what they need from outside: who is viewing a pane, and the disk.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pictl_os::process;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance, Location};
use pictl_protocol::time::Timestamp;
use tokio::task::spawn_local;

use super::unread::Unread;
use super::{LiveList, MAX_POLL_AGE};
use crate::sources::viewers::ViewedPanes;
use crate::store::StoreError;

/// A pane is read once it has been viewed at this many looks in a row, which span a second.
const LOOKS_TO_READ: u32 = 5;

/// The pause is short, so that someone who pages round and round is not seen in the same pane each time.
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

/// For each unread row that is being visited, at how many looks in a row it was.
type Visits = HashMap<InstanceId, u32>;

impl LiveList {
    /// Calls `listener` whenever a run ends on this machine, and nobody sees it.
    pub fn on_unseen(&self, listener: impl Fn(&Instance, Attention) + 'static) {
        self.unseen_listeners.borrow_mut().push(Box::new(listener));
    }

    /// Whether a person is looking at the row's pane.
    pub async fn is_viewed(&self, row: &Arc<Instance>) -> bool {
        let Some(pane) = self.pane_of(row) else { return false };
        self.viewers.is_viewed(&pane).await
    }

    pub fn mark_read(self: &Rc<Self>, row: &Instance) {
        self.update_marks(&row.id, |marks| marks.set_unread(row, None));
    }

    pub async fn mark_unread(self: &Rc<Self>, row: &Arc<Instance>) {
        let is_viewed = self.is_viewed(row).await;
        self.update_marks(&row.id, |marks| {
            marks.set_unread(row, Some(Timestamp::now()));
            if is_viewed {
                marks.pin(&row.id);
            }
        });
    }

    pub fn set_muted(self: &Rc<Self>, row: &Instance, muted: bool) {
        self.update_marks(&row.id, |marks| marks.set_muted(row, muted));
    }

    /// Gives the row `heir` the marks of the agent `from`, if that has gone.
    pub fn inherit_marks(self: &Rc<Self>, heir: &InstanceId, from: &InstanceId) {
        let (Some(row), None) = (self.row(heir), self.row(from)) else { return };
        self.update_marks(heir, |marks| marks.inherit(&row, from));
    }

    /// The agents that have gone, and whose marks are kept for an heir.
    pub fn ended_marks(&self) -> Vec<InstanceId> {
        self.state.borrow().unread.ended()
    }

    /// The marks leave the disk with the next change that is saved.
    pub fn forget_ended_marks<'a>(&self, ids: impl Iterator<Item = &'a InstanceId>) {
        for id in ids {
            self.state.borrow_mut().unread.forget_ended(id);
        }
    }

    /// Whether the row is muted, or an agent above it is.
    pub fn is_muted(&self, row: &Arc<Instance>) -> bool {
        self.self_and_ancestors(row).any(|row| row.muted)
    }

    /// Returns once the marks, as they are now, are on the disk.
    pub async fn save_marks(self: &Rc<Self>) -> Result<(), StoreError> {
        let mut saved_version = self.marks_lock.lock().await;
        for (id, mark) in self.marks_store.load_missed().await? {
            self.update_marks(&id, |marks| marks.merge(&id, mark));
        }
        let version = self.state.borrow().unread.version();
        if *saved_version != version {
            self.forget_exited_marks();
            let marks = self.state.borrow().unread.marks();
            self.marks_store.save(marks).await?;
            *saved_version = version;
        }
        Ok(())
    }

    /// Saves the marks as soon as a full disk has room again, or a damaged file has been repaired or moved away.
    pub(super) async fn retry_saving_marks(self: Rc<Self>) {
        loop {
            self.marks_store.until_retry().await;
            let _ = self.save_marks().await;
        }
    }

    /// Decides, for each run that has ended, whether it was seen.
    ///
    /// When this returns, all that was published before the call has been decided.
    pub async fn check_transitions(self: &Rc<Self>) {
        let is_being_checked = self.check_lock.try_lock().is_err();
        if is_being_checked || self.state.borrow().unread.has_unchecked() {
            // It is a task of its own, so that a caller who leaves does not leave a run undecided.
            let _ = spawn_local(self.clone().decide_transitions()).await;
        }
    }

    async fn decide_transitions(self: Rc<Self>) {
        let _lock = self.check_lock.lock().await;
        if !self.state.borrow().unread.has_unchecked() {
            return;
        }
        self.poll_if_needed().await;
        let ended_runs = self.update(|state| state.unread.begin_check(|id| state.rows.get(id).cloned()));
        let to_be_read = ended_runs.iter().filter(|ended| ended.is_to_be_read());
        let panes: Vec<_> = to_be_read.filter_map(|ended| self.pane_of(&ended.row)).collect();
        let viewed = self.viewers.viewed(&panes).await;

        for ended in &ended_runs {
            let is_viewed = self.is_among(&viewed, &ended.row);
            let unseen = self.update_marks(&ended.row.id, |marks| marks.finish_check(ended, is_viewed));
            let Some(attention) = unseen else { continue };
            for listener in self.unseen_listeners.borrow().iter() {
                listener(&ended.row, attention);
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
            let Some(viewed) = self.viewers.viewed_if_active(&self.unread_panes()).await else { continue };
            let mut visits = self.count_visits(&viewed, &Visits::new());
            while !visits.is_empty() {
                tokio::time::sleep(BETWEEN_LOOKS).await;
                let viewed = self.viewers.viewed(&self.unread_panes()).await;
                visits = self.count_visits(&viewed, &visits);
            }
        }
    }

    /// Takes in one look. The rows that have been visited for long enough are read, and the other visits are returned.
    fn count_visits(self: &Rc<Self>, viewed: &ViewedPanes, before: &Visits) -> Visits {
        let mut visits = Visits::new();
        for row in self.unread_rows() {
            let is_viewed = self.is_among(viewed, &row);
            if !self.update(|state| state.unread.note_viewing(&row.id, is_viewed)) {
                continue;
            }
            let looks = before.get(&row.id).map_or(1, |looks| looks + 1);
            if looks < LOOKS_TO_READ {
                visits.insert(row.id.clone(), looks);
            } else {
                self.mark_read(&row);
            }
        }
        visits
    }

    fn update_marks<T>(self: &Rc<Self>, id: &InstanceId, edit: impl FnOnce(&mut Unread) -> T) -> T {
        self.update(|state| {
            state.facts.dirty.rows.insert(id.clone());
            edit(&mut state.unread)
        })
    }

    fn unread_rows(&self) -> Vec<Arc<Instance>> {
        self.rows(|row| row.unread && row.host.is_none())
    }

    fn unread_panes(&self) -> Vec<Location> {
        self.unread_rows().iter().filter_map(|row| self.pane_of(row)).collect()
    }

    fn is_among(&self, viewed: &ViewedPanes, row: &Arc<Instance>) -> bool {
        self.pane_of(row).is_some_and(|pane| viewed.contains(&pane))
    }

    /// Forgetting goes by the process, because a row is gone for a moment whenever its record is deleted.
    fn forget_exited_marks(&self) {
        let state = &mut *self.state.borrow_mut();
        state.unread.forget_exited(|id, pid| state.rows.get(id).is_none() && matches!(process::look_up(pid), Ok(None)));
    }
}
