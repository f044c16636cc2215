//! Keeping to a deadline while a call blocks.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// A socket's own timeouts begin again with each read and write. This deadline holds for them all.
pub struct TimedStream {
    stream: UnixStream,
    pub deadline: Option<Instant>,
}

impl TimedStream {
    pub fn new(stream: UnixStream) -> Self {
        Self { stream, deadline: None }
    }

    fn time_left(&self) -> io::Result<Option<Duration>> {
        match self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
            Some(Duration::ZERO) => Err(io::ErrorKind::TimedOut.into()),
            time_left => Ok(time_left),
        }
    }
}

impl Read for TimedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // This fails only on a closed socket, which the read reports.
        let _ = self.stream.set_read_timeout(self.time_left()?);
        self.stream.read(buffer)
    }
}

impl Write for TimedStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.stream.set_write_timeout(self.time_left()?);
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Returns `None` if the deadline comes first. `work` then goes on unheeded, so it must end by itself.
pub fn run_until<T: Send + 'static>(deadline: Option<Instant>, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let Some(deadline) = deadline else { return Some(work()) };
    let (sender, result) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()).is_ok());
    result.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
}
