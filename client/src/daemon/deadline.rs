//! Keeping to a deadline while a call blocks, and noticing a daemon that has stopped answering.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use pictl_protocol::methods::daemon::{Hello, MAX_SILENCE, PING_AFTER};
use pictl_protocol::rpc;

use super::{NOT_ANSWERING, PING_ID};
use crate::output;

/// What a read does about a daemon that says nothing, not even to `hello`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnSilence {
    Fail,
    /// The command says so on standard error, and goes on.
    Note,
    /// The daemon is not even asked.
    Wait,
}

/// A socket's own timeouts begin again with each read and write. This deadline holds for them all.
pub struct TimedStream {
    pub stream: UnixStream,
    pub deadline: Option<Instant>,
    pub on_silence: OnSilence,
    /// A daemon that has only just been started may be slow, but is not suspended.
    pub is_starting: bool,
}

impl TimedStream {
    pub fn new(stream: UnixStream) -> Self {
        Self { stream, deadline: None, on_silence: OnSilence::Fail, is_starting: false }
    }

    /// The shorter of `limit` and the time until the deadline.
    fn time_left(&self, limit: Option<Duration>) -> io::Result<Option<Duration>> {
        match self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
            Some(Duration::ZERO) => Err(io::ErrorKind::TimedOut.into()),
            time_left => Ok(time_left.into_iter().chain(limit).min()),
        }
    }

    fn read_within(&mut self, buffer: &mut [u8], limit: Option<Duration>) -> io::Result<usize> {
        // This fails only on a closed socket, which the read reports.
        let _ = self.stream.set_read_timeout(self.time_left(limit)?);
        self.stream.read(buffer)
    }

    /// Silence is measured by the reads, so the time for which this process was suspended does not count.
    fn read_unless_silent(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.read_within(buffer, Some(PING_AFTER)) {
            Err(error) if is_timeout(&error) => self.write_all(&rpc::request(PING_ID, &Hello {}))?,
            outcome => return outcome,
        }
        self.read_within(buffer, Some(MAX_SILENCE - PING_AFTER))
    }
}

impl Read for TimedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if std::mem::take(&mut self.is_starting) || self.on_silence == OnSilence::Wait {
            return self.read_within(buffer, None);
        }
        match self.read_unless_silent(buffer) {
            Err(error) if is_timeout(&error) && self.on_silence == OnSilence::Note => {
                self.time_left(None)?;
                output::note(&format!("pictl: still waiting, but {NOT_ANSWERING}"));
                self.read_within(buffer, None)
            }
            outcome => outcome,
        }
    }
}

impl Write for TimedStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.stream.set_write_timeout(self.time_left(Some(MAX_SILENCE))?);
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

pub fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}

/// Returns `None` if the deadline comes first. `work` then goes on unheeded, so it must end by itself.
pub fn run_until<T: Send + 'static>(deadline: Option<Instant>, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let Some(deadline) = deadline else { return Some(work()) };
    let (sender, result) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()).is_ok());
    result.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
}
