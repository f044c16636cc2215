//! What git says of the folders that sessions were in. The daemon never opens them, so it is asked here.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use pictl_os::subprocess::{self, Failure};
use pictl_protocol::time::Timestamp;

const GIT_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_CHECKOUTS: &str = "--max-count=2000";
const DETACHED: &str = "detached";

/// A checkout of the repository that the dashboard was opened in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worktree {
    pub path: PathBuf,
    pub branch: Option<String>,
}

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
        let branch = match git(folder, &["branch", "--show-current"]) {
            Ok(name) => name.lines().next().unwrap_or(DETACHED).to_owned(),
            // A look at the folder would hang as git did.
            Err(Failure::Timeout(_)) => return Self::default(),
            Err(_) => return Self { is_gone: !Path::new(folder).is_dir(), ..Self::default() },
        };
        let checkouts = ["--grep-reflog=^checkout: ", MAX_CHECKOUTS, "--date=unix", "--format=%gd %gs"];
        let log = git(folder, &[&["log", "--walk-reflogs", "--no-show-signature"], &checkouts[..]].concat());
        let branches_left = log.unwrap_or_default().lines().filter_map(parse_checkout).collect();
        Self { is_gone: false, branch: Some(branch), branches_left }
    }

    /// The branch that was checked out at `time`, which for an old session is often not today's.
    pub fn branch_at(&self, time: Timestamp) -> Option<&str> {
        let next_left = self.branches_left.iter().take_while(|(left_at, _)| *left_at > time).last();
        next_left.map(|(_, branch)| branch).or(self.branch.as_ref()).map(String::as_str)
    }
}

/// Those of the repository that `folder` is in; none outside one.
pub fn worktrees(folder: &str) -> Vec<Worktree> {
    let listing = git(folder, &["worktree", "list", "--porcelain"]).unwrap_or_default();
    let parse = |entry: &str| {
        let field = |name: &str| entry.lines().find_map(|line| line.strip_prefix(name));
        Some(Worktree { path: field("worktree ")?.into(), branch: field("branch refs/heads/").map(String::from) })
    };
    listing.split("\n\n").filter_map(parse).collect()
}

/// The folders whose sessions are listed with those of `cwd`: each worktree's top, and the same subfolder in each.
pub fn related_folders(cwd: &str, worktrees: &[Worktree]) -> Vec<String> {
    if worktrees.len() < 2 {
        return Vec::new();
    }
    let subfolder = containing(cwd, worktrees).and_then(|own| Path::new(cwd).strip_prefix(&own.path).ok());
    let subfolder = subfolder.filter(|subfolder| !subfolder.as_os_str().is_empty());
    let folders = |worktree: &Worktree| [Some(worktree.path.clone()), subfolder.map(|below| worktree.path.join(below))];
    worktrees.iter().flat_map(folders).flatten().map(|folder| folder.to_string_lossy().into_owned()).collect()
}

/// The deepest, because a linked worktree may lie inside the main one.
fn containing<'a>(folder: &str, worktrees: &'a [Worktree]) -> Option<&'a Worktree> {
    let around = worktrees.iter().filter(|worktree| Path::new(folder).starts_with(&worktree.path));
    around.max_by_key(|worktree| worktree.path.as_os_str().len())
}

/// `line` is such as `HEAD@{1798218679} checkout: moving from main to fix`.
fn parse_checkout(line: &str) -> Option<(Timestamp, String)> {
    let (seconds, branches) = line.strip_prefix("HEAD@{")?.split_once("} checkout: moving from ")?;
    let (left, _) = branches.split_once(' ')?;
    let is_commit = left.len() >= 40 && left.bytes().all(|byte| byte.is_ascii_hexdigit());
    let time = Timestamp(seconds.parse::<u64>().ok()?.checked_mul(1000)?);
    Some((time, if is_commit { DETACHED } else { left }.into()))
}

fn git(folder: &str, arguments: &[&str]) -> Result<String, Failure> {
    let mut git = Command::new("git");
    // With `-C`, a folder that hangs holds up only git, which has a deadline.
    git.args(["-C", folder]).args(arguments).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    subprocess::run(&mut git, &[], GIT_TIMEOUT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_has_the_branch_of_its_own_time() {
        let log = [
            "HEAD@{30} checkout: moving from 1111111111111111111111111111111111111111 to main",
            "HEAD@{20} checkout: moving from fix to v1",
            "HEAD@{10} checkout: moving from main to fix",
        ];
        let branches_left = log.into_iter().filter_map(parse_checkout).collect();
        let folder = Folder { is_gone: false, branch: Some("renamed".into()), branches_left };
        let branches = [5, 15, 25, 35].map(|seconds| folder.branch_at(Timestamp(seconds * 1000)).unwrap());
        assert_eq!(branches, ["main", "fix", "detached", "renamed"]);
    }

    #[test]
    fn a_subfolder_is_looked_for_in_every_worktree() {
        let worktrees = ["/shop", "/shop/.trees/a"].map(|path| Worktree { path: path.into(), branch: None });
        assert_eq!(related_folders("/shop", &worktrees), ["/shop", "/shop/.trees/a"]);
        assert_eq!(
            related_folders("/shop/.trees/a/api", &worktrees),
            ["/shop", "/shop/api", "/shop/.trees/a", "/shop/.trees/a/api"]
        );
        assert!(related_folders("/shop/api", &worktrees[..1]).is_empty());
    }
}
