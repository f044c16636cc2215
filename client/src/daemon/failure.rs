//! Why a call gave no result, and what its caller may conclude from that.

use std::io;

use pictl_protocol::rpc::{Error, ErrorKind};

use super::NOT_ANSWERING;
use super::deadline::is_timeout;

pub enum CallError {
    /// The connection failed during a read, which may be asked again on a new one.
    Read(io::Error),
    /// The call failed before a change was sent, which may therefore be asked again too.
    Unsent(io::Error),
    /// The call failed after a change was sent.
    Unconfirmed(io::Error),
    /// The daemon refused the call, or its answer cannot be read.
    Answer(Error),
}

impl CallError {
    /// Says at which point of a change the connection failed.
    pub fn at(self, point: fn(io::Error) -> Self) -> Self {
        if let Self::Read(error) = self { point(error) } else { self }
    }

    /// Whether the daemon has gone, so that another may take its place.
    pub fn is_lost_daemon(&self) -> bool {
        matches!(self, Self::Read(error) | Self::Unsent(error) | Self::Unconfirmed(error) if !is_timeout(error))
    }
}

impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        Self::Answer(error)
    }
}

impl From<CallError> for Error {
    fn from(failure: CallError) -> Self {
        let explain = |error| match is_timeout(&error) {
            true => Self::new(ErrorKind::Timeout, NOT_ANSWERING),
            false => Self::new(ErrorKind::Disconnected, "the daemon closed the connection; see: pictl doctor"),
        };
        match failure {
            CallError::Read(error) => explain(error),
            CallError::Unsent(error) => explain(error).with_nothing_done(),
            CallError::Unconfirmed(error) => explain(error).with_unknown_effect(),
            CallError::Answer(error) => error,
        }
    }
}
