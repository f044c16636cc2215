//! Pi's session files. They are only ever read, and in bounded memory however long a line is.

mod entry;
mod first_message;
#[cfg(test)]
mod fuzz;
mod lookup;
mod preview;
mod search;

use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem::Finder;
use pictl_os::disk::{Disk, UserFile};
use pictl_protocol::json;
use pictl_protocol::methods::sessions::Damage;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::entry::{Role, SessionLine};
use crate::sessions::{Bookmark, Header};

const MAX_HEADER_BYTES: u64 = 64 * 1024;
const CHUNK_BYTES: usize = 128 * 1024;
/// An entry's type and id are within this many bytes of its start, unless it has a long text before them.
const LINE_STEP: u64 = 4096;
/// So many bytes before a bookmark have to be the same, or the file has been rewritten.
const TAIL_BYTES: u64 = 256;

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

    /// Moves `bookmark` to the last line. Returns where to read from: where it was, or 0 if the file was rewritten.
    pub fn advance(&self, bookmark: &mut Bookmark) -> io::Result<u64> {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let tail_at = |end| self.bytes_before(end, TAIL_BYTES).map(|bytes| hasher.hash_one(bytes));
        let size = self.metadata()?.len();
        let start = if bookmark.end <= size && tail_at(bookmark.end)? == bookmark.tail { bookmark.end } else { 0 };
        let end = self.line_start(size)?;
        *bookmark = Bookmark { end, tail: tail_at(end)? };
        Ok(start)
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

    /// Up to `length` bytes that end at `end`.
    fn bytes_before(&self, end: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; end.min(length) as usize];
        self.0.read_exact_at(&mut bytes, end.saturating_sub(length))?;
        Ok(bytes)
    }

    /// Gives each entry from `start` on to `visit`, with the first `chars` characters that were said in it,
    /// until `visit` finds something.
    pub fn find_entry<T>(
        &self,
        start: u64,
        chars: usize,
        mut visit: impl FnMut(SessionLine, String) -> Option<T>,
    ) -> io::Result<Option<T>> {
        let mut reader = self.reader_at(start, 16 * 1024)?;
        loop {
            let mut said = String::new();
            let mut room = chars;
            let keep = |piece: &str| {
                for c in piece.chars().take(room) {
                    said.push(c);
                    room -= 1;
                }
            };
            let Some(entry) = entry::read(&mut reader, keep)? else { return Ok(None) };
            if let Some(found) = visit(entry, said) {
                return Ok(Some(found));
            }
        }
    }

    /// Searches from the end of the file back to `start`, so that a recent line costs little.
    ///
    /// Each line that has `needle` in it and parses as `L` is given to `pick`, until that returns
    /// something. Lines over `max_line` bytes are passed over.
    fn last_line<L: DeserializeOwned, T>(
        &self,
        start: u64,
        needle: &str,
        max_line: u64,
        mut pick: impl FnMut(L) -> Option<T>,
    ) -> io::Result<Option<T>> {
        let finder = Finder::new(needle);
        let mut end = self.metadata()?.len();
        let mut buffer = vec![0; CHUNK_BYTES.min(end.saturating_sub(start) as usize)];
        let mut tried_from = u64::MAX;
        while end > start {
            let from = start.max(end.saturating_sub(buffer.len() as u64));
            let chunk = &mut buffer[..(end - from) as usize];
            self.0.read_exact_at(chunk, from)?;
            let hits: Vec<usize> = finder.find_iter(chunk).collect();
            for at in hits.into_iter().rev().map(|at| from + at as u64) {
                if at >= tried_from {
                    continue;
                }
                tried_from = self.line_start(at)?;
                let mut line = Vec::new();
                self.reader_at(tried_from, 4096)?.take(max_line).read_until(b'\n', &mut line)?;
                if let Some(found) = json::parse(&line).ok().and_then(&mut pick) {
                    return Ok(Some(found));
                }
            }
            // Chunks overlap, for a needle that lies across two.
            end = if from == start { start } else { from + needle.len() as u64 };
        }
        Ok(None)
    }

    /// Where the line begins that the byte at `offset` is in.
    fn line_start(&self, mut offset: u64) -> io::Result<u64> {
        let mut step = LINE_STEP;
        while offset > 0 {
            let before = self.bytes_before(offset, step)?;
            offset -= before.len() as u64;
            if let Some(at) = memchr::memrchr(b'\n', &before) {
                return Ok(offset + at as u64 + 1);
            }
            step = CHUNK_BYTES as u64;
        }
        Ok(0)
    }

    fn reader_at(&self, start: u64, capacity: usize) -> io::Result<BufReader<&UserFile>> {
        (&self.0).seek(SeekFrom::Start(start))?;
        Ok(BufReader::with_capacity(capacity, &self.0))
    }
}
