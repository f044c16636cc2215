//! Reading and writing the files under `state/`. A write survives a crash or a power cut whole, or not at all.

#![expect(clippy::disallowed_methods, reason = "these paths are in the home, or are written off the daemon's thread")]

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use pictl_os::FileId;
use pictl_protocol::file;
use pictl_protocol::home::Home;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::versioned::{self, LoadError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

/// A file that the daemon is still writing has this name, with some random characters after it.
const TEMPORARY_PREFIX: &str = ".tmp";
const RANDOM_CHARS: usize = 6;
/// A temporary file of a Pi or of `pictl` that is older than this will never be finished.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// That of `profiles/NAME/handoffs/FILE` in `state/`.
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

/// The same for any content.
pub fn replace(path: &Path, mut content: impl Read) -> Result<(), StoreError> {
    let mut write = || {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        make_folder(folder)?;
        // These two are opened first, so that a lack of descriptors cannot fail a write that has taken effect.
        let open_folder = File::open(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .rand_bytes(RANDOM_CHARS)
            .make_in(folder, create_private)?;
        io::copy(&mut content, file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        open_folder.sync_all()
    };
    write().map_err(|error| StoreError::Write(path.into(), error))
}

/// Removes the files that a killed writer has left half done. No write of this daemon may have begun.
pub fn remove_leftovers(home: &Home) {
    let is_abandoned =
        |found: Metadata| found.modified().is_ok_and(|at| at.elapsed().unwrap_or_default() > ABANDONED_AFTER);
    let at_top = WalkDir::new(home.root()).max_depth(1);
    let in_state = WalkDir::new(home.state()).max_depth(MAX_DEPTH);
    for entry in at_top.into_iter().chain(in_state).flatten().filter(|entry| entry.file_type().is_file()) {
        let name = entry.file_name().to_string_lossy();
        let is_ours = name.strip_prefix(TEMPORARY_PREFIX).is_some_and(|rest| rest.len() == RANDOM_CHARS);
        let is_anothers = name.ends_with(".tmp") && entry.path().starts_with(home.state());
        if is_ours || is_anothers && entry.metadata().is_ok_and(is_abandoned) {
            // The next daemon tries again.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// The library's own way to create it would hide the error's number, by which a shortage is known.
fn create_private(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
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
