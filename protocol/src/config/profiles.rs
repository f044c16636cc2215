//! `[profiles]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Profiles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProfilesSettings {
    /// How many background agents an owner may have at once.
    pub max_agents: u32,
}

impl Default for ProfilesSettings {
    fn default() -> Self {
        Self { max_agents: 8 }
    }
}
