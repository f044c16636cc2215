//! Deciding whether a worktree may be removed, and removing it. Everything here blocks.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use pictl_os::process::{self, Process};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Close;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::{sanitize, shell_word};

use super::unsaved::{self, some_of};
use crate::blocking::Disk;

/// More would not fit in an answer, nor be read by whoever is asked.
const MAX_IGNORED: usize = 10_000;
/// `pictl new` copies no larger file.
const MAX_COPY_BYTES: u64 = 64 * 1024 * 1024;

/// A linked worktree.
#[derive(Clone)]
pub struct Worktree {
    /// Its real path.
    pub top: PathBuf,
    /// The files that `pictl new` copied into it.
    pub copied: BTreeSet<String>,
    /// What git keeps for it alone, which is deleted with it.
    git_dir: PathBuf,
    common_dir: PathBuf,
}

/// A worktree that holds no work.
pub struct Removable {
    /// Whole paths. A folder ends with a slash.
    pub ignored: Vec<String>,
    /// It has submodules or untracked copies, which git would refuse.
    needs_force: bool,
}

/// A Pi that keeps the worktree that it is in from being removed.
#[derive(Clone)]
pub struct OtherPi {
    pub row: Arc<Instance>,
    pub process: Process,
}

impl Worktree {
    /// The one that a Pi works in.
    pub fn of(disk: &Disk, row: &Instance) -> Result<Self, Error> {
        let copied = row.launch.iter().flat_map(|launch| launch.copied.clone()).collect();
        let found =
            row.cwd.as_deref().context("its folder is not known").and_then(|cwd| Self::containing(disk, cwd, copied));
        found.map_err(|error| Error::new(ErrorKind::Refused, format!("{error:#}; leave out --worktree")))
    }

    /// Fails unless nothing but ignored files would be lost with it.
    pub fn check(&self, disk: &Disk, pis: &[OtherPi]) -> Result<Removable, Error> {
        self.inspect(disk, pis).map_err(|error| self.kept(&error))
    }

    /// Checks it again first.
    pub fn remove(&self, disk: &Disk, pis: &[OtherPi], request: &Close) -> Result<(), Error> {
        let Removable { ignored, needs_force } = self.check(disk, pis)?;
        check_ignored(&ignored, request).map_err(|error| self.kept(&error.into()))?;
        let force: &[&str] = if needs_force { &["--force"] } else { &[] };
        let top = self.top.to_string_lossy();
        disk.git(&self.common_dir, &[&["--git-dir=.", "worktree", "remove"], force, &[&top]].concat())
            .map_err(|failure| Error::new(ErrorKind::Storage, format!("git could not remove {top}: {failure}")))?;
        Ok(())
    }

    fn containing(disk: &Disk, cwd: &str, copied: BTreeSet<String>) -> anyhow::Result<Self> {
        let path = |option| {
            let answer = disk.git(Path::new(cwd), &["rev-parse", option]);
            let answer = answer.with_context(|| format!("git finds no worktree at {cwd}"))?;
            anyhow::Ok(disk.real_path(&Path::new(cwd).join(answer))?)
        };
        let (top, git_dir, common_dir) = (path("--show-toplevel")?, path("--git-dir")?, path("--git-common-dir")?);
        ensure!(git_dir != common_dir, "{} is the main checkout, which is never removed", top.display());
        Ok(Self { top, copied, git_dir, common_dir })
    }

    fn inspect(&self, disk: &Disk, pis: &[OtherPi]) -> anyhow::Result<Removable> {
        if let Some(pi) = pis.iter().find(|pi| pi.is_in(disk, &self.top)) {
            bail!("another Pi uses it, {}; close that one too", label(&pi.row));
        }
        let top = self.top.to_string_lossy();
        ensure!(
            !disk.exists(&self.git_dir.join("locked"))?,
            "it is locked; run: git worktree unlock {}",
            shell_word(&top)
        );
        unsaved::check_no_operation(disk, &self.git_dir)?;
        let copies = self.unchanged_copies(disk)?;
        let mut files = unsaved::Files::of(disk, &self.top)?;
        let untracked = files.untracked.len();
        files.untracked.retain(|path| !copies.contains(&self.top.join(path)));
        files.check_committed()?;
        unsaved::check_worktree_commits(disk, &self.top)?;
        let nested = unsaved::check_nested_repositories(disk, &self.top, &self.git_dir)?;

        let own_ignored = files.ignored.iter().map(|path| self.top.join(path));
        let mut ignored: Vec<_> =
            own_ignored.chain(nested.ignored).filter(|path| !has_only(disk, path, &copies)).collect();
        // A folder stands for all that is in it.
        ignored.sort();
        ignored.dedup_by(|path, folder| path.starts_with(folder));
        let ignored: Vec<_> = ignored.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        ensure!(ignored.len() <= MAX_IGNORED, "it has over {MAX_IGNORED} ignored files; delete them first");
        Ok(Removable { ignored, needs_force: nested.is_any || files.untracked.len() < untracked })
    }

    /// The copies that the main checkout still has, byte for byte.
    fn unchanged_copies(&self, disk: &Disk) -> anyhow::Result<HashSet<PathBuf>> {
        if self.copied.is_empty() {
            return Ok(HashSet::new());
        }
        let main = self.main_checkout(disk)?;
        let is_unchanged = |path: &&String| {
            // An original that is a link to the copy would go with it.
            let original = disk.real_path(&main.join(path)).ok().filter(|original| !original.starts_with(&self.top));
            original
                .and_then(|original| content(disk, &original))
                .is_some_and(|same| content(disk, &self.top.join(path)) == Some(same))
        };
        Ok(self.copied.iter().filter(is_unchanged).map(|path| self.top.join(path)).collect())
    }

    fn main_checkout(&self, disk: &Disk) -> anyhow::Result<PathBuf> {
        let listing = disk.git(&self.top, &["worktree", "list", "--porcelain"])?;
        let first = listing.lines().next().and_then(|line| line.strip_prefix("worktree "));
        let first = Path::new(first.context("git lists no main checkout")?);
        // For a submodule, git lists its git directory. A bare repository has no top folder.
        Ok(disk.git(first, &["rev-parse", "--show-toplevel"]).map_or(first.into(), PathBuf::from))
    }

    fn kept(&self, reason: &anyhow::Error) -> Error {
        Error::new(ErrorKind::Refused, format!("the worktree {} is kept: {reason:#}", self.top.display()))
    }
}

impl OtherPi {
    /// Its session's folder and its process's may differ, and both count.
    fn is_in(&self, disk: &Disk, top: &Path) -> bool {
        let Some(Process { pid, .. }) = self.process.reread() else { return false };
        let mut folders = self.row.cwd.as_ref().map(PathBuf::from).into_iter().chain(process::cwd(pid));
        folders.any(|folder| disk.real_path(&folder).unwrap_or(folder).starts_with(top))
    }
}

/// Fails unless the request allows all of `ignored` to be deleted.
pub fn check_ignored(ignored: &[String], request: &Close) -> Result<(), Error> {
    let allowed: HashSet<&String> = request.delete_ignored.iter().collect();
    let others: Vec<_> = ignored.iter().filter(|path| !allowed.contains(path)).collect();
    if others.is_empty() || request.delete_all_ignored {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Refused, format!("ignored files would be deleted without a yes: {}", some_of(&others))))
}

/// A Pi, as a message names it.
pub fn label(row: &Instance) -> String {
    let id = format!("{:.8}", row.id.as_str());
    row.name.as_deref().map_or(id.clone(), |name| format!("{id} ({:.40})", sanitize(name)))
}

/// Whether `path` is one of `copies`, or a folder that has such files and no others.
fn has_only(disk: &Disk, path: &Path, copies: &HashSet<PathBuf>) -> bool {
    let is_known = |entry: walkdir::DirEntry| entry.file_type().is_dir() || copies.contains(entry.path());
    let mut entries = disk.walk(path);
    copies.iter().any(|copy| copy.starts_with(path)) && entries.all(|entry| entry.is_ok_and(is_known))
}

fn content(disk: &Disk, path: &Path) -> Option<Vec<u8>> {
    disk.symlink_metadata(path).ok().filter(|found| found.is_file() && found.len() <= MAX_COPY_BYTES)?;
    disk.read(path, MAX_COPY_BYTES).ok()
}
