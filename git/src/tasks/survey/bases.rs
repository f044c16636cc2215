//! A task that was started on another moves to that one's base, once that has landed.

use pictl_protocol::task::{Ending, TaskState};
use pictl_protocol::task_file::{LandedWork, StoredTask, TaskFile};

use super::Survey;

const MAX_FORMER_TIPS: &str = "--max-count=1000";

impl Survey<'_> {
    pub(super) fn move_bases(&self, file: &mut TaskFile) -> anyhow::Result<()> {
        for at in 0..file.tasks.len() {
            // Each round moves it past one task. Two could name each other as their bases.
            for _ in 0..file.tasks.len() {
                let task = &file.tasks[at];
                let Some((base, squashed)) = self.next_base(task, file).filter(|(base, _)| *base != task.name) else {
                    break;
                };
                let task = &mut file.tasks[at];
                (task.base, task.squashed) = (base, squashed.or(task.squashed.take()));
            }
        }
        Ok(self.merger.main.git.check_wanted()?)
    }

    /// Also returns the commits that `task` has of the one below it, which may have landed as others.
    fn next_base(&self, task: &StoredTask, file: &TaskFile) -> Option<(String, Option<LandedWork>)> {
        let mut below = file.tasks.iter().rfind(|other| other.name == task.base && task.ended.is_none())?.clone();
        if self.refs.local(&below.name).is_none() {
            return Some((below.base, None));
        }
        // A name may have been given to a new branch since.
        below.ended.is_none_or(|(_, how)| how == Ending::Landed).then_some(())?;
        let branch = self.branch_of(&mut below).ok().filter(|branch| branch.commits.state == TaskState::Landed)?;
        let main = self.merger.main;
        let former = main.reflog(&[MAX_FORMER_TIPS, &format!("refs/heads/{}", below.name)]).ok()?;
        let landed = below.landed.iter().map(|landed| &landed.commit);
        let tips = former.iter().map(|step| &step.commit).chain(landed).chain([&branch.tip]);
        let commit = main.run(&["merge-base", self.refs.tip(&task.name).ok()?]).args(tips).answer().ok()??;
        // Until a merged pull request has been fetched, the base has nothing to build on.
        Some((below.base, Some(LandedWork { commit, within: branch.commits.within? })))
    }
}
