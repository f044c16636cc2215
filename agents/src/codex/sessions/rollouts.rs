//! The files of one conversation, read as one.
//!
//! To edit an earlier prompt starts another file. That names the one that it goes on from, and how much of it is kept.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use pictl_os::disk::{Disk, UserFile};
use pictl_protocol::json;
use serde::Deserialize;

use crate::sessions::lines::{Files, Source};
use crate::sessions::unrecognised;

/// Most of a first line is the system prompt.
const MAX_FIRST_LINE_BYTES: u64 = 1024 * 1024;

/// The files before the newest, by the id that each has of its own.
pub struct Earlier(pub HashMap<String, PathBuf>);

#[derive(Deserialize)]
struct FirstLine {
    payload: Meta,
}

#[derive(Deserialize)]
struct Meta {
    history_base: Option<Base>,
}

#[derive(Deserialize)]
struct Base {
    /// That of a file, in spite of its name.
    thread_id: String,
    end_byte_offset: u64,
}

struct Joined<'a> {
    disk: &'a Disk,
    /// The earlier files that count, oldest first, and how much of each.
    kept: Vec<(&'a Path, u64)>,
    /// Only one of them is open at a time, for there may be hundreds.
    open: RefCell<Option<(&'a Path, UserFile)>>,
    newest: UserFile,
}

impl Files for Earlier {
    fn open<'a>(&'a self, disk: &'a Disk, path: &'a Path) -> io::Result<impl Source + 'a> {
        let (mut kept, mut later) = (Vec::new(), path);
        // A fork goes on from another conversation's file, which is left out.
        while kept.len() < self.0.len()
            && let Some(base) = base_of(&disk.open(later)?)?
            && let Some(earlier) = self.0.get(&base.thread_id)
        {
            // A compressed file is shorter than what is kept of it.
            if disk.metadata(earlier)?.len() < base.end_byte_offset {
                return Err(unrecognised());
            }
            kept.insert(0, (earlier.as_path(), base.end_byte_offset));
            later = earlier;
        }
        Ok(Joined { disk, kept, open: RefCell::default(), newest: disk.open(path)? })
    }
}

fn base_of(file: &UserFile) -> io::Result<Option<Base>> {
    let mut line = Vec::new();
    BufReader::new(file.take(MAX_FIRST_LINE_BYTES)).read_until(b'\n', &mut line)?;
    Ok(json::parse::<FirstLine>(&line).map_err(|_| unrecognised())?.payload.history_base)
}

impl Source for Joined<'_> {
    fn read_at(&self, buffer: &mut [u8], mut offset: u64) -> io::Result<usize> {
        let mut filled = 0;
        for &(path, length) in &self.kept {
            let wanted = length.saturating_sub(offset).min((buffer.len() - filled) as u64) as usize;
            if wanted > 0 {
                let known = self.open.take().filter(|(open, _)| *open == path);
                let file = known.map_or_else(|| self.disk.open(path), |(_, file)| Ok(file))?;
                file.read_exact_at(&mut buffer[filled..][..wanted], offset)?;
                self.open.replace(Some((path, file)));
                filled += wanted;
            }
            offset = offset.saturating_sub(length);
        }
        Ok(filled + self.newest.read_at(&mut buffer[filled..], offset)?)
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.kept.iter().map(|(_, length)| length).sum::<u64>() + self.newest.size()?)
    }
}
