//! `[tmux]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The tmux plugin, which reads these each time that it is loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TmuxSettings {
    /// Add the counts to the right of the status line.
    pub counts: bool,
    /// The keys that follow the prefix.
    pub keys: TmuxKeys,
}

/// Each is a key as tmux names it, or empty for none. Without a value, the default key is taken if it is free.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TmuxKeys {
    /// Opens the dashboard in a popup; `a` by default.
    pub dashboard: Option<String>,
    /// Opens or closes the sidebar; `A` by default.
    pub sidebar: Option<String>,
    /// Goes to the Pi that needs you most; `g` by default.
    pub next: Option<String>,
    /// Goes back; `G` by default.
    pub back: Option<String>,
}

impl Default for TmuxSettings {
    fn default() -> Self {
        Self { counts: true, keys: TmuxKeys::default() }
    }
}
