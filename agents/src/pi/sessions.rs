//! Pi's saved sessions: a file for each, in a folder for each project.

use std::collections::HashSet;
use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};

use pictl_os::FileId;
use pictl_os::disk::Disk;
use pictl_protocol::methods::sessions::{Damage, SavedMessage};
use pictl_protocol::rpc::Error;

use super::session_file::SessionFile;
use crate::Agent;
use crate::sessions::{
    Folders, Header, Hit, Problems, Query, SavedFile, SessionReader, SessionStore, Summary, default_folder, entries,
};

pub struct Sessions;

impl SessionStore for Sessions {
    fn list(&self, disk: &Disk, folders: &Folders, all: bool, _: &Problems) -> Result<Vec<SavedFile>, Error> {
        let mut files = Vec::new();
        // Two projects may share a folder, and a folder may have two names.
        let mut seen = HashSet::new();
        for folder in std::iter::once(folders.project.clone()).chain(other_folders(disk, folders, all)?) {
            // Among several, a folder that hangs is passed over. It is named among the problems.
            let is_wanted = match disk.metadata(&folder) {
                Ok(found) if found.is_dir() => seen.insert(FileId::of(&found)),
                _ => !all && folder == folders.project,
            };
            if is_wanted {
                files.extend(session_files(disk, &folder)?);
            }
        }
        Ok(files)
    }

    fn at(&self, disk: &Disk, path: &Path, _: &str) -> Result<SavedFile, Error> {
        SavedFile::named(disk, Agent::Pi, Self, path)
    }
}

impl SessionReader for Sessions {
    fn header(&self, disk: &Disk, path: &Path) -> Result<Header, Damage> {
        SessionFile::open(disk, path).map_err(|_| Damage::Unreadable)?.header()
    }

    fn summarise(&self, disk: &Disk, path: &Path, summary: &mut Summary) -> io::Result<()> {
        let file = SessionFile::open(disk, path)?;
        let start = file.lines().advance_summary(summary)?;
        if let Some(name) = file.last_name(start)? {
            summary.name = Some(name).filter(|name| !name.is_empty());
        }
        if summary.name.is_none() && summary.label.is_none() {
            summary.label = file.last_label(start)?;
        }
        if summary.first_message.is_none() {
            summary.first_message = file.first_message(start)?;
        }
        Ok(())
    }

    fn search(&self, disk: &Disk, path: &Path, query: &Query, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>> {
        SessionFile::open(disk, path)?.search(query, buffer)
    }

    fn last_messages(&self, disk: &Disk, path: &Path, max_bytes: usize) -> io::Result<Vec<SavedMessage>> {
        SessionFile::open(disk, path)?.lines().last_messages(max_bytes)
    }
}

fn other_folders(disk: &Disk, folders: &Folders, all: bool) -> Result<Vec<PathBuf>, Error> {
    if all {
        return Ok(entries(disk, &folders.agent_dir.join("sessions"))?.iter().map(DirEntry::path).collect());
    }
    // A folder that the user has chosen holds the sessions of every project.
    if folders.project != default_folder(&folders.agent_dir, &folders.cwd) {
        return Ok(Vec::new());
    }
    Ok(folders.other_cwds.iter().map(|cwd| default_folder(&folders.agent_dir, cwd)).collect())
}

fn session_files(disk: &Disk, folder: &Path) -> Result<Vec<SavedFile>, Error> {
    let is_session = |entry: &&DirEntry| entry.path().extension().is_some_and(|ending| ending == "jsonl");
    let listed = |entry| SavedFile::listed(disk, Agent::Pi, Sessions, entry);
    Ok(entries(disk, folder)?.iter().filter(is_session).filter_map(listed).collect())
}
