//! A folder with a repository's files in it: the main checkout, a linked worktree or a submodule.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::Git;
use crate::run::{Run, fields, path_of};

/// How an error says that there is no repository.
const NO_REPOSITORY: [&str; 2] = ["not a git repository", "must be run in a work tree"];
const SHORT_COMMIT_LENGTH: usize = 7;
const SETTINGS: &str = r"^(hook\..*\.event|filter\..*|color\.diff\..*|remote\..*\.promisor|extensions\.partialclone)$";

/// Its paths are real ones.
#[derive(Clone)]
pub struct Checkout<'a> {
    pub(crate) git: &'a Git<'a>,
    pub top: PathBuf,
    /// What git keeps for this checkout alone.
    pub(crate) git_dir: PathBuf,
    /// What all checkouts of the repository share.
    pub(crate) common_dir: PathBuf,
    settings: OnceCell<Vec<(String, String)>>,
}

impl<'a> Checkout<'a> {
    /// The one that `folder` is in.
    pub fn containing(git: &'a Git<'a>, folder: &Path) -> anyhow::Result<Self> {
        Self::found_with(git, folder, &[])
    }

    /// The one whose top is `folder`. If that is damaged, git does not answer for the one around it.
    pub(crate) fn at(git: &'a Git<'a>, folder: &Path) -> anyhow::Result<Self> {
        let found = Self::found_with(git, folder, &["--git-dir=.git"])?;
        ensure!(found.top == git.real_path(folder)?, "its settings put its files in {}", found.top.display());
        Ok(found)
    }

    /// Whether an error of [`containing`](Self::containing) only says that there is none.
    pub fn is_absent(error: &anyhow::Error) -> bool {
        NO_REPOSITORY.iter().any(|words| error.to_string().contains(words))
    }

    fn found_with(git: &'a Git<'a>, folder: &Path, options: &[&str]) -> anyhow::Result<Self> {
        let wanted = ["--show-toplevel", "--git-dir", "--git-common-dir"];
        let ask = || git.run(folder, options).args(["rev-parse", "--path-format=absolute"]);
        let printed = ask().args(wanted).bytes()?;
        let mut paths: Vec<_> = printed.split(|&byte| byte == b'\n').map(path_of).collect();
        if paths.len() > wanted.len() + 1 {
            // One of them has a line break in it.
            paths = wanted.iter().map(|option| ask().args([option]).path()).collect::<Result<_, _>>()?;
        }
        let [top, git_dir, common_dir] = paths.first_chunk().cloned().context("git names no checkout")?;
        Ok(Self { git, top, git_dir, common_dir, settings: OnceCell::new() })
    }

    pub fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// The name of its top folder.
    pub fn name(&self) -> String {
        self.top.file_name().unwrap_or(self.top.as_os_str()).to_string_lossy().into()
    }

    /// The name of the main repository, also in a linked worktree.
    pub fn repository_name(&self) -> String {
        if self.is_linked() { crate::repository::name_of(&self.common_dir) } else { self.name() }
    }

    /// `None` while `HEAD` is detached.
    pub fn branch(&self) -> anyhow::Result<Option<String>> {
        let name = self.run(&["symbolic-ref", "--quiet", "HEAD"]).answer()?;
        Ok(name.map(|name| name.strip_prefix("refs/heads/").unwrap_or(&name).into()))
    }

    /// The branch, or else the start of the commit's id.
    pub fn branch_or_commit(&self) -> anyhow::Result<Option<String>> {
        let detached = || Ok(self.commit("HEAD")?.map(|id| id.chars().take(SHORT_COMMIT_LENGTH).collect()));
        self.branch()?.map_or_else(detached, |branch| Ok(Some(branch)))
    }

    /// A small file that changes when another branch is checked out.
    pub fn head_file(&self) -> anyhow::Result<PathBuf> {
        let tables = self.git_dir.join("reftable/tables.list");
        Ok(if self.git.exists(&tables)? { tables } else { self.git_dir.join("HEAD") })
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run<'a> {
        self.git.run(&self.top, arguments)
    }

    /// For a command that lists the files on disk.
    pub(crate) fn run_on_files(&self, arguments: &[&str]) -> anyhow::Result<Run<'a>> {
        // With this setting, git takes a new `A` for the `a` that it knows, even where they are two files.
        let tells_case = !self.git.exists(&self.top.join(".GIT"))?;
        Ok(self.run(if tells_case { &["-c", "core.ignoreCase=false"] } else { &[] }).args(arguments))
    }

    pub(crate) fn commit(&self, revision: &str) -> anyhow::Result<Option<String>> {
        self.git.commit(&self.top, revision)
    }

    /// The few settings that this crate looks at, whose keys begin with `section`.
    pub(crate) fn settings(&self, section: &'static str) -> anyhow::Result<impl Iterator<Item = &(String, String)>> {
        if self.settings.get().is_none() {
            let listing = self.run(&["config", "-z", "--get-regexp", SETTINGS]).answer()?.unwrap_or_default();
            let entries = fields(listing.as_bytes()).map(String::from_utf8_lossy);
            let split = |entry: &str| entry.split_once('\n').map(|(key, value)| (key.into(), value.into()));
            self.settings.get_or_init(|| entries.filter_map(|entry| split(&entry)).collect());
        }
        Ok(self.settings.get().into_iter().flatten().filter(move |(key, _)| key.starts_with(section)))
    }

    /// The options that turn off the hooks that are defined in settings, which `core.hooksPath` does not.
    pub(crate) fn without_hooks(&self) -> anyhow::Result<Vec<String>> {
        let names = self.settings("hook.")?.filter_map(|(key, _)| key.strip_suffix(".event"));
        // Unlike `-c`, this takes a name with `=` in it. The variable is always 0.
        Ok(names.map(|name| format!("--config-env={name}.enabled=GIT_OPTIONAL_LOCKS")).collect())
    }

    /// The remote from which a partial clone gets what it lacks.
    pub(crate) fn promisor(&self) -> anyhow::Result<Option<&str>> {
        let named = self.settings("extensions.")?.map(|(_, remote)| remote.as_str());
        let marked = self.settings("remote.")?.filter(|(_, value)| value != "false");
        Ok(marked.filter_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".promisor")).chain(named).next())
    }
}
