//! Finding the work that exists only in a worktree. What cannot be read counts as work.
//!
//! `git worktree remove` overlooks much of it: commits, files that git was told not to look at,
//! and repositories inside ignored or tracked folders.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, ensure};
use pictl_os::git;
use pictl_protocol::text::sanitize;

use crate::blocking::Disk;

const SUBMODULE_MODE: &str = "160000";
/// For a command that is run in a git directory. The folder that its settings name as its work tree may be gone.
const IN_GIT_DIR: [&str; 2] = ["--git-dir=.", "--work-tree=."];
const MAX_NAMED: usize = 10;
const FILES_PER_COMMAND: usize = 100;
/// What git keeps in a git directory while an operation is unfinished.
const OPERATIONS: [(&str, &str); 8] = [
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase or `git am`"),
    ("MERGE_HEAD", "a merge"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
    ("sequencer", "a cherry-pick or revert"),
    ("BISECT_LOG", "a bisection"),
    ("index.lock", "a git command"),
];

/// The files of a checkout that are not as its last commit has them, by their paths in it.
#[derive(Default)]
pub struct Files {
    changed: Vec<String>,
    pub untracked: Vec<String>,
    pub ignored: Vec<String>,
}

/// The submodules and other repositories in a worktree, none of which holds work.
#[derive(Default)]
pub struct Nested {
    pub is_any: bool,
    /// Their ignored files, by whole paths.
    pub ignored: Vec<PathBuf>,
}

impl Files {
    pub fn of(disk: &Disk, top: &Path) -> anyhow::Result<Self> {
        // These options also overrule every setting that would hide something.
        let options = ["--untracked-files=all", "--ignored=matching", "--ignore-submodules=none", "--no-renames"];
        let status = disk.git(top, &[&["status", "--porcelain", "-z"], &options[..]].concat())?;
        let index = disk.git(top, &["ls-files", "-v", "--stage", "-z"])?;
        let changed = [hidden_changes(disk, top, &index)?, used_submodule_folders(disk, top, &index)?].concat();
        let mut files = Self { changed, ..Self::default() };
        for entry in status.split_terminator('\0') {
            match entry.split_at_checked(3).context("cannot read what `git status` printed")? {
                ("?? ", path) => files.untracked.push(path.into()),
                ("!! ", path) => files.ignored.push(path.into()),
                (_, path) => files.changed.push(path.into()),
            }
        }
        Ok(files)
    }

    pub fn check_committed(&self) -> anyhow::Result<()> {
        let paths = [&self.changed[..], &self.untracked].concat();
        ensure!(paths.is_empty(), "it has uncommitted work in {}; commit or delete that", some_of(&paths));
        Ok(())
    }
}

pub fn check_no_operation(disk: &Disk, git_dir: &Path) -> anyhow::Result<()> {
    for (name, operation) in OPERATIONS {
        ensure!(!disk.exists(&git_dir.join(name))?, "{operation} is under way in it; finish or abort that");
    }
    Ok(())
}

/// Fails if only this worktree's `HEAD`, its own refs or its reflog lead to some commit.
pub fn check_worktree_commits(disk: &Disk, top: &Path) -> anyhow::Result<()> {
    let own_refs = disk.git(top, &["for-each-ref", "--format=%(objectname)", "refs/worktree"])?;
    let abandoned = abandoned_commits(disk, top, &[])?;
    let tips = ["HEAD"].into_iter().chain(own_refs.lines()).chain(abandoned.iter().map(String::as_str));
    let input: String = tips.map(|tip| format!("{tip}\n")).collect();
    let list = ["rev-list", "-1", "--abbrev-commit", "--ignore-missing", "--stdin"];
    let kept_by = ["--not", "--branches", "--remotes", "--tags"];
    let commit = disk.git_with_input(top, &[&list[..], &kept_by].concat(), &input)?;
    ensure!(commit.is_empty(), "no branch has its commit {commit}; keep that with: git branch NAME {commit}");
    Ok(())
}

/// Fails if a repository inside the worktree, which would be deleted whole, has anything that its remotes lack.
pub fn check_nested_repositories(disk: &Disk, top: &Path, git_dir: &Path) -> anyhow::Result<Nested> {
    let mut nested = Nested::default();
    for checkout in folders_with(disk, ".git", top)?.into_iter().filter(|folder| folder != top) {
        let ignored = check_nested_checkout(disk, &checkout).with_context(|| inside(&checkout))?;
        nested.ignored.extend(ignored.iter().map(|path| checkout.join(path)));
        nested.is_any = true;
    }
    // A submodule keeps its commits here, also after its folder has been emptied.
    let modules = git_dir.join("modules");
    if disk.exists(&modules)? {
        for module in folders_with(disk, "HEAD", &disk.real_path(&modules)?)? {
            if disk.find(&module.join("objects"))?.is_some_and(|found| found.is_dir()) {
                check_whole_repository(disk, &module).with_context(|| inside(&module))?;
            }
        }
        nested.is_any = true;
    }
    Ok(nested)
}

/// `a, b and 12 more`.
pub fn some_of(paths: &[impl AsRef<str>]) -> String {
    let named: Vec<_> = paths.iter().take(MAX_NAMED).map(|path| sanitize(path.as_ref())).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// The changed files that are marked `assume-unchanged` or `skip-worktree`, which `git status` leaves out.
fn hidden_changes(disk: &Disk, top: &Path, index: &str) -> anyhow::Result<Vec<String>> {
    let mut marked = Vec::new();
    // An entry is `TAG MODE ID STAGE`, a tab and the path. A marked file's tag is `S` or in lower case.
    for entry in index.split_terminator('\0').filter(|entry| entry.starts_with(['S', 's', 'h'])) {
        let (fields, path) = entry.split_once('\t').context("cannot read what `git ls-files` printed")?;
        // A sparse checkout lacks most of its marked files, and a name that is not UTF-8 cannot be looked up.
        if is_file(disk, &top.join(path))? || path.contains(char::REPLACEMENT_CHARACTER) {
            marked.push((path, fields.split(' ').nth(2)));
        }
    }
    let mut changed = Vec::new();
    for some in marked.chunks(FILES_PER_COMMAND) {
        let arguments: Vec<_> = ["hash-object", "--"].into_iter().chain(some.iter().map(|(path, _)| *path)).collect();
        let ids = disk.git(top, &arguments)?;
        let differing = some.iter().zip(ids.lines()).filter(|((_, staged), now)| *staged != Some(now));
        changed.extend(differing.map(|((path, _), _)| path.to_string()));
    }
    Ok(changed)
}

/// git does not look into the folder of a submodule that has not been filled.
fn used_submodule_folders(disk: &Disk, top: &Path, index: &str) -> io::Result<Vec<String>> {
    let entries = index.split_terminator('\0').filter_map(|entry| entry.split_once('\t'));
    let mut used = Vec::new();
    for (_, path) in entries.filter(|(fields, _)| fields.split(' ').nth(1) == Some(SUBMODULE_MODE)) {
        let folder = top.join(path);
        if !disk.exists(&folder.join(".git"))? && has_entries(disk, &folder)? {
            used.push(format!("{path}/"));
        }
    }
    Ok(used)
}

/// The commits at which a detached `HEAD` was left, unless a branch has once been there too.
///
/// The rest of the reflog is what an amend or a reset has replaced on purpose. `options` go to git itself.
fn abandoned_commits(disk: &Disk, folder: &Path, options: &[&str]) -> anyhow::Result<Vec<String>> {
    let run = |arguments: &[&str]| disk.git(folder, &[options, arguments].concat());
    if run(&["rev-list", "-1", "--ignore-missing", "HEAD", "--"])?.is_empty() {
        return Ok(Vec::new());
    }
    let reflog = run(&["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"])?;
    let newest_first: Vec<_> = reflog.lines().filter_map(|line| line.split_once(' ')).collect();
    let is_commit_id = |word: &&str| word.len() >= 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let left_by_checkout = newest_first
        .iter()
        .filter_map(|(_, action)| action.strip_prefix("checkout: moving from ")?.split(' ').next())
        .filter(is_commit_id);
    // A rebase does not say where it came from, so that is the entry before it.
    let left_by_rebase = newest_first.windows(2).filter(|pair| pair[0].1.contains("(start): ")).map(|pair| pair[1].0);
    let mut commits: HashSet<&str> = left_by_checkout.chain(left_by_rebase).collect();
    if !commits.is_empty() {
        for once_on_a_branch in run(&["rev-list", "--walk-reflogs", "--branches"])?.lines() {
            commits.remove(once_on_a_branch);
        }
    }
    Ok(commits.into_iter().map(String::from).collect())
}

/// Returns its ignored files.
fn check_nested_checkout(disk: &Disk, checkout: &Path) -> anyhow::Result<Vec<String>> {
    // Some tools leave an empty file of that name, to keep git out of a cache.
    if disk.metadata(&checkout.join(".git")).is_ok_and(|found| found.is_file() && found.len() == 0) {
        return Ok(Vec::new());
    }
    // Named outright, a damaged repository is an error. Otherwise git would answer for the one around it.
    let git_dir = PathBuf::from(disk.git(checkout, &["--git-dir=.git", "rev-parse", "--absolute-git-dir"])?);
    ensure!(!disk.exists(&git_dir.join("commondir"))?, "it is a worktree too; remove it first");
    let files = Files::of(disk, checkout)?;
    files.check_committed()?;
    check_whole_repository(disk, &git_dir)?;
    Ok(files.ignored)
}

fn check_whole_repository(disk: &Disk, git_dir: &Path) -> anyhow::Result<()> {
    check_no_operation(disk, git_dir)?;
    ensure!(!has_entries(disk, &git_dir.join("worktrees"))?, "it has worktrees of its own; remove them first");
    let kept_elsewhere = tags_in_main_checkout(disk, git_dir).into_iter().map(|tag| format!("^{tag}"));
    let tips = abandoned_commits(disk, git_dir, &IN_GIT_DIR)?.into_iter().chain(kept_elsewhere);
    let input: String = tips.map(|tip| format!("{tip}\n")).collect();
    // `--all` includes `HEAD` and the stash.
    let list = ["rev-list", "-1", "--abbrev-commit", "--ignore-missing", "--stdin", "--all", "--not", "--remotes"];
    let commit = disk.git_with_input(git_dir, &[&IN_GIT_DIR[..], &list].concat(), &input)?;
    ensure!(commit.is_empty(), "no remote has its commit or stash {commit}; push that to a branch");
    Ok(())
}

/// Nothing tells a fetched tag from one that was made here. But a tag that the main checkout's
/// copy of this submodule has too is safe, even if it is on no remote's branch.
fn tags_in_main_checkout(disk: &Disk, module: &Path) -> Vec<String> {
    let list = || {
        let worktree_dir =
            module.ancestors().find(|folder| is_file(disk, &folder.join("commondir")).unwrap_or(false))?;
        let common_dir = worktree_dir.parent()?.parent()?;
        let main_copy = common_dir.join(module.strip_prefix(worktree_dir).ok()?);
        let tags = ["for-each-ref", "--format=%(objectname)", "refs/tags"];
        disk.git(&main_copy, &[&IN_GIT_DIR[..], &tags].concat()).ok()
    };
    list().unwrap_or_default().lines().map(String::from).collect()
}

/// The folders at or below `root` that have an entry called `name`. No link is followed.
fn folders_with(disk: &Disk, name: &str, root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let deadline = Instant::now() + git::TIMEOUT;
    let mut folders = Vec::new();
    let mut entries = disk.walk(root);
    while let Some(entry) = entries.next().transpose()? {
        ensure!(Instant::now() < deadline, "it has too many files to look through; delete some first");
        if entry.file_name() == name && entry.depth() > 0 {
            folders.extend(entry.path().parent().map(PathBuf::from));
            if entry.file_type().is_dir() {
                entries.skip_folder();
            }
        }
    }
    Ok(folders)
}

fn is_file(disk: &Disk, path: &Path) -> io::Result<bool> {
    Ok(disk.find(path)?.is_some_and(|found| found.is_file()))
}

fn has_entries(disk: &Disk, path: &Path) -> io::Result<bool> {
    Ok(disk.find(path)?.is_some_and(|found| found.is_dir()) && !disk.entries(path)?.is_empty())
}

fn inside(repository: &Path) -> String {
    format!("the repository {} would go with it", repository.display())
}
