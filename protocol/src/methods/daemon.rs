//! The daemon itself.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::ids::Pid;

/// A daemon that says nothing for this long, not even to `hello`, counts as suspended.
pub const MAX_SILENCE: Duration = Duration::from_millis(2500);
/// Whoever awaits an answer sends `hello` after this much of that time.
pub const PING_AFTER: Duration = Duration::from_millis(500);

messages! {
    read "hello": Hello => DaemonInfo;
    read "settings.get": GetSettings => Config;
    read "search_path.get": GetSearchPath => SearchPath;
}

/// Asks who is listening. No method requires it first.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hello {}

/// Who is listening.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DaemonInfo {
    /// The protocol's version.
    pub protocol: u32,
    /// The daemon's release.
    pub version: String,
    /// The daemon's process.
    pub pid: Pid,
}

/// Reads the settings in force, with their defaults.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetSettings {}

/// Asks where the daemon looks for programs. A command that came over ssh finds tmux there.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetSearchPath {}

/// Where the daemon looks for programs.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SearchPath {
    /// The host's `PATH`.
    pub path: String,
}
