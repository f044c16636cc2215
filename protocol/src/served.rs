//! `state/served.json`: the machine whose daemon serves the home.
//!
//! On a home that machines share, neither a lock nor a socket reaches from one to another. So the
//! daemon touches this file every two seconds, and removes it when it stops.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The version of the format that this release reads and writes.
pub const VERSION: u32 = 1;

/// The whole file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ServedFrom {
    /// The format's version: 1.
    pub v: u32,
    /// The machine's name when the daemon started.
    pub host: String,
    /// The id of the machine's boot, on Linux.
    pub boot_id: Option<String>,
}
