//! Subagent trees: the folders beside a project's sessions that are named after one of them.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pictl_agents::pi::session_file::SessionFile;
use pictl_agents::sessions::{Folders, entries};
use pictl_os::FileId;
use pictl_protocol::methods::sessions::{Kept, Tree, Trees};
use pictl_protocol::rpc::Error;
use pictl_protocol::time::Timestamp;
use regex::Regex;

use super::InUse;
use super::authors::{self, Start};
use crate::blocking::Disk;

/// A session file's name without its ending: a time and an id.
const TREE_NAME: &str = r"(?i)^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9Z.-]+_[0-9a-f-]{8,}$";
const RUN_FILE: &str = "session.jsonl";
/// A subagent that has no extension may be at work in a tree that changed this recently.
const MIN_AGE: Duration = Duration::from_secs(3600);

/// Whose tree it is. Projects can share a session folder.
enum Owner {
    ThisProject,
    Another,
    Unsure(&'static str),
}

/// The trees that could be deleted, and those that must be kept.
pub(super) fn list(disk: &Disk, folders: &Folders, in_use: &InUse) -> Result<Trees, Error> {
    let Trees { trees: free, mut kept } = list_free(disk, folders, in_use)?;
    let mut trees = Vec::new();
    for tree in free {
        match why_not_subagents(disk, Path::new(&tree.path)) {
            Ok(None) => trees.push(tree),
            Ok(Some(reason)) => kept.push(Kept { path: tree.path, reason: reason.into() }),
            Err(error) => kept.push(Kept { path: tree.path, reason: format!("it cannot be read: {error}") }),
        }
    }
    Ok(Trees { trees, kept })
}

/// The trees that nothing uses, whoever wrote in them.
fn list_free(disk: &Disk, folders: &Folders, in_use: &InUse) -> Result<Trees, Error> {
    let name = Regex::new(TREE_NAME).expect("the pattern is fixed");
    let mut found = Trees::default();
    let mut candidates = entries(disk, &folders.project)?;
    // `file_type` does not follow a link.
    candidates.retain(|entry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir()) && name.is_match(&entry.file_name().to_string_lossy())
    });
    candidates.sort_by_key(DirEntry::file_name);
    for folder in candidates.iter().map(DirEntry::path) {
        let path = folder.to_string_lossy().into_owned();
        let parent = folder.with_added_extension("jsonl");
        let (contents, parent_file) = match walk(disk, &folder).and_then(|all| Ok((all, disk.find(&parent)?))) {
            Ok(found) => found,
            Err(error) => {
                found.kept.push(Kept { path, reason: format!("it cannot be read: {error}") });
                continue;
            }
        };
        let runs: Vec<&Path> = contents.iter().map(|(path, _)| path.as_path()).filter(|path| is_run(path)).collect();
        match owner(disk, folders, &parent, &runs) {
            Owner::ThisProject => {}
            Owner::Another => continue,
            Owner::Unsure(why) => {
                found.kept.push(Kept { path, reason: format!("its parent is gone or damaged, and {why}") });
                continue;
            }
        }
        let changes = contents.iter().filter_map(|(_, found)| found.modified().ok());
        let modified = changes.max().map_or_else(Timestamp::now, Timestamp::from);
        let mut files = contents.iter().map(|(_, found)| FileId::of(found)).chain(parent_file.as_ref().map(FileId::of));
        let recent = (Timestamp::now().since(modified) < MIN_AGE).then_some("it changed in the last hour");
        match files.find_map(|file| in_use.reason(file)).or(recent) {
            Some(reason) => found.kept.push(Kept { path, reason: reason.into() }),
            None => {
                let bytes = contents.iter().filter(|(_, found)| found.is_file()).map(|(_, file)| file.len()).sum();
                found.trees.push(Tree { path, runs: runs.len() as u64, bytes, modified });
            }
        }
    }
    Ok(found)
}

/// Deletes only the trees that are still exactly as they were shown, and as `list` found them for `plan`.
pub(super) fn delete(
    disk: &Disk,
    folders: &Folders,
    in_use: &InUse,
    plan: &Trees,
    shown: Vec<Tree>,
) -> Result<Trees, Error> {
    let now = list_free(disk, folders, in_use)?;
    let mut done = Trees::default();
    for tree in shown {
        let outcome = if plan.trees.contains(&tree) && now.trees.contains(&tree) {
            disk.remove_folder(Path::new(&tree.path)).map_err(|error| format!("it cannot be deleted: {error}"))
        } else {
            let kept = now.kept.iter().chain(&plan.kept).find(|kept| kept.path == tree.path);
            Err(kept.map_or("it is not as it was shown", |kept| &kept.reason).into())
        };
        match outcome {
            Ok(()) => done.trees.push(tree),
            Err(reason) => done.kept.push(Kept { path: tree.path, reason }),
        }
    }
    Ok(done)
}

/// Why not all in the tree is subagents' work, if it is not. A folder with a run in it is that run's.
fn why_not_subagents(disk: &Disk, tree: &Path) -> io::Result<Option<&'static str>> {
    let files: Vec<PathBuf> =
        walk(disk, tree)?.into_iter().filter(|(_, found)| found.is_file()).map(|(path, _)| path).collect();
    let top_of = |path: &PathBuf| path.strip_prefix(tree).ok()?.iter().next().map(OsStr::to_owned);
    let with_runs: HashSet<_> = files.iter().filter(|path| is_run(path)).map(top_of).collect();
    if with_runs.is_empty() {
        return Ok(Some("it has no subagent's session"));
    }
    if !files.iter().all(|path| with_runs.contains(&top_of(path))) {
        return Ok(Some("it has other files beside the subagents' runs"));
    }
    // A person's `/new` or `/fork` in a subagent's session makes a file beside that.
    for path in files.iter().filter(|path| path.extension().is_some_and(|ending| ending == "jsonl")) {
        let file = SessionFile::open(disk, path)?;
        let start = if path.ends_with(RUN_FILE) { Start::FirstMessage } else { Start::MarkedTask };
        if authors::has_a_persons_work(&file, start)? {
            return Ok(Some("a person has written in one of its sessions, or named it"));
        }
    }
    Ok(None)
}

/// A subagent that starts from a copy of its parent's conversation has its session in `forks`, or in a folder there.
fn is_run(path: &Path) -> bool {
    let is_in_forks = path.ancestors().skip(1).take(2).any(|folder| folder.ends_with("forks"));
    path.ends_with(RUN_FILE) || is_in_forks && path.extension().is_some_and(|ending| ending == "jsonl")
}

/// The parent's header decides. Without that, the runs' must agree, because a subagent may run in any folder.
fn owner(disk: &Disk, folders: &Folders, parent: &Path, runs: &[&Path]) -> Owner {
    let is_here = |session: &Path| Some(SessionFile::open(disk, session).ok()?.header().ok()?.cwd? == folders.cwd);
    match is_here(parent) {
        Some(true) => Owner::ThisProject,
        Some(false) => Owner::Another,
        None => match runs.iter().filter_map(|run| is_here(run)).reduce(|all, this| all && this) {
            Some(true) => Owner::ThisProject,
            Some(false) => Owner::Unsure("a run was in another folder"),
            None => Owner::Unsure("nothing says which project it is of"),
        },
    }
}

/// The folder and everything in it, following no link.
fn walk(disk: &Disk, folder: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let mut all = Vec::new();
    disk.walk(folder, |entry| {
        all.push((entry.path().into(), disk.symlink_metadata(entry.path())?));
        io::Result::Ok(true)
    })?;
    Ok(all)
}
