//! `[naming]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Names for sessions and windows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NamingSettings {
    /// On a session's first prompt, ask the model for a label, and name the window and the multiplexer's session.
    pub enabled: bool,
}

impl Default for NamingSettings {
    fn default() -> Self {
        Self { enabled: true }
    }
}
