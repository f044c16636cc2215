//! A task that was started on another moves to that one's base, once that has landed.

use pictl_protocol::task::{Ending, TaskState};
use pictl_protocol::task_file::{StoredTask, TaskFile};

use super::Survey;
use crate::tasks::left_out::last_taken;

impl Survey<'_> {
    pub(super) fn move_bases(&self, file: &mut TaskFile) -> anyhow::Result<()> {
        for at in 0..file.tasks.len() {
            // Each round moves it past one task. Two could name each other as their bases.
            for _ in 0..file.tasks.len() {
                let task = &file.tasks[at];
                let Some((base, start)) = self.next_base(task, file).filter(|(base, _)| *base != task.name) else {
                    break;
                };
                let task = &mut file.tasks[at];
                (task.base, task.start) = (base, start.unwrap_or(task.start.clone()));
            }
        }
        Ok(self.merger.main.git.check_wanted()?)
    }

    /// Also returns the last commit that `task` has of the one below it, which may have landed as another.
    fn next_base(&self, task: &StoredTask, file: &TaskFile) -> Option<(String, Option<String>)> {
        let mut below = file.tasks.iter().rfind(|other| other.name == task.base && task.ended.is_none())?.clone();
        if self.refs.local(&below.name).is_none() {
            return Some((below.base, None));
        }
        // A name may have been given to a new branch since.
        below.ended.is_none_or(|(at, how)| how == Ending::Landed && at >= task.opened_at).then_some(())?;
        let branch = self.branch_of(&mut below).ok().filter(|branch| branch.commits.state == TaskState::Landed)?;
        // Until a merged pull request has been fetched, the base has nothing to build on.
        branch.commits.within?;
        let tip = self.refs.tip(&task.name).ok()?;
        Some((below.base, last_taken(self.merger.main, task, tip, Some(&below.name), &[&task.start]).ok()?))
    }
}
