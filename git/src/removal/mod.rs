//! Removing a worktree, if nothing exists only there. What cannot be read counts as work.
//!
//! `git worktree remove` overlooks much: commits, files that git was told not to look at, what a filter
//! keeps out, and repositories in ignored folders. It also stops halfway if it meets a fault.

mod commits;
mod contents;
mod files;
mod nested;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::text::{sanitize, shell_word};

use self::contents::Contents;
use self::files::Files;
pub(crate) use self::files::{hidden_changes, is_outdated_submodule};
use crate::repository::Repository;
use crate::run::start_lasting_script;
use crate::tasks::kept;
use crate::worktree::Note;
use crate::{Checkout, operation};

/// More would not fit in an answer, nor be read by whoever is asked.
const MAX_IGNORED: usize = 10_000;
const MAX_COMPARED_BYTES: u64 = 1024 * 1024 * 1024;
const MAX_LOCK_BYTES: u64 = 4096;
/// Given a line, it deletes the worktree that has been moved aside, and git's record of it. Otherwise it moves it back.
/// Some tools make their caches read-only.
const FINISH_OR_UNDO: &str = r#"read -r _ || { [ -e "$1" ] || mv -- "$2" "$1"; exit; }
rm -rf -- "$3"
rm -rf -- "$2" || { find "$2" -type d -exec chmod u+rwx {} \; ; rm -rf -- "$2"; }"#;

/// A worktree that has passed the checks.
pub struct Removal<'a> {
    checkout: &'a Checkout<'a>,
    /// What would be lost, and git ignores, by whole paths. A folder ends with a slash, and stands for all such files in it.
    pub ignored: Vec<String>,
    main_checkout: PathBuf,
    /// The saved conversations in it, by their paths there.
    conversations: Vec<PathBuf>,
    checksum: u64,
    /// The work that has to be kept first.
    uncommitted: Vec<PathBuf>,
}

impl<'a> Removal<'a> {
    /// `copied` adds to the files that are known to come from the main checkout. A lock that names one of `closing` does not count.
    pub fn check(checkout: &'a Checkout<'a>, copied: &[String], closing: &[Pid]) -> anyhow::Result<Self> {
        Self::new(checkout, copied, closing, false)
    }

    /// As [`check`](Self::check), but it may have whatever [`keep_work`](Self::keep_work) can keep.
    pub fn check_to_discard(checkout: &'a Checkout<'a>, copied: &[String], closing: &[Pid]) -> anyhow::Result<Self> {
        Self::new(checkout, copied, closing, true)
    }

    /// `branch` is the worktree's own.
    pub fn keep_work(&self, key: &str, branch: &str) -> anyhow::Result<()> {
        kept::keep_worktree(self.checkout, key, branch, &self.uncommitted).context("its work cannot be kept")
    }

    fn new(checkout: &'a Checkout<'a>, copied: &[String], closing: &[Pid], keeps_work: bool) -> anyhow::Result<Self> {
        let Checkout { git, top, .. } = checkout;
        ensure!(checkout.is_linked(), "it is the main checkout");
        check_lock(checkout, closing)?;
        (if keeps_work { operation::check_unlocked } else { operation::check_none })(git, &checkout.git_dir)?;
        operation::check_no_autostash(git, &checkout.git_dir)?;
        // This comes first, so that whatever changes during the other checks is noticed at the end.
        let contents = Contents::of(git, top)?;
        let main_checkout = Repository::containing(git, top)?.main_checkout()?.path;
        let note = Note::of(checkout)?;
        let copied = copied.iter().chain(note.iter().flat_map(|note| &note.copied));
        let copies: HashSet<_> =
            copied.map(PathBuf::from).filter(|path| is_also_in(checkout, path, &main_checkout)).collect();

        let mut files = Files::of(checkout)?;
        files.untracked.retain(|path| !copies.contains(path));
        // A rule such as `node_modules/` does not match the link that a set-up command puts in its place.
        let is_prepared_link = |path: &mut PathBuf| {
            let is_link =
                git.disk.find_entry(&top.join(&path)).is_ok_and(|found| found.is_some_and(|found| found.is_symlink()));
            is_link && note.as_ref().is_some_and(|note| note.prepared.has_unchanged(checkout, path).unwrap_or(false))
        };
        files.ignored.extend(files.untracked.extract_if(.., is_prepared_link));
        let uncommitted = if keeps_work {
            files.take_uncommitted(checkout)?
        } else {
            files.check_committed(checkout)?;
            commits::check_worktree(checkout).map(|()| Vec::new())?
        };
        let mut ignored = files.ignored;
        let mut conversations = contents.conversations_among(git, top, &ignored, Path::new(""))?;
        for (repository, its_ignored) in nested::check(checkout, &contents.repositories)? {
            conversations.extend(contents.conversations_among(git, top, &its_ignored, &repository)?);
            ignored.extend(its_ignored);
        }
        conversations.retain(|path| !is_also_in(checkout, path, &main_checkout));
        for path in &conversations {
            let (own, other) = (top.join(path), main_checkout.join(path));
            ensure!(
                !git.exists(&other)?,
                "it has the saved conversation {}, and {} is another; move it out",
                own.display(),
                other.display()
            );
        }
        let kept: HashSet<_> = copies.iter().chain(&conversations).collect();
        ignored.retain(|path| !has_only(checkout, path, &kept));
        let (ignored, checksum) = (listed(top, ignored), contents.checksum);
        Ok(Self { checkout, ignored, main_checkout, conversations, checksum, uncommitted })
    }

    /// Afterwards it is gone, or else as it was. Returns where its saved conversations are now.
    pub fn carry_out(self) -> anyhow::Result<Vec<PathBuf>> {
        let git = self.checkout.git;
        delete(self.checkout, |aside| {
            ensure!(
                Contents::of(git, aside)?.checksum == self.checksum,
                "something wrote in it while it was checked; try again"
            );
            let keep = |path: &PathBuf| {
                git.copy_file(path, aside, &self.main_checkout)
                    .with_context(|| format!("cannot move the saved conversation {}", path.display()))
            };
            self.conversations.iter().try_for_each(keep)
        })?;
        Ok(self.conversations.iter().map(|path| self.main_checkout.join(path)).collect())
    }
}

/// Deletes a worktree whose files git has not finished writing.
pub(crate) fn delete_unchecked(checkout: &Checkout) -> anyhow::Result<()> {
    delete(checkout, |_| Ok(()))
}

/// Moves it aside in one step, where nothing writes by its old path. It is deleted only if `confirm` then succeeds.
fn delete(
    Checkout { git, top, git_dir, .. }: &Checkout,
    confirm: impl FnOnce(&Path) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let aside = top.with_file_name(format!(".pictl-removed-{:.8}", InstanceId::random().as_str()));
    let mut script = start_lasting_script(FINISH_OR_UNDO, &[top, &aside, git_dir].map(|path| path.as_os_str()))?;
    let decide = || {
        git.disk.call(top, || fs::rename(top, &aside)).context("it cannot be moved")?;
        confirm(&aside)?;
        Ok(script.stdin.as_ref().context("sh has no input")?.write_all(b"\n")?)
    };
    let decided: anyhow::Result<()> = decide();
    script.wait()?;
    let is_left = git.exists(&aside)?;
    decided.map_err(|error| {
        if is_left { error.context(format!("its files are now in {}", aside.display())) } else { error }
    })?;
    ensure!(!is_left, "git has forgotten it, but some of its files could not be deleted from {}", aside.display());
    Ok(())
}

/// An agent that makes its own worktree locks it, and gives its pid in the reason.
fn check_lock(Checkout { git, top, git_dir, .. }: &Checkout, closing: &[Pid]) -> anyhow::Result<()> {
    let lock = git_dir.join("locked");
    let reason = String::from_utf8_lossy(&git.read(&lock, MAX_LOCK_BYTES)?).trim().to_owned();
    let holder =
        reason.split_once("pid ").and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    let why = if reason.is_empty() { String::new() } else { format!(" ({})", sanitize(&reason)) };
    ensure!(
        !git.exists(&lock)? || holder.is_some_and(|pid| closing.contains(&pid)),
        "it is locked{why}; run: git worktree unlock {}",
        shell_word(&top.to_string_lossy())
    );
    Ok(())
}

/// Whether the main checkout has the same file, byte for byte.
fn is_also_in(Checkout { git, top, .. }: &Checkout, path: &Path, main_checkout: &Path) -> bool {
    // An original that is a link to the copy would go with it.
    let original = git.disk.real_path(&main_checkout.join(path)).ok().filter(|original| !original.starts_with(top));
    let content = original.and_then(|original| git.read(&original, MAX_COMPARED_BYTES).ok());
    content.is_some_and(|content| git.has_content(&top.join(path), &content).unwrap_or(false))
}

/// Whether `path` is one of `kept`, or a folder that has such files and no others.
fn has_only(Checkout { git, top, .. }: &Checkout, path: &Path, kept: &HashSet<&PathBuf>) -> bool {
    let check = |entry: &pictl_os::disk::WalkedEntry| {
        ensure!(entry.file_type().is_dir() || kept.contains(&entry.path().strip_prefix(top)?.to_owned()));
        Ok(true)
    };
    kept.iter().any(|file| file.starts_with(path)) && git.walk(&top.join(path), check).is_ok()
}

fn listed(top: &Path, ignored: Vec<PathBuf>) -> Vec<String> {
    let mut ignored = Vec::from_iter(BTreeSet::from_iter(ignored));
    ignored.dedup_by(|path, folder| path.starts_with(folder));
    if ignored.len() > MAX_IGNORED {
        ignored = vec![PathBuf::new()];
    }
    ignored.iter().map(|path| top.join(path).to_string_lossy().into_owned()).collect()
}
