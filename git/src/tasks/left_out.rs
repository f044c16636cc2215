//! The first commits of a branch, which are not to land although its base lacks them.
//!
//! Either the base has their work by a squash, or they were never the task's: it took them from a base that has since
//! been amended, reset or replaced. Its diff does not show those, so nobody has reviewed them.

use std::collections::HashSet;

use pictl_protocol::task_file::{LandedWork, StoredTask};

use super::BaseBranch;
use crate::Checkout;
use crate::history::{Move, made_by};

const MAX_FORMER_TIPS: &str = "--max-count=1000";

/// The last commit of each of the two kinds.
#[derive(Clone, Default, Hash)]
pub struct LeftOut {
    pub not_its_own: Option<String>,
    pub squashed: Option<LandedWork>,
}

impl LeftOut {
    pub fn of(main: &Checkout, task: &StoredTask, tip: &str, base: &BaseBranch) -> anyhow::Result<Self> {
        let not_its_own = last_taken(main, task, tip, base.local.as_deref(), &Vec::from_iter(base.tips()))?;
        let mut squashed = None;
        if let Some(landed) = &task.squashed
            && base.tip_containing(main, &landed.within)?.is_some()
        {
            let shared = main.run(&["merge-base", tip, &landed.commit]).answer()?;
            squashed = shared.map(|commit| LandedWork { commit, ..landed.clone() });
        }
        Ok(Self { not_its_own, squashed })
    }

    pub fn commits(&self) -> impl Iterator<Item = &str> {
        self.not_its_own.as_deref().into_iter().chain(self.squashed.as_ref().map(|landed| landed.commit.as_str()))
    }

    /// The last commit to leave out when the branch goes on `target`, which is a commit of the base.
    pub fn before(&self, main: &Checkout, target: &str) -> anyhow::Result<Option<String>> {
        if let Some(LandedWork { commit, within }) = &self.squashed
            && main.is_ancestor(within, target)?
            && !main.is_ancestor(commit, target)?
        {
            return Ok(Some(commit.clone()));
        }
        Ok(self.not_its_own.clone())
    }
}

/// The last commit that the task has taken from its start or from the branch `source`, unless one of `known` has it.
pub fn last_taken(
    main: &Checkout,
    task: &StoredTask,
    tip: &str,
    source: Option<&str>,
    known: &[&str],
) -> anyhow::Result<Option<String>> {
    let since_known =
        |commit: &str| [commit.into()].into_iter().chain(known.iter().map(|id| format!("^{id}"))).collect::<Vec<_>>();
    let ahead =
        main.run(&["rev-list", "--topo-order", "--ignore-missing", "--stdin"]).lines_in(since_known(tip)).text()?;
    let source = source.filter(|_| !ahead.is_empty());
    let former =
        source.map_or(Ok(Vec::new()), |name| main.reflog(&[MAX_FORMER_TIPS, &format!("refs/heads/{name}")]))?;
    let former: HashSet<_> = former.iter().map(|step| step.commit.as_str()).collect();
    let taken: Vec<_> = ahead.lines().filter(|id| *id == task.start || former.contains(id)).collect();
    if taken.is_empty() {
        return Ok(None);
    }
    // A landing that was undone has left the task's own commits in the reflog of its base.
    let own = own_identities(main, &main.reflog(&[&format!("refs/heads/{}", task.name)])?)?;
    for commit in taken.into_iter().filter(|id| *id == task.start || !own.is_empty()) {
        if !main.identities(&[], since_known(commit))?.values().any(|identity| own.contains(identity)) {
            return Ok(Some(commit.into()));
        }
    }
    Ok(None)
}

/// The author, date and subject of each commit that was made on the branch whose reflog is `moves`.
pub fn own_identities(main: &Checkout, moves: &[Move]) -> anyhow::Result<HashSet<String>> {
    // A task that lands on this one brings its commits by a fast-forward.
    let received = moves.iter().filter(|step| step.action() == "pictl land").map(|step| step.commit.as_str());
    let made: HashSet<_> = made_by(moves).into_iter().chain(received).collect();
    Ok(if made.is_empty() { HashSet::new() } else { main.identities(&["--no-walk"], made)?.into_values().collect() })
}
