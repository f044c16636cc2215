//! What an agent's pane shows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Target;
use crate::ids::InstanceId;

/// Reads the screen of an instance's pane, for a person to look at. Nothing of it is stored.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    /// The agent.
    #[serde(flatten)]
    pub target: Target,
    /// Leave out the colours too.
    #[serde(default)]
    pub plain: bool,
}

/// A pane's visible lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PaneScreen {
    /// The instance that was asked for.
    pub id: InstanceId,
    /// Text, line feeds and colour sequences (`ESC [ … m`, which last across lines); no other control.
    pub screen: String,
}
