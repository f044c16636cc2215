//! The files in `state/restore/`. Pis write the entries; only the notes are the daemon's.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use pictl_protocol::home::Home;
use pictl_protocol::methods::restore::{RestoreEntry, RestoreNote, VERSION};
use pictl_protocol::rpc::Error;

use crate::startup::FileId;
use crate::store::{self, StoreError};

pub struct Stored {
    pub key: String,
    pub entry: RestoreEntry,
    pub note: RestoreNote,
    path: PathBuf,
}

/// Every entry, or why it cannot be read.
pub fn read_all(home: &Home) -> Vec<Result<Stored, StoreError>> {
    let paths = fs::read_dir(home.restore()).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|end| end == "json")).collect();
    paths.sort();
    paths.into_iter().filter_map(|path| Stored::read(path).transpose()).collect()
}

/// The session files that entries name. An entry that cannot be read might name any, so it is an error.
pub fn remembered_sessions(home: &Home) -> Result<HashSet<FileId>, Error> {
    let all = read_all(home).into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(all.iter().filter_map(Stored::session).collect())
}

impl Stored {
    fn read(path: PathBuf) -> Result<Option<Self>, StoreError> {
        let Some(entry) = store::load::<RestoreEntry>(&path, VERSION)? else { return Ok(None) };
        let note = store::load::<RestoreNote>(&path.with_extension("note"), VERSION)?;
        let instance = entry.instance.clone();
        let blank = RestoreNote { v: VERSION, instance, pane_gone_at: None, closed_at: None, attempt: None };
        let note = note.filter(|note| note.instance == entry.instance).unwrap_or(blank);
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
