//! The files in `state/restore/`. Agents write the entries; only the notes are the daemon's.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use pictl_agents::about;
use pictl_os::FileId;
use pictl_protocol::home::Home;
use pictl_protocol::restore::{RestoreEntry, RestoreNote, VERSION};
use pictl_protocol::rpc::Error;
use pictl_protocol::versioned::{self, LoadError};

use crate::blocking::Disk;
use crate::store::{self, Loaded, StoreError, key_of};

/// An entry with its note.
#[derive(Clone)]
pub struct StoredEntry {
    pub key: String,
    pub entry: RestoreEntry,
    pub note: RestoreNote,
    /// The session's file, unless that is missing.
    pub session: Option<FileId>,
    path: PathBuf,
}

/// Every entry whose key starts with `key`, or why it cannot be read.
pub fn read(disk: &Disk, home: &Home, key: &str) -> Result<Loaded<StoredEntry>, StoreError> {
    let mut paths = versioned::json_files(&home.restore())?;
    paths.retain(|path| key_of(path).starts_with(key));
    store::load_each(paths, |path| StoredEntry::read(disk, path))
}

/// Whether the entry with this whole key is there, and cannot be used.
pub fn is_unreadable(disk: &Disk, home: &Home, key: &str) -> bool {
    StoredEntry::read(disk, &home.restore().join(format!("{key}.json"))).is_err()
}

/// The session files that entries name. An entry that cannot be read might name any, so it is an error.
pub fn remembered_sessions(disk: &Disk, home: &Home) -> Result<HashSet<FileId>, Error> {
    let Loaded { items, mut unreadable } = read(disk, home, "")?;
    match unreadable.pop_first() {
        Some((_, error)) => Err(error.into()),
        None => Ok(items.iter().filter_map(|stored| stored.session).collect()),
    }
}

impl StoredEntry {
    fn read(disk: &Disk, path: &Path) -> Result<Option<Self>, StoreError> {
        let Some(entry) = store::load::<RestoreEntry>(path, VERSION)? else { return Ok(None) };
        // A note is about one agent, and no longer applies once another has written the entry.
        let note = match read_note(&path.with_extension("note"))? {
            Some(note) if note.instance == entry.instance => note,
            _ => RestoreNote { v: VERSION, instance: entry.instance.clone(), ..RestoreNote::default() },
        };
        let session = disk.file_id(Path::new(&entry.session_file));
        Ok(Some(Self { key: key_of(path), entry, note, session, path: path.into() }))
    }

    /// False if its session's file is missing.
    pub fn has_session(&self) -> bool {
        self.session.is_some() || self.entry.session_file.is_empty() && !about(&self.entry.kind()).claims_session_files
    }

    pub fn save_note(&self) -> Result<(), StoreError> {
        store::save(&self.path.with_extension("note"), &self.note)
    }

    #[expect(clippy::disallowed_methods, reason = "these paths are in the home")]
    pub fn forget(&self) -> Result<(), StoreError> {
        let _ = fs::remove_file(self.path.with_extension("note"));
        fs::remove_file(&self.path).map_err(|error| StoreError::Write(self.path.clone(), error))
    }
}

/// A damaged note is passed over. It holds nothing of the user's, and must not hide its entry.
fn read_note(path: &Path) -> Result<Option<RestoreNote>, StoreError> {
    match store::load(path, VERSION) {
        Err(StoreError::Load(LoadError::Damaged(..))) => Ok(None),
        loaded => loaded,
    }
}
