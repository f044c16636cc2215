//! The files in `state/restore/`. Pis write the entries; only the notes are the daemon's.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use pictl_protocol::home::Home;
use pictl_protocol::restore::{RestoreEntry, RestoreNote, VERSION};
use pictl_protocol::rpc::Error;

use crate::store::{self, StoreError};
use pictl_os::FileId;

/// An entry with its note.
#[derive(Clone)]
pub struct StoredEntry {
    pub key: String,
    pub entry: RestoreEntry,
    pub note: RestoreNote,
    path: PathBuf,
}

/// Every entry, or why it cannot be read.
pub fn read_all(home: &Home) -> Vec<Result<StoredEntry, StoreError>> {
    let mut paths = store::json_files(&home.restore());
    paths.sort();
    paths.into_iter().filter_map(|path| StoredEntry::read(path).transpose()).collect()
}

/// The session files that entries name. An entry that cannot be read might name any, so it is an error.
pub fn remembered_sessions(home: &Home) -> Result<HashSet<FileId>, Error> {
    let all = read_all(home).into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(all.iter().filter_map(StoredEntry::session).collect())
}

impl StoredEntry {
    fn read(path: PathBuf) -> Result<Option<Self>, StoreError> {
        let Some(entry) = store::load::<RestoreEntry>(&path, VERSION)? else { return Ok(None) };
        // A note is about one Pi, and no longer applies once another has written the entry.
        let note = match store::load::<RestoreNote>(&path.with_extension("note"), VERSION)? {
            Some(note) if note.instance == entry.instance => note,
            _ => RestoreNote {
                v: VERSION,
                instance: entry.instance.clone(),
                pane_gone_at: None,
                closed_at: None,
                attempt: None,
            },
        };
        let key = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Some(Self { key, entry, note, path }))
    }

    pub fn session(&self) -> Option<FileId> {
        FileId::at(Path::new(&self.entry.session_file))
    }

    pub fn save_note(&self) -> Result<(), StoreError> {
        store::save(&self.path.with_extension("note"), &self.note)
    }

    pub fn forget(&self) -> Result<(), StoreError> {
        let _ = fs::remove_file(self.path.with_extension("note"));
        fs::remove_file(&self.path).map_err(|error| StoreError::Write(self.path.clone(), error))
    }
}
