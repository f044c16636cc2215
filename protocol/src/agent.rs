//! Which coding agent a row is, and what can be done with it.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::sanitize;

/// A coding agent: `pi`, `claude`, `opencode`, `codex`, or any other word.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct AgentKind(Arc<str>);

/// Something that can be done with a row. Each is the name of a `pictl` command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    /// Go to its pane.
    Jump,
    /// Wait for a status.
    Wait,
    /// Give it a prompt.
    Send,
    /// Stop its work.
    Interrupt,
    /// Read its conversation.
    Read,
    /// Answer its dialogs. A question whose `kind` is `in_pane` is the exception.
    Answer,
    /// Follow its conversation as it is written.
    Attach,
    /// See what it has changed.
    Diff,
    /// Name its session.
    Rename,
    /// End it.
    Close,
    /// A verb from a later release.
    #[serde(other)]
    Other,
}

impl AgentKind {
    /// The word for it in a record, and after `--agent`.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for AgentKind {
    fn default() -> Self {
        "pi".into()
    }
}

impl From<&str> for AgentKind {
    fn from(word: &str) -> Self {
        Self(word.into())
    }
}

/// What people call it, as text that a terminal only prints.
impl fmt::Display for AgentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_str() {
            "pi" => f.pad("Pi"),
            "claude" => f.pad("Claude Code"),
            "opencode" => f.pad("OpenCode"),
            "codex" => f.pad("Codex"),
            other => write!(f, "{:.40}", sanitize(other)),
        }
    }
}

impl Verb {
    /// The verbs that the agent carries out itself, when it is asked over its link.
    pub const OVER_LINK: [Self; 8] =
        [Self::Send, Self::Interrupt, Self::Read, Self::Answer, Self::Attach, Self::Diff, Self::Rename, Self::Close];
}

display_as_stored!(Verb);
