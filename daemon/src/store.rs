//! Reading and writing the files under `state/`. A write survives a crash or a power cut whole, or not at all.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::versioned::{self, LoadError};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
}

/// Reads a file whose `v` is at most `version`. Returns `None` if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>, StoreError> {
    Ok(versioned::load(path, version)?)
}

/// The `.json` files in a folder, in no order. A missing folder has none.
pub fn json_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect()
}

/// Replaces a file, making its folder if need be. Blocks until it is on the disk.
pub fn save(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    let json = serde_json::to_vec(value).map_err(|error| StoreError::Write(path.into(), error.into()))?;
    replace(path, json.as_slice())
}

/// The same for any content.
pub fn replace(path: &Path, mut content: impl Read) -> Result<(), StoreError> {
    let mut write = || {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        make_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        io::copy(&mut content, &mut file)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(folder)?.sync_all()
    };
    write().map_err(|error| StoreError::Write(path.into(), error))
}

/// A new folder's own name has to reach the disk too.
fn make_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let parent = folder.parent().ok_or(io::ErrorKind::InvalidInput)?;
    make_folder(parent)?;
    fs::create_dir_all(folder)?;
    File::open(parent)?.sync_all()
}

impl StoreError {
    pub fn problem(&self) -> Problem {
        let kind = match self {
            Self::Load(LoadError::Unreadable(..)) | Self::Write(..) => ProblemKind::Failed,
            Self::Load(LoadError::Damaged(..)) => ProblemKind::Broken,
            Self::Load(LoadError::Newer(..)) => ProblemKind::NewerVersion,
        };
        Problem::new(Source::State, kind, self)
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::new(ErrorKind::Storage, error)
    }
}
