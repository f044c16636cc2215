//! Reading and writing the files under `state/`. A write survives a crash or a power cut whole, or not at all.

#![expect(clippy::disallowed_methods, reason = "these paths are in the home, or are written off the daemon's thread")]

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pictl_os::FileId;
use pictl_os::atomic_file::{self, Owner};
use pictl_protocol::file;
use pictl_protocol::home::Home;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::versioned::{self, LoadError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

/// A temporary file of a Pi or of `pictl` that is older than this will never be finished.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// The depth of `profiles/NAME/handoffs/FILE` in `state/`.
const MAX_DEPTH: usize = 4;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("cannot write {0}: {1}; {advice}", advice = file::advice(.1))]
    Write(PathBuf, io::Error),
}

/// What was read of several files.
pub struct Loaded<T> {
    pub items: Vec<T>,
    /// Why each of the others cannot be used, by its file's name without the ending.
    pub unreadable: BTreeMap<String, StoreError>,
}

/// Differs after any change to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    file: FileId,
    size: u64,
    changed_at: (i64, i64),
}

/// Reads a file whose `v` is at most `version`. Returns `None` if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>, StoreError> {
    Ok(versioned::load(path, version)?)
}

/// Reads each file with `read`. One that cannot be used hides no other.
///
/// A lack of descriptors or memory fails the whole, since what was left out would seem not to exist.
pub fn load_each<T>(
    paths: impl IntoIterator<Item = PathBuf>,
    read: impl Fn(&Path) -> Result<Option<T>, StoreError>,
) -> Result<Loaded<T>, StoreError> {
    let mut loaded = Loaded { items: Vec::new(), unreadable: BTreeMap::new() };
    for path in paths {
        match read(&path) {
            Ok(item) => loaded.items.extend(item),
            Err(error) if error.is_shortage() => return Err(error),
            Err(error) => {
                loaded.unreadable.insert(key_of(&path), error);
            }
        }
    }
    Ok(loaded)
}

/// A file's name without its ending.
pub fn key_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Replaces a file, making its folder if need be. Blocks until it is on the disk.
pub fn save(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    let json = serde_json::to_vec(value).map_err(|error| StoreError::Write(path.into(), error.into()))?;
    replace(path, json.as_slice())
}

/// Replaces a file with any content, as [`save`] does with JSON.
pub fn replace(path: &Path, content: impl Read) -> Result<(), StoreError> {
    atomic_file::write(path, content, Owner::Daemon).map_err(|error| StoreError::Write(path.into(), error))
}

/// Removes the files that a killed writer has left half done. No write of this daemon may have begun.
pub fn remove_leftovers(home: &Home) {
    let is_abandoned =
        |found: Metadata| found.modified().is_ok_and(|at| at.elapsed().unwrap_or_default() > ABANDONED_AFTER);
    let at_top = WalkDir::new(home.root()).max_depth(1);
    let in_state = WalkDir::new(home.state()).max_depth(MAX_DEPTH);
    for entry in at_top.into_iter().chain(in_state).flatten().filter(|entry| entry.file_type().is_file()) {
        let owner = Owner::of_draft(&entry.file_name().to_string_lossy());
        let is_anothers = owner.is_some() && entry.path().starts_with(home.state());
        if owner == Some(Owner::Daemon) || is_anothers && entry.metadata().is_ok_and(is_abandoned) {
            // The next daemon tries again.
            let _ = fs::remove_file(entry.path());
        }
    }
}

impl<T> Loaded<T> {
    pub fn problems(&self) -> BTreeMap<String, Problem> {
        self.unreadable.iter().map(|(key, error)| (key.clone(), error.problem())).collect()
    }
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        Self { file: FileId::of(file), size: file.len(), changed_at: (file.ctime(), file.ctime_nsec()) }
    }
}

impl StoreError {
    /// Whether the machine has run out of something, so that the same will succeed later.
    pub fn is_shortage(&self) -> bool {
        match self {
            Self::Load(LoadError::Unreadable(_, error)) => file::is_shortage(error),
            Self::Write(_, error) => file::is_shortage(error) || file::is_disk_full(error),
            Self::Load(_) => false,
        }
    }

    pub fn problem(&self) -> Problem {
        let (kind, path) = match self {
            Self::Load(LoadError::Unreadable(path, _)) | Self::Write(path, _) => (ProblemKind::Failed, path),
            Self::Load(LoadError::Damaged(path, _)) => (ProblemKind::Broken, path),
            Self::Load(LoadError::Newer(path, _)) => (ProblemKind::NewerVersion, path),
        };
        Problem::new(Source::State, kind, self).at(path)
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::new(ErrorKind::Storage, error)
    }
}
