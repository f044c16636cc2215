//! All branches at one moment, and which of them a task's base means.

use std::collections::BTreeMap;

use anyhow::{Context, bail};
use pictl_protocol::task_file::TaskFile;

use crate::Checkout;
use crate::history::{Branch, short_name};

pub struct Refs {
    branches: BTreeMap<String, Branch>,
    tasks: Vec<String>,
}

/// What a task is compared with, and lands on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BaseBranch {
    /// The local branch. `None` for a commit, a tag, or a remote's branch that no local one tracks.
    pub local: Option<String>,
    pub commit: String,
    /// The commit of the branch that the local one tracks.
    pub upstream: Option<String>,
}

impl Refs {
    pub fn of(checkout: &Checkout, file: &TaskFile) -> anyhow::Result<Self> {
        let all = checkout.git.branches(&checkout.top, ["refs/heads", "refs/remotes"])?;
        let branches = all.into_iter().map(|branch| (branch.full_name.clone(), branch)).collect();
        Ok(Self { branches, tasks: file.lasting().map(|task| task.name.clone()).collect() })
    }

    pub fn local(&self, name: &str) -> Option<&Branch> {
        self.branches.get(&format!("refs/heads/{name}"))
    }

    pub fn tip(&self, name: &str) -> anyhow::Result<&str> {
        Ok(&self.local(name).with_context(|| format!("the branch {name} has gone"))?.commit)
    }

    /// A remote's branch means the local one that tracks it.
    pub fn base(&self, checkout: &Checkout, base: &str, task: &str) -> anyhow::Result<BaseBranch> {
        let name = base.trim_start_matches("refs/");
        let of_remote = self.branches.get(&format!("refs/remotes/{}", name.trim_start_matches("remotes/")));
        let tracking = |theirs: &Branch| {
            let is_candidate = |own: &&Branch| own.follows == theirs.full_name && own.name() != task;
            let all: Vec<_> = self.branches.values().filter(|own| own.is_local()).filter(is_candidate).collect();
            let namesake = all.iter().find(|own| own.name() == short_name(&theirs.full_name));
            // A task that was started from a remote's branch tracks that too.
            let others: Vec<_> = all.iter().filter(|own| self.tasks.iter().all(|name| name != own.name())).collect();
            namesake.or(others.first().copied().filter(|_| others.len() == 1)).copied()
        };
        let local = self.local(base).or_else(|| self.local(name.strip_prefix("heads/")?));
        if let Some(local) = local.or_else(|| tracking(of_remote?)) {
            let upstream = self.branches.get(&local.follows).filter(|theirs| !theirs.is_local());
            let upstream = upstream.map(|theirs| theirs.commit.clone());
            return Ok(BaseBranch { local: Some(local.name().into()), commit: local.commit.clone(), upstream });
        }
        match checkout.commit(base)? {
            Some(commit) => Ok(BaseBranch { local: None, commit, upstream: None }),
            None => bail!("its base, {base}, has gone; give it another with `pictl land --base`"),
        }
    }
}

impl BaseBranch {
    /// The first of the local branch's tip and its upstream's that contains `commit`.
    pub fn tip_containing(&self, main: &Checkout, commit: &str) -> anyhow::Result<Option<String>> {
        for tip in self.tips() {
            if main.is_ancestor(commit, tip)? {
                return Ok(Some(tip.into()));
            }
        }
        Ok(None)
    }

    pub fn tips(&self) -> impl Iterator<Item = &str> {
        [self.commit.as_str()].into_iter().chain(self.upstream.as_deref().filter(|theirs| *theirs != self.commit))
    }
}
