//! The only way to a user's files and folders.

#![expect(clippy::disallowed_methods, reason = "each call here is watched")]

use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pictl_os::{FileId, is_shortage};
use rustix::fs::OFlags;
use tokio_util::sync::CancellationToken;
use walkdir::WalkDir;

use super::calls::{Call, Id, hang_error};

/// A call that takes longer hangs.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// A sync waits for all that other programs have written to the file.
const SYNC_TIME_LIMIT: Duration = Duration::from_secs(20);
const REMOVAL_TIME_LIMIT: Duration = Duration::from_secs(60);

/// Only a watched thread is ever lent one. A path that hangs gives an error of the kind `TimedOut`.
pub struct Disk(Arc<Job>);

/// An ordinary file that is open for reading. Each use of it is watched too.
pub struct UserFile {
    disk: Disk,
    path: PathBuf,
    file: File,
}

/// The entries below a folder. Stop at the first error, which may repeat without end.
pub struct Walk<'a> {
    disk: &'a Disk,
    root: &'a Path,
    entries: walkdir::IntoIter,
}

/// One run of some work, as its thread and its watcher share it.
pub(super) struct Job {
    pub id: Id,
    cancelled: CancellationToken,
    /// The paths on which an earlier run of the same work hung.
    avoided: Vec<PathBuf>,
    shortage: OnceLock<String>,
}

impl Job {
    pub fn new(cancelled: CancellationToken, avoided: &[PathBuf]) -> Arc<Self> {
        Arc::new(Self { id: Id::new(), cancelled, avoided: avoided.into(), shortage: OnceLock::new() })
    }

    /// All of its calls fail from now on.
    pub fn cancel(&self) {
        self.cancelled.cancel();
    }

    /// What the daemon had run out of, if a call failed for that reason.
    pub fn shortage(&self) -> Option<&str> {
        self.shortage.get().map(String::as_str)
    }
}

impl Disk {
    pub(super) fn new(job: &Arc<Job>) -> Self {
        Self(job.clone())
    }

    #[cfg(any(test, fuzzing))]
    pub fn unwatched() -> Self {
        Self(Job::new(CancellationToken::new(), &[]))
    }

    /// Makes one quick call on `path`, of a kind that has no method here.
    pub fn call<T>(&self, path: &Path, call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.call_within(TIME_LIMIT, path, call)
    }

    /// The same for a call that may take long on a sound disk.
    pub fn call_within<T>(&self, limit: Duration, path: &Path, call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        if self.0.cancelled.is_cancelled() {
            return Err(io::Error::other("the work was given up"));
        }
        if let Some(hung) = self.0.avoided.iter().find(|hung| path.starts_with(hung)) {
            return Err(hang_error(hung));
        }
        let _under_way = Call::begin(self.0.id, path, limit)?;
        call().inspect_err(|error| {
            if is_shortage(error) {
                self.0.shortage.get_or_init(|| error.to_string());
            }
        })
    }

    /// Follows a link.
    pub fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.call(path, || path.metadata())
    }

    /// The same, but a path that leads to nothing gives `None`.
    pub fn find(&self, path: &Path) -> io::Result<Option<Metadata>> {
        match self.metadata(path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            found => found.map(Some),
        }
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

    /// `root` and everything in it, following no link.
    pub fn walk<'a>(&'a self, root: &'a Path) -> Walk<'a> {
        Walk { disk: self, root, entries: WalkDir::new(root).follow_root_links(false).into_iter() }
    }

    /// Fails for anything but an ordinary file.
    pub fn open(&self, path: &Path) -> io::Result<UserFile> {
        // A pipe of that name must not block, nor a terminal become the daemon's own.
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
        let open = || {
            let file = File::options().read(true).custom_flags(flags).open(path)?;
            if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("not a regular file")) }
        };
        Ok(UserFile { file: self.call(path, open)?, disk: Self::new(&self.0), path: path.into() })
    }

    /// Its first `max_bytes`.
    pub fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        (&self.open(path)?).take(max_bytes).read_to_end(&mut content)?;
        Ok(content)
    }

    /// Makes the folders above it too.
    pub fn create_folder(&self, folder: &Path) -> io::Result<()> {
        self.call(folder, || fs::create_dir_all(folder))
    }

    /// Deletes all that is in it too.
    pub fn remove_folder(&self, folder: &Path) -> io::Result<()> {
        self.call_within(REMOVAL_TIME_LIMIT, folder, || fs::remove_dir_all(folder))
    }

    /// Names among the problems something that should be an ordinary file, until it is one or has gone.
    pub fn note_irregular(&self, path: &Path) {
        super::faults::note_irregular(path);
    }
}

impl pictl_git::Caller for Disk {
    fn is_waiting(&self) -> bool {
        !self.0.cancelled.is_cancelled()
    }

    fn call_on(&self, path: &Path, call: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()> {
        self.call(path, call)
    }

    fn check_answers(&self, folder: &Path) -> io::Result<()> {
        self.find(folder).map(drop)
    }
}

impl Iterator for Walk<'_> {
    type Item = io::Result<walkdir::DirEntry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.disk.call(self.root, || Ok(self.entries.next().transpose()?)).transpose()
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
