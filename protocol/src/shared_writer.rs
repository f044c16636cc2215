//! `state/agents/NAME`, for an agent whose terminals share a server. That of any other agent is empty.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The version of the format that this release reads and writes.
pub const VERSION: u32 = 1;

/// The program that writes the records of all the conversations on an agent's shared server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedWriter {
    /// The format's version: 1.
    pub v: u32,
    /// The release that installed it. A writer sees by this that it has been upgraded.
    pub release: String,
    /// The daemon starts the writer while a server listens here.
    pub socket: PathBuf,
    /// The writer's program, by its whole path.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<String>,
}
