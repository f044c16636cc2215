//! Talking to `pid`, with blocking calls: a runtime would cost more than the round trip.

mod answer;
mod deadline;
pub mod lifecycle;
mod problems;
mod reading;
mod subscription;
pub mod versions;

use std::borrow::Borrow;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::time::{Duration, Instant};

use anyhow::Context;
use interprocess::ConnectWaitMode;
use interprocess::local_socket::{ConnectOptions, GenericFilePath, ToFsName};
use interprocess::os::unix::uds_local_socket::Stream;
use pictl_protocol::home::Home;
use pictl_protocol::methods::daemon::{DaemonInfo, Hello};
use pictl_protocol::rpc::{self, Error, ErrorKind, Message, Method};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use answer::Answer;
use deadline::TimedStream;
pub use subscription::{Update, follow};

/// Longer than anything that the daemon itself waits for.
pub const CALL_TIMEOUT: Duration = Duration::from_secs(20);
/// How long after a user's time-out the daemon may still answer, so that even a time-out of 0 gets one look.
pub const ANSWER_GRACE: Duration = Duration::from_millis(750);
pub const NOT_ANSWERING: &str = "the daemon is not answering; it may be suspended. Run: pictl doctor";

const SLOW_CALL_TIMEOUT: Duration = Duration::from_secs(300);
const HELLO_ID: u64 = 0;
const MAX_ANSWER_BYTES: u64 = 256 * 1024 * 1024;

/// One connection.
pub struct Daemon {
    home: Home,
    stream: BufReader<TimedStream>,
    /// The start of a line, if a deadline passed in the middle of it.
    partial_line: Vec<u8>,
    last_id: u64,
    /// Notifications that came while an answer was awaited.
    notifications: VecDeque<RawNotification>,
}

/// A notification, not yet parsed.
pub struct RawNotification {
    pub method: String,
    pub params: Box<RawValue>,
}

/// Why a call gave no result.
enum Failure {
    /// The connection to the daemon failed, so the call may be worth repeating on a new one.
    Connection(io::Error),
    /// The daemon refused it, or its answer cannot be read.
    Answer(Error),
}

impl Daemon {
    /// Connects, and first starts the daemon if nobody listens.
    pub fn connect() -> anyhow::Result<Self> {
        let home = Home::from_env()?;
        let mut daemon = Self::if_running(&home)?.map_or_else(|| lifecycle::start(&home), Ok)?;
        // Its answer comes with that of the first request, and so costs no round trip.
        let _ = daemon.stream.get_mut().write_all(&rpc::request(HELLO_ID, &Hello {}));
        Ok(daemon)
    }

    /// Like [`connect`](Self::connect). Returns `None` if the deadline comes first.
    pub fn connect_by(deadline: Option<Instant>) -> anyhow::Result<Option<Self>> {
        deadline::run_until(deadline, Self::connect).transpose()
    }

    pub fn if_running(home: &Home) -> anyhow::Result<Option<Self>> {
        home.prepare()?;
        let socket = home.socket();
        let options = ConnectOptions::new().name(socket.as_path().to_fs_name::<GenericFilePath>()?);
        match options.wait_mode(ConnectWaitMode::Timeout(CALL_TIMEOUT)).connect_sync_as::<Stream>() {
            Ok(stream) => {
                let stream = BufReader::with_capacity(16 * 1024, TimedStream::new(stream.inner().try_clone()?));
                Ok(Some(Self {
                    home: home.clone(),
                    stream,
                    partial_line: Vec::new(),
                    last_id: 0,
                    notifications: VecDeque::new(),
                }))
            }
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
                Ok(None)
            }
            Err(error) => Err(error).with_context(|| format!("cannot reach {}; run: pictl doctor", socket.display())),
        }
    }

    pub fn call<M: Method>(&mut self, params: &M) -> Result<M::Output, Error> {
        self.call_within(params, Some(CALL_TIMEOUT))
    }

    /// For a method that reads as many files as there are.
    pub fn call_slow<M: Method>(&mut self, params: &M) -> Result<M::Output, Error> {
        self.call_within(params, Some(SLOW_CALL_TIMEOUT))
    }

    /// With `None`, the call may take as long as it likes.
    pub fn call_within<M: Method>(&mut self, params: &M, timeout: Option<Duration>) -> Result<M::Output, Error> {
        self.call_and_read(params, timeout, |answer| answer.result())
    }

    /// Reads the result as `T` instead of its own type, as is needed to pass it on unchanged.
    pub fn call_as<M: Method, T: DeserializeOwned>(&mut self, params: &M) -> Result<T, Error> {
        self.call_and_read(params, Some(CALL_TIMEOUT), |answer| answer.result())
    }

    /// Gives the answer to `read`, which may borrow from it rather than copy it.
    ///
    /// A method that only reads is asked again of the daemon that takes a lost one's place.
    pub fn call_and_read<M: Method, T>(
        &mut self,
        params: &M,
        timeout: Option<Duration>,
        read: impl Fn(Answer) -> serde_json::Result<T>,
    ) -> Result<T, Error> {
        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        let mut repeats_left = if reading::only_reads(M::NAME) { reading::MAX_REPEATS } else { 0 };
        loop {
            match self.exchange(params, deadline, &read) {
                Err(Failure::Connection(error)) if repeats_left > 0 && !is_timeout(&error) => {
                    repeats_left -= 1;
                    let restarted_by = Instant::now() + reading::RESTART_TIMEOUT;
                    let restarted_by = deadline.map_or(restarted_by, |deadline| deadline.min(restarted_by));
                    *self =
                        subscription::reconnect(&self.home, Some(restarted_by)).ok_or(Failure::Connection(error))?;
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    /// For a long wait that is safe to begin again. Returns `None` if the deadline comes first.
    pub fn call_across_restarts<M: Method>(
        &mut self,
        params: &M,
        deadline: Option<Instant>,
    ) -> Result<Option<M::Output>, Error> {
        self.repeat_across_restarts::<M, _>(|| params, deadline)
    }

    /// The same, for a request that is made anew each time, as one that names the time left must be.
    pub fn repeat_across_restarts<M: Method, P: Borrow<M>>(
        &mut self,
        params: impl Fn() -> P,
        deadline: Option<Instant>,
    ) -> Result<Option<M::Output>, Error> {
        loop {
            match self.exchange::<M, _>(params().borrow(), deadline, |answer| answer.result()) {
                Ok(result) => return Ok(Some(result)),
                Err(Failure::Answer(error)) => return Err(error),
                Err(Failure::Connection(error)) if is_timeout(&error) => return Ok(None),
                Err(Failure::Connection(_)) => match subscription::reconnect(&self.home, deadline) {
                    Some(daemon) => *self = daemon,
                    None => return Ok(None),
                },
            }
        }
    }

    /// Waits for it, with no deadline.
    pub fn next_notification(&mut self) -> Result<RawNotification, Error> {
        loop {
            if let Some(notification) = self.notifications.pop_front() {
                return Ok(notification);
            }
            let line = self.read_line(None)?;
            self.receive_unasked(serde_json::from_str(&line).map_err(unreadable)?)?;
        }
    }

    fn exchange<M: Method, T>(
        &mut self,
        params: &M,
        deadline: Option<Instant>,
        read: impl Fn(Answer) -> serde_json::Result<T>,
    ) -> Result<T, Failure> {
        self.last_id += 1;
        let id = self.last_id;
        self.stream.get_mut().deadline = deadline;
        self.stream.get_mut().write_all(&rpc::request(id, params)).map_err(Failure::Connection)?;
        loop {
            let line = self.read_line(deadline)?;
            // Nearly every line is the awaited answer, and a long list is worth parsing only once.
            let why_unread = match read(Answer::new(&line, id)) {
                Ok(result) => return Ok(result),
                Err(error) => error,
            };
            let message: Message = serde_json::from_str(&line).map_err(unreadable)?;
            let is_ours = message.id.as_ref().is_some_and(|theirs| *theirs == id);
            // A request that could not be read is refused with no id.
            let has_no_id = message.id.as_ref().is_none_or(serde_json::Value::is_null);
            match message {
                Message { error: Some(error), .. } if is_ours || has_no_id => return Err(error.into()),
                Message { result: Some(_), .. } if is_ours => return Err(unreadable(why_unread).into()),
                other => self.receive_unasked(other)?,
            }
        }
    }

    fn read_line(&mut self, deadline: Option<Instant>) -> Result<String, Failure> {
        self.stream.get_mut().deadline = deadline;
        let room = MAX_ANSWER_BYTES.saturating_sub(self.partial_line.len() as u64);
        self.stream.by_ref().take(room).read_until(b'\n', &mut self.partial_line).map_err(Failure::Connection)?;
        let line = String::from_utf8(std::mem::take(&mut self.partial_line)).ok().filter(|line| line.ends_with('\n'));
        line.ok_or_else(|| Failure::Connection(io::ErrorKind::UnexpectedEof.into()))
    }

    /// Keeps a notification, and looks at the answer to `hello`. The answer to a call that timed out is dropped.
    fn receive_unasked(&mut self, message: Message) -> Result<(), Error> {
        match message {
            Message { method: Some(method), params: Some(params), .. } => {
                self.notifications.push_back(RawNotification { method, params: params.to_owned() });
            }
            Message { id: Some(id), result: Some(info), .. } if id == HELLO_ID => {
                versions::warn_of_daemon(&parse::<DaemonInfo>(info)?.version);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Reads a result, or a notification's parameters.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Result<T, Error> {
    serde_json::from_str(json.get()).map_err(unreadable)
}

fn unreadable(error: serde_json::Error) -> Error {
    Error::new(ErrorKind::ParseError, format!("cannot read the daemon's answer ({error}); run: pictl daemon restart"))
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Answer(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Answer(error) => error,
            Failure::Connection(error) if is_timeout(&error) => Self::new(ErrorKind::Timeout, NOT_ANSWERING),
            Failure::Connection(_) => {
                Self::new(ErrorKind::Disconnected, "the daemon closed the connection; try again, or run: pictl doctor")
            }
        }
    }
}
