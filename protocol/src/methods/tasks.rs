//! `tasks.*`: listing tasks, and all that can be done with one whether or not an agent is on it.
//!
//! A `target` is a task's id or whole name, `HOST:` and either, or anything that names one of its live agents.
//! Landing needs the user's environment, so `pictl land` does it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Done;
use super::instances::{Closed, Diff, Excerpt, GetDiff, ReadChat, Target};
use crate::ids::TaskId;
use crate::problem::Problem;
use crate::rpc::Error;
use crate::task::{PullRequest, Task};
use crate::task_file::LandedWork;

messages! {
    read "tasks.list": ListTasks => TaskList;
    read "tasks.get": GetTask => Task;
    read "tasks.diff": GetTaskDiff => Diff;
    read "tasks.read": ReadTask => Excerpt;
    method "tasks.close": CloseTask => ClosedTask, reads if dry_run;
    method "tasks.open": OpenTask => Option<Task>;
    method "tasks.record": RecordTask => Done;
}

/// Lists the tasks as git says that they stand now.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListTasks {
    /// Only those of the repository that this folder is in. Outside any, or without it, those of all.
    pub folder: Option<String>,
    /// When those of all repositories are listed, other machines' are too.
    pub remote: bool,
}

/// The tasks at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct TaskList {
    /// By repository, and the oldest first.
    pub tasks: Vec<Task>,
    /// What may make the list incomplete.
    pub problems: Vec<Problem>,
}

/// Finds the one task that a target names.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetTask {
    /// The task.
    #[serde(flatten)]
    pub target: Target,
    /// If no lasting task has the name, the last one that had it will do.
    #[serde(default)]
    pub or_ended: bool,
    /// Its files are not looked at, so `state` is that of its commits, and `changes` and `conflicts` are null.
    #[serde(default)]
    pub quick: bool,
}

/// As `instances.diff`, for a task. The answer's `id` is the task's.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetTaskDiff(pub GetDiff);

/// As `instances.read`, from the saved file of a task's latest conversation.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReadTask {
    /// The task, and how much is read.
    #[serde(flatten)]
    pub chat: ReadChat,
    /// Where the caller's agents keep their sessions; by default, where they did at their set-up.
    pub places: Option<super::sessions::Places>,
}

impl From<ReadChat> for ReadTask {
    fn from(chat: ReadChat) -> Self {
        Self { chat, places: None }
    }
}

/// Closes a task's agents and removes its worktree, with the checks of `instances.close`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CloseTask {
    /// The task.
    #[serde(flatten)]
    pub target: Target,
    /// What becomes of the branch and the work.
    #[serde(default)]
    pub how: Clearing,
    /// As in `instances.close`.
    #[serde(default)]
    pub force: bool,
    /// The ignored files that may be deleted, as a dry run listed them.
    #[serde(default)]
    pub delete_ignored: Vec<String>,
    /// The branch and the worktree may be deleted even if pictl did not make them.
    #[serde(default)]
    pub delete_users_own: bool,
    /// Only make the checks, and say what has to be agreed to.
    #[serde(default)]
    pub dry_run: bool,
}

/// How much of a task is cleared away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clearing {
    /// The branch stays.
    #[default]
    Worktree,
    /// The branch is deleted too, if its work has landed.
    Landed,
    /// The branch and the uncommitted work go too, and are kept for `pictl resume`.
    Discard,
}

/// What became of a task, or after a dry run, what would.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ClosedTask {
    /// Which one.
    pub id: TaskId,
    /// Its branch.
    pub name: String,
    /// Its agents.
    pub agents: Vec<Closed>,
    /// The top folder of its worktree, if it had one.
    pub worktree: Option<String>,
    /// The ignored files in that, by their whole paths. A folder ends with a slash.
    pub ignored: Vec<String>,
    /// What is to be deleted, and pictl did not make, such as `the branch fix`.
    pub users_own: Vec<String>,
    /// Where the saved conversations that were in the worktree have been moved to.
    pub moved: Vec<String>,
    /// The last task of its name that was discarded before it, which only this id now names.
    pub earlier: Option<TaskId>,
    /// Why some of what was asked has not been done.
    pub error: Option<Error>,
}

/// Makes a linked worktree's branch a task, if it can be one, or brings a task that has ended back.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OpenTask {
    /// The worktree's top folder.
    pub folder: String,
    /// Replaces the base.
    pub base: Option<String>,
    /// The caller has just made the branch.
    pub made_branch: bool,
    /// The caller has just made the worktree.
    pub made_folder: bool,
    /// The task that the caller has brought back, with all that was kept of it.
    pub resumed: Option<TaskId>,
    /// The caller's variables that choose its git.
    pub variables: BTreeMap<String, String>,
}

/// Tells the daemon what `pictl land` has done to a task of this machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RecordTask {
    /// Which one.
    pub id: TaskId,
    /// The base that it has been given.
    pub base: Option<String>,
    /// What has landed.
    pub landed: Option<LandedWork>,
    /// The pull request that has been opened.
    pub pull_request: Option<PullRequest>,
}
