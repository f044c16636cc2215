//! Versioned JSON files under `state/`, which survive a crash or a power cut whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pictl_protocol::json;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::inert;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const MAX_BYTES: u64 = 64 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot read {0}: {1}")]
    Read(PathBuf, io::Error),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
    #[error("{0} is damaged ({1}); it is left as it is, so mend it or move it away")]
    Broken(PathBuf, serde_json::Error),
    #[error("{0} has version {1}, from a later release; it is left as it is, so upgrade pictl")]
    Newer(PathBuf, u32),
}

/// Reads a file whose `v` is at most `version`. `None` if there is none.
pub fn load<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>, StoreError> {
    #[derive(Deserialize)]
    struct Versioned {
        v: u32,
    }
    let mut content = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut content)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        outcome => outcome.map_err(|error| StoreError::Read(path.into(), error))?,
    };
    let broken = |error| StoreError::Broken(path.into(), error);
    match json::parse::<Versioned>(&content).map_err(broken)?.v {
        newer if newer > version => Err(StoreError::Newer(path.into(), newer)),
        _ => json::parse(&content).map(Some).map_err(broken),
    }
}

/// Replaces a file, making its folder if need be. Blocks until it is on the disk.
pub fn save(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    replace(path, &serde_json::to_vec(value).map_err(|error| StoreError::Write(path.into(), error.into()))?[..])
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
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    make_folder(parent)?;
    fs::create_dir_all(folder)?;
    File::open(parent)?.sync_all()
}

impl StoreError {
    pub fn problem(&self) -> Problem {
        let kind = match self {
            Self::Read(..) | Self::Write(..) => ProblemKind::Failed,
            Self::Broken(..) => ProblemKind::Broken,
            Self::Newer(..) => ProblemKind::NewerVersion,
        };
        Problem { source: Source::State, kind, message: inert(&self.to_string()).into_owned() }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::new(ErrorKind::Storage, error)
    }
}
