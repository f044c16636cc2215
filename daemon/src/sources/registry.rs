//! The files in `live/`.

#![expect(clippy::disallowed_methods, reason = "these paths are in the home")]

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use pictl_os::is_shortage;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::record::{MAX_BYTES, Record, RecordError};
use pictl_protocol::time::Timestamp;
use rustix::fs::OFlags;

/// How coarse a file's times are, and how coarse where they are whole seconds.
const TIME_STEP: Duration = Duration::from_millis(20);
const WHOLE_SECONDS_STEP: Duration = Duration::from_secs(2);

/// The `live/` directory.
pub struct Registry(pub PathBuf);

/// A file as it was found.
pub struct RecordFile {
    pub version: Option<Version>,
    pub heartbeat: Timestamp,
    pub record: Result<Record, Fault>,
}

/// Why a record, or the directory, cannot be used.
pub struct Fault {
    pub problem: Problem,
    /// The daemon was out of descriptors or memory.
    pub is_shortage: bool,
}

/// Tells a file from each one that replaces it. An inode alone does not, for it is soon used again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version {
    inode: u64,
    time: SystemTime,
}

/// Whether a file of this name is a record, rather than one still being written.
pub fn is_record_name(name: &OsStr) -> bool {
    name.as_bytes().ends_with(b".json") && !name.as_bytes().starts_with(b".")
}

impl Registry {
    /// Changes whenever a record is made, replaced or removed.
    pub fn version(&self) -> Option<Version> {
        let found = self.0.metadata().ok()?;
        Version::new(&found, found.modified().ok()?)
    }

    pub fn version_of(&self, name: &OsStr) -> Option<Version> {
        Version::of_record(&self.0.join(name).symlink_metadata().ok()?)
    }

    /// Each record's version, by name. A missing directory has none.
    pub fn list(&self) -> Result<HashMap<OsString, Option<Version>>, Fault> {
        match fs::read_dir(&self.0) {
            Ok(entries) => {
                let files = entries.flatten().map(|entry| (entry.file_name(), entry));
                let records = files.filter(|(name, _)| is_record_name(name));
                let version = |entry: fs::DirEntry| Version::of_record(&entry.metadata().ok()?);
                Ok(records.map(|(name, entry)| (name, version(entry))).collect())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(HashMap::new()),
            Err(error) => Err(self.unreadable("".as_ref(), &error)),
        }
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &OsStr) -> Option<RecordFile> {
        let found = self.0.join(name).symlink_metadata().ok()?;
        let refuse = |kind, cause: &str| Err(Fault { problem: self.problem(name, kind, cause), is_shortage: false });
        let record = if !found.is_file() {
            refuse(ProblemKind::NotRegular, "is not a regular file; delete it")
        } else if found.len() > MAX_BYTES {
            refuse(ProblemKind::TooLarge, "is over the limit of 64 KiB; fix its writer, or delete it")
        } else {
            match self.content(name, found.len()).map(|content| Record::parse(&content)) {
                Ok(Ok(record)) => Ok(record),
                Ok(Err(error @ RecordError::Newer(_))) => refuse(ProblemKind::NewerVersion, &error.to_string()),
                Ok(Err(error @ RecordError::Broken(_))) => refuse(ProblemKind::Broken, &error.to_string()),
                Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
                Err(error) => Err(self.unreadable(name, &error)),
            }
        };
        Some(RecordFile { version: Version::of_record(&found), heartbeat: modified(&found), record })
    }

    pub fn heartbeat(&self, name: &OsStr) -> Option<Timestamp> {
        self.0.join(name).symlink_metadata().ok().as_ref().map(modified)
    }

    pub fn remove(&self, name: &OsStr) {
        tracing::debug!(?name, "removing the record of a process that is gone");
        let _ = fs::remove_file(self.0.join(name));
    }

    /// Leaves the record of a process that is known to have ended in `folder`, for the history.
    pub fn retire(&self, name: &OsStr, folder: &Path) {
        if fs::rename(self.0.join(name), folder.join(name)).is_err() {
            self.remove(name);
        }
        // A plugin that is killed in the middle of a write leaves its draft.
        self.remove(Path::new(&format!(".{}", name.display())).with_extension("tmp").as_os_str());
    }

    pub fn problem(&self, name: &OsStr, kind: ProblemKind, cause: &str) -> Problem {
        Problem::new(Source::Registry, kind, format!("{} {cause:.300}", self.0.join(name).display()))
    }

    fn unreadable(&self, name: &OsStr, error: &io::Error) -> Fault {
        let problem = self.problem(name, ProblemKind::Failed, &format!("cannot be read: {error}"));
        Fault { problem, is_shortage: is_shortage(error) }
    }

    fn content(&self, name: &OsStr, size: u64) -> io::Result<Vec<u8>> {
        // The name may have become a link or a pipe since it was looked at.
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
        let file = File::options().read(true).custom_flags(flags).open(self.0.join(name))?;
        let mut content = Vec::with_capacity(size as usize + 1);
        file.take(MAX_BYTES).read_to_end(&mut content)?;
        Ok(content)
    }
}

impl Version {
    /// A heartbeat leaves it as it is, where the file system keeps the time of creation.
    fn of_record(found: &Metadata) -> Option<Self> {
        Self::new(found, found.created().or_else(|_| found.modified()).ok()?)
    }

    /// `None` while the time is so recent that the next version could have it too.
    fn new(found: &Metadata, time: SystemTime) -> Option<Self> {
        let is_whole = time.duration_since(UNIX_EPOCH).ok()?.subsec_nanos() == 0;
        let step = if is_whole { WHOLE_SECONDS_STEP } else { TIME_STEP };
        (time.elapsed().ok()? > step).then(|| Self { inode: found.ino(), time })
    }
}

fn modified(metadata: &Metadata) -> Timestamp {
    metadata.modified().map(Timestamp::from).unwrap_or_default()
}
