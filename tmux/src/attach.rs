//! Attaching a terminal to a server.
//!
//! After an upgrade, the new tmux may be able to give an old server commands, but not a terminal:
//! 3.6 fails so against every older server. So only a tmux of the server's own version is trusted.

use std::path::{Path, PathBuf};

use pictl_protocol::ids::TmuxSessionId;
use pictl_protocol::text::shell_line;

use crate::environment::Version;
use crate::guest::GuestVisit;
use crate::server::ON_PATH;
use crate::{Cause, Error, Server};

/// How a new client gets to a pane.
pub enum Entrance {
    /// It attaches to the session of this target.
    Session(String),
    Guest(GuestVisit),
}

impl Server {
    /// The command line that attaches a terminal, for a person to read or run.
    pub fn attach_argv(&self, entrance: &Entrance) -> Vec<String> {
        let own_binary = if self.is_version_on_path() { None } else { self.binary_of_its_version() };
        self.attach_argv_with(own_binary.as_deref(), entrance)
    }

    /// The command that attaches from a shell whose PATH is not ours, and may have another tmux or none.
    pub fn attach_argv_for_any_path(&self, entrance: &Entrance) -> Vec<String> {
        self.attach_argv_with(self.binary_of_its_version().as_deref(), entrance)
    }

    /// Detaches a client into `argv`, which is how it gets to another server. If that fails, it returns to `session`.
    pub fn detach_into(&self, client: &str, session: &TmuxSessionId, argv: &[String]) -> Result<(), Error> {
        let own_binary = self.binary_of_its_version();
        if own_binary.is_none() && !self.is_version_on_path() {
            return Err(self.error(Cause::OtherVersion("a client that left it could not return".into())));
        }
        let there = shell_line(argv);
        let back = shell_line(&self.attach_argv_with(own_binary.as_deref(), &Entrance::Session(session.to_string())));
        self.run(&[&["detach-client", "-t", client, "-E", &format!("{there} || {back}")]]).map(drop)
    }

    fn attach_argv_with(&self, program: Option<&Path>, entrance: &Entrance) -> Vec<String> {
        let program = program.map_or(ON_PATH.into(), Path::to_string_lossy);
        let arguments = match entrance {
            Entrance::Session(target) => vec!["attach-session", "-t", target],
            Entrance::Guest(visit) => visit.arguments(),
        };
        [&program, "-S", self.socket()].into_iter().chain(arguments).map(String::from).collect()
    }

    fn is_version_on_path(&self) -> bool {
        self.is_version_of(Path::new(ON_PATH))
    }

    /// Outside Linux, an upgrade removes the server's binary or puts the new version in its place.
    fn binary_of_its_version(&self) -> Option<PathBuf> {
        self.own_binary().filter(|binary| self.is_version_of(binary))
    }

    fn is_version_of(&self, program: &Path) -> bool {
        let Ok(running) = self.run(&[&["display-message", "-p", "#{version}"]]) else { return false };
        Version::of(program, self.timeout()).is_ok_and(|version| version.text == running.trim())
    }
}
