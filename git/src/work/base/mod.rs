//! Where the work starts, and which of the commits since are someone else's.

mod branch;
mod heads;
mod origin;

pub use self::branch::{Source, creation};
use crate::Checkout;
use crate::history::made_by;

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

    /// The latest commit of a repository inside the checkout that was not made in it.
    pub fn as_fetched(inner: &Checkout) -> anyhow::Result<Option<String>> {
        let moves = inner.reflog(&["HEAD"])?;
        let made_there = made_by(&moves);
        let limit = format!("--max-count={}", made_there.len() + 1);
        let commits = inner.run(&["rev-list", "--ignore-missing", "--first-parent", &limit, "HEAD", "--"]).text()?;
        Ok(commits.lines().find(|id| !made_there.contains(id)).map(String::from))
    }
}

fn merge_base(checkout: &Checkout, commit: &str, tips: &[&str]) -> anyhow::Result<Option<String>> {
    if tips.is_empty() { Ok(None) } else { checkout.run(&["merge-base", commit]).args(tips).answer() }
}
