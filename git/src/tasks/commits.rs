//! How a task's commits stand to its base.

use anyhow::Context;
use pictl_protocol::task::TaskState;
use pictl_protocol::task_file::{LandedWork, StoredTask};

use super::BaseBranch;
use super::left_out::{LeftOut, own_identities};
use super::merges::{Merged, Merger};
use crate::Checkout;

/// So many of the base's commits are tried as the one that took the work by a squash.
const MAX_SQUASH_CANDIDATES: usize = 20;

#[derive(Clone)]
pub struct Commits {
    /// `Empty`, `Committed` or `Landed`.
    pub state: TaskState,
    /// The last commit of the branch that is not to land.
    pub start: String,
    pub left_out: LeftOut,
    /// The commit of the base that has all of the work, if it has landed.
    pub within: Option<String>,
    pub behind: u64,
    /// The files in which the commits conflict with the base.
    pub conflicts: Vec<String>,
}

impl Commits {
    pub fn of(merger: &Merger, task: &StoredTask, tip: &str, base: &BaseBranch) -> anyhow::Result<Self> {
        let main = merger.main;
        let counts = main.run(&["rev-list", "--count", &base.commit, &format!("^{tip}"), "--"]).text()?;
        let left_out = LeftOut::of(main, task, tip, base)?;
        let start = main.run(&["merge-base", tip]).args(base.tips().chain(left_out.commits())).answer()?;
        let start = start.with_context(|| format!("it has no commit in common with {}", task.base))?;
        let (state, behind) = (TaskState::Committed, counts.parse()?);
        let mut commits = Self { state, start, left_out, within: None, behind, conflicts: Vec::new() };

        if commits.start == tip {
            commits.state = if has_had_work(main, task, tip)? { TaskState::Landed } else { TaskState::Empty };
            let within = commits.left_out.squashed.as_ref().map(|landed| landed.within.clone());
            commits.within = base.tip_containing(main, tip)?.or(within).filter(|_| commits.state == TaskState::Landed);
        } else if behind > 0 || base.tips().count() > 1 || commits.left_out.commits().next().is_some() {
            commits.merge(merger, tip, base)?;
        }
        Ok(commits)
    }

    /// The work has landed if merging it changes nothing.
    fn merge(&mut self, merger: &Merger, tip: &str, base: &BaseBranch) -> anyhow::Result<()> {
        let main = merger.main;
        for target in base.tips() {
            let merged = merger.merge(&merger.stand_in_for(target, &self.left_out)?, tip)?;
            let within = match &merged {
                Merged::Tree(tree) if *tree == main.tree(target)? && main.tree(tip)? != main.tree(&self.start)? => {
                    Some(target.into())
                }
                Merged::Tree(_) => None,
                Merged::Conflict(files) => self.find_squash(merger, tip, target, files)?,
            };
            if let Some(within) = within {
                self.left_out.squashed = Some(LandedWork { commit: tip.into(), within: within.clone() });
                (self.state, self.start, self.within) = (TaskState::Landed, tip.into(), Some(within));
                self.conflicts.clear();
                break;
            }
            if target == base.commit {
                self.conflicts = merged.into_conflicts();
            }
        }
        Ok(())
    }

    /// The base may have changed the same lines again since it took the work.
    fn find_squash(&self, merger: &Merger, tip: &str, base: &str, files: &[String]) -> anyhow::Result<Option<String>> {
        let list = merger.main.run(&["--literal-pathspecs", "rev-list", "--reverse", base, &format!("^{tip}"), "--"]);
        for commit in list.args(files.first()).text()?.lines().take(MAX_SQUASH_CANDIDATES).filter(|id| *id != base) {
            let merged = merger.merge(&merger.stand_in_for(commit, &self.left_out)?, tip)?;
            if merged == Merged::Tree(merger.main.tree(commit)?) {
                return Ok(Some(commit.into()));
            }
        }
        Ok(None)
    }
}

/// Whether `tip` has a commit that was made on the branch, perhaps rebased since. A branch that has only followed its base has none.
fn has_had_work(main: &Checkout, task: &StoredTask, tip: &str) -> anyhow::Result<bool> {
    if task.landed.is_some() {
        return Ok(true);
    }
    let moves = main.reflog(&[&format!("refs/heads/{}", task.name)])?;
    let Some(first) = moves.last() else { return Ok(tip != task.start) };
    let own = own_identities(main, &moves)?;
    let since_first = || main.identities(&[], [tip, &format!("^{}^@", first.commit)]);
    Ok(!own.is_empty() && since_first()?.values().any(|identity| own.contains(identity)))
}
