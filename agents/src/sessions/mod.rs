//! The seam between the daemon, which orders, pages and remembers saved sessions, and each agent's own format.

mod folders;
mod query;

use std::fs::{DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pictl_os::FileId;
use pictl_os::disk::Disk;
use pictl_protocol::methods::sessions::{Damage, SavedMessage};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use serde::Deserialize;

pub(crate) use self::folders::default_folder;
pub use self::folders::{Folders, absolute, agent_dir};
pub use self::query::{Hit, Query};
use crate::{Agent, pi};

/// Reads one agent's saved sessions, and changes none. Each method blocks, and reaches a file only through the `Disk`.
pub trait SessionStore: Sync {
    /// The sessions that may be of the projects in `folders`, or of `all`. None is opened.
    fn list(&self, disk: &Disk, folders: &Folders, all: bool) -> Result<Vec<SavedFile>, Error>;
    fn header(&self, disk: &Disk, path: &Path) -> Result<Header, Damage>;
    /// Adds to `summary` what has been written since its bookmark.
    fn summarise(&self, disk: &Disk, path: &Path, summary: &mut Summary) -> io::Result<()>;
    /// The first thing said that matches; else whether a name may. `buffer` is only for reuse.
    fn search(&self, disk: &Disk, path: &Path, query: &Query, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>>;
    /// What was last said, oldest first. Of a longer text, it has `…` and the last `max_bytes`.
    fn last_messages(&self, disk: &Disk, path: &Path, max_bytes: usize) -> io::Result<Vec<SavedMessage>>;
}

/// A saved session's file, as `stat` describes it.
pub struct SavedFile {
    pub store: &'static dyn SessionStore,
    pub path: PathBuf,
    pub id: FileId,
    pub size: u64,
    pub modified: SystemTime,
}

/// What a session says of itself at its start.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub id: String,
    /// UTC, in ISO 8601: later sorts after earlier.
    #[serde(default)]
    pub timestamp: String,
    pub cwd: Option<String>,
    pub parent_session: Option<String>,
}

/// What a list shows of a session.
#[derive(Clone, Default)]
pub struct Summary {
    pub name: Option<String>,
    pub label: Option<String>,
    pub first_message: Option<String>,
    pub bookmark: Bookmark,
}

/// How far a file has been read that is usually only appended to.
#[derive(Clone, Copy, Default)]
pub struct Bookmark {
    /// The start of the last line, which may be unfinished.
    pub(crate) end: u64,
    /// A hash of the bytes just before that. If they differ, the file has been rewritten.
    pub(crate) tail: u64,
}

/// Every agent's sessions that may be of the projects in `folders`, or of `all`; last changed first.
pub fn list(disk: &Disk, folders: &Folders, all: bool) -> Result<Vec<SavedFile>, Error> {
    let mut files = Vec::new();
    for store in Agent::ALL.iter().filter_map(|agent| agent.about().sessions) {
        files.extend(store.list(disk, folders, all)?);
    }
    files.sort_unstable_by(|a, b| (b.modified, &b.path).cmp(&(a.modified, &a.path)));
    Ok(files)
}

impl SavedFile {
    /// A file that a caller has named. The protocol names only Pi's sessions by their paths.
    pub fn at(disk: &Disk, path: &Path) -> Result<Self, Error> {
        let not_found = |message: String| Error::new(ErrorKind::NotFound, sanitize(&message));
        let found = disk.find(path).map_err(|error| unreadable_error(path, &error))?;
        let found = found.ok_or_else(|| not_found(format!("there is no file {}", path.display())))?;
        let file = Self::of(&pi::Sessions, path.into(), &found);
        file.ok_or_else(|| not_found(format!("{} is not a regular file", path.display())))
    }

    pub fn header(&self, disk: &Disk) -> Result<Header, Damage> {
        self.store.header(disk, &self.path)
    }

    pub(crate) fn of(store: &'static dyn SessionStore, path: PathBuf, found: &Metadata) -> Option<Self> {
        let modified = found.modified().ok().filter(|_| found.is_file())?;
        Some(Self { store, path, id: FileId::of(found), size: found.len(), modified })
    }
}

/// A folder's entries. One that does not exist has none.
pub fn entries(disk: &Disk, folder: &Path) -> Result<Vec<DirEntry>, Error> {
    disk.entries(folder).map_err(|error| unreadable_error(folder, &error))
}

pub fn unreadable_error(path: &Path, error: &io::Error) -> Error {
    let message = match error.kind() {
        // It names the path that hangs.
        io::ErrorKind::TimedOut => error.to_string(),
        _ => format!("cannot read {}: {error}", path.display()),
    };
    Error::new(ErrorKind::Storage, sanitize(&message))
}

/// The answer to a request for a session that is damaged.
pub fn damaged_session_error(path: &Path, damage: Damage) -> Error {
    let message = format!("{} cannot be resumed: {damage}. It is left as it is", path.display());
    Error::new(ErrorKind::Refused, sanitize(&message))
}
