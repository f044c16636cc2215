//! The sessions that other machines have open, where they share the home.

use std::collections::HashSet;
use std::path::Path;

use pictl_os::FileId;
use pictl_os::process::{self, Writer};
use pictl_protocol::home::Home;
use pictl_protocol::record::{Record, STALE_AFTER};
use pictl_protocol::time::Timestamp;

use super::entries::StoredEntry;
use super::session_ids::SessionId;
use crate::blocking::Disk;
use crate::sources::registry::{RecordFile, Registry};

pub struct OpenSessions {
    files: HashSet<FileId>,
    ids: HashSet<SessionId>,
}

impl OpenSessions {
    pub fn has(&self, stored: &StoredEntry) -> bool {
        stored.session.is_some_and(|file| self.files.contains(&file))
            || SessionId::of_entry(&stored.entry).is_some_and(|session| self.ids.contains(&session))
    }
}

/// The session of each fresh record whose writer is not here. One from before a reboot soon goes stale.
pub fn open_sessions(disk: &Disk, home: &Home, now: Timestamp) -> OpenSessions {
    let registry = Registry(home.live());
    let names = registry.list().unwrap_or_default().into_keys();
    let records: Vec<_> = names.filter_map(|name| record_if_elsewhere(registry.read(&name)?, now)).collect();
    OpenSessions {
        files: records.iter().filter_map(|record| disk.file_id(Path::new(record.session_file.as_ref()?))).collect(),
        ids: records.iter().filter_map(SessionId::of_record).collect(),
    }
}

fn record_if_elsewhere(RecordFile { heartbeat, record, .. }: RecordFile, now: Timestamp) -> Option<Record> {
    let is_fresh = now.since(heartbeat) < STALE_AFTER;
    record.ok().filter(|record| is_fresh && process::writer_of(record, heartbeat) == Writer::Elsewhere)
}
