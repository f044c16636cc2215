//! The files of the pi-fast-resume extension. They are read, and never written.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use pictl_protocol::ids::Pid;
use pictl_protocol::json;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use pictl_os::process;

const FOLDER: &str = "extensions/pi-fast-resume";
const MAX_BYTES: u64 = 64 * 1024;

/// Its own paging, which is ours too until the user sets ours.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub page_size: Option<i64>,
    pub max_days: Option<i64>,
}

pub fn settings(agent_dir: &Path) -> Settings {
    read(&agent_dir.join(FOLDER).join("config.json")).unwrap_or_default()
}

/// The session of each process that has a record and is not younger than it.
pub fn open_sessions(agent_dir: &Path) -> Vec<(Pid, PathBuf)> {
    #[derive(Deserialize)]
    struct Active {
        file: PathBuf,
    }
    let open = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?;
        let written = entry.metadata().ok()?.modified().ok()?.into();
        process::find(pid).filter(|writer| writer.predates(written))?;
        Some((pid, read::<Active>(&entry.path())?.file))
    };
    fs::read_dir(agent_dir.join(FOLDER).join("active")).into_iter().flatten().flatten().filter_map(open).collect()
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    if !path.is_file() {
        return None;
    }
    let mut content = Vec::new();
    File::open(path).ok()?.take(MAX_BYTES).read_to_end(&mut content).ok()?;
    json::parse(&content).ok()
}
