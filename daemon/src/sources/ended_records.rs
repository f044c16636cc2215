//! The files in `state/ended/`: the last record of each agent that has ended, until the history has it.

#![expect(clippy::disallowed_methods, reason = "these paths are in the home")]

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use pictl_protocol::problem::Problem;
use pictl_protocol::record::{Record, VERSION};
use pictl_protocol::time::Timestamp;
use pictl_protocol::versioned;

use crate::store::{self, StoreError};

pub struct EndedRecord {
    pub record: Record,
    /// Its last heartbeat.
    pub touched_at: Timestamp,
    path: PathBuf,
}

/// Without the folder, an ended record is deleted instead.
pub fn make_folder(folder: &Path) {
    let _ = DirBuilder::new().mode(0o700).create(folder);
}

/// The records, and the problem of each other file by its name. It blocks.
pub fn read_all(folder: &Path) -> (Vec<EndedRecord>, BTreeMap<String, Problem>) {
    let read = |path: &Path| {
        let touched_at = path.metadata().and_then(|file| file.modified()).map(Timestamp::from).unwrap_or_default();
        Ok(store::load(path, VERSION)?.map(|record| EndedRecord { record, touched_at, path: path.into() }))
    };
    make_folder(folder);
    match versioned::json_files(folder).map_err(StoreError::from).and_then(|paths| store::load_each(paths, read)) {
        Ok(loaded) => {
            let problems = loaded.problems();
            (loaded.items, problems)
        }
        Err(error) => (Vec::new(), [(String::new(), error.problem())].into()),
    }
}

impl EndedRecord {
    /// One that stays is read again, which does no harm.
    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }
}
