//! `state/agents/NAME`: that an agent has been set up, and what the daemon cannot tell without the user's variables.
//!
//! An empty file says only that it has been set up.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The version of the format that this release reads and writes.
pub const VERSION: u32 = 1;

/// The whole file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetUp {
    /// The format's version: 1.
    pub v: u32,
    /// The release that wrote it. A [`SharedWriter`] sees by this that it has been upgraded.
    pub release: String,
    /// The folder or the file in which the agent kept its sessions then.
    pub sessions: Option<String>,
    /// Only for an agent whose terminals share a server that loads no plugin.
    pub writer: Option<SharedWriter>,
}

/// The program that writes the records of all the conversations on an agent's shared server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedWriter {
    /// The daemon starts the writer while a server listens here.
    pub socket: PathBuf,
    /// The writer's program, by its whole path.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<String>,
}
