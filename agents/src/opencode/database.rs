//! Opens OpenCode's database so that it never waits for us, and nothing beside it is made or changed.
//!
//! Its log (`-wal`) lets it write while others read. Even a reader would make that log, and its index (`-shm`).

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pictl_os::disk::Disk;
use rusqlite::blob::Blob;
use rusqlite::{Connection, OpenFlags};

use crate::sessions::lines::Source;

/// It is locked only for the moment in which OpenCode opens or closes it.
const BUSY_TIMEOUT: Duration = Duration::from_millis(300);
/// One call may read many pages from a cold disk.
const CALL_TIME_LIMIT: Duration = Duration::from_secs(10);
const SETTINGS: &str = "PRAGMA cache_size = -256; PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF";

pub struct Database {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Database {
    /// `path` is an ordinary file. It is not empty, for SQLite deletes the log of such a one.
    pub fn open(disk: &Disk, path: &Path) -> io::Result<Self> {
        let real = disk.real_path(path)?;
        let size_of = |ending: &str| {
            let mut beside = real.clone().into_os_string();
            beside.push(ending);
            io::Result::Ok(disk.find(beside.as_ref())?.map(|found| found.len()))
        };
        let way = match (size_of("-wal")?, size_of("-shm")?) {
            (Some(_), Some(_)) => "readonly_shm=1",
            (Some(1..), None) => {
                return Err(io::Error::other("its log has no index; start OpenCode once, to mend that"));
            }
            // All is in the file itself, which is then read with no lock at all.
            (None | Some(0), _) => "immutable=1",
        };
        let escaped: String = real.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let open = || {
            let connection = Connection::open_with_flags(format!("file:{escaped}?{way}"), flags)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.execute_batch(SETTINGS).map(|()| connection)
        };
        let connection = disk.call_within(CALL_TIME_LIMIT, path, || open().map_err(failure))?;
        Ok(Self { path: path.into(), connection: Mutex::new(connection) })
    }

    /// Runs `read` in one transaction. That should be short, for the log cannot start over meanwhile.
    pub fn read<T>(&self, disk: &Disk, read: impl FnOnce(&Connection) -> io::Result<T>) -> io::Result<T> {
        disk.call_within(CALL_TIME_LIMIT, &self.path, || {
            let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
            read(&*connection.transaction().map_err(failure)?)
        })
    }
}

/// A value is read in pieces, because one may have a tool's whole output.
impl Source for Blob<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.read_at(buffer, offset as usize).map_err(failure)
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }
}

pub fn failure(error: rusqlite::Error) -> io::Error {
    io::Error::other(error)
}
