//! Reads a session that has files of its own, in an agent's format.

use std::io;
use std::path::Path;

use pictl_os::disk::Disk;
use pictl_protocol::methods::sessions::{Damage, SavedMessage};

use super::{Format, Lines, Source};
use crate::sessions::{Header, Hit, Query, SessionReader, Summary, damage_of};

#[derive(Clone, Copy)]
pub struct FileReader<F = OneFile> {
    pub files: F,
    pub format: Format,
    pub header: fn(Lines, &Path) -> io::Result<Header>,
    /// Adds the name and the label that were last given after a place.
    pub names: fn(Lines, u64, &mut Summary) -> io::Result<()>,
}

/// Where the lines of a session are.
pub trait Files: Send + Sync {
    fn open<'a>(&'a self, disk: &'a Disk, path: &'a Path) -> io::Result<impl Source + 'a>;
}

#[derive(Clone, Copy)]
pub struct OneFile;

impl Files for OneFile {
    fn open<'a>(&'a self, disk: &'a Disk, path: &'a Path) -> io::Result<impl Source + 'a> {
        disk.open(path)
    }
}

impl<F: Files> FileReader<F> {
    pub fn of<Other>(self, files: Other) -> FileReader<Other> {
        FileReader { files, format: self.format, header: self.header, names: self.names }
    }

    fn read<T>(&self, disk: &Disk, path: &Path, read: impl FnOnce(Lines) -> io::Result<T>) -> io::Result<T> {
        read(Lines { source: &self.files.open(disk, path)?, format: self.format })
    }
}

impl<F: Files> SessionReader for FileReader<F> {
    fn header(&self, disk: &Disk, path: &Path) -> Result<Header, Damage> {
        self.read(disk, path, |lines| (self.header)(lines, path)).map_err(|error| damage_of(&error))
    }

    fn summarise(&self, disk: &Disk, path: &Path, summary: &mut Summary) -> io::Result<()> {
        self.read(disk, path, |lines| {
            (self.names)(lines, lines.advance_summary(summary)?, summary)?;
            summary.first_message = lines.first_message()?;
            Ok(())
        })
    }

    fn search(&self, disk: &Disk, path: &Path, query: &Query, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>> {
        self.read(disk, path, |lines| {
            lines.search_if_known(query, buffer, || {
                (self.header)(lines, path).and_then(|_| lines.first_message()).map(drop)
            })
        })
    }

    fn last_messages(&self, disk: &Disk, path: &Path, max_bytes: usize) -> io::Result<Vec<SavedMessage>> {
        self.read(disk, path, |lines| lines.last_messages(max_bytes))
    }
}
