//! The seam between the daemon, which orders, pages and remembers saved sessions, and each agent's own format.

mod folders;
pub(crate) mod lines;
mod places;
mod problems;
mod query;
mod shared_server;

use std::fs::{DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use pictl_os::FileId;
use pictl_os::disk::Disk;
use pictl_protocol::methods::sessions::{Damage, SavedMessage};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use serde::Deserialize;

pub(crate) use self::folders::default_folder;
pub use self::folders::{Folders, absolute, agent_dir, known_agent, store_of};
pub use self::places::{place_at_set_up, places};
pub use self::problems::Problems;
pub use self::query::{Hit, Query};
use crate::{Agent, pi};

/// Finds one agent's saved sessions, and changes none. Each method blocks, and reaches a file only through the `Disk`.
pub trait SessionStore: Sync {
    /// The sessions that may be of the projects in `folders`, or of `all`. What is passed over goes in `problems`.
    fn list(&self, disk: &Disk, folders: &Folders, all: bool, problems: &Problems) -> Result<Vec<SavedFile>, Error>;
    /// The session in the file `path`. Only a file that has several needs the `id`.
    fn at(&self, disk: &Disk, path: &Path, id: &str) -> Result<SavedFile, Error>;
}

/// Reads one session, which is in the file `path`.
pub trait SessionReader: Send + Sync {
    fn header(&self, disk: &Disk, path: &Path) -> Result<Header, Damage>;
    /// Adds to `summary` what has been written since its bookmark.
    fn summarise(&self, disk: &Disk, path: &Path, summary: &mut Summary) -> io::Result<()>;
    /// The first thing said that matches; else whether a name may. `buffer` is only for reuse.
    fn search(&self, disk: &Disk, path: &Path, query: &Query, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>>;
    /// What was last said, oldest first. Of a longer text, it has `…` and the last `max_bytes`.
    fn last_messages(&self, disk: &Disk, path: &Path, max_bytes: usize) -> io::Result<Vec<SavedMessage>>;
}

/// A saved session, as far as a listing tells.
pub struct SavedFile {
    pub agent: Agent,
    pub reader: Arc<dyn SessionReader>,
    pub path: PathBuf,
    pub id: FileId,
    /// What its agent calls it. Empty for an agent that knows a session by its file.
    pub session_id: String,
    /// Its name, if the agent keeps that apart from the conversation.
    pub name: Option<String>,
    pub size: u64,
    pub modified: SystemTime,
}

/// What a session says of itself at its start.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub id: String,
    /// UTC, in ISO 8601: later sorts after earlier.
    #[serde(default)]
    pub timestamp: String,
    pub cwd: Option<String>,
    pub parent_session: Option<String>,
    /// It is a subagent's, has been archived or deleted, or has nothing said in it.
    #[serde(skip)]
    pub is_unlisted: bool,
    /// The only major release of its agent that has it.
    #[serde(skip)]
    pub release: Option<u64>,
    /// The next major release has yet to take over the sessions of that one.
    #[serde(skip)]
    pub awaits_takeover: bool,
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

/// The sessions that may be of the agents and projects in `folders`, or of `all` projects; last changed first.
pub fn list(disk: &Disk, folders: &Folders, all: bool, problems: &Problems) -> Result<Vec<SavedFile>, Error> {
    let mut files = Vec::new();
    for store in folders.agents().map(Agent::sessions) {
        files.extend(store.list(disk, folders, all, problems)?);
    }
    files.sort_unstable_by(|a, b| (b.modified, &b.path, &b.session_id).cmp(&(a.modified, &a.path, &a.session_id)));
    Ok(files)
}

/// The session with this id, listed or not, of the one agent in `folders`.
pub fn with_id(disk: &Disk, folders: &Folders, id: &str) -> Result<SavedFile, Error> {
    let problems = Problems::default();
    let has_it = |file: &SavedFile| match file.session_id.as_str() {
        "" => file.header(disk).is_ok_and(|header| header.id == id),
        own => own == id,
    };
    let found = list(disk, folders, true, &problems)?.into_iter().find(has_it);
    found.ok_or_else(|| match problems.lines().into_iter().next() {
        Some(problem) => Error::new(ErrorKind::Storage, problem),
        None => Error::new(ErrorKind::NotFound, format!("no session {:.80} is saved", sanitize(id))),
    })
}

impl SavedFile {
    /// A file of Pi's that a caller has named.
    pub fn at(disk: &Disk, path: &Path) -> Result<Self, Error> {
        pi::Sessions.at(disk, path, "")
    }

    pub fn header(&self, disk: &Disk) -> Result<Header, Damage> {
        self.reader.header(disk, &self.path)
    }

    pub fn search(&self, disk: &Disk, query: &Query, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>> {
        let is_named = || self.name.as_ref().is_some_and(|name| query.matches(name));
        Ok(self.reader.search(disk, &self.path, query, buffer)?.or_else(|| is_named().then_some(Hit::Name)))
    }

    pub fn last_messages(&self, disk: &Disk, max_bytes: usize) -> Result<Vec<SavedMessage>, Error> {
        self.reader.last_messages(disk, &self.path, max_bytes).map_err(|error| unreadable_error(&self.path, &error))
    }

    pub(crate) fn named(
        disk: &Disk,
        agent: Agent,
        reader: impl SessionReader + 'static,
        path: &Path,
    ) -> Result<Self, Error> {
        let not_found = |message: String| Error::new(ErrorKind::NotFound, sanitize(&message));
        let found = disk.find(path).map_err(|error| unreadable_error(path, &error))?;
        let found = found.ok_or_else(|| not_found(format!("there is no file {}", path.display())))?;
        let file = Self::of(agent, reader, path.into(), &found);
        file.ok_or_else(|| not_found(format!("{} is not a regular file", path.display())))
    }

    /// A folder's entry, if it is an ordinary file.
    pub(crate) fn listed(
        disk: &Disk,
        agent: Agent,
        reader: impl SessionReader + 'static,
        entry: &DirEntry,
    ) -> Option<Self> {
        let (path, found) = (entry.path(), disk.entry_metadata(entry).ok()?);
        if !found.is_file() {
            disk.note_irregular(&path);
        }
        Self::of(agent, reader, path, &found)
    }

    pub(crate) fn of(
        agent: Agent,
        reader: impl SessionReader + 'static,
        path: PathBuf,
        found: &Metadata,
    ) -> Option<Self> {
        let modified = found.modified().ok().filter(|_| found.is_file())?;
        let (reader, id, size) = (Arc::new(reader), FileId::of(found), found.len());
        Some(Self { agent, reader, path, id, session_id: String::new(), name: None, size, modified })
    }
}

/// The error for a format that this release does not know.
pub(crate) fn unrecognised() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, Damage::Unrecognised)
}

pub fn damage_of(error: &io::Error) -> Damage {
    error.get_ref().and_then(|cause| cause.downcast_ref()).copied().unwrap_or(Damage::Unreadable)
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
