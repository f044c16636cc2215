//! Where the work starts, and which of the commits since are someone else's.

use std::collections::HashSet;

use super::beginning::Origin;
use crate::Checkout;
use crate::history::{Branch, Move, made_by, short_name};
use crate::worktree::Note;

/// A base that was rewritten longer ago than this is not looked for.
const MAX_FORMER_TIPS: &str = "--max-count=1000";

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

/// `HEAD`, and what an unfinished merge is bringing in, whose changes are in the files too.
struct Heads<'a> {
    checkout: &'a Checkout<'a>,
    head: String,
    merging: Option<String>,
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

    /// Where a linked worktree's branch last left its base. `None` if it has none, as the default branch has not.
    pub fn of_worktree(checkout: &Checkout, named: Option<&str>, note: Option<&Note>) -> anyhow::Result<Option<Self>> {
        let Some(heads) = Heads::of(checkout)? else { return Ok(None) };
        let branch = checkout.branch()?;
        let default = checkout.git.default_branch(&checkout.top)?;
        if branch.is_some() && branch == default {
            return Ok(None);
        }
        let own_log = branch.as_ref().map(|branch| format!("refs/heads/{branch}"));
        let branch_moves = own_log.map_or(Ok(Vec::new()), |log| reflog(checkout, &[&log]))?;
        let (created_from, first_commit) = creation(&branch_moves, branch.as_deref()).unzip();
        let created_from = created_from.flatten();
        let first_commit = note.and_then(|note| note.first_commit.as_deref()).or(first_commit);
        let (bases, fixed) = bases(checkout, named.or(created_from), default.as_deref(), branch.as_deref())?;
        let mut tips: Vec<_> = bases.iter().map(|base| base.commit.as_str()).chain(fixed.as_deref()).collect();
        if tips.is_empty() {
            tips.extend(first_commit);
        }
        let Some(start) = merge_base(checkout, &heads.head, &tips)? else { return Ok(None) };
        if start == heads.head && heads.merging.is_none() {
            return Self::at(checkout, Some(start)).map(Some);
        }

        let moves: Vec<_> = reflog(checkout, &["HEAD"])?.into_iter().chain(branch_moves.iter().cloned()).collect();
        let made_here = made_by(&moves);
        let mut own = heads.commits_not_in(&tips)?;
        if own.iter().any(|id| !made_here.contains(id.as_str())) {
            // The base may have been amended, replaced or deleted since the branch took these from it.
            let logs = bases.iter().map(|base| base.full_name.as_str());
            let former = reflog(checkout, &[MAX_FORMER_TIPS].into_iter().chain(logs).collect::<Vec<_>>())?;
            let former = former.iter().map(|step| step.commit.as_str()).chain(first_commit).chain(tips.iter().copied());
            // Of a branch that was created from `HEAD`, the base is most often the branch of the main checkout.
            let is_from_head = first_commit.is_some() && named.or(created_from).is_none();
            let former = former.chain(is_from_head.then_some("main-worktree/HEAD"));
            let never_in_base = heads.commits_not_in(&former.collect::<Vec<_>>())?;
            own.retain(|id| never_in_base.contains(id) || made_here.contains(id.as_str()));
        }
        let replayed: HashSet<_> = moves
            .iter()
            .filter(|step| step.is_rebase_step() && own.contains(&step.commit))
            .map(|step| &step.commit)
            .collect();
        if !replayed.is_empty() {
            // A rebase on one copy of the base replays the commits that the branch had from another.
            let tips: HashSet<_> = tips.into_iter().chain(first_commit).filter(|tip| *tip != start).collect();
            for copy in
                tips.into_iter().flat_map(|tip| heads.copies_of_commits_in(tip)).filter(|id| replayed.contains(id))
            {
                own.remove(&copy);
            }
        }
        heads.base(Some(start), |id| own.contains(id)).map(Some)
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

impl<'a> Heads<'a> {
    /// `None` if there is no commit yet.
    fn of(checkout: &'a Checkout<'a>) -> anyhow::Result<Option<Self>> {
        let Some(head) = checkout.commit("HEAD")? else { return Ok(None) };
        let is_merging = checkout.git.exists(&checkout.git_dir.join("MERGE_HEAD"))?;
        Ok(Some(Self { checkout, head, merging: if is_merging { checkout.commit("MERGE_HEAD")? } else { None } }))
    }

    fn list(&self, options: &[&str], excluded: &[&str]) -> anyhow::Result<String> {
        let heads = [&self.head].into_iter().chain(&self.merging).cloned();
        let list = self.checkout.run(&["rev-list", "--ignore-missing", "--stdin"]).args(options);
        list.lines_in(heads.chain(excluded.iter().map(|id| format!("^{id}")))).text()
    }

    fn commits_not_in(&self, tips: &[&str]) -> anyhow::Result<HashSet<String>> {
        Ok(self.list(&[], tips)?.lines().map(String::from).collect())
    }

    /// Without a reflog, only a commit's committer tells whose it is.
    fn commits_by_user(&self, start: Option<&str>) -> anyhow::Result<HashSet<String>> {
        let user = self.checkout.run(&["config", "user.email"]).answer()?;
        let committer = format!("--committer={}", user.map_or(String::new(), |email| format!("<{email}>")));
        Ok(self.list(&["--fixed-strings", &committer], start.as_slice())?.lines().map(String::from).collect())
    }

    /// Those that make the same change as one that `tip` has, and `HEAD` has not.
    fn copies_of_commits_in(&self, tip: &str) -> HashSet<String> {
        let marked =
            self.checkout.run(&["rev-list", "--cherry-mark", "--right-only", &format!("{tip}...{}", self.head), "--"]);
        // A partial clone may lack the files for this, and they then count as the agent's.
        marked.text().unwrap_or_default().lines().filter_map(|line| line.strip_prefix('=')).map(String::from).collect()
    }

    fn base(self, start: Option<String>, is_own: impl Fn(&str) -> bool) -> anyhow::Result<Base> {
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

/// Every copy of the base, of its upstream and of the default branch. A base that is no branch is returned as a commit.
fn bases(
    checkout: &Checkout,
    named: Option<&str>,
    default: Option<&str>,
    own: Option<&str>,
) -> anyhow::Result<(Vec<Branch>, Option<String>)> {
    let resolve =
        |name| checkout.run(&["rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name]);
    let full_name = named.map_or(Ok(None), |name| resolve(name).answer())?;
    let branch = full_name.as_deref().filter(|name| short_name(name) != *name).map(short_name);
    let fixed =
        named.filter(|_| branch.is_none() && full_name.is_some()).map_or(Ok(None), |name| checkout.commit(name))?;
    // A base that has been deleted here may still be on a remote.
    let branch = branch.or(named.filter(|_| full_name.is_none()));
    let mut found =
        checkout.git.branches_named(&checkout.top, &branch.into_iter().chain(default).collect::<Vec<_>>())?;
    let is_new = |name: &&str| !name.is_empty() && found.iter().all(|known| known.name() != *name);
    let upstreams: Vec<_> = found.iter().map(|base| short_name(&base.follows)).filter(is_new).collect();
    found.extend(checkout.git.branches_named(&checkout.top, &upstreams)?);
    // Pushing a branch does not land it.
    found.retain(|base| Some(base.name()) != own);
    Ok((found, fixed))
}

/// What a branch was created from, as it was typed, and at which commit. Its own copy on a remote is no base.
fn creation<'a>(moves: &'a [Move], branch: Option<&str>) -> Option<(Option<&'a str>, &'a str)> {
    let first = moves.last()?;
    let from = first.message.strip_prefix("branch: Created from ")?;
    let is_own_copy = branch.is_some_and(|branch| from.ends_with(&format!("/{branch}")));
    // By now, a name such as `HEAD~2` means another commit.
    let is_lasting = !from.contains(['~', '^', '@']) && !from.ends_with("HEAD");
    (!is_own_copy).then_some((is_lasting.then_some(from), &first.commit))
}

fn merge_base(checkout: &Checkout, commit: &str, tips: &[&str]) -> anyhow::Result<Option<String>> {
    if tips.is_empty() { Ok(None) } else { checkout.run(&["merge-base", commit]).args(tips).answer() }
}

fn reflog(checkout: &Checkout, refs: &[&str]) -> anyhow::Result<Vec<Move>> {
    checkout.git.reflog(&checkout.top, &[], refs)
}
