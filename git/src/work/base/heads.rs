//! The commits that the files of a checkout come from.

use std::collections::HashSet;

use super::{Base, Commit};
use crate::Checkout;

const LIST: [&str; 3] = ["rev-list", "--ignore-missing", "--stdin"];

/// `HEAD`, and what an unfinished merge is bringing in, whose changes are in the files too.
pub struct Heads<'a> {
    checkout: &'a Checkout<'a>,
    pub head: String,
    pub merging: Option<String>,
}

impl<'a> Heads<'a> {
    /// `None` if there is no commit yet.
    pub fn of(checkout: &'a Checkout<'a>) -> anyhow::Result<Option<Self>> {
        let Some(head) = checkout.commit("HEAD")? else { return Ok(None) };
        let is_merging = checkout.git.exists(&checkout.git_dir.join("MERGE_HEAD"))?;
        Ok(Some(Self { checkout, head, merging: if is_merging { checkout.commit("MERGE_HEAD")? } else { None } }))
    }

    /// The heads, less `excluded`, as `git rev-list` takes them.
    fn without(&self, excluded: &[&str]) -> Vec<String> {
        let heads = [&self.head].into_iter().chain(&self.merging).cloned();
        heads.chain(excluded.iter().map(|id| format!("^{id}"))).collect()
    }

    fn list(&self, options: &[&str], excluded: &[&str]) -> anyhow::Result<String> {
        self.checkout.run(&LIST).args(options).lines_in(self.without(excluded)).text()
    }

    pub fn commits_not_in(&self, tips: &[&str]) -> anyhow::Result<HashSet<String>> {
        Ok(self.list(&[], tips)?.lines().map(String::from).collect())
    }

    /// Without a reflog, only a commit's committer tells whose it is.
    pub fn commits_by_user(&self, start: Option<&str>) -> anyhow::Result<HashSet<String>> {
        let user = self.checkout.run(&["config", "user.email"]).answer()?;
        let committer = format!("--committer={}", user.map_or(String::new(), |email| format!("<{email}>")));
        Ok(self.list(&["--fixed-strings", &committer], start.as_slice())?.lines().map(String::from).collect())
    }

    /// The commits since `start` that are among `made`, or are one of them as a rebase on the server has rewritten it.
    pub fn versions_of(&self, made: &HashSet<&str>, start: Option<&str>) -> anyhow::Result<HashSet<String>> {
        let identities: HashSet<_> = self.checkout.identities(&["--no-walk"], made)?.into_values().collect();
        let all = self.checkout.identities(&[], self.without(start.as_slice()))?;
        Ok(all.into_iter().filter(|(_, identity)| identities.contains(identity)).map(|(id, _)| id).collect())
    }

    /// The commits of `replayed` that are copies of commits which `tips` have, and not of any in `written`.
    pub fn copies_among(&self, replayed: &[&str], tips: &[&str], written: &[&str]) -> anyhow::Result<HashSet<String>> {
        let not_head = format!("^{}", self.head);
        let theirs: HashSet<_> =
            self.checkout.identities(&[], tips.iter().copied().chain([not_head.as_str()]))?.into_values().collect();
        let own: HashSet<_> = self.checkout.identities(&["--no-walk"], written)?.into_values().collect();
        let replayed = self.checkout.identities(&["--no-walk"], replayed)?;
        Ok(replayed
            .into_iter()
            .filter(|(_, identity)| theirs.contains(identity) && !own.contains(identity))
            .map(|(id, _)| id)
            .collect())
    }

    pub fn base(self, start: Option<String>, is_own: impl Fn(&str) -> bool) -> anyhow::Result<Base> {
        let parse = |line: &str| {
            let mut ids = line.split(' ').map(String::from);
            ids.next().map(|id| Commit { is_own: is_own(&id), id, parents: ids.collect() })
        };
        let listing = self.list(&["--parents", "--topo-order", "--reverse"], start.as_deref().as_slice())?;
        let mut commits: Vec<_> = listing.lines().filter_map(parse).collect();
        let pulled_commits = commits.iter().filter(|commit| !commit.is_own).count();
        let start = move_past_others(start, &mut commits);
        if commits.iter().all(|commit| commit.is_own) {
            commits.clear();
        }
        Ok(Base { commits, merging: self.merging, pulled_commits, ..Base::at(self.checkout, start)? })
    }
}

/// Returns the latest commit that has `start` and nothing of the agent's, and drops all up to it from `commits`.
fn move_past_others(start: Option<String>, commits: &mut Vec<Commit>) -> Option<String> {
    let (mut has_own, mut has_start) = (HashSet::new(), HashSet::<&String>::from_iter(&start));
    let mut latest = None;
    for Commit { id, parents, is_own } in commits.iter() {
        if *is_own || parents.iter().any(|parent| has_own.contains(parent)) {
            has_own.insert(id);
        } else if start.is_none() || parents.iter().any(|parent| has_start.contains(parent)) {
            has_start.insert(id);
            latest = Some(id.clone());
        }
    }
    let mut passed = HashSet::<String>::from_iter(latest.clone());
    for commit in commits.iter().rev() {
        if passed.contains(&commit.id) {
            passed.extend(commit.parents.iter().cloned());
        }
    }
    commits.retain(|commit| !passed.contains(&commit.id));
    latest.or(start)
}
