//! Finding or making the worktree of a branch, and removing it again if its Pi does not start.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use pictl_protocol::config::worktrees::{DEFAULT_FOLDER, RepoSettings};
use serde::{Deserialize, Serialize};

use super::repository::{Checkout, Repository, outermost_checkout, status};
use super::{copies, expand_home, settings};
use crate::launch::Setup;

#[derive(Serialize, Deserialize)]
pub struct WorktreeChoice {
    pub branch: String,
    /// Where a new branch starts, and what its changes are counted against. By default, `HEAD`.
    pub base: Option<String>,
}

pub struct Worktree {
    pub path: PathBuf,
    pub base: Option<String>,
    /// It was made for this Pi.
    pub is_new: bool,
    /// What the user should know about it.
    pub notes: Vec<String>,
    repository: Repository,
    main_checkout: PathBuf,
    settings: RepoSettings,
    new_branch: Option<NewBranch>,
    /// What `git status` said before anything was run in it.
    first_status: Option<String>,
}

struct NewBranch {
    name: String,
    first_commit: String,
}

impl Worktree {
    /// `folder` is any folder of the repository, or of one of its worktrees.
    pub fn find_or_make(folder: &Path, choice: &WorktreeChoice) -> anyhow::Result<Self> {
        let branch = choice.branch.as_str();
        let repository = Repository::containing(folder)?;
        // git would expand a name such as `@{-1}`, so its answer is compared.
        let is_valid = repository.git(&["check-ref-format", "--branch", branch]).is_ok_and(|name| name == branch);
        ensure!(is_valid, "git does not allow \"{branch}\" as the name of a branch; choose another");
        let base = choice.base.as_deref().map(|revision| base_named(&repository, revision)).transpose()?;

        let _lock = repository.lock()?;
        let (main, linked) = repository.checkouts()?;
        let (settings, notes) = settings::for_repository(&main.path)?;
        let existing = existing_worktree(&repository, &main, &linked, branch)?;
        let is_new = existing.is_none();
        let path = existing.map_or_else(|| free_path(&main.path, &settings, &linked, branch), Ok)?;
        let main_checkout = main.path;
        let mut worktree = Self {
            path,
            base,
            is_new,
            notes,
            repository,
            main_checkout,
            settings,
            new_branch: None,
            first_status: None,
        };
        if is_new && let Err(error) = worktree.add(choice) {
            // git makes the branch first, and keeps it if the rest fails.
            let _ = worktree.delete_new_branch();
            return Err(error);
        }
        Ok(worktree)
    }

    pub fn main_checkout(&self) -> &Path {
        &self.main_checkout
    }

    /// Returns the paths that are copies. A worktree that was there before is left as it is.
    pub fn copy_files(&self) -> anyhow::Result<Vec<String>> {
        if self.is_new {
            copies::copy(&self.settings.copy, &self.main_checkout, &self.path)
        } else {
            Ok(copies::unchanged(&self.settings.copy, &self.main_checkout, &self.path))
        }
    }

    pub fn setup(&self) -> Option<Setup> {
        let command = self.settings.setup.clone().filter(|_| self.is_new)?;
        Some(Setup { command, main_checkout: self.main_checkout.clone() })
    }

    /// Whatever changes after this counts as work: what the set-up command writes cannot be told from what a person does.
    pub fn note_first_status(&mut self) -> anyhow::Result<()> {
        if self.is_new {
            self.first_status = Some(status(&self.path)?);
        }
        Ok(())
    }

    /// Undoes what was made, unless there is work in it.
    pub fn remove(&self) -> anyhow::Result<()> {
        let _lock = self.repository.lock()?;
        if let Some(before) = &self.first_status {
            ensure!(status(&self.path)? == *before, "it has been worked in");
        }
        self.repository.git(&["worktree", "remove", "--force", &self.path.to_string_lossy()])?;
        if let Some(parent) = self.path.parent() {
            // It fails unless the folder is empty.
            let _ = fs::remove_dir(parent);
        }
        self.delete_new_branch()
    }

    fn add(&mut self, choice: &WorktreeChoice) -> anyhow::Result<()> {
        let branch = choice.branch.as_str();
        let path = self.path.to_string_lossy().into_owned();
        if self.repository.commit(&format!("refs/heads/{branch}")).is_some() {
            self.repository.git(&["worktree", "add", "--quiet", &path, branch])?;
            if choice.base.is_some() {
                self.notes.push(format!("the branch {branch} exists, so --base only sets what it is compared with"));
            }
        } else {
            let remote = self.remote_branch(choice)?;
            let start = remote.as_deref().or(choice.base.as_deref()).unwrap_or("HEAD");
            let first_commit = self.repository.commit(start);
            let first_commit =
                first_commit.context("there is no commit to start a branch from; commit something first")?;
            if remote.is_none() {
                self.base = Some(base_named(&self.repository, start)?);
            }
            self.new_branch = Some(NewBranch { name: branch.into(), first_commit: first_commit.clone() });
            let (tracking, start) = remote.map_or(("--no-track", first_commit), |remote| ("--track", remote));
            self.repository.git(&["worktree", "add", "--quiet", tracking, "-b", branch, &path, &start])?;
        }
        self.path = self.path.canonicalize()?;
        if self.path.join(".gitmodules").exists() && self.settings.setup.is_none() {
            self.notes.push("the worktree's submodules are empty; `git submodule update --init` fills them".into());
        }
        Ok(())
    }

    /// A branch that only a remote has is taken from there, as `git switch` does, unless a base was named.
    fn remote_branch(&self, WorktreeChoice { branch, base }: &WorktreeChoice) -> anyhow::Result<Option<String>> {
        if base.is_some() {
            return Ok(None);
        }
        let mut refs = self.repository.remote_branches(branch)?;
        ensure!(refs.len() <= 1, "several remotes have a branch {branch}; choose with --base REMOTE/{branch}");
        Ok(refs.pop())
    }

    /// A branch that has had a commit since is kept.
    fn delete_new_branch(&self) -> anyhow::Result<()> {
        if let Some(NewBranch { name, first_commit }) = &self.new_branch
            && self.repository.commit(&format!("refs/heads/{name}")).as_ref() == Some(first_commit)
        {
            self.repository.git(&["branch", "-D", name])?;
        }
        Ok(())
    }
}

/// A branch's name where there is one, so that the base follows a later merge or rebase.
fn base_named(repository: &Repository, revision: &str) -> anyhow::Result<String> {
    let commit = repository.commit(revision);
    let commit = commit.with_context(|| format!("--base {revision} is no branch or commit of this repository"))?;
    Ok(repository.ref_name(revision).unwrap_or(commit))
}

fn existing_worktree(
    repository: &Repository,
    main: &Checkout,
    linked: &[Checkout],
    branch: &str,
) -> anyhow::Result<Option<PathBuf>> {
    let has_branch = |checkout: &Checkout| checkout.branch.as_deref() == Some(branch);
    if has_branch(main) {
        ensure!(repository.commit(branch).is_some(), "there is no commit on {branch} yet; commit something first");
        let main = main.path.display();
        bail!("{branch} is checked out in the main checkout, {main}; name another branch, or leave out -w");
    }
    let Some(Checkout { path, .. }) = linked.iter().find(|checkout| has_branch(checkout)) else { return Ok(None) };
    ensure!(path.is_dir(), "the worktree of {branch}, {}, is missing; run: git worktree prune", path.display());
    Ok(Some(path.clone()))
}

/// A folder that is named after the branch, with a number after it if that is taken.
fn free_path(
    main_checkout: &Path,
    settings: &RepoSettings,
    linked: &[Checkout],
    branch: &str,
) -> anyhow::Result<PathBuf> {
    let setting = settings.folder.as_deref().unwrap_or(DEFAULT_FOLDER);
    let folder = expand_home(setting.replace("{repo}", &repository_name(main_checkout)));
    // Beside a submodule, a worktree would be untracked files in the repository around it.
    let folder = outermost_checkout(main_checkout).join(folder);
    let stem = branch.replace('/', "-");
    let numbered = (2..1000).map(|number| format!("{stem}-{number}"));
    let is_free = |path: &PathBuf| {
        // git remembers a worktree whose folder was deleted, and refuses its place.
        let is_remembered = linked.iter().any(|other| other.path.file_name() == path.file_name());
        path.symlink_metadata().is_err() && !is_remembered
    };
    let free = [stem.clone()].into_iter().chain(numbered).map(|name| folder.join(name)).find(is_free);
    free.with_context(|| format!("{} has no free name for {branch}; remove some worktrees", folder.display()))
}

/// `app` for the folders `app`, `app.git` and `app/.bare`.
fn repository_name(main_checkout: &Path) -> String {
    let names = main_checkout.iter().rev().map(|name| name.to_string_lossy());
    let name = names.into_iter().find(|name| ![".git", ".bare"].contains(&name.as_ref())).unwrap_or_default();
    name.trim_end_matches(".git").into()
}
