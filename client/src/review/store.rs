//! `state/reviews/`: each review's unsent comments, and its files as they were reviewed.
//!
//! Every change reads the file again under a lock, so that two open reviews lose nothing of each other's.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::hash::Hasher;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use fnv::FnvHasher;
use pictl_os::atomic_file::{self, Owner};
use pictl_protocol::home::Home;
use pictl_protocol::methods::instances::DiffFile;
use pictl_protocol::task::KEPT_DAYS;
use pictl_protocol::{file, versioned};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::comment::Comment;

const VERSION: u32 = 1;
const COMMENTS: &str = "comments.json";
const REVIEWED: &str = "reviewed.json";
/// They are small, and the user's own work.
const COMMENTS_KEPT_DAYS: u64 = 365;
/// Beyond this, a file's lines are not kept, so that the store stays below what can be loaded.
const MAX_KEPT_BYTES: usize = 24 * 1024 * 1024;

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    name: String,
}

/// A file as it was when it was last reviewed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reviewed {
    /// The user has marked it.
    pub is_seen: bool,
    /// The commit that the work started at.
    pub base: String,
    pub file: DiffFile,
}

/// By path.
pub type ReviewedFiles = BTreeMap<String, Arc<Reviewed>>;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    v: u32,
    items: T,
}

impl Reviewed {
    pub fn is_still(&self, now: &DiffFile) -> bool {
        (&self.file.before, &self.file.after) == (&now.before, &now.after)
    }
}

impl Store {
    pub fn new(home: &Home, key: &str) -> Self {
        let mut hash = FnvHasher::default();
        hash.write(key.as_bytes());
        Self { folder: home.reviews(), name: format!("{:016x}", hash.finish()) }
    }

    pub fn comments(&self) -> anyhow::Result<Vec<Comment>> {
        self.read(COMMENTS)
    }

    pub fn reviewed(&self) -> anyhow::Result<ReviewedFiles> {
        self.read(REVIEWED)
    }

    /// Returns them as they are afterwards.
    pub fn change_comments(&self, change: impl FnOnce(&mut Vec<Comment>)) -> anyhow::Result<Vec<Comment>> {
        self.change(COMMENTS, change)
    }

    /// `None` forgets a file.
    pub fn record(&self, files: Vec<(String, Option<Arc<Reviewed>>)>) -> anyhow::Result<()> {
        let record = |stored: &mut ReviewedFiles| {
            apply(stored, files);
            let mut bytes = 0;
            for reviewed in stored.values_mut() {
                bytes += reviewed.file.hunks.as_ref().map_or(0, String::len);
                if bytes > MAX_KEPT_BYTES {
                    Arc::make_mut(reviewed).file.hunks = None;
                }
            }
        };
        self.change(REVIEWED, record).map(drop)
    }

    /// While this is held, no other review sends the same comments.
    pub fn lock_sending(&self) -> anyhow::Result<File> {
        let _folder = self.lock()?;
        let lock = File::options().write(true).create(true).truncate(true).mode(0o600).open(self.path("sending"))?;
        lock.try_lock().ok().context("another review is sending these comments")?;
        Ok(lock)
    }

    /// For a task that has been cleared away.
    pub fn forget_reviewed(&self) {
        let _ = fs::remove_file(self.path(REVIEWED));
    }

    /// Removes what other reviews have left unchanged for long.
    pub fn sweep(&self) {
        for path in versioned::list(&self.folder).unwrap_or_default() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let days = if name.ends_with(COMMENTS) { COMMENTS_KEPT_DAYS } else { KEPT_DAYS };
            let age = path.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
            if !name.starts_with(&self.name) && age.is_some_and(|age| age > Duration::from_hours(24 * days)) {
                let _ = fs::remove_file(&path);
            }
        }
    }

    fn path(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", self.name))
    }

    fn read<T: DeserializeOwned + Default>(&self, ending: &str) -> anyhow::Result<T> {
        Ok(versioned::load::<Stored<T>>(&self.path(ending), VERSION)?.map(|stored| stored.items).unwrap_or_default())
    }

    fn change<T>(&self, ending: &str, change: impl FnOnce(&mut T)) -> anyhow::Result<T>
    where
        T: DeserializeOwned + Serialize + Default,
        for<'a> &'a T: IntoIterator,
    {
        let (_lock, path) = (self.lock()?, self.path(ending));
        let mut stored = Stored { v: VERSION, items: self.read::<T>(ending)? };
        change(&mut stored.items);
        let written = match (&stored.items).into_iter().next() {
            None if !path.exists() => Ok(()),
            None => fs::remove_file(&path),
            Some(_) => atomic_file::write(&path, &serde_json::to_vec(&stored)?[..], Owner::Command),
        };
        written.map_err(|error| self.failure(&error))?;
        Ok(stored.items)
    }

    fn lock(&self) -> anyhow::Result<File> {
        let lock = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
            let folder = File::open(&self.folder)?;
            folder.lock().map(|()| folder)
        };
        lock().map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &std::io::Error) -> anyhow::Error {
        anyhow::anyhow!("cannot write in {}: {error}; {}", self.folder.display(), file::advice(error))
    }
}

pub fn apply(reviewed: &mut ReviewedFiles, changes: Vec<(String, Option<Arc<Reviewed>>)>) {
    for (path, file) in changes {
        match file {
            Some(file) => reviewed.insert(path, file),
            None => reviewed.remove(&path),
        };
    }
}
