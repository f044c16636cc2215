//! A repository with all its checkouts. It may be bare.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::run::{Cause, Run, path_of};
use crate::{Checkout, Git};

pub struct Repository<'a> {
    pub(crate) git: &'a Git<'a>,
    /// The folder that it was found from, which decides what `HEAD` is.
    pub(crate) folder: PathBuf,
    pub(crate) common_dir: PathBuf,
}

/// An entry of `git worktree list`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListedCheckout {
    pub path: PathBuf,
    pub branch: Option<String>,
}

impl<'a> Repository<'a> {
    pub fn containing(git: &'a Git<'a>, folder: &Path) -> anyhow::Result<Self> {
        let common_dir = git.run(folder, &["rev-parse", "--path-format=absolute", "--git-common-dir"]).path()?;
        Ok(Self { git, folder: folder.into(), common_dir })
    }

    /// `None` if git says that there is none.
    pub fn around(git: &'a Git<'a>, folder: &Path) -> anyhow::Result<Option<Self>> {
        match Self::containing(git, folder) {
            Err(error) if Cause::of(&error) == Some(Cause::NoRepository) => Ok(None),
            found => found.map(Some),
        }
    }

    pub fn of(checkout: &Checkout<'a>) -> Self {
        Self { git: checkout.git, folder: checkout.top.clone(), common_dir: checkout.common_dir.clone() }
    }

    /// The same repository, for another way of running git.
    pub fn with<'b>(self, git: &'b Git<'b>) -> Repository<'b> {
        Repository { git, folder: self.folder, common_dir: self.common_dir }
    }

    /// The main checkout comes first. In a bare repository, that is the repository itself.
    pub fn checkouts(&self) -> anyhow::Result<Vec<ListedCheckout>> {
        let mut all: Vec<ListedCheckout> = Vec::new();
        for line in self.run(&["worktree", "list", "--porcelain"]).bytes()?.split(|&byte| byte == b'\n') {
            all.extend(
                line.strip_prefix(b"worktree ").map(|path| ListedCheckout { path: path_of(path), branch: None }),
            );
            if let (Some(listed), Some(branch)) = (all.last_mut(), line.strip_prefix(b"branch refs/heads/")) {
                listed.branch = Some(String::from_utf8_lossy(branch).into());
            }
        }
        let main = all.first_mut().context("git lists no main checkout")?;
        // For a submodule, git lists its git directory.
        if main.path == self.common_dir
            && let Ok(top) = self.git.run(&main.path, &["rev-parse", "--show-toplevel"]).path()
        {
            main.path = top;
        }
        Ok(all)
    }

    pub fn main_checkout(&self) -> anyhow::Result<ListedCheckout> {
        Ok(self.checkouts()?.swap_remove(0))
    }

    /// The local branches: the default one, and then the latest first. Before the first commit there is none.
    pub fn branches(&self) -> anyhow::Result<Vec<String>> {
        let default = self.git.default_branch(&self.folder)?;
        let listing =
            self.run(&["for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads"]);
        let mut branches: Vec<_> = String::from_utf8_lossy(&listing.bytes()?).lines().map(String::from).collect();
        branches.sort_by_key(|branch| Some(branch) != default.as_ref());
        Ok(branches)
    }

    /// Whether this is the git directory that all its checkouts share.
    pub fn has_git_dir(&self, path: &Path) -> bool {
        self.common_dir == path
    }

    /// The way from the top of its checkout to the folder that it was found from.
    pub fn subfolder(&self) -> anyhow::Result<PathBuf> {
        self.run(&["rev-parse", "--show-prefix"]).path()
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run<'a> {
        self.git.run(&self.folder, arguments)
    }

    pub(crate) fn commit(&self, revision: &str) -> anyhow::Result<Option<String>> {
        self.git.commit(&self.folder, revision)
    }
}

/// `app` for the folders `app`, `app.git`, `app/.git` and `app/.bare`.
pub fn name_of(folder: &Path) -> String {
    let mut names = folder.iter().rev().map(|name| name.to_string_lossy());
    names.find(|name| ![".git", ".bare"].contains(&name.as_ref())).unwrap_or_default().trim_end_matches(".git").into()
}

/// The checkout that has `checkout` as a submodule, however deep; or else `checkout` itself.
pub fn outermost_checkout(git: &Git, checkout: &Path) -> PathBuf {
    match git.run(checkout, &["rev-parse", "--show-superproject-working-tree"]).path() {
        Ok(outer) if outer != Path::new("") && outer != checkout => outermost_checkout(git, &outer),
        _ => checkout.into(),
    }
}

/// Keeps other runs of pictl out until the file is dropped. `None` while one of them has it.
pub(crate) fn try_lock(path: &Path) -> anyhow::Result<Option<File>> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    // Any other error is from a file system without locks, where one start at a time still works.
    Ok((!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(file))
}
