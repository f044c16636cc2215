//! A source that cannot answer is a value, distinct from one that has nothing to say.

use std::fmt::Display;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::sanitize;

/// Something that may make the list incomplete or out of date.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// Where the problem lies.
    pub source: Source,
    /// What sort it is.
    pub kind: ProblemKind,
    /// The cause and the fix, for a person.
    pub message: String,
    /// The file or folder at fault, if it is in `state/` or is a path that hangs or is no regular file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Problem {
    /// The message is made safe to print, because it often quotes a path or another program.
    pub fn new(source: Source, kind: ProblemKind, message: impl Display) -> Self {
        Self { source, kind, message: sanitize(&message.to_string()).into_owned(), path: None }
    }

    /// Names the file or folder at fault.
    pub fn at(self, path: &Path) -> Self {
        Self { path: Some(path.to_string_lossy().into()), ..self }
    }
}

/// Where a problem lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The `live/` directory, or a record in it.
    Registry,
    /// The process table.
    Processes,
    /// A tmux server.
    Tmux,
    /// `config.toml`.
    Config,
    /// The `state/` directory.
    State,
    /// A file or folder outside the home, such as a session.
    Path,
    /// Another machine.
    Host,
    /// A source from a later release.
    #[serde(other)]
    Other,
}

/// What sort a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// A file or an answer cannot be parsed.
    Broken,
    /// The subject is over a limit.
    TooLarge,
    /// The subject comes from a later release.
    NewerVersion,
    /// The subject is not a regular file.
    NotRegular,
    /// A record's process is on another machine, or hidden in another pid namespace.
    Unlocated,
    /// Changes are found by polling, because the directory cannot be watched.
    Polling,
    /// A deadline passed.
    Timeout,
    /// A program is not installed.
    Missing,
    /// The subject could not be read, written, reached or run.
    Failed,
    /// Agents are missing because they were interrupted, and can be restored.
    Interrupted,
    /// A kind from a later release.
    #[serde(other)]
    Other,
}
