//! Forks that pi-subagents left among the sessions before its release 0.53, and that belong in `<parent>/forks/`.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use pictl_agents::pi;
use pictl_agents::pi::session_file::SessionFile;
use pictl_agents::sessions::{Folders, Problems, SessionStore};
use pictl_protocol::methods::sessions::{Kept, Tidied};
use pictl_protocol::rpc::Error;
use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::InUse;
use super::authors::ends_with_delegated_task;
use crate::blocking::Disk;

/// The day of that release. File names begin with their date.
const FIXED_ON: &str = "2026-08-20";

pub(super) fn tidy(
    disk: &Disk,
    folders: &Folders,
    in_use: &InUse,
    only: Option<&[String]>,
    dry_run: bool,
) -> Result<Tidied, Error> {
    let mut files = pi::Sessions.list(disk, folders, false, &Problems::default())?;
    files.sort_by_key(|file| Reverse(file.modified));
    let mut tidied = Tidied::default();
    for file in files {
        let path = file.path.to_string_lossy().into_owned();
        if only.is_some_and(|only| !only.contains(&path)) {
            continue;
        }
        let Some(target) = destination(disk, folders, &file.path) else { continue };
        let mut within_project = target.ancestors().take_while(|path| *path != folders.project);
        let outcome = if let Some(reason) = in_use.reason(file.id) {
            Err(reason.into())
        } else if disk.symlink_metadata(&target).is_ok() {
            Err(format!("{} exists", target.display()))
        } else if within_project.any(|path| is_link(disk, path)) {
            Err(format!("{} lies behind a link", target.display()))
        } else if dry_run {
            Ok(())
        } else {
            move_without_replacing(disk, &file.path, &target).map_err(|error| format!("it cannot be moved: {error}"))
        };
        match outcome {
            Ok(()) => tidied.moved.push(path),
            Err(reason) => tidied.kept.push(Kept { path, reason }),
        }
    }
    Ok(tidied)
}

/// `None` unless the file is such a fork.
fn destination(disk: &Disk, folders: &Folders, path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str().filter(|name| *name < FIXED_ON && !is_link(disk, path))?;
    let file = SessionFile::open(disk, path).ok()?;
    let header = file.header().ok().filter(|header| header.cwd.as_ref() == Some(&folders.cwd))?;
    let parent = Path::new(header.parent_session.as_ref()?).file_name()?.to_str()?.strip_suffix(".jsonl")?;
    // A parent called `..` would lead out of the project's folder.
    let is_a_name = !parent.trim_matches('.').is_empty();
    (is_a_name && ends_with_delegated_task(&file).ok()?).then(|| folders.project.join(parent).join("forks").join(name))
}

fn is_link(disk: &Disk, path: &Path) -> bool {
    disk.symlink_metadata(path).is_ok_and(|found| found.is_symlink())
}

#[expect(clippy::disallowed_methods, reason = "the call goes through the disk")]
fn move_without_replacing(disk: &Disk, from: &Path, to: &Path) -> io::Result<()> {
    if let Some(folder) = to.parent() {
        disk.create_folder(folder)?;
    }
    disk.call(from, || Ok(renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE)?))
}
