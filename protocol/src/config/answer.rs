//! `[answer]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a refused agent is told.
pub const AGENT_REFUSAL: &str = "a dialog is there to ask a person, and this call comes from an agent's own tools. \
    The user can allow that with answer.allow_agents in config.toml";

/// Who may answer a Pi's dialogs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AnswerSettings {
    /// Let a program that an agent has started answer too.
    pub allow_agents: bool,
}
