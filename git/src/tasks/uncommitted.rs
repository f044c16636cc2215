//! What a task's worktree adds to its commits. This is one `git status`, and nearly all of the cost of a list.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use pictl_protocol::time::Timestamp;

use crate::listings::TreeEntry;
use crate::removal::is_outdated_submodule;
use crate::run::{fields, path_of};
use crate::worktree::Note;
use crate::{Checkout, operation};

/// A file that was changed this recently may be changed again without getting another time.
const SETTLED_AFTER_MS: u64 = 20;
const BACKGROUND_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Default)]
pub struct Uncommitted {
    /// What the worktree's set-up made is not among them.
    pub files: Vec<UncommittedFile>,
    /// These have only not been updated since the branch moved them, which is no work.
    pub outdated_submodules: Vec<PathBuf>,
    /// Changes whenever one of the files does. It is 0 if there are none.
    pub stamp: u64,
    pub operation: Option<&'static str>,
    /// `None` while `HEAD` is detached.
    pub branch: Option<String>,
    pub is_preparing: bool,
}

#[derive(Clone)]
pub struct UncommittedFile {
    /// A repository of its own ends with a slash.
    pub path: PathBuf,
    pub staged: Option<TreeEntry>,
    pub is_tracked: bool,
}

impl Uncommitted {
    pub fn of(worktree: &Checkout) -> anyhow::Result<Self> {
        Self::with_options(worktree, &[])
    }

    /// While each core has a worktree to look at, more threads in git only cost time.
    pub fn of_one_among_many(worktree: &Checkout) -> anyhow::Result<Self> {
        Self::with_options(worktree, &["-c", "core.preloadIndex=false"])
    }

    fn with_options(worktree: &Checkout, own_options: &[&str]) -> anyhow::Result<Self> {
        let git = worktree.git;
        let note = Note::of(worktree)?;
        let operation = operation::open_in(git, &worktree.git_dir)?;
        let is_preparing = note.as_ref().is_some_and(|note| !note.is_ready());
        let mut found = Self { operation, is_preparing, ..Self::default() };

        let status = worktree.status(own_options)?.args(["--porcelain=v2", "--branch", "--no-ahead-behind"]);
        let status = if git.is_for_person { status } else { status.within(BACKGROUND_TIMEOUT) }.bytes()?;
        for line in fields(&status) {
            if let Some(header) = line.strip_prefix(b"# ") {
                let name = header.strip_prefix(b"branch.head ").filter(|name| *name != b"(detached)");
                found.branch = found.branch.or(name.map(|name| String::from_utf8_lossy(name).into()));
                continue;
            }
            let (file, is_staged) = parse(line).context("cannot read what `git status` printed")?;
            let is_prepared = |note: &Note| note.prepared.has_unchanged(worktree, &file.path);
            if is_staged || !(note.as_ref().map_or(Ok(false), is_prepared)? || is_no_work(worktree, &file)?) {
                found.files.push(file);
            } else if file.is_tracked && file.is_repository() {
                found.outdated_submodules.push(file.path);
            }
        }
        found.stamp = stamp(worktree, &found.files)?;
        Ok(found)
    }
}

/// `1 XY SUB MODE MODE MODE ID ID PATH`, of which each second is the index's; a longer line for a conflict; or `? PATH`.
fn parse(line: &[u8]) -> Option<(UncommittedFile, bool)> {
    let length = match line.first()? {
        b'?' => 2,
        b'u' => 11,
        _ => 9,
    };
    let parts: Vec<_> = line.splitn(length, |&byte| byte == b' ').collect();
    let word = |at: usize| str::from_utf8(parts.get(at)?).ok();
    let staged = if length == 9 { TreeEntry::new(word(4)?, word(7)?) } else { None };
    let file = UncommittedFile { path: path_of(parts.get(length - 1)?), staged, is_tracked: length > 2 };
    Some((file, length > 2 && !word(1)?.starts_with('.')))
}

/// Whether it is another worktree, or a submodule that has only not been updated.
fn is_no_work(worktree: &Checkout, file: &UncommittedFile) -> anyhow::Result<bool> {
    let folder = worktree.top.join(&file.path);
    if !file.is_repository() || !worktree.git.exists(&folder.join(".git"))? {
        return Ok(false);
    }
    let inner = Checkout::at(worktree.git, &folder)?;
    Ok(inner.is_linked() || is_outdated_submodule(worktree, &file.path)? && Uncommitted::of(&inner)?.files.is_empty())
}

impl UncommittedFile {
    pub fn is_repository(&self) -> bool {
        self.path.as_os_str().as_bytes().ends_with(b"/") || self.staged.as_ref().is_some_and(TreeEntry::is_submodule)
    }
}

fn stamp(worktree: &Checkout, files: &[UncommittedFile]) -> anyhow::Result<u64> {
    let (mut hasher, now) = (DefaultHasher::new(), Timestamp::now().0);
    for file in files {
        let found = worktree.git.disk.find_entry(&worktree.top.join(&file.path))?;
        let changed_at = found.as_ref().map(|found| found.ctime() * 1000 + found.ctime_nsec() / 1_000_000);
        let is_settled = changed_at.is_none_or(|at| now.abs_diff(at.unsigned_abs()) > SETTLED_AFTER_MS);
        let marks = found.map(|found| (found.size(), found.ino(), found.ctime_nsec()));
        (&file.path, changed_at, marks, if is_settled { 0 } else { now }).hash(&mut hasher);
    }
    Ok(if files.is_empty() { 0 } else { hasher.finish() })
}
