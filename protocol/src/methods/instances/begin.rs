//! Giving an agent that has just been started its first prompt.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Delivery;
use crate::ids::InstanceId;
use crate::record::Launch;

/// Tells an agent how it was started, and gives it a prompt, which it holds until it has finished starting.
///
/// Only the first call to an agent has any effect. So it is safe to repeat, and later calls tell how far the prompt is.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Begin {
    /// The agent's whole id.
    pub id: InstanceId,
    /// What its record is to say.
    pub launch: Launch,
    /// As `text` in `instances.send`.
    pub prompt: Option<String>,
}

/// What has become of the first prompt.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Begun {
    /// Null if there was no prompt. While the agent holds it, it is `queued`.
    pub delivery: Option<Delivery>,
    /// The Pi has no model, or no key for it. Otherwise an `unconfirmed` prompt may only be held up by an extension.
    #[serde(default)]
    pub lacks_model: bool,
}
