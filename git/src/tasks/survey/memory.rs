//! What earlier surveys of one repository found. Each answer is kept by all that it depends on, so none is ever outdated.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pictl_protocol::ids::TaskId;
use pictl_protocol::task_file::TaskFile;

use super::conflicts::Difference;
use crate::tasks::Uncommitted;
use crate::tasks::commits::Commits;

#[derive(Default)]
pub struct Memory {
    pub(super) commits: Answers<Commits>,
    pub(super) differences: Answers<Difference>,
    /// The files in which some work conflicts with a base, or with other work.
    pub(super) conflicts: Answers<Vec<String>>,
    /// Each worktree as it last was. Unlike the rest, this does go out of date.
    files: Mutex<HashMap<TaskId, Result<Uncommitted, String>>>,
}

/// Each answer, with whether it has been used since the last whole survey.
pub(super) struct Answers<T>(Mutex<HashMap<u64, (T, bool)>>);

impl Memory {
    pub(super) fn files_of(&self, id: &TaskId) -> Option<Result<Uncommitted, String>> {
        lock(&self.files).get(id).cloned()
    }

    pub(super) fn set_files(&self, id: &TaskId, files: Result<Uncommitted, String>) {
        lock(&self.files).insert(id.clone(), files);
    }

    pub(super) fn forget_unused(&self, file: &TaskFile) {
        self.commits.forget_unused();
        self.differences.forget_unused();
        self.conflicts.forget_unused();
        lock(&self.files).retain(|id, _| file.task(id).is_some_and(|task| task.has_folder));
    }
}

impl<T: Clone> Answers<T> {
    pub fn get(&self, key: impl Hash) -> Option<T> {
        let mut answers = lock(&self.0);
        let (answer, is_used) = answers.get_mut(&digest(key))?;
        *is_used = true;
        Some(answer.clone())
    }

    pub fn set(&self, key: impl Hash, answer: T) {
        lock(&self.0).insert(digest(key), (answer, true));
    }

    /// A failure is not kept.
    pub fn get_or(&self, key: impl Hash, find: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        self.get(&key).map_or_else(|| find().inspect(|answer| self.set(&key, answer.clone())), Ok)
    }

    fn forget_unused(&self) {
        lock(&self.0).retain(|_, (_, is_used)| std::mem::take(is_used));
    }
}

impl<T> Default for Answers<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

fn digest(key: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(key)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
