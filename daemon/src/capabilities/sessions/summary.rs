//! What a list shows of a file, remembered so that only what was appended is read again.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use pictl_agents::sessions::{Header, SavedFile, Summary, damage_of};
use pictl_os::FileId;
use pictl_protocol::methods::sessions::{Damage, SavedSession};

use crate::blocking::Disk;

/// About half a megabyte. When it is full it starts over.
const MAX_REMEMBERED: usize = 1000;

#[derive(Default)]
pub struct Summaries(Mutex<HashMap<FileAndId, (SizeAndTime, Summary)>>);

/// A file may have several sessions.
type FileAndId = (FileId, String);
/// How a file stood when it was read.
type SizeAndTime = (u64, SystemTime);

impl Summaries {
    /// Everything but its holder and a snippet.
    pub fn describe(&self, disk: &Disk, file: &SavedFile, header: Result<Header, Damage>) -> SavedSession {
        let (path, modified) = (file.path.to_string_lossy().into(), file.modified.into());
        let file_only =
            SavedSession { agent: file.agent.kind(), path, modified, size: file.size, ..SavedSession::default() };
        let header = match header {
            Ok(header) => header,
            Err(damage) => return SavedSession { damage: Some(damage), ..file_only },
        };
        match self.summary(disk, file) {
            Ok(Summary { name, label, first_message, .. }) => {
                let (name, Header { id, cwd, release, awaits_takeover, .. }) =
                    (name.or_else(|| file.name.clone()), header);
                SavedSession { id: Some(id), cwd, name, label, first_message, release, awaits_takeover, ..file_only }
            }
            Err(error) => SavedSession { damage: Some(damage_of(&error)), ..file_only },
        }
    }

    fn summary(&self, disk: &Disk, file: &SavedFile) -> io::Result<Summary> {
        let remembered = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (key, stamp) = ((file.id, file.session_id.clone()), (file.size, file.modified));
        let mut summary = match remembered().get(&key).cloned() {
            Some((known, summary)) if known == stamp => return Ok(summary),
            // A file that has changed without growing has been rewritten.
            Some(((size, _), summary)) if size < file.size => summary,
            _ => Summary::default(),
        };
        file.reader.summarise(disk, &file.path, &mut summary)?;

        let mut remembered = remembered();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(key, (stamp, summary.clone()));
        Ok(summary)
    }
}
