//! A task: a branch with a linked worktree, its base, and the conversations that ran there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{InstanceId, TaskId};
use crate::record::Changes;
use crate::time::Timestamp;

/// The variable that holds the first of a task's ports.
pub const PORT_VARIABLE: &str = "PICTL_PORT";
/// How many ports a task has.
pub const PORTS: u16 = 10;
/// A discarded task, and what a landing has rewritten, can be had back for this long.
pub const KEPT_DAYS: u64 = 30;

/// Whether what was put aside at that time can still be had back.
pub fn is_still_kept(at: Timestamp) -> bool {
    Timestamp::now().since(at).as_secs() < KEPT_DAYS * 86_400
}

/// The names to try for a new task, folder or tmux session: `name`, `name-2`, `name-3` and so on.
pub fn numbered(name: &str) -> impl Iterator<Item = String> {
    (1_u64..).map(move |number| if number == 1 { name.into() } else { format!("{name}-{number}") })
}

/// A task, as it is listed. What is not known is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    /// Where the work stands, with the task's id and name.
    #[serde(flatten)]
    pub work: TaskWork,
    /// The name of its repository.
    pub repo: String,
    /// The top folder of that repository's main checkout.
    pub main_checkout: String,
    /// The top folder of its worktree; null if that has been removed.
    pub folder: Option<String>,
    /// What it has changed, committed or not.
    pub changes: Option<Changes>,
    /// Its live agents.
    pub instances: Vec<InstanceId>,
    /// What its conversations have cost, in US dollars.
    pub cost: Option<f64>,
    /// The first of its ten ports.
    pub port: u16,
    /// The pull request that `pictl land --pr` opened.
    pub pull_request: Option<PullRequest>,
    /// How the task was cleared away; absent while it lasts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended: Option<Ending>,
    /// The machine that it is on; absent for this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
}

/// Where a task's work stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskWork {
    /// Names the task as a target, whatever its branch is renamed to.
    pub id: TaskId,
    /// The task's branch.
    pub name: String,
    /// The branch that it lands on, or the commit that it started from if no branch is known.
    pub base: String,
    /// How far the work has come.
    pub state: TaskState,
    /// How many commits the base has that the task lacks.
    pub behind: Option<u64>,
    /// What the work would conflict with, uncommitted work included.
    pub conflicts: Option<Vec<Conflict>>,
    /// What git has left unfinished in its worktree, such as `rebase`; absent if nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// Why the state or the conflicts are not known; absent if they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unknown: Option<String>,
}

/// How far a task's work has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    /// The worktree's set-up has not finished.
    Preparing,
    /// There is no work.
    Empty,
    /// Some of the work is in no commit.
    Uncommitted,
    /// All of the work is committed, and the base lacks it.
    Committed,
    /// The base has the work, perhaps by a squash or only on its remote.
    Landed,
    /// git could not say, or has not been asked yet.
    #[serde(other)]
    #[default]
    Unknown,
}

display_as_stored!(TaskState);

/// What a merge would stop at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    /// The base's branch, or another task's name.
    pub with: String,
    /// The first 100 of the files.
    pub files: Vec<String>,
}

/// A task's pull request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PullRequest {
    /// The number in its repository.
    pub number: u64,
    /// Its page.
    pub url: String,
    /// What `gh` last said of it.
    pub state: PullRequestState,
}

/// What has become of a pull request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PullRequestState {
    /// Neither merged nor closed.
    Open,
    /// The base on the remote has it.
    Merged,
    /// Closed without a merge.
    Closed,
    /// `gh` could not say.
    #[serde(other)]
    Unknown,
}

display_as_stored!(PullRequestState);

/// How a task was cleared away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Its work had landed.
    Landed,
    /// It was thrown away.
    Discarded,
    /// Its branch was deleted with git, or it had no work when its worktree went.
    #[serde(other)]
    Removed,
}
