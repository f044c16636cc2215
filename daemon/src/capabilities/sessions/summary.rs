//! What a list shows of a file, remembered so that only what was appended is read again.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use pictl_os::FileId;
use pictl_protocol::methods::sessions::{Damage, SavedSession};

use crate::blocking::Disk;
use crate::sources::session_dirs::Listed;
use crate::sources::session_file::{Header, SessionFile};

/// About half a megabyte. When it is full it starts over.
const MAX_REMEMBERED: usize = 1000;
const TAIL_BYTES: u64 = 64;

#[derive(Default)]
pub struct Summaries(Mutex<HashMap<FileId, Summary>>);

#[derive(Clone, Default)]
struct Summary {
    /// The file's size and mtime when it was read.
    stamp: Option<(u64, SystemTime)>,
    /// The end of the last whole line that was read.
    read_to: u64,
    /// The bytes just before that. If they differ, the file has been rewritten, not appended to.
    tail_bytes: Vec<u8>,
    name: Option<String>,
    label: Option<String>,
    first_message: Option<String>,
}

impl Summaries {
    /// Everything but its holder and a snippet.
    pub fn describe(&self, disk: &Disk, listed: &Listed, header: Result<Header, Damage>) -> SavedSession {
        let file_only = SavedSession {
            path: listed.path.to_string_lossy().into(),
            id: None,
            cwd: None,
            name: None,
            label: None,
            first_message: None,
            modified: listed.modified(),
            size: listed.size,
            held_by: None,
            snippet: None,
            damage: None,
        };
        let header = match header {
            Ok(header) => header,
            Err(damage) => return SavedSession { damage: Some(damage), ..file_only },
        };
        match self.summary(disk, listed) {
            Ok(Summary { name, label, first_message, .. }) => {
                SavedSession { id: Some(header.id), cwd: header.cwd, name, label, first_message, ..file_only }
            }
            Err(_) => SavedSession { damage: Some(Damage::Unreadable), ..file_only },
        }
    }

    fn summary(&self, disk: &Disk, listed: &Listed) -> io::Result<Summary> {
        let remembered = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut summary = remembered().get(&listed.id).cloned().unwrap_or_default();
        let stamp = Some((listed.size, listed.modified));
        if summary.stamp == stamp {
            return Ok(summary);
        }
        summary.catch_up(&SessionFile::open(disk, &listed.path)?)?;
        summary.stamp = stamp;
        let mut remembered = remembered();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(listed.id, summary.clone());
        Ok(summary)
    }
}

impl Summary {
    /// Reads what has been appended, or everything if the file has been rewritten.
    fn catch_up(&mut self, file: &SessionFile) -> io::Result<()> {
        let size = file.size()?;
        let has_grown = self.stamp.is_some_and(|(size_before, _)| size_before < size);
        if !has_grown || file.bytes_before(self.read_to, TAIL_BYTES)? != self.tail_bytes {
            *self = Self::default();
        }
        let start = self.read_to;
        self.read_to = file.line_start(size)?;
        self.tail_bytes = file.bytes_before(self.read_to, TAIL_BYTES)?;
        if let Some(name) = file.last_name(start)? {
            self.name = Some(name).filter(|name| !name.is_empty());
        }
        if self.name.is_none() && self.label.is_none() {
            self.label = file.last_label(start)?;
        }
        if self.first_message.is_none() {
            self.first_message = file.first_message(start)?;
        }
        Ok(())
    }
}
