//! `[sessions]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Saved sessions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SessionsSettings {
    /// How many sessions a page of `/rs` has: 1 to 50. By default pi-fast-resume's setting, else 20.
    pub page: Option<i64>,
    /// How many days `/rs` looks back at first: 0 (no limit) to 30. By default pi-fast-resume's setting, else 7.
    pub days: Option<i64>,
    /// Move a project's legacy subagent forks out of the way when a Pi starts there.
    pub tidy_legacy_forks: bool,
}
