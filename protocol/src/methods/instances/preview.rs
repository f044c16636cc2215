//! What an agent's pane shows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Caller;
use crate::ids::InstanceId;

/// Reads the screen of an instance's pane, for a person to look at. Nothing of it is stored.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    /// As for `instances.get`.
    pub target: String,
    /// Leave out the colours too.
    #[serde(default)]
    pub plain: bool,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// A pane's visible lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PaneScreen {
    /// The instance that was asked for.
    pub id: InstanceId,
    /// Text, line feeds and colour sequences (`ESC [ … m`, which last across lines); no other control.
    pub screen: String,
}
