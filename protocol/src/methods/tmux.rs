//! `tmux.*`: what the daemon writes into the user's tmux.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Done;
use crate::ids::InstanceId;

messages! {
    method "tmux.paint": UpdateTmuxStatus => Done;
    method "tmux.name": NameInTmux => Done;
}

/// Makes the daemon keep `@pictl_mark` and `@pictl_status` up to date on the servers where `@pictl` is `on`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct UpdateTmuxStatus {}

/// Names a Pi's window and its tmux session. A name that a person chose is never replaced.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NameInTmux {
    /// The Pi.
    pub id: InstanceId,
    /// The window's new name, unless the Pi has a name. A window that has another Pi in it keeps its name.
    pub window: Option<String>,
    /// The session's new name. Only a session's oldest window names it, and a name that is taken gets a number.
    pub session: String,
}
