//! Subagent trees: the folders beside a project's sessions that are named after one of them.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pictl_protocol::methods::clean::{Kept, Tree, Trees};
use pictl_protocol::rpc::Error;
use pictl_protocol::time::Timestamp;
use regex::Regex;

use super::clean::InUse;
use super::shelf::{Folders, entries};
use crate::sources::session_file::SessionFile;
use crate::startup::FileId;

const NAME: &str = r"(?i)^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9Z.-]+_[0-9a-f-]{8,}$";
/// A subagent that has no extension may be at work in a tree that changed this recently.
const QUIET_FOR: Duration = Duration::from_secs(3600);

pub fn survey(folders: &Folders, in_use: &InUse) -> Result<Trees, Error> {
    let name = Regex::new(NAME).expect("the pattern is fixed");
    let mut found = Trees::default();
    let mut candidates = entries(&folders.project)?;
    // `file_type` does not follow a link.
    candidates.retain(|entry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir()) && name.is_match(&entry.file_name().to_string_lossy())
    });
    candidates.sort_by_key(fs::DirEntry::file_name);
    for folder in candidates.iter().map(fs::DirEntry::path) {
        let path = folder.to_string_lossy().into_owned();
        let contents = match walk(&folder) {
            Ok(contents) => contents,
            Err(error) => {
                found.kept.push(Kept { path, reason: format!("it cannot be read: {error}") });
                continue;
            }
        };
        let parent = folder.with_added_extension("jsonl");
        let runs: Vec<&Path> =
            contents.iter().map(|(path, _)| path.as_path()).filter(|path| path.ends_with("session.jsonl")).collect();
        if !is_of_project(folders, &parent, &runs) {
            continue;
        }
        let changes = contents.iter().filter_map(|(_, found)| found.modified().ok());
        let modified = changes.max().map_or_else(Timestamp::now, Timestamp::from);
        let mut files = contents.iter().map(|(_, found)| FileId::of(found)).chain(FileId::at(&parent));
        let recent = (Timestamp::now().since(modified) < QUIET_FOR).then_some("it changed in the last hour");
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

/// Only what a new survey finds exactly as it was shown.
pub fn delete(folders: &Folders, in_use: &InUse, shown: Vec<Tree>) -> Result<Trees, Error> {
    let now = survey(folders, in_use)?;
    let mut done = Trees::default();
    for tree in shown {
        let outcome = if now.trees.contains(&tree) {
            fs::remove_dir_all(&tree.path).map_err(|error| format!("it cannot be deleted: {error}"))
        } else {
            let kept = now.kept.iter().find(|kept| kept.path == tree.path);
            Err(kept.map_or("it is not as it was shown", |kept| &kept.reason).into())
        };
        match outcome {
            Ok(()) => done.trees.push(tree),
            Err(reason) => done.kept.push(Kept { path: tree.path, reason }),
        }
    }
    Ok(done)
}

/// Projects can share a session folder. The parent's header decides; without a parent, the runs' do.
fn is_of_project(folders: &Folders, parent: &Path, runs: &[&Path]) -> bool {
    let cwd = |session: &Path| SessionFile::header_at(session).ok()?.cwd;
    match cwd(parent) {
        Some(cwd) => cwd == folders.cwd,
        None => runs.iter().filter_map(|run| cwd(run)).any(|cwd| cwd == folders.cwd),
    }
}

/// The folder and everything in it, following no link.
fn walk(folder: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let mut found = vec![(folder.to_owned(), folder.symlink_metadata()?)];
    let mut at = 0;
    while let Some((path, kind)) = found.get(at) {
        if kind.is_dir() {
            for entry in fs::read_dir(path)? {
                let entry = entry?;
                found.push((entry.path(), entry.metadata()?));
            }
        }
        at += 1;
    }
    Ok(found)
}
