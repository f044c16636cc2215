use std::time::Duration;

use pictl_protocol::ids::Pid;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc;

/// A command that one server did not carry out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the tmux server at {socket} {cause}")]
pub struct Error {
    pub socket: String,
    pub cause: Cause,
}

/// Why. Each message continues the sentence of [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("is not running")]
    NotRunning,
    #[error("has lost its socket; to have it made again, run: kill -USR1 {0}")]
    SocketDeleted(Pid),
    #[error(
        "cannot be asked: tmux is not on PATH; from a shell that has it, run `pictl service install`, or with no service `pictl daemon restart`"
    )]
    NotInstalled,
    #[error("gave no answer within {0:?}; it may be stopped, or be another version than the tmux on PATH")]
    Timeout(Duration),
    #[error("seems to be another version than the tmux on PATH ({0}); restart it, or put its version first on PATH")]
    OtherVersion(String),
    #[error("gave an answer that cannot be read; pictl needs tmux 3.2 or later")]
    Unreadable,
    #[error("failed: {0}")]
    Failed(String),
}

impl Error {
    pub fn problem(&self) -> Problem {
        let kind = match self.cause {
            Cause::Timeout(_) => ProblemKind::Timeout,
            Cause::NotInstalled => ProblemKind::Missing,
            Cause::Unreadable => ProblemKind::Broken,
            _ => ProblemKind::Failed,
        };
        Problem::new(Source::Tmux, kind, self)
    }
}

impl From<Error> for rpc::Error {
    fn from(error: Error) -> Self {
        Self::new(rpc::ErrorKind::Tmux, error.problem().message)
    }
}
