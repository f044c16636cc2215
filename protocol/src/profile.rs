//! What is stored of a profile, in `state/profiles/<name>/`.
//!
//! `profile.json` is the [`ProfileState`]. It is replaced whole, so that a window's end and its handoff's
//! place in the mail are one step. Each handoff is `handoffs/<id>.json`, with its transcript in
//! `transcripts/<id>.jsonl`.

use std::collections::{BTreeMap, VecDeque};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{HandoffId, InstanceId, MailId, Pid, ProfileWindowId, TaskId};
use crate::mail::PendingMail;
use crate::task::TaskState;
use crate::time::Timestamp;

/// The version of both formats that this release reads and writes.
pub const VERSION: u32 = 1;

/// A Pi's part in a profile, as its record and its row have it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Membership {
    /// The profile.
    pub name: String,
    /// The member's part.
    pub role: Role,
    /// The id of the member's window, which its handoff will have too. A target.
    pub window: Option<ProfileWindowId>,
    /// The member is an agent that has asked its parent a question, and does nothing until the reply comes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_reply: bool,
}

/// A part in a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The member has the lease.
    Owner,
    /// The member is a window that another member started, with no terminal.
    Agent,
    /// The member runs its own conversation, and ends with a handoff.
    #[serde(other)]
    Window,
}

/// `profile.json`: who is in a profile, and what has yet to reach them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ProfileState {
    /// The format's version: 1.
    pub v: u32,
    /// When the profile was made.
    pub created_at: Timestamp,
    /// The main conversation.
    pub main: Option<Conversation>,
    /// Who has the lease.
    pub owner: Option<MemberProcess>,
    /// The windows that have not been handed off.
    pub windows: Vec<OpenWindow>,
    /// Accepted and not yet found in its reader's session, oldest first.
    pub mail: Vec<PendingMail>,
    /// The ids of the latest delivered mail, so that a message which is sent again is recognised.
    pub delivered: VecDeque<MailId>,
    /// Whether the user lets the main conversation go to a provider that has not had it, by a digest of that provider.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub providers: BTreeMap<String, bool>,
}

/// A session, saved or yet to be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Conversation {
    /// Null under `--no-session`.
    pub session_file: Option<String>,
    /// The conversation's folder.
    pub cwd: String,
}

/// The process of a member, described so that no later process with the same pid matches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MemberProcess {
    /// The member's row.
    pub instance: InstanceId,
    /// The process's id.
    pub pid: Pid,
    /// The process's start, on a clock that never steps.
    pub birth: u64,
    /// The boot that the clock counts from, where it does.
    pub boot_id: Option<String>,
}

/// A window: a Pi that works in its own conversation, and ends with a handoff to the owner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    /// Letters, digits and dashes.
    pub id: ProfileWindowId,
    /// The window is a background agent.
    #[serde(default)]
    pub agent: bool,
    /// How long its session file was when it opened. What came before is not its transcript.
    #[serde(default)]
    pub from: u64,
    /// The window's first message.
    pub task: Option<String>,
    /// The window that started this agent, and gets its handoff. Absent if the owner did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<ProfileWindowId>,
    /// The window's parent counts on a report, and so is woken however it ends. An agent that is being stopped clears this.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaited: bool,
    /// The task that was made for this agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<AgentWork>,
}

/// The task, with its branch and worktree, that a background agent was given as its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AgentWork {
    /// Names the task as a target.
    pub id: TaskId,
    /// The task's branch.
    pub name: String,
    /// The folder that it was made from.
    pub made_from: String,
    /// How the agent left it; `unknown` until it has ended.
    pub state: TaskState,
}

/// A window that has not ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OpenWindow {
    /// The window.
    #[serde(flatten)]
    pub window: Window,
    /// The window's session.
    #[serde(flatten)]
    pub conversation: Conversation,
    /// The window's process.
    #[serde(rename = "occupant")]
    pub member: MemberProcess,
}

/// `handoffs/<id>.json`: what a window left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Handoff {
    /// The format's version: 1.
    pub v: u32,
    /// The window's id.
    pub id: HandoffId,
    /// How the window ended.
    pub outcome: HandoffOutcome,
    /// The handoff.
    pub text: String,
    /// Who wrote it.
    pub author: Author,
    /// The window's first message.
    pub task: String,
    /// The window's folder.
    pub cwd: String,
    /// The window was a background agent.
    pub agent: bool,
    /// When the window ended.
    pub ended_at: Timestamp,
    /// What the window's conversation and its handoff have cost, in US dollars; absent if that is not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The task that the agent had as its own; absent if it had none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<AgentWork>,
}

/// How a window ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HandoffOutcome {
    /// By `/complete`, or with its answer.
    Completed,
    /// In any other way.
    #[serde(other)]
    Interrupted,
}

/// Who wrote a handoff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    /// The window's own agent.
    Window,
    /// The window's model, from the transcript, at the request of the Pi that reads the handoff.
    Owner,
    /// No model: it is the task, the last result and the transcript's place.
    #[serde(other)]
    Fallback,
}

impl ProfileState {
    /// A profile that nobody has opened yet.
    pub fn new(created_at: Timestamp) -> Self {
        Self { v: VERSION, created_at, ..Self::default() }
    }
}

impl Membership {
    /// `work/owner`, as tables show it.
    pub fn label(&self) -> String {
        format!("{}/{}", self.name, self.role)
    }
}

/// "Interrupted" is said only of a run that a person stopped.
impl std::fmt::Display for HandoffOutcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(if *self == Self::Completed { "completed" } else { "unfinished" })
    }
}

display_as_stored!(Role);
