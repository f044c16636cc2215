//! `state/tasks/<key>.json`: what git cannot know of one repository's tasks. It holds no conversation text.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agent::AgentKind;
use crate::home::Home;
use crate::ids::{Pid, TaskId};
use crate::task::{Ending, PullRequest, is_still_kept};
use crate::time::Timestamp;
use crate::versioned;

/// The version of the format that this release reads and writes.
pub const VERSION: u32 = 1;

/// One repository's tasks. Only the daemon writes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskFile {
    /// The format's version: 1.
    pub v: u32,
    /// The git directory that all of its checkouts share.
    pub git_dir: String,
    /// The top folder of its main checkout.
    pub main_checkout: String,
    /// The variables that choose the user's git and its settings. They hold no secret.
    pub variables: BTreeMap<String, String>,
    /// Oldest first. Those that have ended stay, so that their conversations can be found.
    pub tasks: Vec<StoredTask>,
}

/// One task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StoredTask {
    /// Random.
    pub id: TaskId,
    /// The branch, as it was last seen.
    pub name: String,
    /// Where its worktree is, or last was.
    pub folder: String,
    /// The worktree was there at the last look.
    pub has_folder: bool,
    /// A branch, or else a commit.
    pub base: String,
    /// When it became a task, or pictl last made its branch or its worktree.
    pub opened_at: Timestamp,
    /// The last commit that it is known to have taken from a base.
    pub start: String,
    /// Commits of the branch whose work has landed as other commits.
    pub squashed: Option<LandedWork>,
    /// What `pictl land` last landed.
    pub landed: Option<LandedWork>,
    /// pictl made the branch.
    pub made_branch: bool,
    /// pictl made the worktree.
    pub made_folder: bool,
    /// The first of its ports.
    pub port: u16,
    /// The latest last.
    pub sessions: Vec<TaskSession>,
    /// The pull request that pictl opened.
    pub pull_request: Option<PullRequest>,
    /// The commit that the pull request had when it was merged.
    pub merged_commit: Option<String>,
    /// What is kept of it in the repository. It is set as the clearing away begins, and lasts until a resume has ended.
    pub kept: Option<Kept>,
    /// When and how it was cleared away.
    pub ended: Option<(Timestamp, Ending)>,
}

/// Work that a base has taken.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct LandedWork {
    /// The work's last commit.
    pub commit: String,
    /// A commit of the base that has the work. Without this one, the base does not.
    pub within: String,
}

/// What is kept of a task that is cleared away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Kept {
    /// Names its ref and its folder of files.
    pub key: String,
    /// Why it is cleared away.
    pub reason: Ending,
}

/// A conversation that ran in a task's worktree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskSession {
    /// Whose conversation it is.
    pub agent: AgentKind,
    /// What that agent calls it.
    pub id: String,
    /// Where it is saved, if in a file of its own.
    pub file: Option<String>,
    /// The agent's folder.
    pub cwd: String,
    /// In US dollars.
    pub cost: Option<f64>,
    /// What its sandbox kept from it, such as `network`. Empty if it had none.
    pub limits: Vec<String>,
    /// The programs and scripts that it ran under, if it had a sandbox.
    pub wrappers: Vec<String>,
    /// Its agent has run its commands in a sandbox of its own, which it enters again by itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub had_own_sandbox: bool,
    /// Its last run was under way, or had not ended with an answer.
    pub is_unfinished: bool,
    /// The shells that it was started from, each by its pid and its start. They do not keep the worktree from being removed.
    pub shells: Vec<(Pid, u64)>,
}

impl TaskFile {
    /// The tasks whose agents could have changed the repository's hooks and settings from inside a sandbox.
    ///
    /// What one wrote outlasts a task that was thrown away. Before a task landed, the user was asked.
    pub fn sandboxed_tasks(&self) -> impl Iterator<Item = &StoredTask> {
        let counts = |task: &&StoredTask| task.ended.is_none_or(|(at, how)| how != Ending::Landed && is_still_kept(at));
        self.tasks.iter().filter(counts).filter(|task| task.was_sandboxed())
    }

    /// Whether there is any such task.
    pub fn has_sandboxed_task(&self) -> bool {
        self.sandboxed_tasks().next().is_some()
    }

    /// Every repository's, for a program other than the daemon. The daemon names a file that cannot be read.
    pub fn all() -> Vec<Self> {
        let paths =
            Home::from_env().ok().and_then(|home| versioned::json_files(&home.tasks()).ok()).unwrap_or_default();
        paths.iter().filter_map(|path| versioned::load(path, VERSION).ok()?).collect()
    }

    /// The tasks that have not been cleared away.
    pub fn lasting(&self) -> impl Iterator<Item = &StoredTask> {
        self.tasks.iter().filter(|task| task.ended.is_none())
    }

    /// The task with this id.
    pub fn task(&self, id: &TaskId) -> Option<&StoredTask> {
        self.tasks.iter().find(|task| task.id == *id)
    }
}

impl StoredTask {
    /// Whether `path` is in its worktree.
    pub fn contains(&self, path: &str) -> bool {
        self.ended.is_none() && self.has_folder && Path::new(path).starts_with(&self.folder)
    }

    /// Notes that it has been cleared away.
    pub fn end(&mut self, how: Ending, at: Timestamp) {
        (self.ended, self.has_folder) = (Some((at, how)), false);
    }

    /// Whether it has been thrown away, and not brought back.
    pub fn was_discarded(&self) -> bool {
        self.ended.is_some_and(|(_, how)| how == Ending::Discarded)
    }

    /// What would be deleted with it, and is the user's own, such as `the branch fix`.
    pub fn not_made_by_pictl(&self) -> Vec<String> {
        let folder = (self.has_folder && !self.made_folder).then(|| format!("the worktree {}", self.folder));
        folder.into_iter().chain((!self.made_branch).then(|| format!("the branch {}", self.name))).collect()
    }

    /// Whether its code may never have run outside a sandbox, be that one around an agent or an agent's own.
    pub fn has_code_from_sandbox(&self) -> bool {
        self.was_sandboxed() || self.sessions.iter().any(|session| session.had_own_sandbox)
    }

    /// Whether any of its agents was in a sandbox, from which it could also write to the repository's settings.
    fn was_sandboxed(&self) -> bool {
        self.sessions.iter().any(|session| !session.limits.is_empty())
    }

    /// Its latest conversation that was saved. One in which nothing was said has no file.
    pub fn saved_session(&self, exists: impl Fn(&Path) -> bool) -> Option<&TaskSession> {
        let is_saved = |session: &TaskSession| session.file.as_ref().is_none_or(|file| exists(Path::new(file)));
        self.sessions.iter().rfind(|session| !session.id.is_empty() && is_saved(session))
    }

    /// `None` if no agent has reported one.
    pub fn cost(&self) -> Option<f64> {
        self.sessions.iter().filter_map(|session| session.cost).reduce(|sum, cost| sum + cost)
    }
}
