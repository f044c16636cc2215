//! A folder with a repository's files in it: the main checkout, a linked worktree or a submodule.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use pictl_protocol::task_file::StoredTask;

use crate::Git;
use crate::history::Move;
use crate::listings::parse_raw;
use crate::run::{Cause, Run, fields, path_of};

/// Each worktree has its own refs under these, which go with it.
pub const OWN_REFS: [&str; 3] = ["refs/worktree/", "refs/bisect/", "refs/rewritten/"];
const SHORT_COMMIT_LENGTH: usize = 7;
const MAX_NAME_BYTES: u64 = 4096;
const MAX_RECENT_MOVES: &str = "--max-count=200";
/// It has no `.*`, which does not match a name that is not UTF-8.
const SETTINGS: &str = r"^(filter|lfs\.extension|color\.diff)\.|\.(event|promisor)$|^extensions\.partialclone$";
/// `--config-env` takes a setting's value from a variable.
const EMPTY_VARIABLE: &str = "PICTL_NOTHING";
/// What `git lfs install` sets. These run nothing of the repository's, unless it has given git-lfs an extension.
const PLAIN_LFS: [&str; 5] = [
    "git-lfs clean -- %f",
    "git-lfs smudge -- %f",
    "git-lfs smudge --skip -- %f",
    "git-lfs filter-process",
    "git-lfs filter-process --skip",
];

/// A checkout's paths are real ones.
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
        ensure!(found.top == git.disk.real_path(folder)?, "its settings put its files in {}", found.top.display());
        Ok(found)
    }

    /// The checkout that `folder` is in, or `None` if git says that there is none.
    pub fn around(git: &'a Git<'a>, folder: &Path) -> anyhow::Result<Option<Self>> {
        match Self::containing(git, folder) {
            Err(error) if Cause::of(&error) == Some(Cause::NoRepository) => Ok(None),
            found => found.map(Some),
        }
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
        Ok(Self::known(git, &top, &git_dir, &common_dir))
    }

    pub(crate) fn known(git: &'a Git<'a>, top: &Path, git_dir: &Path, common_dir: &Path) -> Self {
        Self { git, top: top.into(), git_dir: git_dir.into(), common_dir: common_dir.into(), settings: OnceCell::new() }
    }

    /// A linked worktree of the same repository. git is not asked.
    pub fn worktree_at(&self, top: &Path) -> anyhow::Result<Self> {
        let pointer = self.git.disk.read(&top.join(".git"), MAX_NAME_BYTES).unwrap_or_default();
        let git_dir = pointer.strip_prefix(b"gitdir: ").map(|path| top.join(path_of(path.trim_ascii_end())));
        self.git.disk.check_answers(top)?;
        let git_dir = git_dir.and_then(|path| self.git.disk.real_path(&path).ok());
        let git_dir = git_dir.filter(|path| path.starts_with(self.common_dir.join("worktrees")));
        let git_dir =
            git_dir.with_context(|| format!("{} is damaged; run: git worktree repair", top.join(".git").display()))?;
        Ok(Self::known(self.git, top, &git_dir, &self.common_dir))
    }

    pub fn worktree_of(&self, task: &StoredTask) -> anyhow::Result<Self> {
        self.worktree_at(Path::new(&task.folder))
    }

    pub fn is_of_same_repository(&self, other: &Self) -> bool {
        self.common_dir == other.common_dir
    }

    /// The folder that holds the repository of a linked worktree.
    pub fn linked_to(&self) -> Option<&Path> {
        self.common_dir.parent().filter(|_| self.is_linked())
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

    /// The branch, also while a rebase of it has detached `HEAD`.
    pub(crate) fn branch_at_work(&self) -> anyhow::Result<Option<String>> {
        let rebased = |folder: &Path| {
            let name = String::from_utf8_lossy(&self.git.read(&folder.join("head-name"), MAX_NAME_BYTES)?).into_owned();
            Ok(name.trim_end().strip_prefix("refs/heads/").map(String::from))
        };
        self.rebase_folder()?.map_or_else(|| self.branch(), |folder| rebased(&folder))
    }

    /// Where git keeps a rebase that is under way.
    pub(crate) fn rebase_folder(&self) -> io::Result<Option<PathBuf>> {
        let folders = ["rebase-merge", "rebase-apply"].map(|name| self.git_dir.join(name));
        folders
            .into_iter()
            .find_map(|folder| self.git.exists(&folder.join("head-name")).map(|is| is.then_some(folder)).transpose())
            .transpose()
    }

    /// Whether the submodule at `path` is at `commit` only because it has not been updated since `HEAD` moved on.
    pub(crate) fn has_left_behind(&self, path: &Path, commit: &str) -> anyhow::Result<bool> {
        let Some(head) = self.commit("HEAD")? else { return Ok(false) };
        let moves = self.recent_moves()?;
        let pairs = moves.iter().map(|step| format!("{head} {}", step.commit));
        let diff = self.run(&[
            "--literal-pathspecs",
            "diff-tree",
            "--stdin",
            "-r",
            "-z",
            "--no-commit-id",
            "--ignore-submodules=none",
            "--",
        ]);
        let changes = parse_raw(&diff.args([path]).lines_in(pairs).bytes()?);
        Ok(changes.iter().any(|change| change.before.as_ref().is_some_and(|earlier| earlier.id == commit)))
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

    /// Any command that has an index may run a filter, to compare a file that is as new as the index.
    pub(crate) fn run(&self, arguments: &[&str]) -> Run<'a> {
        self.git.run(&self.top, &[]).try_args(self.without_untrusted_filters()).env(EMPTY_VARIABLE, "").args(arguments)
    }

    /// Prepares a command that lists the files on disk.
    pub(crate) fn run_on_files(&self, arguments: &[&str]) -> anyhow::Result<Run<'a>> {
        // With this setting, git takes a new `A` for the `a` that it knows, even where they are two files.
        let tells_case = !self.git.exists(&self.top.join(".GIT"))?;
        Ok(self.run(if tells_case { &["-c", "core.ignoreCase=false"] } else { &[] }).args(arguments))
    }

    /// Prepares a `git status`. A submodule has filters of its own, so where none may run, only its commit is compared.
    pub(crate) fn status(&self, options: &[&str]) -> anyhow::Result<Run<'a>> {
        let submodules = if self.git.runs_filters { "--ignore-submodules=none" } else { "--ignore-submodules=dirty" };
        // These also overrule every setting that would hide something.
        Ok(self.run_on_files(options)?.args(["status", "-z", "--untracked-files=all", "--no-renames", submodules]))
    }

    /// The names of the filters that must not be run.
    pub(crate) fn untrusted_filters(&self) -> anyhow::Result<Vec<&str>> {
        if self.git.runs_filters {
            return Ok(Vec::new());
        }
        let has_extension = self.settings("lfs.")?.next().is_some();
        let others = self.settings("filter.")?.filter(|(_, command)| has_extension || !PLAIN_LFS.contains(&&**command));
        let keys = others.filter_map(|(key, _)| key.strip_prefix("filter.")?.rsplit_once('.'));
        Ok(keys.filter(|(_, part)| ["clean", "smudge", "process"].contains(part)).map(|(name, _)| name).collect())
    }

    fn without_untrusted_filters(&self) -> anyhow::Result<Vec<String>> {
        let keys = ["clean", "smudge", "process", "required"];
        let off = |name| keys.map(|key| format!("--config-env=filter.{name}.{key}={EMPTY_VARIABLE}"));
        Ok(self.untrusted_filters()?.into_iter().flat_map(off).collect())
    }

    /// Prepares a command that writes a ref or an index, and so would run the hooks that are defined in settings.
    pub(crate) fn run_without_hooks(&self, arguments: &[&str]) -> Run<'a> {
        self.run(&[]).try_args(self.without_hooks()).args(arguments)
    }

    pub fn has_commit(&self, revision: &str) -> anyhow::Result<bool> {
        Ok(self.commit(revision)?.is_some())
    }

    /// Whether `name` is a local branch or a remote's, in full or for short.
    pub fn has_branch(&self, name: &str) -> anyhow::Result<bool> {
        let name = name.trim_start_matches("refs/");
        let exists = |kind: &str| {
            let full_name = format!("refs/{kind}{}", name.trim_start_matches(kind));
            self.run(&["show-ref", "--verify", "--quiet", &full_name]).answer().map(|found| found.is_some())
        };
        Ok(exists("heads/")? || exists("remotes/")?)
    }

    pub(crate) fn tree(&self, commit: &str) -> anyhow::Result<String> {
        self.run(&["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).text()
    }

    /// A commit that has been pruned is in no other.
    pub(crate) fn is_ancestor(&self, commit: &str, of: &str) -> anyhow::Result<bool> {
        if commit == of {
            return Ok(true);
        }
        match self.run(&["merge-base", "--is-ancestor", commit, of]).answer() {
            Err(_) if self.commit(commit)?.is_none() => Ok(false),
            answer => Ok(answer?.is_some()),
        }
    }

    /// By each commit's id, what a rebase keeps of it: its author, that author's date, and its subject.
    pub(crate) fn identities(
        &self,
        options: &[&str],
        revisions: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> anyhow::Result<HashMap<String, String>> {
        let list =
            self.run(&["rev-list", "--ignore-missing", "--stdin", "--no-commit-header", "--format=%H %at %ae %s"]);
        let listing = list.args(options).lines_in(revisions).text()?;
        Ok(listing
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, identity)| (id.into(), identity.into()))
            .collect())
    }

    pub(crate) fn commit(&self, revision: &str) -> anyhow::Result<Option<String>> {
        self.git.commit(&self.top, revision)
    }

    pub(crate) fn reflog(&self, refs: &[&str]) -> anyhow::Result<Vec<Move>> {
        self.git.reflog(&self.top, &[], refs)
    }

    /// The latest lines of `HEAD`'s reflog.
    pub(crate) fn recent_moves(&self) -> anyhow::Result<Vec<Move>> {
        self.reflog(&[MAX_RECENT_MOVES, "HEAD"])
    }

    /// The few settings that this crate looks at, whose keys begin with `section`.
    pub(crate) fn settings(&self, section: &'static str) -> anyhow::Result<impl Iterator<Item = &(String, String)>> {
        if self.settings.get().is_none() {
            let ask = self.git.run(&self.top, &["config", "-z", "--get-regexp", SETTINGS]);
            let listing = ask.answer()?.unwrap_or_default();
            let entries = fields(listing.as_bytes()).map(String::from_utf8_lossy);
            let split = |entry: &str| entry.split_once('\n').map(|(key, value)| (key.into(), value.into()));
            let settings: Vec<(String, String)> = entries.filter_map(|entry| split(&entry)).collect();
            // Its name cannot be given back to git, so such a filter or hook could not be turned off.
            if let Some((key, _)) = settings.iter().find(|(key, _)| key.contains(char::REPLACEMENT_CHARACTER)) {
                bail!("the name of git's setting {key} is not UTF-8; change it with `git config --edit`");
            }
            self.settings.get_or_init(|| settings);
        }
        Ok(self.settings.get().into_iter().flatten().filter(move |(key, _)| key.starts_with(section)))
    }

    /// The options that turn off the hooks that are defined in settings, which `core.hooksPath` does not.
    pub(crate) fn without_hooks(&self) -> anyhow::Result<Vec<String>> {
        let names = self.settings("hook.")?.filter_map(|(key, _)| key.strip_suffix(".event"));
        // Unlike `-c`, this takes a name with `=` in it. The variable is always 0.
        Ok(names.map(|name| format!("--config-env={name}.enabled=GIT_OPTIONAL_LOCKS")).collect())
    }

    /// Prepares to run the hooks that settings define for `event`, if there are any. Add their arguments to it.
    pub(crate) fn configured_hooks(&self, event: &str, input: Option<&Path>) -> anyhow::Result<Option<Run<'a>>> {
        let has_any = self.settings("hook.")?.any(|(_, its_event)| its_event == event);
        let run = self.git.run_as_typed(
            &self.top,
            "git",
            &["-c", "core.hooksPath=/dev/null", "hook", "run", "--ignore-missing"],
        );
        let input = input.into_iter().flat_map(|path| [Path::new("--to-stdin"), path]);
        Ok(has_any.then(|| run.args(input).args([event, "--"])))
    }

    /// The remote from which a partial clone gets what it lacks.
    pub(crate) fn promisor(&self) -> anyhow::Result<Option<&str>> {
        let named = self.settings("extensions.")?.map(|(_, remote)| remote.as_str());
        let marked = self.settings("remote.")?.filter(|(_, value)| value != "false");
        Ok(marked.filter_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".promisor")).chain(named).next())
    }
}
