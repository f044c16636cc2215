//! Starting a Pi, by running `pictl new`. As a process of its own, it goes on when the dashboard is closed.

use std::process::{Command, Stdio};
use std::time::Duration;

use pictl_os::subprocess::{self, Failure, Limits, MAX_OUTPUT_BYTES};
use pictl_protocol::instance::Instance;

use crate::program;

/// Longer than all of that command's own limits together.
const TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// A text that is empty has not been given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewPi {
    pub host: Option<String>,
    pub folder: Option<String>,
    /// The name of the repository that the folder is in.
    pub repo: Option<String>,
    pub prompt: String,
    pub branch: String,
}

impl NewPi {
    /// On the machine and in the repository of `row`, or else in the dashboard's folder.
    pub fn beside(row: Option<&Instance>) -> Self {
        row.map_or_else(Self::default, |row| Self {
            host: row.host.clone(),
            folder: row.cwd.clone(),
            repo: row.repo.clone(),
            ..Self::default()
        })
    }

    /// Returns that command's notes. An error is in its words too.
    pub fn start(&self) -> Result<Vec<String>, String> {
        let mut command = Command::new(program::own_path().map_err(|error| error.to_string())?);
        command.arg("new").args(self.folder.as_ref().map(|_| "--stand-alone"));
        let branch = Some(&self.branch).filter(|branch| !branch.is_empty());
        for (option, value) in [("host", self.host.as_ref()), ("cwd", self.folder.as_ref()), ("worktree", branch)] {
            command.args(value.map(|value| format!("--{option}={value}")));
        }
        let limits = Limits { timeout: TIMEOUT, max_bytes: MAX_OUTPUT_BYTES, is_wanted: &|| true };
        let child = subprocess::start(&mut command, Stdio::piped()).map_err(Failure::from);
        let ended = child.and_then(|child| subprocess::follow(child, self.prompt.as_bytes(), &limits));
        let ended = ended.map_err(|failure| format!("cannot run `pictl new`: {failure}"))?;
        let said = String::from_utf8_lossy(&ended.stderr);
        if !ended.status.success() {
            return Err(said.trim().trim_start_matches("pictl: ").into());
        }
        Ok(said.lines().map(|note| note.trim_start_matches("pictl: ").into()).collect())
    }
}
