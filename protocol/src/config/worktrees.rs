//! `[worktrees]`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where worktrees go if no setting says.
pub const DEFAULT_FOLDER: &str = "../{repo}-worktrees";

/// The worktrees that `pictl new -w` makes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorktreesSettings {
    /// The folder that holds them, relative to the main checkout. `{repo}` stands for the repository's name.
    pub folder: Option<String>,
    /// Settings for one repository, by the path of its main checkout.
    pub repos: BTreeMap<String, RepoSettings>,
}

/// How a new worktree of one repository is made ready.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RepoSettings {
    /// Overrides `worktrees.folder`.
    pub folder: Option<String>,
    /// Files to copy from the main checkout, by their relative paths.
    pub copy: Vec<String>,
    /// A command for `sh`, which is run in the worktree before Pi starts.
    pub setup: Option<String>,
}
