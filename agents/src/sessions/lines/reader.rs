//! Reads on from any place of a source, through a buffer that the caller may use again.

use std::io::{self, BufRead, Read};

use pictl_os::disk::UserFile;

/// A file, or a value in a database.
pub trait Source {
    /// Fills less than the whole buffer only at the end.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
    fn size(&self) -> io::Result<u64>;
}

pub struct Reader<'a> {
    source: &'a dyn Source,
    buffer: &'a mut [u8],
    /// Where in the source the buffer begins.
    from: u64,
    at: usize,
    filled: usize,
}

impl Source for UserFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.read_at(buffer, offset)
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }
}

#[cfg(any(test, fuzzing))]
impl Source for &[u8] {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.get(offset as usize..).unwrap_or_default().read(buffer)
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a dyn Source, from: u64, buffer: &'a mut [u8]) -> Self {
        Self { source, buffer, from, at: 0, filled: 0 }
    }

    pub fn position(&self) -> u64 {
        self.from + self.at as u64
    }

    /// Whether the buffer reaches to the end of the source. It must have been filled.
    pub fn holds_the_end(&self) -> bool {
        self.filled < self.buffer.len()
    }

    /// Nothing is read again if the buffer has that place.
    pub fn go_to(&mut self, position: u64) {
        match position.checked_sub(self.from).filter(|at| *at <= self.filled as u64) {
            Some(at) => self.at = at as usize,
            None => self.start_over_at(position),
        }
    }

    /// The next read fills the whole buffer from there.
    pub fn start_over_at(&mut self, position: u64) {
        (self.from, self.at, self.filled) = (position, 0, 0);
    }

    /// Never takes the line feed.
    #[inline]
    pub fn next_in_line(&mut self) -> io::Result<Option<u8>> {
        let byte = self.fill_buf()?.first().copied().filter(|&byte| byte != b'\n');
        self.at += usize::from(byte.is_some());
        Ok(byte)
    }

    pub fn skip_line(&mut self) -> io::Result<()> {
        loop {
            let rest = self.fill_buf()?;
            let (length, line_feed) = (rest.len(), memchr::memchr(b'\n', rest));
            self.at += line_feed.map_or(length, |at| at + 1);
            if line_feed.is_some() || length == 0 {
                return Ok(());
            }
        }
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        self.start_over_at(self.position());
        self.filled = self.source.read_at(self.buffer, self.from)?;
        Ok(())
    }
}

impl BufRead for Reader<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.filled {
            self.refill()?;
        }
        Ok(&self.buffer[self.at..self.filled])
    }

    fn consume(&mut self, length: usize) {
        self.at += length;
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.at += length;
        Ok(length)
    }
}
