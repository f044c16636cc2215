//! The files of a checkout whose content no commit has.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::listings::{IndexLine, list_index};
use crate::run::{fields, path_of};
use crate::{Checkout, some_of};

const FILES_PER_COMMAND: usize = 200;
/// The files that have a filter. git-lfs keeps each one's whole content beside the commits.
const FILTERED: [&str; 4] = [".", ":(exclude,attr:!filter)", ":(exclude,attr:-filter)", ":(exclude,attr:filter=lfs)"];

/// By their paths in the checkout. A folder ends with a slash.
#[derive(Default)]
pub struct Files {
    changed: Vec<PathBuf>,
    pub untracked: Vec<PathBuf>,
    pub ignored: Vec<PathBuf>,
}

impl Files {
    pub fn of(checkout: &Checkout) -> anyhow::Result<Self> {
        let status = checkout.status(&[])?.args(["--porcelain", "--ignored=matching"]).bytes()?;
        let (mut files, mut unstaged) = (Self::default(), HashSet::new());
        for entry in fields(&status) {
            let (state, path) = entry.split_at_checked(3).context("cannot read what `git status` printed")?;
            match (state, path_of(path)) {
                (b" M " | b"?? ", path) if is_outdated_submodule(checkout, &path)? => {}
                (b" M ", path) if checkout.git.is_file(&checkout.top.join(&path))? => drop(unstaged.insert(path)),
                (b"?? ", path) => files.untracked.push(path),
                (b"!! ", path) => files.ignored.push(path),
                (_, path) => files.changed.push(path),
            }
        }
        files.changed.extend(by_content(checkout, &unstaged)?);
        Ok(files)
    }

    /// The paths of all work that no commit has. A whole folder cannot be kept, and so goes with the ignored files.
    pub fn take_uncommitted(&mut self, checkout: &Checkout) -> anyhow::Result<Vec<PathBuf>> {
        let all = self.changed.drain(..).chain(self.untracked.drain(..)).chain(kept_out_by_filter(checkout)?);
        let (folders, files): (BTreeSet<_>, BTreeSet<_>) =
            all.partition(|path| path.as_os_str().as_bytes().ends_with(b"/"));
        self.ignored.extend(folders);
        Ok(files.into_iter().collect())
    }

    pub fn check_committed(&self, checkout: &Checkout) -> anyhow::Result<()> {
        let paths = [&self.changed[..], &self.untracked].concat();
        ensure!(paths.is_empty(), "it has uncommitted work in {}; commit or delete that", some_of(&paths));
        let filtered = kept_out_by_filter(checkout)?;
        ensure!(
            filtered.is_empty() || checkout.git.runs_filters,
            "only a filter can compare {}, and an agent in a sandbox could have set that; `pictl discard` keeps a copy",
            some_of(&filtered)
        );
        ensure!(
            filtered.is_empty(),
            "a filter keeps part of {} out of commits; move that file out of it, and run `git restore` on its path",
            some_of(&filtered)
        );
        Ok(())
    }
}

/// Whether a pull has moved or removed the submodule since its last update. What is in it is checked like any other repository.
pub fn is_outdated_submodule(checkout: &Checkout, path: &Path) -> anyhow::Result<bool> {
    let folder = checkout.top.join(path);
    if !checkout.git.exists(&folder.join(".git"))? {
        return Ok(false);
    }
    let head = Checkout::at(checkout.git, &folder)?.commit("HEAD")?;
    head.map_or(Ok(false), |head| checkout.has_left_behind(&path.components().collect::<PathBuf>(), &head))
}

/// The changed files that git has been told not to look at.
pub fn hidden_changes(checkout: &Checkout) -> anyhow::Result<Vec<PathBuf>> {
    by_content(checkout, &HashSet::new())
}

/// The changes that `git status` misjudges. It leaves out a marked file, and anything in a submodule that was never
/// filled. Of `unstaged`, it goes by the size, which other line endings change too.
fn by_content(checkout: &Checkout, unstaged: &HashSet<PathBuf>) -> anyhow::Result<Vec<PathBuf>> {
    let Checkout { git, top, .. } = checkout;
    let index = checkout.run(&["ls-files", "-z", "-v", "--stage"]).bytes()?;
    let (mut changed, mut marked) = (Vec::new(), Vec::new());
    for listed in list_index(&index)
        .filter(|listed| listed.is_submodule() || listed.is_marked() || unstaged.contains(listed.path))
    {
        let path = top.join(listed.path);
        let found = git.disk.find_entry(&path)?.filter(|found| found.is_file());
        let has_other_mode = |found: &Metadata| {
            (found.mode() & 0o100 != 0) != listed.entry().is_some_and(|staged| staged.mode == "100755")
        };
        if listed.is_submodule() && !git.exists(&path.join(".git"))? && git.has_entries(&path)? {
            changed.push(listed.path.join(""));
        } else if unstaged.contains(listed.path) && found.as_ref().is_none_or(has_other_mode) {
            changed.push(listed.path.into());
        } else if found.is_some() {
            marked.push(listed);
        }
    }
    let differing = not_as_staged(checkout, &marked, &[])?.into_iter().collect::<HashSet<_>>();
    // A file that was committed with its own line endings differs only after they have been converted.
    let also_raw =
        not_as_staged(checkout, &marked, &["--no-filters"])?.into_iter().filter(|path| differing.contains(path));
    Ok(changed.into_iter().chain(also_raw.map(PathBuf::from)).collect())
}

/// The files that are neither what is committed, nor what a checkout would make of that.
fn kept_out_by_filter(checkout: &Checkout) -> anyhow::Result<Vec<PathBuf>> {
    let Checkout { git, top, .. } = checkout;
    if checkout.settings("filter.")?.next().is_none() {
        return Ok(Vec::new());
    }
    let index = checkout.run(&["ls-files", "-z", "-v", "--stage", "--"]).args(FILTERED).bytes()?;
    let mut filtered = Vec::new();
    for listed in list_index(&index) {
        if git.is_file(&top.join(listed.path))? {
            filtered.push(listed);
        }
    }
    let mut lost = Vec::new();
    for path in not_as_staged(checkout, &filtered, &["--no-filters"])? {
        let staged = OsString::from_iter([":0:".as_ref(), path.as_os_str()]);
        let restore = || checkout.run(&["cat-file", "--filters"]).args([staged]).bytes().ok();
        // Even git-lfs may run a program from the settings to download a file.
        let restored = git.runs_filters.then(restore).flatten();
        if !restored.map_or(Ok(false), |content| git.has_content(&top.join(path), &content))? {
            lost.push(path.into());
        }
    }
    Ok(lost)
}

/// `options` are for `git hash-object`.
fn not_as_staged<'a>(checkout: &Checkout, files: &[IndexLine<'a>], options: &[&str]) -> anyhow::Result<Vec<&'a Path>> {
    let mut differing = Vec::new();
    for some in files.chunks(FILES_PER_COMMAND) {
        let hash = checkout.run(&["hash-object"]).args(options);
        let ids = hash.args(["--"]).args(some.iter().map(|file| file.path)).text()?;
        let differs = |(file, now): &(&IndexLine, &str)| file.entry().is_none_or(|staged| staged.id != *now);
        differing.extend(some.iter().zip(ids.lines()).filter(differs).map(|(file, _)| file.path));
    }
    Ok(differing)
}
