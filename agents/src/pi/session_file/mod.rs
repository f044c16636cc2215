//! Pi's session files. They are only ever read, and in bounded memory however long a line is.

mod cost;
mod entry;
mod first_message;
#[cfg(test)]
mod fuzz;
mod lookup;

use std::fs::Metadata;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use pictl_os::disk::{Disk, UserFile};
use pictl_protocol::json;
use pictl_protocol::methods::sessions::Damage;
use serde::Deserialize;

pub(crate) use self::entry::FORMAT;
use crate::sessions::lines::{CHUNK_BYTES, Lines, Pace};
pub use crate::sessions::lines::{Role, SessionLine};
use crate::sessions::{Bookmark, Header, Hit, Query};

const MAX_HEADER_BYTES: u64 = 64 * 1024;

pub struct SessionFile(UserFile);

impl SessionFile {
    pub fn open(disk: &Disk, path: &Path) -> io::Result<Self> {
        disk.open(path).map(Self)
    }

    #[cfg(any(test, fuzzing))]
    pub fn with_content(content: impl AsRef<[u8]>) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        Self::open(&Disk::unwatched(), file.path()).unwrap()
    }

    pub fn header(&self) -> Result<Header, Damage> {
        #[derive(Deserialize)]
        struct Typed {
            r#type: Option<String>,
        }
        let mut line = Vec::new();
        let mut lines = self.reader_at(0, 512).map_err(|_| Damage::Unreadable)?.take(MAX_HEADER_BYTES);
        // Pi skips blank lines too.
        while line.trim_ascii().is_empty() {
            if lines.read_until(b'\n', &mut line).map_err(|_| Damage::Unreadable)? == 0 {
                return Err(Damage::Empty);
            }
        }
        match json::parse::<Typed>(&line).map_err(|_| Damage::BrokenHeader)?.r#type.as_deref() {
            Some("session") => json::parse(&line).map_err(|_| Damage::NoHeader),
            _ => Err(Damage::NoHeader),
        }
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        self.0.metadata()
    }

    pub fn advance(&self, bookmark: &mut Bookmark) -> io::Result<u64> {
        self.lines().advance(bookmark)
    }

    pub fn sync(&self) -> io::Result<()> {
        self.0.sync_all()
    }

    /// A session of its own: this one's header, and its lines from `start` on.
    pub fn header_and_rest(&self, start: u64) -> io::Result<impl Read> {
        let mut header = Vec::new();
        self.reader_at(0, 512)?.take(MAX_HEADER_BYTES).read_until(b'\n', &mut header)?;
        let rest = self.reader_at(start.max(header.len() as u64), CHUNK_BYTES)?;
        Ok(io::Cursor::new(header).chain(rest))
    }

    /// Gives each entry from `start` on to `visit`, with the first `chars` characters that were said in it,
    /// until `visit` finds something.
    pub fn find_entry<T>(
        &self,
        start: u64,
        chars: usize,
        visit: impl FnMut(SessionLine, String) -> Option<T>,
    ) -> io::Result<Option<T>> {
        self.lines().find_entry(start, chars, Pace::Whole, visit)
    }

    pub fn search(&self, query: &Query, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>> {
        self.lines().search(query, buffer)
    }

    pub(crate) fn lines(&self) -> Lines<'_> {
        Lines { source: &self.0, format: FORMAT }
    }

    fn reader_at(&self, start: u64, capacity: usize) -> io::Result<BufReader<&UserFile>> {
        (&self.0).seek(SeekFrom::Start(start))?;
        Ok(BufReader::with_capacity(capacity, &self.0))
    }
}
