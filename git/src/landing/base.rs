//! The branch that a task lands on, and where that is checked out.

use std::cell::OnceCell;

use anyhow::{Context, bail, ensure};
use pictl_protocol::task_file::StoredTask;

use crate::repository::{ListedCheckout, Repository};
use crate::tasks::{BaseBranch, LeftOut, Refs};
use crate::{Checkout, operation};

const MAX_LIST_BYTES: u64 = 1024 * 1024;
/// An unfinished operation names in one of these each branch that it will move, or go back to.
const CLAIMS: [&str; 4] =
    ["rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs", "BISECT_START"];

pub struct Base<'a> {
    worktree: &'a Checkout<'a>,
    pub name: String,
    pub commit: String,
    /// What the task's own commits go on: `commit`, or a later one of its upstream that the task has taken.
    pub onto: String,
    /// The last of the task's first commits, if some are not to land.
    pub left_out: Option<String>,
    /// They were never the task's.
    pub has_others_commits: bool,
    /// The task can land as it is.
    pub is_in_task: bool,
    /// Where it was found checked out. The command that moves it there makes sure that it still is.
    place: OnceCell<Checkout<'a>>,
}

impl<'a> Base<'a> {
    pub fn of(worktree: &'a Checkout<'a>, refs: &Refs, task: &StoredTask, tip: &str) -> anyhow::Result<Self> {
        let base = refs.base(worktree, &task.base, &task.name)?;
        let BaseBranch { local, commit, upstream } = base.clone();
        let Some(name) = local.filter(|name| *name != task.name) else {
            bail!("its base, {}, is no branch here, and none tracks it; name one with --base", task.base);
        };
        let mut onto = commit.clone();
        if let Some(upstream) = upstream.filter(|upstream| *upstream != commit)
            && let Some(taken) = worktree.run(&["merge-base", tip, &upstream]).answer()?
            && !worktree.is_ancestor(&taken, &commit)?
        {
            // Others' commits must be neither rewritten nor squashed into the task's.
            ensure!(
                worktree.is_ancestor(&commit, &taken)?,
                "it has commits of the upstream of {name}, from which {name} has diverged; pull there first"
            );
            onto = taken;
        }
        let earlier = LeftOut::of(worktree, task, tip, &base)?;
        let (left_out, has_others_commits) = (earlier.before(worktree, &onto)?, earlier.not_its_own.is_some());
        let is_in_task = !has_others_commits && worktree.is_ancestor(&onto, tip)?;
        Ok(Self { worktree, name, commit, onto, left_out, has_others_commits, is_in_task, place: OnceCell::new() })
    }

    /// Leaves out, for `git rev-list`, all commits but the task's own.
    pub fn not_in_task(&self) -> Vec<String> {
        [&self.onto].into_iter().chain(&self.left_out).map(|commit| format!("^{commit}")).collect()
    }

    pub fn has_moved(&self) -> anyhow::Result<bool> {
        Ok(self.worktree.commit(&format!("refs/heads/{}", self.name))?.as_ref() != Some(&self.commit))
    }

    /// Where it is checked out, if anywhere. Fails if something of the user's is under way with it.
    pub fn checkout(&self) -> anyhow::Result<Option<Checkout<'a>>> {
        let Self { worktree, name, .. } = self;
        let git = worktree.git;
        let linked = git.disk.entries(&worktree.common_dir.join("worktrees"))?;
        for git_dir in linked.iter().map(|entry| entry.path()).chain([worktree.common_dir.clone()]) {
            for claim in CLAIMS {
                let names = String::from_utf8_lossy(&git.read(&git_dir.join(claim), MAX_LIST_BYTES)?).into_owned();
                if names.lines().any(|line| line.trim_start_matches("refs/heads/") == name) {
                    let operation = operation::open_in(git, &git_dir)?.unwrap_or("rebase");
                    bail!("a {operation} of {name} is under way; finish or abort that first");
                }
            }
        }
        let Some(checkout) = self.place.get().cloned().map_or_else(|| self.find_checkout(), |known| Ok(Some(known)))?
        else {
            return Ok(None);
        };
        let idle = operation::check_none(git, &checkout.git_dir);
        idle.with_context(|| format!("{name} is checked out in {}", checkout.top.display()))?;
        Ok(Some(self.place.get_or_init(|| checkout).clone()))
    }

    fn find_checkout(&self) -> anyhow::Result<Option<Checkout<'a>>> {
        let Self { worktree, name, .. } = self;
        let mut all = Repository::of(worktree).checkouts()?;
        all.retain(|listed| listed.branch.as_ref() == Some(name));
        ensure!(all.len() < 2, "{name} is checked out in several worktrees; leave it in one");
        let Some(ListedCheckout { path, .. }) = all.pop() else { return Ok(None) };
        ensure!(
            worktree.git.exists(&path)?,
            "{name} is checked out in {}, which is missing; put that back, or run: git worktree prune",
            path.display()
        );
        Checkout::containing(worktree.git, &path).map(Some)
    }
}
