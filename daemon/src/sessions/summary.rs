//! What a list shows of a file, remembered so that only what was appended is read again.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use pictl_protocol::methods::sessions::{Flaw, SavedSession};
use serde::Deserialize;

use super::shelf::Listed;
use crate::sources::session_file::{Header, SessionFile};
use crate::startup::FileId;

/// About half a megabyte. When it is full it starts over.
const MOST_REMEMBERED: usize = 1000;
const MAX_NAME_LINE: u64 = 64 * 1024;
const MAX_NAME_CHARS: usize = 256;
const SEAM_BYTES: u64 = 64;

#[derive(Default)]
pub struct Summaries(Mutex<HashMap<FileId, Summary>>);

#[derive(Clone, Default)]
struct Summary {
    stamp: Option<(u64, SystemTime)>,
    /// The end of the last whole line that was read, and the bytes before it: if those differ, the file was rewritten.
    read_to: u64,
    seam: Vec<u8>,
    name: Option<String>,
    label: Option<String>,
    first_message: Option<String>,
}

/// A `session_info` entry, or the `custom` one in which the extension keeps a label.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Naming {
    r#type: String,
    name: Option<String>,
    custom_type: Option<String>,
    data: Option<String>,
}

impl Summaries {
    /// Without its holder.
    pub fn describe(&self, listed: &Listed, header: Result<Header, Flaw>) -> SavedSession {
        let read = header.and_then(|header| Ok((header, self.summary(listed).map_err(|_| Flaw::Unreadable)?)));
        let flaw = read.as_ref().err().copied();
        let (id, cwd, summary) =
            read.map(|(header, summary)| (Some(header.id), header.cwd, summary)).unwrap_or_default();
        let Summary { name, label, first_message, .. } = summary;
        let (path, modified, size) = (listed.path.to_string_lossy().into(), listed.modified(), listed.size);
        SavedSession { path, id, cwd, name, label, first_message, modified, size, held_by: None, snippet: None, flaw }
    }

    fn summary(&self, listed: &Listed) -> io::Result<Summary> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let before = known().get(&listed.file).cloned().unwrap_or_default();
        let stamp = Some((listed.size, listed.modified));
        if before.stamp == stamp {
            return Ok(before);
        }
        let summary = Summary { stamp, ..before.extended(&SessionFile::open(&listed.path)?)? };
        let mut known = known();
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known.insert(listed.file, summary.clone());
        Ok(summary)
    }
}

impl Summary {
    fn extended(mut self, file: &SessionFile) -> io::Result<Self> {
        let size = file.size()?;
        let has_grown = self.stamp.is_some_and(|(before, _)| before < size);
        if !has_grown || file.bytes_before(self.read_to, SEAM_BYTES)? != self.seam {
            self = Self::default();
        }
        let (start, read_to) = (self.read_to, file.line_start(size)?);
        let short = |text: String| text.trim().chars().take(MAX_NAME_CHARS).collect::<String>();
        let name = |line: Naming| (line.r#type == "session_info").then(|| short(line.name.unwrap_or_default()));
        if let Some(name) = file.last_line(start, "\"session_info\"", MAX_NAME_LINE, name)? {
            // An empty name clears it.
            self.name = Some(name).filter(|name| !name.is_empty());
        }
        if self.name.is_none() && self.label.is_none() {
            let label = |line: Naming| line.data.filter(|_| line.custom_type.as_deref() == Some("pictl.label"));
            self.label = file.last_line(start, "\"pictl.label\"", MAX_NAME_LINE, label)?.map(short);
        }
        if self.first_message.is_none() {
            self.first_message = file.first_message(start)?;
        }
        Ok(Self { read_to, seam: file.bytes_before(read_to, SEAM_BYTES)?, ..self })
    }
}
