//! Names the users' paths that hang or are no ordinary file, for as long as that lasts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Mutex;
use std::time::Duration;

use pictl_protocol::problem::{Problem, ProblemKind, Source};
use tokio::time::timeout;

use super::calls::{self, FAULTS_CHANGED};
use super::{Disk, lock, read_paths};
use crate::problems::Problems;

/// The limit for each sort of faulty path, which leaves room for other problems.
const MAX_NAMED: usize = 20;
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(2);

static IRREGULAR: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub fn note_irregular(path: &Path) {
    let mut irregular = lock(&IRREGULAR);
    if irregular.len() < MAX_NAMED && irregular.insert(path.into()) {
        FAULTS_CHANGED.notify_one();
    }
}

pub async fn name_faulty_paths(problems: Rc<Problems>) {
    let mut named = BTreeMap::new();
    loop {
        if lock(&IRREGULAR).is_empty() {
            FAULTS_CHANGED.notified().await;
        } else if timeout(LOOK_AGAIN_AFTER, FAULTS_CHANGED.notified()).await.is_err() {
            let _ = read_paths(|disk| {
                forget_mended(disk);
                Ok(())
            })
            .await;
        }
        let before = std::mem::replace(&mut named, current_faults());
        for path in before.keys().chain(named.keys()) {
            problems.set(&format!("path/{}", path.display()), named.get(path).cloned());
        }
    }
}

fn current_faults() -> BTreeMap<PathBuf, Problem> {
    let mut faults = BTreeMap::new();
    for path in lock(&IRREGULAR).iter() {
        let message = format!("{} is not a regular file, so it is passed over; delete it", path.display());
        faults.insert(path.clone(), Problem::new(Source::Path, ProblemKind::NotRegular, message).at(path));
    }
    for path in calls::hung_paths().into_iter().take(MAX_NAMED) {
        let problem = Problem::new(Source::Path, ProblemKind::Timeout, calls::hang_error(&path)).at(&path);
        faults.insert(path, problem);
    }
    faults
}

fn forget_mended(disk: &Disk) {
    let paths = lock(&IRREGULAR).clone();
    for path in paths {
        if !disk.metadata(&path).is_ok_and(|found| !found.is_file()) {
            lock(&IRREGULAR).remove(&path);
        }
    }
}
