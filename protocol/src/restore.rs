//! The files in `state/restore/`, from which interrupted agents are brought back.
//!
//! Each interactive agent keeps a [`RestoreEntry`] there, named after its session, so there is
//! one for each conversation. The daemon keeps its own [`RestoreNote`] beside it.

use std::collections::BTreeMap;
use std::hash::Hasher;

use fnv::FnvHasher;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agent::AgentKind;
use crate::ids::{InstanceId, PaneId, Pid};
use crate::record::{Launch, RexPlace};
use crate::time::Timestamp;

/// The version of these files that this release reads and writes.
pub const VERSION: u32 = 1;

/// The variable that holds a [`Handover`], as JSON.
pub const HANDOVER_VARIABLE: &str = "PICTL_RESTORED";

/// `state/restore/<key>.json`: how to start one conversation again. It holds no prompt and no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RestoreEntry {
    /// The format's version: 1.
    pub v: u32,
    /// The agent that wrote it.
    pub instance: InstanceId,
    /// When.
    pub saved_at: Timestamp,
    /// Which agent it is; Pi if absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentKind>,
    /// What another agent calls the conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// The conversation. It is empty for an agent that keeps no file for each.
    pub session_file: String,
    /// The agent's folder.
    pub cwd: String,
    /// The session's name, or label.
    pub name: Option<String>,
    /// A person gave that name. Pi's own file tells that, so a Pi leaves this out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_named: bool,
    /// Pi's agent directory.
    pub agent_dir: String,
    /// The session directory that the environment named.
    pub session_dir: Option<String>,
    /// How Pi was invoked: its runtime and its script, or its binary.
    pub command: Vec<String>,
    /// The options that restrict or extend it, and any that its own restore left out unasked.
    pub flags: Vec<String>,
    /// The names of the options that are not in `flags`, because their values may be secrets.
    #[serde(default)]
    pub secret_flags: Vec<String>,
    /// The names of another agent's options that are not in `flags`, because they are not known to be safe.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsafe_flags: Vec<String>,
    /// What the agent could reach. Without this, only a Pi's provider is checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reach: Option<Reach>,
    /// What the agent had not finished.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<Unfinished>,
    /// The agent whose place it took, if it was itself restored.
    pub restored_from: Option<InstanceId>,
    /// The agent owned a profile, and so comes back before the windows.
    #[serde(default)]
    pub owner: bool,
    /// What `pictl new` did for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<Launch>,
    /// The agent's pane.
    pub tmux: Option<TmuxPlace>,
    /// The agent's Rex block.
    pub rex: Option<RexPlace>,
}

impl RestoreEntry {
    /// The agent whose conversation it is.
    pub fn kind(&self) -> AgentKind {
        self.agent.clone().unwrap_or_default()
    }
}

/// What decides how far an agent can reach, as much as is needed to tell whether a restored one has the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reach {
    /// The names of its variables.
    pub variables: Vec<String>,
    /// The programs and scripts that it runs under, the outermost first.
    pub wrappers: Vec<String>,
    /// What its sandbox or container keeps from it, such as `network`.
    pub limits: Vec<String>,
    /// The agent's `model` and `mode`, and a fingerprint of its `address`, its `account`, each `--flag`, and each `$VARIABLE`
    /// that restricts it or chooses its provider. A variable that is only on or off has its value.
    pub choices: BTreeMap<String, String>,
}

/// The work that an agent would leave if it ended now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Unfinished {
    /// A run is under way.
    pub running: bool,
    /// The agent's last run failed.
    pub failed: bool,
    /// How many prompts are waiting.
    pub queued: u32,
}

/// Five hexadecimal digits. They miss one change in a million, and are far too few to give a secret away.
pub fn fingerprint(text: &str) -> String {
    const LARGEST_PRIME: u64 = 0xFFFFD;
    let mut hash = FnvHasher::default();
    hash.write(text.as_bytes());
    format!("{:05x}", hash.finish() % LARGEST_PRIME)
}

/// Where in tmux an agent was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TmuxPlace {
    /// The server's socket.
    pub socket: String,
    /// The server's process, which tells one run of it from another.
    pub server_pid: Pid,
    /// When it started, to the second. A restarted server may have the same pid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server_started_at: Option<Timestamp>,
    /// The session's name.
    pub session: String,
    /// The window's number.
    pub window_index: u32,
    /// The window's name.
    pub window: String,
    /// Who gave it that name.
    pub named_by: NamedBy,
    /// The pane.
    pub pane: PaneId,
    /// The pane's number in the window.
    pub pane_index: u32,
}

/// Who named a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NamedBy {
    /// tmux, after the program in it.
    Tmux,
    /// The extension.
    Pictl,
    /// A person.
    #[serde(other)]
    User,
}

/// `state/restore/<key>.note`: what has happened since an entry's agent ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RestoreNote {
    /// The format's version: 1.
    pub v: u32,
    /// The note is void once another agent has written the entry.
    pub instance: InstanceId,
    /// When its pane was first missed on a server that still ran.
    pub pane_gone_at: Option<Timestamp>,
    /// When that server still answered, a minute or more later.
    pub closed_at: Option<Timestamp>,
    /// The last try at bringing it back.
    pub attempt: Option<Attempt>,
}

/// A process that took an entry, to become its agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    /// The process.
    pub pid: Pid,
    /// The shell that started it.
    pub shell: Pid,
    /// When it took the entry.
    pub at: Timestamp,
}

/// `state/restore-flags.json`: what the user has said of extensions' flags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FlagAnswers {
    /// The format's version: 1.
    pub v: u32,
    /// One for each flag and value that was asked about.
    pub answers: Vec<FlagAnswer>,
}

/// Whether a restored agent is given one flag with one value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FlagAnswer {
    /// Such as `--depth`.
    pub flag: String,
    /// Such as `3`.
    pub value: String,
    /// The flag is given again.
    pub keep: bool,
}

/// What `pictl restore` tells the agent that it starts, in `$PICTL_RESTORED`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Handover {
    /// The agent that was interrupted.
    pub from: InstanceId,
    /// The name that a person gave its session. Some agents do not tell that from a title of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The agent's pane, which stays in the entry until the new one is known.
    pub tmux: Option<TmuxPlace>,
    /// The flags that nobody could be asked about, each as its arguments. They stay in the entry.
    pub left_out: Vec<Vec<String>>,
    /// The names of the flags that it may go without.
    pub dropped: Vec<String>,
    /// What the interrupted agent could reach. If the new one differs, it takes no turn until a person agrees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reach: Option<Reach>,
    /// What the interrupted agent had not finished.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<Unfinished>,
    /// What `pictl new` did for the interrupted agent, as far as it still holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<Launch>,
}
