//! What a program says on standard error, in a file. A hook may leave a program running, which would die when it next
//! wrote to a closed pipe.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::process::Stdio;

/// Only this much of its end is in an error, and a longer line is shown in parts.
const MAX_BYTES: u64 = 16 * 1024;

/// Is given what a program says as it runs, in whole lines.
pub type Show<'a> = &'a dyn Fn(&str);

pub struct Log {
    file: File,
    shown_bytes: Cell<u64>,
}

impl Log {
    pub fn new() -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, shown_bytes: Cell::new(0) })
    }

    pub fn for_program(&self) -> io::Result<Stdio> {
        self.file.try_clone().map(Stdio::from)
    }

    /// An unfinished line waits for its end, unless the program `has_ended`.
    pub fn show_new(&self, show: Show, has_ended: bool) -> io::Result<()> {
        let end = self.file.metadata()?.len();
        while self.shown_bytes.get() < end {
            let mut bytes = self.read(self.shown_bytes.get(), end)?;
            match bytes.iter().rposition(|&byte| byte == b'\n') {
                Some(last) => bytes.truncate(last + 1),
                None if has_ended || bytes.len() as u64 == MAX_BYTES => {}
                None => break,
            }
            self.shown_bytes.update(|shown| shown + bytes.len() as u64);
            String::from_utf8_lossy(&bytes).lines().for_each(show);
        }
        Ok(())
    }

    pub fn end(&self) -> io::Result<Vec<u8>> {
        let end = self.file.metadata()?.len();
        self.read(end.saturating_sub(MAX_BYTES), end)
    }

    fn read(&self, start: u64, end: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (end - start).min(MAX_BYTES) as usize];
        self.file.read_exact_at(&mut bytes, start).map(|()| bytes)
    }
}
