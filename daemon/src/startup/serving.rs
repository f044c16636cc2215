//! Keeps two machines that share a home from taking its socket from each other.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{anyhow, ensure};
use pictl_os::process;
use pictl_protocol::home::Home;
use pictl_protocol::served::{ServedFrom, VERSION};
use pictl_protocol::text::sanitize;

use crate::store;

/// A file that is older than this is a leftover. The margin is for clocks that differ.
const LEFTOVER_AFTER: Duration = Duration::from_secs(120);
/// Two of a daemon's ticks, and a little more.
const WATCH_FOR: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// This machine's claim to the home. Only the holder of the home's lock may make one.
pub struct Serving {
    path: PathBuf,
    ours: ServedFrom,
}

impl Serving {
    /// Fails if another machine's daemon is alive.
    ///
    /// This machine looks like another after a reboot or with a new name. So a claim counts only
    /// if it is seen to be touched.
    pub fn begin(home: &Home) -> anyhow::Result<Self> {
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let ours = ServedFrom { v: VERSION, host, boot_id: process::boot_id() };
        let serving = Self { path: home.state().join("served.json"), ours };
        if let Some(other) = serving.claimant().filter(|claimant| *claimant != serving.ours) {
            ensure!(!is_being_touched(&serving.path), serving.refusal(&other));
        }
        serving.write();
        Ok(serving)
    }

    /// Fails if another machine has taken the home, as it may while this one sleeps.
    pub fn renew(&self) -> anyhow::Result<()> {
        match self.claimant() {
            Some(other) if other != self.ours => return Err(self.refusal(&other)),
            Some(_) => {
                let _ = File::open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
            }
            None => self.write(),
        }
        Ok(())
    }

    fn claimant(&self) -> Option<ServedFrom> {
        store::load(&self.path, VERSION).ok().flatten()
    }

    /// A full disk must not stop the daemon, and the next tick tries again.
    fn write(&self) {
        let _ = serde_json::to_vec(&self.ours).map(|json| fs::write(&self.path, json));
    }

    fn refusal(&self, other: &ServedFrom) -> anyhow::Error {
        let home = self.path.ancestors().nth(2).unwrap_or(&self.path).display();
        let host = sanitize(&other.host);
        anyhow!(
            "{home} is served from another machine, {host:.100}; set PICTL_HOME to a directory of this machine's own"
        )
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        if self.claimant().as_ref() == Some(&self.ours) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn is_being_touched(path: &Path) -> bool {
    // The file is opened, because NFS may answer a bare `stat` from its cache.
    let touched_at = || File::open(path).and_then(|file| file.metadata()?.modified()).ok();
    let Some(first) = touched_at() else { return false };
    if first.elapsed().is_ok_and(|age| age > LEFTOVER_AFTER) {
        return false;
    }
    let began = Instant::now();
    while began.elapsed() < WATCH_FOR {
        std::thread::sleep(POLL_INTERVAL);
        match touched_at() {
            Some(latest) if latest == first => {}
            latest => return latest.is_some(),
        }
    }
    false
}
