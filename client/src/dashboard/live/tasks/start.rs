//! Starting a Pi, by running `pictl new`. As a process of its own, it goes on when the dashboard is closed.

use std::process::Command;
use std::time::Duration;

use pictl_os::subprocess::{self, Failure};
use pictl_protocol::instance::Instance;

use crate::program;

/// Longer than all of that command's own limits together.
const TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// A text that is empty has not been given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewPi {
    pub host: Option<String>,
    pub folder: Option<String>,
    pub prompt: String,
    pub branch: String,
}

impl NewPi {
    /// On the machine and in the folder of `row`, or else in the dashboard's.
    pub fn beside(row: Option<&Instance>) -> Self {
        row.map_or_else(Self::default, |row| Self {
            host: row.host.clone(),
            folder: row.cwd.clone(),
            ..Self::default()
        })
    }

    /// The error is in that command's words.
    pub fn start(&self) -> Result<(), String> {
        let mut command = Command::new(program::own_path().map_err(|error| error.to_string())?);
        command.arg("new");
        let branch = Some(&self.branch).filter(|branch| !branch.is_empty());
        for (option, value) in [("host", self.host.as_ref()), ("cwd", self.folder.as_ref()), ("worktree", branch)] {
            command.args(value.map(|value| format!("--{option}={value}")));
        }
        match subprocess::run(&mut command, self.prompt.as_bytes(), TIMEOUT) {
            Ok(_) => Ok(()),
            Err(Failure::Exit { stderr, .. }) => Err(stderr.trim().trim_start_matches("pictl: ").into()),
            Err(failure) => Err(format!("cannot run `pictl new`: {failure}")),
        }
    }
}
