//! Removing what subagents left among a project's sessions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SessionDirs;
use crate::time::Timestamp;

/// Shows which subagent trees of a project could be deleted. `refused` while a Pi there cannot say what it has open.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListTrees {
    /// The project.
    #[serde(flatten)]
    pub dirs: SessionDirs,
}

/// Deletes those of the trees that are still as they were shown, and still free.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CleanTrees {
    /// The project.
    #[serde(flatten)]
    pub dirs: SessionDirs,
    /// As `sessions.trees` gave them.
    pub trees: Vec<Tree>,
}

/// What goes, or went, and what stays.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Trees {
    /// To be deleted, or deleted.
    pub trees: Vec<Tree>,
    /// Left alone.
    pub kept: Vec<Kept>,
}

/// A folder that is named after a session and holds its subagents' runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    /// The folder.
    pub path: String,
    /// How many subagents' sessions it has: each `session.jsonl`, and those in `forks`.
    pub runs: u64,
    /// The size of all its files.
    pub bytes: u64,
    /// The latest change in it.
    pub modified: Timestamp,
}

/// Something that is left alone.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Kept {
    /// The folder or file.
    pub path: String,
    /// The reason, for a person.
    pub reason: String,
}

/// Moves the forks that old releases of pi-subagents left among the sessions to `<parent>/forks/`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TidyForks {
    /// The project.
    #[serde(flatten)]
    pub dirs: SessionDirs,
    /// Only say what would move.
    #[serde(default)]
    pub dry_run: bool,
    /// Move no others than these.
    pub only: Option<Vec<String>>,
    /// Do nothing unless `sessions.tidy_legacy_forks` is set.
    #[serde(default)]
    pub if_enabled: bool,
}

/// What moves, or moved.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tidied {
    /// The files, by their old paths.
    pub moved: Vec<String>,
    /// Forks that could not be moved.
    pub kept: Vec<Kept>,
}
