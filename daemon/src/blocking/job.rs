//! One run of some work on a user's paths, as its thread and its watcher share it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pictl_os::disk::Watcher;
use pictl_os::is_shortage;
use tokio_util::sync::CancellationToken;

use super::calls::{Call, Id, hang_error};

pub(super) struct Job {
    pub id: Id,
    /// Once this is cancelled, all of the job's calls fail.
    pub cancelled: CancellationToken,
    /// The paths on which an earlier run of the same work hung.
    avoided: Vec<PathBuf>,
    /// What the daemon had run out of, if a call failed for that reason.
    pub shortage: OnceLock<String>,
}

impl Job {
    pub fn new(cancelled: CancellationToken, avoided: &[PathBuf]) -> Arc<Self> {
        Arc::new(Self { id: Id::new(), cancelled, avoided: avoided.into(), shortage: OnceLock::new() })
    }
}

impl Watcher for Job {
    fn is_waiting(&self) -> bool {
        !self.cancelled.is_cancelled()
    }

    fn watch(&self, limit: Duration, path: &Path, call: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()> {
        if let Some(hung) = self.avoided.iter().find(|hung| path.starts_with(hung)) {
            return Err(hang_error(hung));
        }
        let _under_way = Call::begin(self.id, path, limit)?;
        call().inspect_err(|error| {
            if is_shortage(error) {
                self.shortage.get_or_init(|| error.to_string());
            }
        })
    }

    fn note_irregular(&self, path: &Path) {
        super::faults::note_irregular(path);
    }
}
