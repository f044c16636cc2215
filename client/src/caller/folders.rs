//! The current folder, and what git says of those that sessions were in. The daemon does not open them for a list.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
pub use pictl_git::repository::ListedCheckout;
use pictl_git::repository::Repository;
use pictl_git::{Checkout, Git};
use pictl_protocol::task_file::TaskFile;
use pictl_protocol::time::Timestamp;

const GIT_TIMEOUT: Duration = Duration::from_secs(2);
const DETACHED: &str = "detached";

/// What is known of one folder.
#[derive(Debug, Default)]
pub struct Folder {
    pub is_gone: bool,
    /// `None` outside a repository, or if git gave no answer.
    pub branch: Option<String>,
    /// Each branch that was left there, with the time, latest first.
    pub branches_left: Vec<(Timestamp, String)>,
}

impl Folder {
    pub fn read(folder: &str) -> Self {
        let is_in_time = deadline();
        let git = Git::in_background(&is_in_time);
        let branch = match Checkout::containing(&git, Path::new(folder)).and_then(|checkout| checkout.branch()) {
            Ok(branch) => branch.unwrap_or(DETACHED.into()),
            // A look at the folder would hang as git did.
            Err(_) if !is_in_time() => return Self::default(),
            Err(_) => return Self { is_gone: !Path::new(folder).is_dir(), ..Self::default() },
        };
        let left = pictl_git::branches_left(&git, Path::new(folder)).unwrap_or_default();
        let branches_left = left.into_iter().map(|(time, branch)| (time, branch.unwrap_or(DETACHED.into()))).collect();
        Self { is_gone: false, branch: Some(branch), branches_left }
    }

    /// The branch that was checked out at `time`, which for an old session is often not today's.
    pub fn branch_at(&self, time: Timestamp) -> Option<&str> {
        let next_left = self.branches_left.iter().take_while(|(left_at, _)| *left_at > time).last();
        next_left.map(|(_, branch)| branch).or(self.branch.as_ref()).map(String::as_str)
    }
}

/// The checkouts of the repository that `folder` is in, and those that its tasks have had; none outside one.
pub fn worktrees(folder: &str) -> Vec<ListedCheckout> {
    let is_in_time = deadline();
    let git = Git::in_background(&is_in_time);
    let mut all =
        Repository::containing(&git, Path::new(folder)).and_then(|found| found.checkouts()).unwrap_or_default();
    let own = TaskFile::all().into_iter().find(|file| all.first().is_some_and(|main| main.path == file.main_checkout));
    for task in own.into_iter().flat_map(|file| file.tasks).filter(|task| !task.sessions.is_empty()) {
        if all.iter().all(|listed| listed.path != task.folder) {
            all.push(ListedCheckout { path: task.folder.into(), branch: Some(task.name) });
        }
    }
    all
}

/// The folders whose sessions are listed with those of `cwd`: each worktree's top, and the same subfolder in each.
pub fn related_folders(cwd: &str, worktrees: &[ListedCheckout]) -> Vec<String> {
    if worktrees.len() < 2 {
        return Vec::new();
    }
    let subfolder = containing(cwd, worktrees).and_then(|own| Path::new(cwd).strip_prefix(&own.path).ok());
    let subfolder = subfolder.filter(|subfolder| !subfolder.as_os_str().is_empty());
    let folders =
        |worktree: &ListedCheckout| [Some(worktree.path.clone()), subfolder.map(|below| worktree.path.join(below))];
    worktrees.iter().flat_map(folders).flatten().map(|folder| folder.to_string_lossy().into_owned()).collect()
}

/// The deepest, because a linked worktree may lie inside the main one.
fn containing<'a>(folder: &str, worktrees: &'a [ListedCheckout]) -> Option<&'a ListedCheckout> {
    let around = worktrees.iter().filter(|worktree| Path::new(folder).starts_with(&worktree.path));
    around.max_by_key(|worktree| worktree.path.as_os_str().len())
}

/// Says whether there is still time for git.
pub fn deadline() -> impl Fn() -> bool {
    let began = Instant::now();
    move || began.elapsed() < GIT_TIMEOUT
}

/// The current folder, unless it has been deleted.
pub fn current() -> anyhow::Result<PathBuf> {
    std::env::current_dir().context("the current folder is gone; change to another")
}

pub fn current_as_text() -> anyhow::Result<String> {
    let text = current()?.into_os_string().into_string().ok();
    text.context("the current folder's path is not UTF-8 text; rename it")
}

pub fn check_exists(cwd: &str) -> anyhow::Result<()> {
    ensure!(Path::new(cwd).is_dir(), "the folder {cwd} is missing; put it back and try again");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_has_the_branch_of_its_own_time() {
        let left = [(30, DETACHED), (20, "fix"), (10, "main")];
        let branches_left = left.map(|(seconds, branch)| (Timestamp(seconds * 1000), branch.into())).into();
        let folder = Folder { is_gone: false, branch: Some("renamed".into()), branches_left };
        let branches = [5, 15, 25, 35].map(|seconds| folder.branch_at(Timestamp(seconds * 1000)).unwrap());
        assert_eq!(branches, ["main", "fix", "detached", "renamed"]);
    }

    #[test]
    fn a_subfolder_is_looked_for_in_every_worktree() {
        let worktrees = ["/shop", "/shop/.trees/a"].map(|path| ListedCheckout { path: path.into(), branch: None });
        assert_eq!(related_folders("/shop", &worktrees), ["/shop", "/shop/.trees/a"]);
        assert_eq!(
            related_folders("/shop/.trees/a/api", &worktrees),
            ["/shop", "/shop/api", "/shop/.trees/a", "/shop/.trees/a/api"]
        );
        assert!(related_folders("/shop/api", &worktrees[..1]).is_empty());
    }
}
