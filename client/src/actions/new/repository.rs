//! What git says of the repository that a worktree is to be added to.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, bail, ensure};

use crate::clock::Stopwatch;
use crate::program;

/// A checkout may be large.
const GIT_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Repository {
    /// The folder that the user named, which decides what `HEAD` is.
    folder: PathBuf,
    /// The git directory that all its worktrees share.
    common_dir: PathBuf,
}

/// An entry of `git worktree list`.
pub struct Checkout {
    pub path: PathBuf,
    pub branch: Option<String>,
}

impl Repository {
    pub fn containing(folder: &Path) -> anyhow::Result<Self> {
        let common_dir = git(folder, &["rev-parse", "--git-common-dir"])
            .with_context(|| format!("-w needs a git repository, and none was found at {}", folder.display()))?;
        Ok(Self { folder: folder.into(), common_dir: folder.join(common_dir).canonicalize()? })
    }

    pub fn git(&self, arguments: &[&str]) -> anyhow::Result<String> {
        git(&self.folder, arguments)
    }

    /// Keeps other runs of pictl out until the file is dropped. git fails on a worktree that is half made.
    pub fn lock(&self) -> anyhow::Result<File> {
        let directory = File::open(&self.common_dir)?;
        let waiting = Stopwatch::start();
        // Any other error is from a file system without locks, where one start at a time still works.
        while matches!(directory.try_lock(), Err(TryLockError::WouldBlock)) {
            ensure!(waiting.elapsed() < GIT_TIMEOUT, "another `pictl new` is still making a worktree here; try later");
            sleep(LOCK_POLL_INTERVAL);
        }
        Ok(directory)
    }

    /// The main checkout, which in a bare repository is the repository itself, and the linked worktrees.
    pub fn checkouts(&self) -> anyhow::Result<(Checkout, Vec<Checkout>)> {
        let listing = self.git(&["worktree", "list", "--porcelain"])?;
        let mut checkouts = listing.split("\n\n").filter_map(parse_checkout);
        let Some(mut main) = checkouts.next() else { bail!("cannot read what `git worktree list` printed") };
        // For a submodule, git lists its git directory.
        if main.path == self.common_dir
            && let Ok(top) = git(&main.path, &["rev-parse", "--show-toplevel"])
        {
            main.path = top.into();
        }
        Ok((main, checkouts.collect()))
    }

    /// The commit that `revision` names, if there is one.
    pub fn commit(&self, revision: &str) -> Option<String> {
        self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]).ok()
    }

    /// The branch or tag that `revision` names. `HEAD~2` has none, and nor has a detached `HEAD`.
    pub fn ref_name(&self, revision: &str) -> Option<String> {
        let name = self.git(&["rev-parse", "--verify", "--quiet", "--abbrev-ref=strict", "--end-of-options", revision]);
        name.ok().filter(|name| !name.is_empty() && name != "HEAD")
    }

    /// The refs by which remotes are known to have `branch`.
    pub fn remote_branches(&self, branch: &str) -> anyhow::Result<Vec<String>> {
        let refs = self.git(&["for-each-ref", "--format=%(refname)", &format!("refs/remotes/*/{branch}")])?;
        Ok(refs.lines().map(String::from).collect())
    }
}

/// The checkout that has `checkout` as a submodule, however deep; or else `checkout` itself.
pub fn outermost_checkout(checkout: &Path) -> PathBuf {
    match git(checkout, &["rev-parse", "--show-superproject-working-tree"]) {
        Ok(outer) if !outer.is_empty() && Path::new(&outer) != checkout => outermost_checkout(Path::new(&outer)),
        _ => checkout.into(),
    }
}

/// A text that changes with a checkout's commit, and with which of its files differ from that.
pub fn status(checkout: &Path) -> anyhow::Result<String> {
    git(checkout, &["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=all"])
}

/// What git prints, without the last line break.
fn git(folder: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    let output = program::output(pictl_os::git::command(folder).args(arguments), GIT_TIMEOUT)?;
    Ok(output.strip_suffix('\n').unwrap_or(&output).into())
}

fn parse_checkout(entry: &str) -> Option<Checkout> {
    let field = |prefix: &str| entry.lines().find_map(|line| line.strip_prefix(prefix));
    Some(Checkout { path: field("worktree ")?.into(), branch: field("branch refs/heads/").map(String::from) })
}
