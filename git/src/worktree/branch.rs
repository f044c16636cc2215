//! Which branch a new worktree gets, and where that starts.

use std::path::Path;

use anyhow::{Context, ensure};
use pictl_protocol::task::numbered;

use crate::Checkout;
use crate::Git;
use crate::history::{Branch, short_name};
use crate::repository::Repository;

pub struct Wanted<'a> {
    pub branch: &'a str,
    /// If that name is taken, it gets a number.
    pub must_be_new: bool,
    /// Where a new branch starts, and what its changes are counted against.
    pub base: Option<&'a str>,
    /// Without a base, it starts from the default branch, and not from what is checked out.
    pub from_default: bool,
    /// Where its worktree was before. Its conversations know it by that path.
    pub former_folder: Option<&'a Path>,
}

/// What `git worktree add` is given.
pub struct Plan {
    pub options: Vec<String>,
    pub start: String,
    pub base: Option<String>,
    /// The branch that is to be made, and its first commit.
    pub new_branch: Option<(String, String)>,
    pub notes: Vec<String>,
}

/// Fails for a name or a base that git would not take. Returns the base's lasting name.
pub fn check(repository: &Repository, &Wanted { branch, base, .. }: &Wanted) -> anyhow::Result<Option<String>> {
    // git would expand a name such as `@{-1}`, so its answer is compared.
    let is_valid = repository.run(&["check-ref-format", "--branch", branch]).text().is_ok_and(|name| name == branch);
    repository.git.check_wanted()?;
    ensure!(is_valid, "git does not allow \"{branch}\" as the name of a branch; choose another");
    let find = |base| {
        lasting_name(repository, base)?
            .with_context(|| format!("--base {base} is no branch or commit of this repository"))
    };
    base.map(find).transpose()
}

/// The branch that is wanted. If it must be new, no branch has its name here or on a remote, nor lies below it.
pub fn name(repository: &Repository, wanted: &Wanted) -> anyhow::Result<String> {
    let is_taken = |name: &str| {
        let patterns = [format!("refs/heads/{name}"), format!("refs/remotes/*/{name}")];
        anyhow::Ok(!repository.run(&["for-each-ref", "--count=1"]).args(patterns).bytes()?.is_empty())
    };
    let mut names = numbered(wanted.branch);
    loop {
        let name = names.next().context("every name is taken")?;
        if !wanted.must_be_new || !is_taken(&name)? {
            return Ok(name);
        }
    }
}

impl Plan {
    pub fn of(repository: &Repository, wanted: &Wanted, base: Option<String>) -> anyhow::Result<Self> {
        let (git, name) = (repository.git, wanted.branch);
        let (local, remote): (Vec<_>, Vec<_>) =
            git.branches_named(&repository.folder, &[name])?.into_iter().partition(Branch::is_local);
        let default = git.default_branch(&repository.folder)?;
        let mut plan = Self { options: Vec::new(), start: name.into(), base, new_branch: None, notes: Vec::new() };
        if let Some(old) = local.first() {
            // For a task that is resumed, that is no surprise.
            if wanted.former_folder.is_some() {
                return Ok(plan);
            }
            let usual = plan.base.clone().map_or_else(|| usual_start(repository, default.as_deref()), Ok)?;
            plan.notes.push(format!(
                "the branch {name} exists, and is taken as it is{}",
                distance(repository, &old.commit, &usual)?
            ));
            plan.notes.extend(plan.base.as_ref().map(|_| "--base only sets what it is compared with".into()));
            return Ok(plan);
        }
        let (tracking, first_commit);
        if let (Some(theirs), None) = (remote.first(), &plan.base) {
            ensure!(remote.len() == 1, "several remotes have a branch {name}; choose with --base REMOTE/{name}");
            plan.notes.push(format!(
                "the branch {name} is taken from {}",
                theirs.full_name.trim_start_matches("refs/remotes/")
            ));
            (tracking, first_commit, plan.start) = ("--track", theirs.commit.clone(), theirs.full_name.clone());
        } else {
            let start = plan
                .base
                .take()
                .map_or_else(|| usual_start(repository, default.as_deref().filter(|_| wanted.from_default)), Ok)?;
            let no_commit = "there is no commit to start a branch from; commit something first";
            (tracking, first_commit) = ("--no-track", repository.commit(&start)?.context(no_commit)?);
            if wanted.base.is_none()
                && !wanted.from_default
                && default.as_ref().is_some_and(|default| *default != start)
            {
                plan.notes.push(format!(
                    "the branch {name} starts from {start}, which is checked out here; --base names another"
                ));
            }
            (plan.start, plan.base) = (start.clone(), Some(start));
        }
        plan.options = vec![tracking.into(), "-b".into(), name.into()];
        Ok(Self { new_branch: Some((name.into(), first_commit)), ..plan })
    }
}

/// A branch that has had a commit since is kept.
pub fn delete_new(git: &Git, common_dir: &Path, branch: Option<&(String, String)>) -> anyhow::Result<()> {
    let Some((name, first_commit)) = branch else { return Ok(()) };
    let repository = Checkout::known(git, common_dir, common_dir, common_dir);
    let run = |arguments: &[&str]| repository.run_without_hooks(&["--git-dir=."]).args(arguments);
    if run(&["rev-parse", "--verify", "--quiet", &format!("refs/heads/{name}")]).answer()?.as_ref()
        == Some(first_commit)
    {
        run(&["branch", "-D", name]).lasting().bytes()?;
    }
    Ok(())
}

/// The branch `default`, or a remote's copy of it; or else what is checked out.
fn usual_start(repository: &Repository, default: Option<&str>) -> anyhow::Result<String> {
    let copies = repository.git.branches_named(&repository.folder, default.as_slice())?;
    let start = copies.first().map_or("HEAD", |branch| &branch.full_name);
    Ok(lasting_name(repository, start)?.unwrap_or_else(|| short_name(start).into()))
}

/// A branch's name where there is one, so that the base follows a later merge or rebase; or else the commit.
fn lasting_name(repository: &Repository, revision: &str) -> anyhow::Result<Option<String>> {
    let Some(commit) = repository.commit(revision)? else { return Ok(None) };
    let name =
        repository.run(&["rev-parse", "--verify", "--quiet", "--abbrev-ref=strict", "--end-of-options", revision]);
    Ok(Some(name.answer()?.filter(|name| !name.is_empty() && name != "HEAD").unwrap_or(commit)))
}

/// Such as `: 2 commits ahead of main, and 3 behind`.
fn distance(repository: &Repository, commit: &str, base: &str) -> anyhow::Result<String> {
    let Some(tip) = repository.commit(base)? else { return Ok(String::new()) };
    let counts = repository.run(&["rev-list", "--left-right", "--count", &format!("{commit}...{tip}"), "--"]).text()?;
    let (ahead, behind) = counts.split_once('\t').unwrap_or_default();
    Ok(format!(": {ahead} commit{} ahead of {base}, and {behind} behind", if ahead == "1" { "" } else { "s" }))
}
