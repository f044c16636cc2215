//! `[sessions]`.

use schemars::JsonSchema;
use serde::Deserialize;

/// Saved sessions.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SessionsSettings {}
