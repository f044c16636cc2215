//! One row of the list: a record, its process and its pane, joined.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agent::{AgentKind, Verb};
use crate::ids::{InstanceId, PaneId, Pid, TaskId, TmuxSessionId, TmuxWindowId};
use crate::multiplexer::window_label;
use crate::profile::{Membership, Role};
use crate::record::{Changes, ContextUse, EmbeddedAgent, Launch, Mode, RexPlace};
use crate::status::{LastRun, Reason, Status};
use crate::task::TaskWork;
use crate::time::Timestamp;

/// An agent is in the process table for a few seconds before it has loaded its extension or plugin.
const LOAD_TIME: Duration = Duration::from_secs(8);

/// A live agent. What is not known is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Instance {
    /// Unchanging for the life of the process.
    pub id: InstanceId,
    /// The process, as the daemon's machine numbers it.
    pub pid: Pid,
    /// When the agent began, which after `exec` is later than its process did.
    pub started_at: Option<Timestamp>,
    /// Which agent it is.
    #[serde(default)]
    pub agent: AgentKind,
    /// What works on it.
    #[serde(default)]
    pub can: Vec<Verb>,
    /// What the agent is doing.
    pub status: Status,
    /// The detail of that.
    pub reason: Option<Reason>,
    /// Why the agent needs you, or what it is doing, in one line. It is never stored.
    pub detail: Option<String>,
    /// When the status last changed.
    pub status_since: Option<Timestamp>,
    /// The latest run that ended.
    pub last_run: Option<LastRun>,
    /// The session's folder.
    pub cwd: Option<String>,
    /// The name of the repository, else of the folder.
    pub project: Option<String>,
    /// The name of the main repository, also in a linked worktree.
    pub repo: Option<String>,
    /// The session's folder within its checkout, such as `packages/billing`; absent at the top.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subfolder: Option<String>,
    /// What differs from the commit that its work began at.
    pub changes: Option<Changes>,
    /// Why that could not be counted; absent unless the last try failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes_unknown: Option<String>,
    /// Another agent works in the same checkout, so `changes` has the work of both.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shares_checkout: bool,
    /// Where the work of its task stands; null if it is on none.
    pub work: Option<Box<TaskWork>>,
    /// The git branch, or the commit when detached.
    pub branch: Option<String>,
    /// The session's name, else the label that was generated for it.
    pub name: Option<String>,
    /// `name` is a generated label; absent otherwise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_label: bool,
    /// `provider/model`.
    pub model: Option<String>,
    /// The session's id.
    pub session_id: Option<String>,
    /// Where the session is, or will be, saved.
    pub session_file: Option<String>,
    /// Another Pi has the same session file open, and the two are splitting its history.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shares_session: bool,
    /// How Pi was started.
    pub mode: Option<Mode>,
    /// How full the context is.
    pub context: Option<ContextUse>,
    /// What the session has cost, in US dollars.
    pub cost: Option<f64>,
    /// The names of the tools that are running.
    #[serde(default)]
    pub tools: Vec<String>,
    /// When its tools last gave any output, if that was over five minutes ago.
    pub silent_since: Option<Timestamp>,
    /// The `id` of its open question, or of a child's.
    pub question: Option<String>,
    /// The child whose question that is; absent if it is the agent's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asker: Option<InstanceId>,
    /// A run ended while nobody was viewing the pane.
    pub unread: bool,
    /// Why the agent needs a person.
    pub attention: Option<Attention>,
    /// Notifications and `instances.next` pass it by, and its children too.
    #[serde(default)]
    pub muted: bool,
    /// The agent that started this one.
    pub parent: Option<InstanceId>,
    /// What the agents below this one are doing.
    pub children: Children,
    /// The agent's pane. A child has none.
    pub tmux: Option<Location>,
    /// The agent's block; absent outside Rex.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rex: Option<RexPlace>,
    /// The agent's part in a profile; absent if it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Membership>,
    /// A background agent's task, in one line; absent for any other Pi. It is in no record and no log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The background agent that its terminal shows; absent unless it was started with `--pictl-agent`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub viewing: Option<InstanceId>,
    /// The agents that other extensions run inside its process.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub embedded: Vec<EmbeddedAgent>,
    /// The name that each of pictl's commands and tools has instead, where the usual one was taken.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub renamed: BTreeMap<String, String>,
    /// Each private part of Pi that the extension found changed, with what is lost without it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub misfits: BTreeMap<String, String>,
    /// How `pictl new` started it; null for any other agent.
    pub launch: Option<Launch>,
    /// The agent was restored with more reach than it had, and takes no turn until a person agrees. `detail` says why.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    /// The release that its extension came with.
    pub extension_version: Option<String>,
    /// The machine that it runs on; absent for this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
}

/// Why an instance needs a person, most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attention {
    /// The agent, or a child of it, is blocked on an answer.
    Dialog,
    /// The agent's run failed, unread.
    Error,
    /// The agent's run ended, unread.
    Result,
    /// A cause from a later release.
    #[serde(other)]
    Other,
}

/// Counts over all of an instance's descendants, and the agents embedded in it or in them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Children {
    /// Running, or alive and unable to say that they are not.
    pub running: u32,
    /// Blocked on an answer.
    pub dialog: u32,
    /// Background agents that wait for their parent's reply; absent if there are none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub awaiting_reply: u32,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

/// A tmux pane. Names are for display; only ids are fit to be targets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    /// The server's socket.
    pub socket: String,
    /// The server's process.
    pub server_pid: Pid,
    /// When it started, to the second. A restarted server may have the same pid.
    pub server_started_at: Timestamp,
    /// The name of the oldest session that has the window.
    pub session: String,
    /// The id of the pane's tmux session.
    pub session_id: TmuxSessionId,
    /// The window's name.
    pub window: String,
    /// The window.
    pub window_id: TmuxWindowId,
    /// The window's number in the session.
    pub window_index: u32,
    /// The pane.
    pub pane: PaneId,
    /// The pane's number in the window.
    pub pane_index: Option<u32>,
    /// The server is not answering, and this is where the pane was last seen.
    pub stale: bool,
}

impl Location {
    /// `session:index window`, as tables show it.
    pub fn label(&self) -> String {
        window_label(&self.session, self.window_index, &self.window)
    }

    /// Names exactly this pane in this session, for tmux's `-t`.
    pub fn target(&self) -> String {
        format!("{}:{}.{}", self.session_id, self.window_id, self.pane)
    }
}

impl Instance {
    /// Whether it has no record, but is so young that its extension or plugin may yet write one.
    pub fn may_be_loading(&self, now: Timestamp) -> bool {
        let is_young = self.status_since.is_some_and(|started| now.since(started) < LOAD_TIME);
        self.reason == Some(Reason::NoExtension) && is_young
    }

    /// A row of which nothing is known yet.
    pub fn unknown(id: InstanceId, pid: Pid) -> Self {
        Self { id, pid, ..Self::default() }
    }

    /// A child's result or death goes to its parent, and that of `pi -p` to whatever ran it.
    pub fn is_for_a_person(&self) -> bool {
        self.parent.is_none() && !self.mode.is_some_and(Mode::ends_by_itself)
    }

    /// Whether the agent waits for an answer itself, and not only a child of it.
    pub fn is_asking(&self) -> bool {
        // The trust question has another reason, and shows only in the attention.
        self.attention == Some(Attention::Dialog) && (self.reason == Some(Reason::Dialog) || self.children.dialog == 0)
    }

    /// Whether its agent is stale or suspended, so that the row hides the status which it reported last.
    pub fn is_unresponsive(&self) -> bool {
        matches!(self.reason, Some(Reason::Stale | Reason::Suspended))
    }

    /// Whether its agent has tried to count its changes, with or without success.
    pub fn has_counted(&self) -> bool {
        self.changes.is_some() || self.changes_unknown.is_some()
    }

    /// Whether the agent works on this task.
    pub fn is_on(&self, task: &TaskId) -> bool {
        self.work.as_ref().is_some_and(|work| work.id == *task)
    }

    /// Whether the row is a profile's background agent.
    pub fn is_background_agent(&self) -> bool {
        self.profile.as_ref().is_some_and(|membership| membership.role == Role::Agent)
    }

    /// Whether the row is a background agent that waits for its parent's reply.
    pub fn awaits_reply(&self) -> bool {
        self.status == Status::Running && self.profile.as_ref().is_some_and(|membership| membership.awaits_reply)
    }

    /// The order of every list. Of those that need a person, the longest wait comes first;
    /// of the rest, the latest change.
    pub fn by_urgency(&self, other: &Self) -> Ordering {
        let age = self.status_since.cmp(&other.status_since);
        let age = if self.attention.is_some() { age } else { age.reverse() };
        self.rank().cmp(&other.rank()).then(age).then_with(|| self.id.cmp(&other.id))
    }

    fn rank(&self) -> u8 {
        match (self.attention, self.status) {
            (Some(Attention::Dialog), _) => 0,
            (Some(Attention::Error), _) => 1,
            (Some(Attention::Result | Attention::Other), _) => 2,
            (None, Status::Error) => 3,
            (None, Status::Finished) => 4,
            (None, Status::Running) => 5,
            (None, Status::Waiting) => 6,
            (None, Status::Stopped) => 7,
            (None, Status::Unknown) => 8,
        }
    }
}
