//! Calls on a user's files and folders, which may be on a mount that hangs. The daemon has no other way to them.

use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::OFlags;
pub use walkdir::DirEntry as WalkedEntry;
use walkdir::WalkDir;

use crate::FileId;

/// A call that takes longer hangs.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// A sync waits for all that other programs have written to the file.
const SYNC_TIME_LIMIT: Duration = Duration::from_secs(20);
const REMOVAL_TIME_LIMIT: Duration = Duration::from_secs(60);

/// Makes calls on a user's paths. If it is watched, a path that hangs gives an error of the kind `TimedOut`.
#[derive(Clone)]
pub struct Disk(Option<Arc<dyn Watcher>>);

/// Whoever keeps a call that hangs from holding up other work.
pub trait Watcher: Send + Sync {
    /// False once the work has been given up.
    fn is_waiting(&self) -> bool;
    /// Makes `call`, unless `path` is known to hang. A call that outlasts `limit` counts as hung.
    fn watch(&self, limit: Duration, path: &Path, call: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()>;
    fn note_irregular(&self, path: &Path);
}

/// An ordinary file that is open for reading. Each use of it is watched too.
pub struct UserFile {
    disk: Disk,
    path: PathBuf,
    file: File,
}

impl Disk {
    pub fn watched_by(watcher: Arc<dyn Watcher>) -> Self {
        Self(Some(watcher))
    }

    /// A disk for a command, which its user can interrupt, and for tests.
    pub fn unwatched() -> Self {
        Self(None)
    }

    pub fn is_waiting(&self) -> bool {
        self.0.as_ref().is_none_or(|watcher| watcher.is_waiting())
    }

    /// Fails if `folder` hangs. With no watcher it does nothing, because the look itself would hang.
    pub fn check_answers(&self, folder: &Path) -> io::Result<()> {
        self.0.as_ref().map_or(Ok(()), |_| self.find(folder).map(drop))
    }

    /// Makes one quick call on `path`, of a kind that has no method here.
    pub fn call<T>(&self, path: &Path, call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.call_within(TIME_LIMIT, path, call)
    }

    /// Makes a call that may take long on a sound disk.
    pub fn call_within<T>(&self, limit: Duration, path: &Path, call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let Some(watcher) = &self.0 else { return call() };
        let (mut call, mut result) = (Some(call), None);
        if watcher.is_waiting() {
            watcher.watch(limit, path, &mut || call.take().map_or(Ok(()), |call| call().map(|v| result = Some(v))))?;
        }
        result.ok_or_else(|| io::Error::other("the work was given up"))
    }

    /// Follows a link.
    pub fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.call(path, || path.metadata())
    }

    /// Follows a link. A path that leads to nothing gives `None`.
    pub fn find(&self, path: &Path) -> io::Result<Option<Metadata>> {
        unless_missing(self.metadata(path))
    }

    pub fn exists(&self, path: &Path) -> io::Result<bool> {
        Ok(self.find(path)?.is_some())
    }

    pub fn file_id(&self, path: &Path) -> Option<FileId> {
        self.metadata(path).ok().as_ref().map(FileId::of)
    }

    /// Does not follow a link.
    pub fn symlink_metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.call(path, || path.symlink_metadata())
    }

    /// Does not follow a link. A path that leads to nothing gives `None`.
    pub fn find_entry(&self, path: &Path) -> io::Result<Option<Metadata>> {
        unless_missing(self.symlink_metadata(path))
    }

    /// Follows a link. For another entry it is quicker than [`metadata`](Self::metadata).
    pub fn entry_metadata(&self, entry: &DirEntry) -> io::Result<Metadata> {
        let path = entry.path();
        self.call(&path, || if entry.file_type()?.is_symlink() { path.metadata() } else { entry.metadata() })
    }

    pub fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.call(path, || path.canonicalize())
    }

    /// A folder that does not exist has none.
    pub fn entries(&self, folder: &Path) -> io::Result<Vec<DirEntry>> {
        let mut entries = match self.call(folder, || fs::read_dir(folder)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        std::iter::from_fn(|| self.call(folder, || entries.next().transpose()).transpose()).collect()
    }

    /// Visits `root` and all below it, following no link. `visit` says whether to look into a folder.
    pub fn walk<E: From<io::Error>>(
        &self,
        root: &Path,
        mut visit: impl FnMut(&WalkedEntry) -> Result<bool, E>,
    ) -> Result<(), E> {
        let mut entries = WalkDir::new(root).follow_root_links(false).into_iter();
        while let Some(entry) = self.call(root, || Ok(entries.next().transpose()?))? {
            if !visit(&entry)? && entry.file_type().is_dir() {
                entries.skip_current_dir();
            }
        }
        Ok(())
    }

    /// Fails for anything but an ordinary file.
    pub fn open(&self, path: &Path) -> io::Result<UserFile> {
        // A pipe of that name must not block, nor a terminal become the daemon's own.
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
        let open = || {
            let file = File::options().read(true).custom_flags(flags).open(path)?;
            if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("not a regular file")) }
        };
        Ok(UserFile { file: self.call(path, open)?, disk: self.clone(), path: path.into() })
    }

    /// The first `max_bytes` of a file.
    pub fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        (&self.open(path)?).take(max_bytes).read_to_end(&mut content)?;
        Ok(content)
    }

    /// Makes the missing folders above `folder` too.
    pub fn create_folder(&self, folder: &Path) -> io::Result<()> {
        self.call(folder, || fs::create_dir_all(folder))
    }

    /// Deletes `folder` with all that is in it.
    pub fn remove_folder(&self, folder: &Path) -> io::Result<()> {
        self.call_within(REMOVAL_TIME_LIMIT, folder, || fs::remove_dir_all(folder))
    }

    /// Names among the problems something that should be an ordinary file, until it is one or has gone.
    pub fn note_irregular(&self, path: &Path) {
        self.0.iter().for_each(|watcher| watcher.note_irregular(path));
    }
}

fn unless_missing(found: io::Result<Metadata>) -> io::Result<Option<Metadata>> {
    match found {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        found => found.map(Some),
    }
}

impl UserFile {
    pub fn metadata(&self) -> io::Result<Metadata> {
        self.disk.call(&self.path, || self.file.metadata())
    }

    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.disk.call(&self.path, || self.file.read_at(buffer, offset))
    }

    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.disk.call(&self.path, || self.file.read_exact_at(buffer, offset))
    }

    pub fn sync_all(&self) -> io::Result<()> {
        self.disk.call_within(SYNC_TIME_LIMIT, &self.path, || self.file.sync_all())
    }
}

impl Read for &UserFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.disk.call(&self.path, || (&self.file).read(buffer))
    }
}

impl Seek for &UserFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        (&self.file).seek(position)
    }
}
