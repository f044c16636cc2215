//! `[hosts.NAME]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::shell_line;

/// No question is ever asked, and no port is opened, whatever the user's configuration forwards.
pub const BATCH_OPTIONS: [&str; 5] = ["-T", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes"];

/// Another machine whose Pis are listed here. It is reached by ssh, with your own configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Host {
    /// What ssh is given, such as `me@box.example`; by default the host's name.
    pub address: Option<String>,
    /// The command that runs pictl there, for its shell to read; by default `pictl`.
    pub pictl: Option<String>,
}

impl Host {
    /// The command line that runs pictl on this host, which the settings call `name`.
    pub fn ssh_argv(&self, name: &str, options: &[&str], pictl_arguments: &[&str]) -> Vec<String> {
        let command = format!("{} {}", self.pictl.as_deref().unwrap_or("pictl"), shell_line(pictl_arguments));
        let address = self.address.as_deref().unwrap_or(name);
        [&["ssh"], options, &["--", address, &command]].concat().into_iter().map(String::from).collect()
    }
}
