//! Sessions that are lines of JSON. They are only ever read, and in bounded memory however long a line is.

mod entry;
mod file;
mod json;
mod preview;
mod reader;
mod search;
mod summary;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufRead, Read};

use memchr::memmem::Finder;
use serde::de::DeserializeOwned;

pub use self::entry::{Format, Role, SessionLine};
pub use self::file::{FileReader, Files, OneFile};
pub use self::json::{Json, Pace, Word};
pub use self::preview::MAX_MESSAGES;
pub use self::reader::{Reader, Source};
pub use self::summary::{MAX_NAME_LINE_BYTES, on_one_line, shorten};
use super::Bookmark;

pub const CHUNK_BYTES: usize = 128 * 1024;
/// An entry's type and id are within this many bytes of its start, unless it has a long text before them.
const LINE_STEP: u64 = 4096;
/// So many bytes before a bookmark have to be the same, or the file has been rewritten.
const TAIL_BYTES: u64 = 256;
/// What a session says of itself, and its first prompt, are within so many lines of its start.
const OPENING_LINES: usize = 2000;

#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub source: &'a dyn Source,
    pub format: Format,
}

impl Lines<'_> {
    /// Moves `bookmark` to the last line. Returns where to read from: where it was, or 0 if the file was rewritten.
    pub fn advance(&self, bookmark: &mut Bookmark) -> io::Result<u64> {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let tail_at = |end| self.bytes_before(end, TAIL_BYTES).map(|bytes| hasher.hash_one(bytes));
        let size = self.source.size()?;
        let start = if bookmark.end <= size && tail_at(bookmark.end)? == bookmark.tail { bookmark.end } else { 0 };
        let end = self.line_start(size)?;
        *bookmark = Bookmark { end, tail: tail_at(end)? };
        Ok(start)
    }

    /// Gives `read` each of the first lines, until it finds something.
    pub fn find_in_opening<T>(
        &self,
        mut read: impl FnMut(&mut Json) -> io::Result<Option<T>>,
    ) -> io::Result<Option<T>> {
        let mut buffer = [0; 2048];
        let mut reader = Reader::new(self.source, 0, &mut buffer);
        for _ in 0..OPENING_LINES {
            if reader.fill_buf()?.is_empty() {
                break;
            }
            if let Some(found) = read(&mut Json::new(&mut reader, Pace::Whole, &mut |_| ()))? {
                return Ok(Some(found));
            }
            reader.skip_line()?;
        }
        Ok(None)
    }

    /// Up to `length` bytes that end at `end`.
    fn bytes_before(&self, end: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; end.min(length) as usize];
        self.read_exact_at(&mut bytes, end.saturating_sub(length))?;
        Ok(bytes)
    }

    /// Gives each entry from `start` on to `visit`, with the first `chars` characters that were said in it,
    /// until `visit` finds something.
    pub fn find_entry<T>(
        &self,
        start: u64,
        chars: usize,
        pace: Pace,
        mut visit: impl FnMut(SessionLine, String) -> Option<T>,
    ) -> io::Result<Option<T>> {
        let mut buffer = vec![0; 16 * 1024];
        let mut reader = Reader::new(self.source, start, &mut buffer);
        loop {
            let mut said = String::new();
            let mut room = chars;
            let mut keep = |piece: &str| {
                for c in piece.chars().take(room) {
                    said.push(c);
                    room -= 1;
                }
            };
            let Some(entry) = self.format.read(&mut reader, pace, &mut keep)? else { return Ok(None) };
            if let Some(found) = visit(entry, said) {
                return Ok(Some(found));
            }
        }
    }

    /// Searches from the end of the file back to `start`, so that a recent line costs little.
    ///
    /// Each line that has `needle` in it and parses as `L` is given to `pick`, until that returns
    /// something. Lines over `max_line` bytes are passed over.
    pub fn last_line<L: DeserializeOwned, T>(
        &self,
        start: u64,
        needle: &str,
        max_line: u64,
        mut pick: impl FnMut(L) -> Option<T>,
    ) -> io::Result<Option<T>> {
        let finder = Finder::new(needle);
        let mut end = self.source.size()?;
        let mut buffer = vec![0; CHUNK_BYTES.min(end.saturating_sub(start) as usize)];
        let mut tried_from = u64::MAX;
        while end > start {
            let from = start.max(end.saturating_sub(buffer.len() as u64));
            let chunk = &mut buffer[..(end - from) as usize];
            self.read_exact_at(chunk, from)?;
            let hits: Vec<usize> = finder.find_iter(chunk).collect();
            for at in hits.into_iter().rev().map(|at| from + at as u64) {
                if at >= tried_from {
                    continue;
                }
                tried_from = self.line_start(at)?;
                let mut line = Vec::new();
                Reader::new(self.source, tried_from, &mut [0; 4096]).take(max_line).read_until(b'\n', &mut line)?;
                if let Some(found) = pictl_protocol::json::parse(&line).ok().and_then(&mut pick) {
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

    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let is_whole = self.source.read_at(buffer, offset)? == buffer.len();
        if is_whole { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}
