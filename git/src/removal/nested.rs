//! The submodules and other repositories in a worktree, each of which would be deleted whole.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::commits;
use super::files::Files;
use crate::run::path_of;
use crate::{Checkout, Git, operation};

/// What Cargo and uv put in a dependency that they have checked out.
const MARKS_OF_TOOLS: [&str; 2] = [".cargo-ok", ".ok"];
const MAX_POINTER_BYTES: u64 = 4096;

/// Fails if one has anything that its remotes lack. Returns each with its ignored files, by their paths in the worktree.
pub fn check(worktree: &Checkout, repositories: &[PathBuf]) -> anyhow::Result<Vec<(PathBuf, Vec<PathBuf>)>> {
    let Checkout { git, top, git_dir, .. } = worktree;
    let mut ignored = Vec::new();
    for path in repositories {
        let own = check_checkout(worktree, &top.join(path)).with_context(|| inside(&top.join(path)))?;
        ignored.push((path.clone(), own.iter().map(|file| path.join(file)).collect()));
    }
    // A submodule keeps its commits here, also after its folder has been emptied.
    let modules = git_dir.join("modules");
    if git.exists(&modules)? {
        git.walk(&git.disk.real_path(&modules)?, |entry| {
            let Some(folder) = entry.path().parent().filter(|_| entry.file_name() == "objects") else {
                return Ok(true);
            };
            let is_repository = git.is_file(&folder.join("HEAD"))?;
            if is_repository {
                check_repository(worktree, folder).with_context(|| inside(folder))?;
            }
            Ok(!is_repository)
        })?;
    }
    Ok(ignored)
}

/// Returns its ignored files.
fn check_checkout(worktree: &Checkout, folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !is_repository(worktree.git, folder)? {
        return Ok(Vec::new());
    }
    let checkout = Checkout::at(worktree.git, folder)?;
    ensure!(!checkout.is_linked(), "it is a worktree too; remove it first");
    let mut files = Files::of(&checkout)?;
    files.untracked.retain(|path| !MARKS_OF_TOOLS.iter().any(|mark| path == Path::new(mark)));
    files.check_committed(&checkout)?;
    check_repository(worktree, &checkout.git_dir)?;
    Ok(files.ignored)
}

/// Some tools leave an empty `.git` to keep git out of a cache, and some packages come with one that leads nowhere.
fn is_repository(git: &Git, folder: &Path) -> anyhow::Result<bool> {
    let dot_git = folder.join(".git");
    if !git.is_file(&dot_git)? {
        return Ok(true);
    }
    let pointer = git.read(&dot_git, MAX_POINTER_BYTES)?;
    let target = pointer.strip_prefix(b"gitdir: ").map(|path| folder.join(path_of(path.trim_ascii_end())));
    Ok(target.map_or(Ok(false), |target| git.exists(&target))?)
}

fn check_repository(worktree: &Checkout, git_dir: &Path) -> anyhow::Result<()> {
    let git = worktree.git;
    operation::check_none(git, git_dir)?;
    ensure!(!git.has_entries(&git_dir.join("worktrees"))?, "it has worktrees of its own; remove them first");
    // A tag that the main checkout's copy of a submodule has too is safe, even if it is on no remote's branch.
    let main_copy = git_dir.strip_prefix(&worktree.git_dir).map(|module| worktree.common_dir.join(module));
    let safe = main_copy.ok().and_then(|copy| commits::tags(git, &copy).ok());
    commits::check_repository(git, git_dir, &worktree.top, &safe.unwrap_or_default())
}

fn inside(repository: &Path) -> String {
    format!("the repository {} would go with it", repository.display())
}
