//! `live/<pid>-<id>.json`: the whole state of one agent, as it reports it.
//!
//! A record is written under a temporary name and renamed. Its mtime is the heartbeat.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agent::{AgentKind, Verb};
use crate::ids::{InstanceId, PaneId, Pid};
use crate::profile::Membership;
use crate::status::{LastRun, Reason, Status};
use crate::time::Timestamp;
use crate::versioned::{self, ParseError};

/// The version of the format that this release reads and writes.
pub const VERSION: u32 = 1;

/// A larger file is not read.
pub const MAX_BYTES: u64 = 64 * 1024;

/// A record that has not been touched for this long is stale, and its status counts as unknown.
pub const STALE_AFTER: Duration = Duration::from_secs(15);

/// What one agent says about itself. Metadata only: never a prompt, an answer or a tool's arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    /// The format's version: 1.
    pub v: u32,
    /// Random, and kept for the life of the process.
    pub id: InstanceId,
    /// Counts the writer's changes. Of a file and an `instances.report`, the higher one wins.
    #[serde(default)]
    pub rev: u64,
    /// The process, as it sees itself.
    pub pid: Pid,
    /// Which agent it is; Pi if absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentKind>,
    /// What an agent other than Pi does when it is asked over its link. With none, it needs no link.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub can: Vec<Verb>,
    /// The work is done in a server that several terminals share. `pid` is the terminal's, or else the writer's. Its
    /// suspension or end does not stop the work, and why it ends is not known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_shared_server: bool,
    /// The agent runs its commands in a sandbox of its own, which its process does not show.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_own_sandbox: bool,
    /// When the agent started. Its changes are counted from then.
    pub started_at: Timestamp,
    /// What the agent is doing.
    pub status: Status,
    /// The detail of that.
    pub reason: Option<Reason>,
    /// When the status last changed.
    pub status_since: Option<Timestamp>,
    /// The latest run that ended.
    pub last_run: Option<LastRun>,
    /// The session's folder.
    pub cwd: String,
    /// How Pi was started.
    #[serde(default)]
    pub mode: Mode,
    /// The session's name.
    pub name: Option<String>,
    /// The label that was generated for the session; it stands in for a name.
    pub label: Option<String>,
    /// The name of the repository, else of the folder.
    pub project: Option<String>,
    /// The name of the main repository, also in a linked worktree.
    pub repo: Option<String>,
    /// What differs from the commit that its work began at.
    pub changes: Option<Changes>,
    /// Why that could not be counted, if the last try failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes_unknown: Option<String>,
    /// The top folder of its git checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<String>,
    /// That checkout is a linked worktree.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_worktree: bool,
    /// The git branch, or the commit when detached.
    pub branch: Option<String>,
    /// `provider/model`.
    pub model: Option<String>,
    /// The session's id.
    pub session_id: Option<String>,
    /// Where the session is, or will be, saved.
    pub session_file: Option<String>,
    /// How full the context is.
    pub context: Option<ContextUse>,
    /// What the session has cost, in US dollars.
    pub cost: Option<f64>,
    /// The US dollars that this process has spent, over all its sessions. What a session cost before is not among them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spent: Option<f64>,
    /// Why the agent is about to end. A record that is left without this is of one that was killed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit: Option<Exit>,
    /// The names of the tools that are running.
    #[serde(default)]
    pub tools: Vec<String>,
    /// When its tools last gave any output, if that was over five minutes ago.
    pub silent_since: Option<Timestamp>,
    /// The id of its open question. With the reason `starting`, it asks whether to trust its folder.
    pub question: Option<String>,
    /// The pane that the process was started in.
    pub tmux: Option<PaneClaim>,
    /// The agent's window is to be named after its session, by `name` or else `label`.
    #[serde(default)]
    pub names_window: bool,
    /// The agent's folder does not answer, so `branch` and `changes` may be out of date. It is named in `problems`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub folder_hangs: bool,
    /// The Rex block that it was started in.
    pub rex: Option<RexPlace>,
    /// The agent's part in a profile.
    pub profile: Option<Membership>,
    /// The row of the background agent that its terminal shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub viewing: Option<InstanceId>,
    /// How `pictl new` started it; null for any other agent.
    pub launch: Option<Launch>,
    /// The agent was restored with more reach than it had, and takes no turn until a person agrees. Its `detail` says why.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    /// How many prompts from outside are waiting for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queued: Option<u32>,
    /// The agent that started this one; it still counts when the process has been reparented.
    pub parent: Option<InstanceId>,
    /// The agents that other extensions run inside its process.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub embedded: Vec<EmbeddedAgent>,
    /// The name that each of pictl's commands and tools has instead, where the usual one was taken.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub renamed: BTreeMap<String, String>,
    /// Each private part of Pi that the extension found changed, with what is lost without it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub misfits: BTreeMap<String, String>,
    /// The release that the extension came with.
    pub extension_version: Option<String>,
    /// Linux: `/proc/sys/kernel/random/boot_id`.
    pub boot_id: Option<String>,
    /// Linux: field 22 of `/proc/self/stat`.
    pub start_ticks: Option<KernelNumber>,
    /// Linux: the target of `/proc/self/ns/pid`, or its inode number.
    pub pid_ns: Option<KernelNumber>,
}

/// What an agent knows of its own end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Exit {
    /// When it began to end.
    pub at: Timestamp,
    /// It was quit or closed, and not ended by a signal, a lost terminal or a crash.
    pub on_purpose: bool,
    /// It was at work or at a question.
    pub mid_run: bool,
}

/// How Pi was started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Interactive.
    #[default]
    Tui,
    /// `--mode rpc`.
    Rpc,
    /// `-p`.
    Print,
    /// `--mode json`.
    Json,
    /// A mode from a later release.
    #[serde(other)]
    Other,
}

impl Mode {
    /// Whether the agent exits once it has answered, as `pi -p` does.
    pub fn ends_by_itself(self) -> bool {
        matches!(self, Self::Print | Self::Json)
    }
}

/// An agent that another extension runs inside a Pi's process. It has no row of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EmbeddedAgent {
    /// The agent is at work. One that is not may be given more.
    pub running: bool,
    /// Where its session is saved, if it is.
    pub session_file: Option<String>,
}

/// The size of a diff. Untracked files count, and ignored ones do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    /// Files that differ.
    pub files: u64,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
}

impl Changes {
    /// Counts a line of `git diff --numstat`, on which a binary file has dashes for its two numbers.
    pub fn add_file(&mut self, added: Option<&str>, removed: Option<&str>) {
        let number = |text: Option<&str>| text.and_then(|text| text.parse().ok()).unwrap_or(0_u64);
        *self =
            Self { files: self.files + 1, added: self.added + number(added), removed: self.removed + number(removed) };
    }
}

/// What `pictl new` did for an agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    /// The branch that its work started from, or the commit if no branch was named or checked out.
    pub base: Option<String>,
    /// The agent's pane was made for it.
    #[serde(default)]
    pub made_pane: bool,
    /// The files that were copied from the main checkout, relative to the top of its worktree.
    #[serde(default)]
    pub copied: Vec<String>,
}

/// How full the model's context is. The use is not known just after a compaction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ContextUse {
    /// Tokens in use.
    pub tokens: Option<u64>,
    /// Tokens that fit.
    pub window: Option<u64>,
    /// The one as a percentage of the other.
    pub percent: Option<f64>,
}

/// `$TMUX` and `$TMUX_PANE`. Only a claim: the daemon checks that the process is in that pane.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PaneClaim {
    /// The server's socket.
    pub socket: String,
    /// Tells this run of the server from a later one on the same socket.
    pub server_pid: Option<Pid>,
    /// The pane.
    pub pane: PaneId,
}

/// `$REX_BLOCK` and its `$REX_SESSION`, outside tmux.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RexPlace {
    /// Such as `session:…`; empty if Rex has not set it.
    pub session: String,
    /// Such as `block:…`.
    pub block: String,
}

/// A number from `/proc`, parsed or as it was read, such as `pid:[4026531836]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum KernelNumber {
    /// Parsed.
    Number(u64),
    /// The number as it was read.
    Text(String),
}

impl KernelNumber {
    /// The number, if there is one in it.
    pub fn value(&self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok(),
        }
    }
}

/// Why a file is not a record that this release can use.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum RecordError {
    #[error("has version {0}, and this daemon reads version {VERSION}; upgrade pictl, then run: pictl daemon restart")]
    Newer(u32),
    #[error("is not a valid record ({0}); fix its writer, or delete it")]
    Broken(#[from] serde_json::Error),
}

impl Record {
    /// Reads a record file's content.
    pub fn parse(content: &[u8]) -> Result<Self, RecordError> {
        versioned::parse(content, VERSION).map_err(|error| match error {
            ParseError::Newer(version) => RecordError::Newer(version),
            ParseError::Damaged(error) => RecordError::Broken(error),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn six_fields_are_enough_and_unknown_ones_are_ignored() {
        let json = r#"{"v":1,"id":"a","pid":7,"started_at":1.5,"status":"waiting","reason":"new","cwd":"/","x":[]}"#;
        let record = Record::parse(json.as_bytes()).unwrap();
        assert_eq!((record.mode, record.started_at, record.reason), (Mode::Tui, Timestamp(1), Some(Reason::Other)));
    }

    #[test]
    fn a_newer_version_is_told_from_a_broken_file_whatever_its_shape() {
        assert!(matches!(Record::parse(br#"{"v":2,"pid":"seven"}"#), Err(RecordError::Newer(2))));
        assert!(matches!(Record::parse(br#"{"v":1,"pid":"seven"}"#), Err(RecordError::Broken(_))));
    }
}
