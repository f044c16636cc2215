//! Finding a task, and what is stored of it.

use anyhow::Context;
use pictl_protocol::ids::TaskId;
use pictl_protocol::methods::tasks::GetTask;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::Task;
use pictl_protocol::task_file::{StoredTask, TaskFile};

use super::Daemon;
use crate::caller;

impl Daemon {
    /// The lasting task that `target` means. Its files are not looked at.
    pub fn task(&mut self, target: &str) -> Result<Task, Error> {
        self.call_slow(&GetTask { target: caller::target(target), or_ended: false, quick: true })
    }

    /// As [`task`](Self::task), but one that has been cleared away will do.
    pub fn any_task(&mut self, target: &str) -> Result<Task, Error> {
        self.call_slow(&GetTask { target: caller::target(target), or_ended: true, quick: true })
    }

    /// The task to turn to when a request about `target` as an agent has failed with `error`, which stands if there is none.
    pub fn task_instead(&mut self, target: &str, error: Error) -> Result<Task, Error> {
        match self.any_task(target) {
            Ok(task) => Ok(task),
            Err(own) if own.kind() == ErrorKind::Ambiguous && error.kind() == ErrorKind::NotFound => Err(own),
            Err(_) => Err(error),
        }
    }
}

/// A task of this machine, and its repository's file.
pub fn stored(id: &TaskId) -> anyhow::Result<(TaskFile, StoredTask)> {
    let with_task = |file: TaskFile| file.task(id).cloned().map(|task| (file, task));
    let found = TaskFile::all().into_iter().find_map(with_task);
    found.context("that task is not on the disk; `pictl tasks` says why")
}

/// The first port of the task whose worktree `folder` is in.
pub fn port_for(folder: &str) -> Option<u16> {
    around(folder).map(|task| task.port)
}

/// The task whose worktree `folder` is in.
pub fn around(folder: &str) -> Option<StoredTask> {
    around_in(&TaskFile::all(), folder).cloned()
}

/// As [`around`], in files that have been read.
pub fn around_in<'a>(files: &'a [TaskFile], folder: &str) -> Option<&'a StoredTask> {
    let around = files.iter().flat_map(|file| &file.tasks).filter(|task| task.contains(folder));
    around.max_by_key(|task| task.folder.len())
}
