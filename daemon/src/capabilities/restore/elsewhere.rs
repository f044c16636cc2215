//! The sessions that other machines have open, where they share the home.

use std::collections::HashSet;
use std::path::Path;

use pictl_os::FileId;
use pictl_os::process::{self, Writer};
use pictl_protocol::home::Home;
use pictl_protocol::record::STALE_AFTER;
use pictl_protocol::time::Timestamp;

use crate::blocking::Disk;
use crate::sources::registry::{RecordFile, Registry};

/// The session of each fresh record whose writer is not here. One from before a reboot soon goes stale.
pub fn open_sessions(disk: &Disk, home: &Home, now: Timestamp) -> HashSet<FileId> {
    let registry = Registry(home.live());
    let names = registry.list().unwrap_or_default().into_keys();
    names.filter_map(|name| session_if_elsewhere(disk, registry.read(&name)?, now)).collect()
}

fn session_if_elsewhere(
    disk: &Disk,
    RecordFile { heartbeat, record, .. }: RecordFile,
    now: Timestamp,
) -> Option<FileId> {
    let record = record.ok()?;
    let is_fresh = now.since(heartbeat) < STALE_AFTER;
    let is_open_elsewhere = is_fresh && process::writer_of(&record, heartbeat) == Writer::Elsewhere;
    disk.file_id(Path::new(&record.session_file.filter(|_| is_open_elsewhere)?))
}
