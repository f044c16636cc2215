//! The calls on users' paths that are under way, and which of them hang.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{io, thread};

use tokio::sync::Notify;

use super::lock;

/// More calls on one path wait for their turn, so a path that hangs keeps no more threads than this.
const MAX_CALLS_ON_A_PATH: usize = 8;
const TURN_INTERVAL: Duration = Duration::from_millis(2);

/// Oldest first.
static CALLS: Mutex<Vec<CallUnderWay>> = Mutex::new(Vec::new());
/// Raised when a path has begun or ceased to be faulty.
pub static FAULTS_CHANGED: Notify = Notify::const_new();

/// Names a call, or the job that makes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Id(u64);

struct CallUnderWay {
    id: Id,
    job: Id,
    path: PathBuf,
    /// Only time in which it is watched counts, so a machine that sleeps makes no call hang.
    time_left: Duration,
    hangs: bool,
}

/// A call that is under way until this is dropped.
pub struct Call(Id);

impl Id {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

impl Call {
    /// Fails if `path`, or a folder above it, hangs.
    pub fn begin(job: Id, path: &Path, time_limit: Duration) -> io::Result<Self> {
        let call = Self(Id::new());
        lock(&CALLS).push(CallUnderWay { id: call.0, job, path: path.into(), time_left: time_limit, hangs: false });
        while !call.has_its_turn(path)? {
            thread::sleep(TURN_INTERVAL);
        }
        Ok(call)
    }

    fn has_its_turn(&self, path: &Path) -> io::Result<bool> {
        let calls = lock(&CALLS);
        if let Some(hung) = calls.iter().find(|call| call.hangs && path.starts_with(&call.path)) {
            return Err(hang_error(&hung.path));
        }
        let earlier = calls.iter().take_while(|call| call.id != self.0);
        Ok(earlier.filter(|call| call.path.as_os_str() == path.as_os_str()).count() < MAX_CALLS_ON_A_PATH)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if lock(&CALLS).extract_if(.., |call| call.id == self.0).any(|call| call.hangs) {
            FAULTS_CHANGED.notify_one();
        }
    }
}

/// Notes that `job` has been watched for another `interval`. Returns the path on which it now hangs, if any.
pub fn look_at(job: Id, interval: Duration) -> Option<PathBuf> {
    let mut calls = lock(&CALLS);
    let hung = calls.iter().find(|call| call.job == job && call.time_left.is_zero()).map(|call| call.path.clone());
    for call in calls.iter_mut() {
        if call.job == job {
            call.time_left = call.time_left.saturating_sub(interval);
        }
        call.hangs |= hung.as_ref() == Some(&call.path);
    }
    hung.inspect(|_| FAULTS_CHANGED.notify_one())
}

/// A folder stands for all that is in it.
pub fn hung_paths() -> Vec<PathBuf> {
    let sorted: BTreeSet<_> = lock(&CALLS).iter().filter(|call| call.hangs).map(|call| call.path.clone()).collect();
    let mut paths = Vec::from_iter(sorted);
    paths.dedup_by(|path, folder| path.starts_with(folder));
    paths
}

pub fn hang_error(path: &Path) -> io::Error {
    let message = format!("{} does not answer; check its disk or network mount", path.display());
    io::Error::new(io::ErrorKind::TimedOut, message)
}
