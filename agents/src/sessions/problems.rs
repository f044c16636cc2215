//! What a request has passed over, so that no session is missing in silence.

use std::collections::BTreeMap;
use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use pictl_os::disk::Disk;

use super::unreadable_error;

/// An agent may have changed the format of thousands of files at once.
const MAX_NAMED: usize = 5;

#[derive(Default)]
pub struct Problems(Mutex<BTreeMap<PathBuf, io::Error>>);

impl Problems {
    pub fn note(&self, path: &Path, error: io::Error) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(path.into()).or_insert(error);
    }

    /// A folder that cannot be read has none.
    pub(crate) fn entries(&self, disk: &Disk, folder: &Path) -> Vec<DirEntry> {
        disk.entries(folder).map_err(|error| self.note(folder, error)).unwrap_or_default()
    }

    pub fn lines(&self) -> Vec<String> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let named = all.iter().take(MAX_NAMED).map(|(path, error)| unreadable_error(path, error).message);
        let more = all.len().saturating_sub(MAX_NAMED);
        named.chain((more > 0).then(|| format!("cannot read {more} more"))).collect()
    }
}
