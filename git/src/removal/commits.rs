//! The commits that would go with a worktree, or with a whole repository inside it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, ensure};
use pictl_protocol::time::Timestamp;

use crate::checkout::OWN_REFS;
use crate::history::{Move, made_by};
use crate::operation::IN_GIT_DIR;
use crate::run::Run;
use crate::{Checkout, Git};

const MAX_LIST_BYTES: u64 = 64 * 1024 * 1024;

/// Fails if only this worktree's `HEAD`, its own refs or its reflog lead to some commit.
pub fn check_worktree(checkout: &Checkout) -> anyhow::Result<()> {
    let Checkout { git, git_dir, common_dir, .. } = checkout;
    let refs = checkout.run(&["for-each-ref", "--format=%(objectname) %(refname)"]).text()?;
    let is_its_own = |(_, name): &(&str, &str)| OWN_REFS.iter().any(|own| name.starts_with(own));
    let (own_refs, shared): (Vec<_>, Vec<_>) =
        refs.lines().filter_map(|line| line.split_once(' ')).partition(is_its_own);
    let moves = git.reflog(git_dir, &IN_GIT_DIR, &["HEAD"])?;
    let has_log = checkout.run(&["reflog", "exists", "HEAD"]).answer()?.is_some();
    let unlogged = if has_log { Vec::new() } else { dangling_since_made(checkout)? };
    let tips: Vec<_> = ["HEAD"]
        .into_iter()
        .chain(own_refs.iter().map(|(id, _)| *id))
        .chain(unlogged.iter().map(String::as_str))
        .collect();
    let kept: Vec<_> = shared.iter().map(|(id, _)| *id).collect();

    let mut lost = first_not_in(git, git_dir, &tips, &kept)?;
    if lost.is_none() && first_not_in(git, git_dir, &visited(&moves), &kept)?.is_some() {
        // What an amend or a reset has replaced is still in the reflog of its branch.
        let logged = git.reflog(common_dir, &IN_GIT_DIR, &["--branches", "--remotes", "HEAD"])?;
        let kept: Vec<_> = kept.into_iter().chain(logged.iter().map(|step| step.commit.as_str())).collect();
        lost = first_not_in(git, git_dir, &visited(&moves), &kept)?;
    }
    lost.map_or(Ok(()), |commit| {
        anyhow::bail!("no branch has its commit {commit}; keep that with: git branch NAME {commit}")
    })
}

/// Fails if the repository has a commit that was not fetched, or pushed out of `worktree`. `safe` are more that exist elsewhere.
pub fn check_repository(git: &Git, git_dir: &Path, worktree: &Path, safe: &[String]) -> anyhow::Result<()> {
    let ask = |arguments: &[&str]| in_git_dir(git, git_dir, arguments).text();
    let moves = git.reflog(git_dir, &IN_GIT_DIR, &["HEAD"])?;
    let on_branches = git.reflog(git_dir, &IN_GIT_DIR, &["--branches"])?;
    let replaced: HashSet<_> = on_branches.iter().map(|step| step.commit.as_str()).collect();
    // This includes `HEAD` and the stash.
    let refs = ask(&["rev-list", "--no-walk", "--all", "--not", "--remotes"])?;
    let tips: Vec<_> = refs.lines().chain(visited(&moves).into_iter().filter(|id| !replaced.contains(id))).collect();

    // A clone of one tag or one commit has no remote branch that leads there.
    let clone = moves.last().filter(|first| first.action() == "clone");
    let older_tags = clone.map(|clone| {
        ask(&["rev-list", "--no-walk", "--tags", &format!("--min-age={}", (clone.at.0 / 1000).saturating_sub(1))])
    });
    let older_tags = older_tags.transpose()?.unwrap_or_default();
    let lists =
        [git.read(&git_dir.join("shallow"), MAX_LIST_BYTES)?, git.read(&git_dir.join("FETCH_HEAD"), MAX_LIST_BYTES)?]
            .concat();
    let lists = String::from_utf8_lossy(&lists);
    let made_there = made_by(&moves);
    let fetched = lists
        .lines()
        .filter_map(|line| line.split('\t').next())
        .chain(older_tags.lines())
        .filter(|id| !made_there.contains(id));
    let urls = in_git_dir(git, git_dir, &["config", "--get-regexp", r"^remote\..*url$"]).answer()?.unwrap_or_default();
    let mut places = urls
        .lines()
        .filter_map(|line| Some(git_dir.parent()?.join(line.split_once(' ')?.1.trim_start_matches("file://"))));
    let is_remote_inside =
        places.any(|place| git.disk.real_path(&place).is_ok_and(|place| place.starts_with(worktree)));
    ensure!(
        made_there.is_empty() || !is_remote_inside,
        "its commits are only in a remote that would go too; push them elsewhere"
    );
    let remote = ask(&["rev-parse", "--remotes"])?;
    let kept = fetched
        .chain(clone.map(|clone| clone.commit.as_str()))
        .chain(remote.lines())
        .chain(safe.iter().map(String::as_str));
    let lost = first_not_in(git, git_dir, &tips, &kept.collect::<Vec<_>>())?;
    lost.map_or(Ok(()), |commit| anyhow::bail!("no remote has its commit or stash {commit}; push that to a branch"))
}

/// The commits of a repository's tags.
pub fn tags(git: &Git, git_dir: &Path) -> anyhow::Result<Vec<String>> {
    Ok(in_git_dir(git, git_dir, &["rev-parse", "--tags"]).text()?.lines().map(String::from).collect())
}

/// The commits at which `HEAD` has been, but for those that were fetched, and the drafts that a rebase makes on its way.
fn visited(moves: &[Move]) -> Vec<&str> {
    let goes_on = |next: &Move| next.is_rebase_step() && !next.action().ends_with("(start)");
    let (mut commits, mut fetched, mut is_in_finished_rebase) = (Vec::new(), HashSet::new(), false);
    for (index, step) in moves.iter().enumerate() {
        let is_passing = step.is_rebase_step() && index.checked_sub(1).is_some_and(|later| goes_on(&moves[later]));
        if step.message.ends_with(" to FETCH_HEAD") {
            fetched.insert(&step.commit);
        } else if !is_in_finished_rebase && !is_passing {
            commits.push(&step.commit);
        }
        is_in_finished_rebase =
            step.action().ends_with("(finish)") || is_in_finished_rebase && !step.action().ends_with("(start)");
    }
    commits.into_iter().filter(|commit| !fetched.contains(commit)).map(String::as_str).collect()
}

/// With reflogs turned off, a commit that was left here can only be found among all that nothing leads to.
fn dangling_since_made(checkout: &Checkout) -> anyhow::Result<Vec<String>> {
    let made = checkout
        .git
        .disk
        .find_entry(&checkout.git_dir.join("commondir"))?
        .context("git has no record of it")?
        .modified()?;
    let report = checkout.run(&["fsck", "--connectivity-only", "--dangling", "--no-progress"]).text()?;
    let dangling = report.lines().filter_map(|line| line.strip_prefix("dangling commit "));
    let since = format!("--max-age={}", Timestamp::from(made).0 / 1000);
    // A stash that has been dropped looks like a merge.
    let newer = checkout.run(&["rev-list", "--no-walk", "--no-merges", "--stdin", &since]).lines_in(dangling).text()?;
    Ok(newer.lines().map(String::from).collect())
}

/// The short id of a commit that one of `tips` leads to, and none of `kept`.
fn first_not_in(git: &Git, git_dir: &Path, tips: &[&str], kept: &[&str]) -> anyhow::Result<Option<String>> {
    let list = in_git_dir(git, git_dir, &["rev-list", "-1", "--abbrev-commit", "--ignore-missing", "--stdin"]);
    let commit =
        list.lines_in(tips.iter().map(|id| id.to_string()).chain(kept.iter().map(|id| format!("^{id}")))).text()?;
    Ok(Some(commit).filter(|commit| !commit.is_empty()))
}

fn in_git_dir<'a>(git: &'a Git, git_dir: &Path, arguments: &[&str]) -> Run<'a> {
    git.run(git_dir, &IN_GIT_DIR).args(arguments)
}
