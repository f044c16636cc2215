//! What git has left unfinished in a checkout.

use std::path::Path;

use anyhow::bail;

use crate::Git;

/// The options for a command that is run in a git directory. The folder that its settings name as its work tree may be gone.
pub const IN_GIT_DIR: [&str; 2] = ["--git-dir=.", "--work-tree=."];
/// What git keeps in a git directory while an operation is unfinished.
const FILES: [(&str, &str); 6] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply/applying", "`git am`"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("sequencer", "cherry-pick or revert"),
    ("BISECT_LOG", "bisection"),
];
/// Under reftable, these are no files.
const REFS: [(&str, &str); 2] = [("CHERRY_PICK_HEAD", "cherry-pick"), ("REVERT_HEAD", "revert")];

/// Where an operation notes the work that it has stashed. No ref has that.
const AUTOSTASHES: [&str; 3] = ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"];

/// Such as `rebase`.
pub fn open_in(git: &Git, git_dir: &Path) -> anyhow::Result<Option<&'static str>> {
    for (name, operation) in FILES.into_iter().chain(REFS) {
        if git.exists(&git_dir.join(name))? {
            return Ok(Some(operation));
        }
    }
    for (name, operation) in REFS {
        if has_reftable_ref(git, git_dir, name)? {
            return Ok(Some(operation));
        }
    }
    Ok(None)
}

fn has_reftable_ref(git: &Git, git_dir: &Path, name: &str) -> anyhow::Result<bool> {
    let find = || git.run(git_dir, &IN_GIT_DIR).args(["rev-parse", "--verify", "--quiet", name]).answer();
    Ok(git.exists(&git_dir.join("reftable"))? && find()?.is_some())
}

pub fn check_none(git: &Git, git_dir: &Path) -> anyhow::Result<()> {
    if let Some(operation) = open_in(git, git_dir)? {
        bail!("a {operation} is under way in it; finish or abort that");
    }
    check_unlocked(git, git_dir)
}

pub fn check_no_autostash(git: &Git, git_dir: &Path) -> anyhow::Result<()> {
    let mut has_stashed = has_reftable_ref(git, git_dir, "MERGE_AUTOSTASH")?;
    for name in AUTOSTASHES {
        has_stashed |= git.exists(&git_dir.join(name))?;
    }
    if has_stashed {
        let operation = open_in(git, git_dir)?.unwrap_or("merge");
        bail!("a {operation} is under way in it, and has stashed uncommitted work; finish or abort that");
    }
    Ok(())
}

pub fn check_unlocked(git: &Git, git_dir: &Path) -> anyhow::Result<()> {
    let lock = git_dir.join("index.lock");
    if git.exists(&lock)? {
        bail!("a git command is under way in it; if none is, delete {}", lock.display());
    }
    Ok(())
}
