//! The files in `live/`.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirEntryExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;

use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::record::{MAX_BYTES, Record, RecordError};
use pictl_protocol::time::Timestamp;
use rustix::fs::OFlags;

/// The `live/` directory.
pub struct Registry(pub PathBuf);

/// A file as it was found.
pub struct RecordFile {
    pub inode: u64,
    pub heartbeat: Timestamp,
    pub record: Result<Record, Problem>,
}

/// Whether a file of this name is a record, rather than one still being written.
pub fn is_record_name(name: &OsStr) -> bool {
    name.as_bytes().ends_with(b".json") && !name.as_bytes().starts_with(b".")
}

impl Registry {
    /// Each record's inode, by name. A missing directory has none.
    pub fn list(&self) -> Result<HashMap<OsString, u64>, Problem> {
        match fs::read_dir(&self.0) {
            Ok(entries) => {
                let files = entries.flatten().map(|entry| (entry.file_name(), entry.ino()));
                Ok(files.filter(|(name, _)| is_record_name(name)).collect())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(HashMap::new()),
            Err(error) => Err(self.problem("".as_ref(), ProblemKind::Failed, &format!("cannot be read: {error}"))),
        }
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &OsStr) -> Option<RecordFile> {
        let found = self.0.join(name).symlink_metadata().ok()?;
        let refuse = |kind, cause: &str| Err(self.problem(name, kind, cause));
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
                Err(error) => refuse(ProblemKind::Failed, &format!("cannot be read: {error}")),
            }
        };
        Some(RecordFile { inode: found.ino(), heartbeat: modified(&found), record })
    }

    pub fn heartbeat(&self, name: &OsStr) -> Option<Timestamp> {
        self.0.join(name).symlink_metadata().ok().as_ref().map(modified)
    }

    pub fn remove(&self, name: &OsStr) {
        tracing::debug!(?name, "removing the record of a process that is gone");
        let _ = fs::remove_file(self.0.join(name));
    }

    pub fn problem(&self, name: &OsStr, kind: ProblemKind, cause: &str) -> Problem {
        Problem::new(Source::Registry, kind, format!("{} {cause:.300}", self.0.join(name).display()))
    }

    fn content(&self, name: &OsStr, size: u64) -> io::Result<Vec<u8>> {
        // The name may have become a link or a pipe since it was looked at.
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        let file = File::options().read(true).custom_flags(flags).open(self.0.join(name))?;
        let mut content = Vec::with_capacity(size as usize + 1);
        file.take(MAX_BYTES).read_to_end(&mut content)?;
        Ok(content)
    }
}

fn modified(metadata: &Metadata) -> Timestamp {
    metadata.modified().map(Timestamp::from).unwrap_or_default()
}
