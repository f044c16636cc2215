//! `[hosts.NAME]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Another machine whose Pis are listed here. It is reached by ssh, with your own configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Host {
    /// What ssh is given, such as `me@box.example`; by default the host's name.
    pub address: Option<String>,
    /// The command that runs pictl there, for its shell to read; by default `pictl`, on PATH or in a usual folder.
    pub pictl: Option<String>,
    /// Go through your own shared connection (`ControlMaster`) while one is open, as a host that asks for a code needs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub share_connection: bool,
}
