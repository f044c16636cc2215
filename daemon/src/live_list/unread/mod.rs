//! The unread and muted marks: the last step from a joined row to a published one. It does no I/O.
//!
//! A run that ends is unread unless someone is viewing its pane, and only tmux knows that. So
//! [`Unread::apply`] notes each such [`EndedRun`], and [`Unread::finish_check`] is given the answer.

mod runs;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::marks::StoredMark;
use pictl_protocol::status::{LastRun, Outcome, Status};
use pictl_protocol::time::Timestamp;

use crate::sources::marks_file::Marks;

#[derive(Default)]
pub struct Unread {
    marks: Marks,
    /// The marks of agents that ended unread or muted, for the agents that may be restored in their place.
    ended: Marks,
    /// Grows with each change of `marks` that has to be saved.
    version: u64,
    /// The rows with a new run whose panes have yet to be checked for viewers, and whether each is silent.
    unchecked: HashMap<InstanceId, bool>,
    /// Marked unread by hand while being viewed. Only a later visit reads these.
    pinned: HashSet<InstanceId>,
}

/// A run that has ended since its row was last checked.
pub struct EndedRun {
    pub row: Arc<Instance>,
    run: LastRun,
    /// The run ended while no daemon ran, so it is marked but not notified.
    is_silent: bool,
}

impl Unread {
    pub fn new(marks: Marks) -> Self {
        Self { marks, ..Self::default() }
    }

    /// All that is to be saved.
    pub fn marks(&self) -> Marks {
        self.marks.iter().chain(&self.ended).map(|(id, mark)| (id.clone(), *mark)).collect()
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// Gives a joined row its marks, and notes what is new in it.
    pub fn apply(&mut self, mut row: Instance) -> Instance {
        if self.unread_since(&row.id).is_some_and(|since| runs::prompted_after(&row, since)) {
            self.set_unread(&row, None);
        }
        if self.new_run(&row).is_some() {
            self.unchecked.entry(row.id.clone()).or_default();
        }
        row.muted = self.is_muted(&row.id);
        row.unread = self.unread_since(&row.id).is_some();
        if row.unread && row.attention.is_none() {
            let has_failed =
                row.status == Status::Error || row.last_run.is_some_and(|run| run.outcome == Outcome::Error);
            row.attention = Some(if has_failed { Attention::Error } else { Attention::Result });
        }
        row
    }

    /// The mark stays, because a record that was deleted comes back.
    pub fn on_row_removed(&mut self, id: &InstanceId) {
        self.unchecked.remove(id);
    }

    /// Drops the marks of the instances that have gone for good, but for those that another may inherit.
    pub fn forget_exited(&mut self, has_exited: impl Fn(&InstanceId, Pid) -> bool) {
        let exited = self.marks.extract_if(.., |id, mark| has_exited(id, mark.pid));
        self.ended.extend(exited.filter(|(_, mark)| mark.muted || mark.unread_since.is_some()));
        self.pinned.retain(|id| self.marks.contains_key(id));
    }

    pub fn ended(&self) -> Vec<InstanceId> {
        self.ended.keys().cloned().collect()
    }

    pub fn forget_ended(&mut self, id: &InstanceId) {
        self.ended.remove(id);
    }

    /// Moves the marks of the agent `from`, which has gone, to `row`.
    pub fn inherit(&mut self, row: &Instance, from: &InstanceId) {
        let Some(old) = self.ended.remove(from).or_else(|| self.marks.remove(from)) else { return };
        // Whoever has prompted the new agent has read what the old one said.
        let is_prompted = row.last_run.is_some();
        let mark = self.edit(row);
        mark.muted |= old.muted;
        mark.unread_since = mark.unread_since.or(old.unread_since.filter(|_| !is_prompted));
    }

    /// Adds a stored mark that could not be read at the start. What has been read since stays read.
    pub fn merge(&mut self, id: &InstanceId, stored: StoredMark) {
        self.marks.entry(id.clone()).or_insert(stored).muted |= stored.muted;
        self.version += 1;
    }

    pub fn has_any_unread(&self) -> bool {
        self.marks.values().any(|mark| mark.unread_since.is_some())
    }

    pub fn has_unchecked(&self) -> bool {
        !self.unchecked.is_empty()
    }

    /// Keeps what has been noted so far from being notified.
    pub fn silence_unchecked(&mut self) {
        self.unchecked.values_mut().for_each(|is_silent| *is_silent = true);
    }

    /// Takes what has been noted, with each row as it is now.
    pub fn begin_check(&mut self, row_of: impl Fn(&InstanceId) -> Option<Arc<Instance>>) -> Vec<EndedRun> {
        let all = std::mem::take(&mut self.unchecked);
        let ended_run = |(id, is_silent)| {
            let row = row_of(&id)?;
            Some(EndedRun { run: self.new_run(&row)?, row, is_silent })
        };
        all.into_iter().filter_map(ended_run).collect()
    }

    /// Sets the row's mark, and returns what to notify of.
    pub fn finish_check(&mut self, ended: &EndedRun, is_viewed: bool) -> Option<Attention> {
        self.edit(&ended.row).run = Some(ended.run.n);
        if is_viewed || !ended.is_to_be_read() {
            return None;
        }
        self.set_unread(&ended.row, Some(ended.run.ended_at));
        let attention = if ended.run.outcome == Outcome::Error { Attention::Error } else { Attention::Result };
        (!ended.is_silent).then_some(attention)
    }

    pub fn set_muted(&mut self, row: &Instance, muted: bool) {
        if self.is_muted(&row.id) != muted {
            self.edit(row).muted = muted;
        }
    }

    /// With `None`, the row has been read.
    pub fn set_unread(&mut self, row: &Instance, since: Option<Timestamp>) {
        if since.is_none() {
            self.pinned.remove(&row.id);
        }
        if self.unread_since(&row.id) != since {
            self.edit(row).unread_since = since;
        }
    }

    /// Keeps a row unread until its pane has been left and visited again.
    pub fn pin(&mut self, id: &InstanceId) {
        self.pinned.insert(id.clone());
    }

    /// Takes in whether an unread row's pane is being viewed at the moment. Returns whether that is a visit.
    pub fn note_viewing(&mut self, id: &InstanceId, is_viewed: bool) -> bool {
        if !is_viewed {
            self.pinned.remove(id);
        }
        is_viewed && !self.pinned.contains(id)
    }

    fn is_muted(&self, id: &InstanceId) -> bool {
        self.marks.get(id).is_some_and(|mark| mark.muted)
    }

    fn unread_since(&self, id: &InstanceId) -> Option<Timestamp> {
        self.marks.get(id)?.unread_since
    }

    /// The row's last run, unless its end has been checked before.
    fn new_run(&self, row: &Instance) -> Option<LastRun> {
        let checked = self.marks.get(&row.id).and_then(|mark| mark.run);
        row.last_run.filter(|run| Some(run.n) != checked)
    }

    fn edit(&mut self, row: &Instance) -> &mut StoredMark {
        self.version += 1;
        let blank = StoredMark { pid: row.pid, run: None, unread_since: None, muted: false };
        self.marks.entry(row.id.clone()).or_insert(blank)
    }
}

impl EndedRun {
    /// If not, nothing follows from it, and tmux need not be asked.
    pub fn is_to_be_read(&self) -> bool {
        runs::is_to_be_read(&self.row, self.run)
    }
}
