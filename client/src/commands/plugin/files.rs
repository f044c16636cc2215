//! The file calls that Claude Code gives no mod: setting a file's times, and noticing that a file has changed.

use std::collections::HashSet;
use std::fs::{self, File, FileTimes};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::output;

const LOOK_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// The time is in milliseconds since 1970.
    Touch {
        path: PathBuf,
        time: u64,
    },
    Watch(PathBuf),
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Said<'a> {
    NotTouched(&'a Path),
    Changed(&'a Path),
}

/// Ends with its input. It touches only when asked, so that a heartbeat still shows that the agent lives.
pub fn serve() -> anyhow::Result<()> {
    let mut watched = HashSet::new();
    for line in io::stdin().lines() {
        match serde_json::from_str(&line?)? {
            Request::Touch { path, time } => {
                touch(&path, time).or_else(|_| output::print_json(&Said::NotTouched(&path)))?
            }
            // Each has a thread, since any may be on a mount that hangs.
            Request::Watch(path) if watched.insert(path.clone()) => {
                std::thread::Builder::new().spawn(move || watch(&path))?;
            }
            Request::Watch(_) => {}
        }
    }
    Ok(())
}

fn touch(path: &Path, time: u64) -> io::Result<()> {
    let time = SystemTime::UNIX_EPOCH + Duration::from_millis(time);
    // Linux would report the mtime alone as a write, which wakes the daemon.
    File::open(path)?.set_times(FileTimes::new().set_accessed(time).set_modified(time))
}

/// The first look counts as a change, because the plugin has read the file before it.
fn watch(path: &Path) -> io::Result<()> {
    let mut known = None;
    loop {
        let version = fs::metadata(path).ok().map(|file| (file.ino(), file.len(), file.modified().ok()));
        if known.replace(version) != Some(version) {
            output::print_json(&Said::Changed(path))?;
        }
        std::thread::sleep(LOOK_INTERVAL);
    }
}
