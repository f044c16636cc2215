//! `[naming]`.

use schemars::JsonSchema;
use serde::Deserialize;

/// Names for sessions and windows.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NamingSettings {}
