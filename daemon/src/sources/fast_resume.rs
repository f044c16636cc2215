//! The files of the pi-fast-resume extension. They are read, and never written.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use pictl_os::process;
use pictl_protocol::ids::Pid;
use pictl_protocol::json;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::blocking::Disk;

const FOLDER: &str = "extensions/pi-fast-resume";
const MAX_BYTES: u64 = 64 * 1024;

/// pi-fast-resume's own paging, which is ours too until the user sets ours.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub page_size: Option<i64>,
    pub max_days: Option<i64>,
}

pub fn settings(disk: &Disk, agent_dir: &Path) -> Settings {
    read(disk, &agent_dir.join(FOLDER).join("config.json")).unwrap_or_default()
}

/// The session of each process that has a record and is not younger than it.
pub fn open_sessions(disk: &Disk, agent_dir: &Path) -> Vec<(Pid, PathBuf)> {
    #[derive(Deserialize)]
    struct Active {
        file: PathBuf,
    }
    let open = |entry: DirEntry| {
        let pid = entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?;
        let written = disk.entry_metadata(&entry).ok()?.modified().ok()?.into();
        process::find(pid).filter(|writer| writer.predates(written))?;
        Some((pid, read::<Active>(disk, &entry.path())?.file))
    };
    disk.entries(&agent_dir.join(FOLDER).join("active")).into_iter().flatten().filter_map(open).collect()
}

fn read<T: DeserializeOwned>(disk: &Disk, path: &Path) -> Option<T> {
    json::parse(&disk.read(path, MAX_BYTES).ok()?).ok()
}
