//! The unread marks: the last step from a joined row to a published one. It does no I/O.
//!
//! A run that ends is unread unless someone is viewing its pane, and only tmux knows that. So
//! [`Unread::apply`] notes each such [`Transition`], and [`Unread::finish_check`] is given the answer.

#[cfg(test)]
mod tests;
mod transitions;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::marks::StoredMark;
use pictl_protocol::status::{LastRun, Outcome, Status};
use pictl_protocol::time::Timestamp;

use self::transitions::OpenDialogs;
use crate::sources::marks_file::Marks;

#[derive(Default)]
pub struct Unread {
    marks: Marks,
    /// Grows with each change of `marks` that has to be saved.
    version: u64,
    dialogs: OpenDialogs,
    unchecked: HashMap<InstanceId, Unchecked>,
    /// Marked unread by hand while being viewed. Only a later visit reads these.
    pinned: HashSet<InstanceId>,
}

/// A row that has a new run or dialog, and whose pane has yet to be checked for viewers.
#[derive(Default)]
struct Unchecked {
    has_new_dialog: bool,
    is_silent: bool,
}

/// What has happened to a row since it was last checked.
pub struct Transition {
    pub row: Arc<Instance>,
    new_run: Option<LastRun>,
    has_new_dialog: bool,
    /// It happened while no daemon ran, so it is marked but not notified.
    is_silent: bool,
}

impl Unread {
    pub fn new(marks: Marks) -> Self {
        Self { marks, ..Self::default() }
    }

    pub fn marks(&self) -> &Marks {
        &self.marks
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// Gives a joined row its mark, and notes what is new in it.
    pub fn apply(&mut self, mut row: Instance) -> Instance {
        if self.unread_since(&row.id).is_some_and(|since| transitions::prompted_after(&row, since)) {
            self.set_unread(&row, None);
        }
        let has_new_dialog = self.dialogs.has_opened(&row);
        if has_new_dialog || self.new_run(&row).is_some() {
            self.unchecked.entry(row.id.clone()).or_default().has_new_dialog |= has_new_dialog;
        }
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
        self.dialogs.forget(id);
        self.unchecked.remove(id);
    }

    /// Drops the marks of the instances that have gone for good.
    pub fn forget_exited(&mut self, has_exited: impl Fn(&InstanceId, Pid) -> bool) {
        self.marks.retain(|id, mark| !has_exited(id, mark.pid));
        self.pinned.retain(|id| self.marks.contains_key(id));
    }

    pub fn has_any_unread(&self) -> bool {
        self.marks.values().any(|mark| mark.unread_since.is_some())
    }

    pub fn has_unchecked(&self) -> bool {
        !self.unchecked.is_empty()
    }

    /// Keeps what has been noted so far from being notified.
    pub fn silence_unchecked(&mut self) {
        for unchecked in self.unchecked.values_mut() {
            unchecked.is_silent = true;
        }
    }

    /// Takes what has been noted, with each row as it is now.
    pub fn begin_check(&mut self, row_of: impl Fn(&InstanceId) -> Option<Arc<Instance>>) -> Vec<Transition> {
        let all = std::mem::take(&mut self.unchecked);
        let transition = |(id, unchecked): (InstanceId, Unchecked)| {
            let row = row_of(&id)?;
            Some(Transition {
                new_run: self.new_run(&row),
                row,
                has_new_dialog: unchecked.has_new_dialog,
                is_silent: unchecked.is_silent,
            })
        };
        all.into_iter().filter_map(transition).collect()
    }

    /// Sets the row's mark, and returns what to notify of.
    pub fn finish_check(&mut self, transition: &Transition, is_viewed: bool) -> Vec<Attention> {
        let row = &transition.row;
        if let Some(run) = transition.new_run {
            self.edit(row).run = Some(run.n);
        }
        if is_viewed {
            return Vec::new();
        }
        let mut unseen = Vec::new();
        if let Some(run) = transition.run_to_read() {
            self.set_unread(row, Some(run.ended_at));
            unseen.extend(transitions::attention_for(run));
        }
        if transition.has_new_dialog {
            unseen.push(Attention::Dialog);
        }
        if transition.is_silent { Vec::new() } else { unseen }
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

    /// Takes in whether an unread row's pane is being viewed at the moment.
    pub fn note_visit(&mut self, row: &Instance, is_viewed: bool) {
        if !is_viewed {
            self.pinned.remove(&row.id);
        } else if !self.pinned.contains(&row.id) {
            self.set_unread(row, None);
        }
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
        self.marks.entry(row.id.clone()).or_insert(StoredMark { pid: row.pid, run: None, unread_since: None })
    }
}

impl Transition {
    /// If not, nothing follows from it, and tmux need not be asked.
    pub fn concerns_a_person(&self) -> bool {
        self.has_new_dialog || self.run_to_read().is_some()
    }

    fn run_to_read(&self) -> Option<LastRun> {
        self.new_run.filter(|&run| transitions::is_to_be_read(&self.row, run))
    }
}
