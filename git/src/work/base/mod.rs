//! Where the work starts, and which of the commits since are someone else's.

mod branch;
mod heads;

pub use self::branch::Source;
use self::heads::Heads;
use super::beginning::Origin;
use crate::Checkout;
use crate::history::{Move, made_by};

pub struct Base {
    /// A commit, or the empty tree.
    pub id: String,
    /// The commits since, the oldest first. It is empty unless some of them are someone else's.
    pub commits: Vec<Commit>,
    /// What an unfinished merge is bringing in.
    pub merging: Option<String>,
    /// How many commits of others are passed over.
    pub pulled_commits: usize,
}

pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    pub is_own: bool,
}

impl Base {
    /// With `None`, every file is new.
    pub fn at(checkout: &Checkout, commit: Option<String>) -> anyhow::Result<Self> {
        let id = commit.map_or_else(|| checkout.run(&["hash-object", "-t", "tree", "--stdin"]).text(), Ok)?;
        Ok(Self { id, commits: Vec::new(), merging: None, pulled_commits: 0 })
    }

    pub fn with_others(self) -> Self {
        Self { commits: Vec::new(), ..self }
    }

    /// Where the agent began. A commit that was not made in this checkout since then has only been pulled.
    pub fn since(checkout: &Checkout, origin: &Origin) -> anyhow::Result<Self> {
        let Some(heads) = Heads::of(checkout)? else { return Self::at(checkout, None) };
        if origin.commit.as_ref() == Some(&heads.head) && heads.merging.is_none() {
            return Self::at(checkout, Some(heads.head));
        }
        // It may have been pruned, or be of a repository that has been replaced.
        let mut start = origin.commit.as_ref().map_or(Ok(None), |commit| checkout.commit(commit))?;
        let has_switched = checkout.branch()?.is_some_and(|branch| origin.branch.as_ref() != Some(&branch));
        if let Some(commit) = start.clone().filter(|_| has_switched) {
            // What is on the other branch alone has been left, and not deleted.
            start = merge_base(checkout, &heads.head, &[&commit])?;
        }
        let moves = reflog(checkout, &["HEAD"])?;
        if moves.is_empty() {
            let own = heads.commits_by_user(start.as_deref())?;
            return heads.base(start, |id| own.contains(id));
        }
        let made_here = made_by(origin.later_moves(&moves));
        heads.base(start, |id| made_here.contains(id))
    }

    /// Where the branch left the default one. On that itself, where it left its upstream, or else where the agent began.
    pub fn of_whole_branch(checkout: &Checkout, origin: &Origin) -> anyhow::Result<Self> {
        let Some(head) = checkout.commit("HEAD")? else { return Self::at(checkout, None) };
        let began = origin.commit.as_ref().map_or(Ok(None), |commit| checkout.commit(commit))?;
        let default = checkout.git.default_branch(&checkout.top)?;
        let mut tips = checkout.git.branches_named(&checkout.top, default.as_deref().as_slice())?;
        let mut from = Some(head);
        if checkout.branch()? == default {
            tips.retain(|tip| !tip.full_name.starts_with("refs/heads/"));
            from.clone_from(&began);
        }
        let tips: Vec<_> = tips.iter().map(|tip| tip.commit.as_str()).collect();
        let left_at = from.map_or(Ok(None), |from| merge_base(checkout, &from, &tips))?;
        Self::at(checkout, left_at.or(began))
    }

    /// For a repository inside the checkout: its latest commit that was not made in it.
    pub fn as_fetched(inner: &Checkout) -> anyhow::Result<Option<String>> {
        let moves = reflog(inner, &["HEAD"])?;
        let made_there = made_by(&moves);
        let limit = format!("--max-count={}", made_there.len() + 1);
        let commits = inner.run(&["rev-list", "--ignore-missing", "--first-parent", &limit, "HEAD", "--"]).text()?;
        Ok(commits.lines().find(|id| !made_there.contains(id)).map(String::from))
    }
}

fn merge_base(checkout: &Checkout, commit: &str, tips: &[&str]) -> anyhow::Result<Option<String>> {
    if tips.is_empty() { Ok(None) } else { checkout.run(&["merge-base", commit]).args(tips).answer() }
}

fn reflog(checkout: &Checkout, refs: &[&str]) -> anyhow::Result<Vec<Move>> {
    checkout.git.reflog(&checkout.top, &[], refs)
}
