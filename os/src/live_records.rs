//! Reading agents' records without the daemon.

use std::fs::{self, DirEntry};

use pictl_protocol::home::Home;
use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::record::{self, Record};

use crate::process::{self, Process, Writer};

/// The record that a process has written.
pub fn of_process(home: &Home, pid: Pid) -> Option<Record> {
    let prefix = format!("{pid}-");
    named(home, |name| name.starts_with(&prefix)).find(|(_, writer)| writer.pid == pid).map(|(record, _)| record)
}

/// An agent's record, if its writer is alive.
pub fn of_agent(home: &Home, id: &InstanceId) -> Option<Record> {
    let ending = format!("-{id}.json");
    named(home, |name| name.ends_with(&ending)).next().map(|(record, _)| record)
}

/// The records whose files have a wanted name, and whose writers are alive.
fn named(home: &Home, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (Record, Process)> {
    let files = fs::read_dir(home.live()).into_iter().flatten().flatten();
    files.filter(move |file| is_wanted(&file.file_name().to_string_lossy())).filter_map(|file| read(&file))
}

fn read(file: &DirEntry) -> Option<(Record, Process)> {
    let found = file.metadata().ok().filter(|found| found.is_file() && found.len() <= record::MAX_BYTES)?;
    let record = Record::parse(&fs::read(file.path()).ok()?).ok()?;
    match process::writer_of(&record, found.modified().ok()?.into()) {
        Writer::Alive(writer) => Some((record, writer)),
        _ => None,
    }
}
