//! Talking to `pid`, with blocking calls: a runtime would cost more than the round trip.

mod follow;
pub mod lifecycle;
pub mod skew;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::Context;
use interprocess::ConnectWaitMode;
use interprocess::local_socket::{ConnectOptions, GenericFilePath, ToFsName};
use interprocess::os::unix::uds_local_socket::Stream;
use pictl_protocol::home::Home;
use pictl_protocol::methods::daemon::{Greeting, Hello};
use pictl_protocol::rpc::{self, Error, ErrorKind, Message, Method};
use serde_json::value::RawValue;

pub use follow::{Update, follow};

/// Longer than anything that the daemon itself waits for.
const PATIENCE: Duration = Duration::from_secs(20);

const SLOW_PATIENCE: Duration = Duration::from_secs(300);
const GREETING_ID: u64 = 0;
const MAX_ANSWER_BYTES: u64 = 256 * 1024 * 1024;

pub struct Daemon {
    home: Home,
    stream: BufReader<UnixStream>,
    last_id: u64,
    /// Notifications that came while an answer was awaited.
    early: VecDeque<Notice>,
}

/// A notification, not yet parsed.
pub struct Notice {
    pub method: String,
    pub params: Box<RawValue>,
}

impl Daemon {
    /// Connects, and first starts the daemon if nobody listens.
    pub fn connect() -> anyhow::Result<Self> {
        let home = Home::from_env()?;
        let mut daemon = Self::if_running(&home)?.map_or_else(|| lifecycle::start(&home), Ok)?;
        // Its answer comes with that of the first request, and so costs no round trip.
        let _ = daemon.stream.get_mut().write_all(&rpc::request(GREETING_ID, &Hello {}));
        Ok(daemon)
    }

    pub fn if_running(home: &Home) -> anyhow::Result<Option<Self>> {
        home.prepare()?;
        let socket = home.socket();
        let options = ConnectOptions::new().name(socket.as_path().to_fs_name::<GenericFilePath>()?);
        match options.wait_mode(ConnectWaitMode::Timeout(PATIENCE)).connect_sync_as::<Stream>() {
            Ok(stream) => {
                let stream = BufReader::with_capacity(16 * 1024, stream.inner().try_clone()?);
                Ok(Some(Self { home: home.clone(), stream, last_id: 0, early: VecDeque::new() }))
            }
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
                Ok(None)
            }
            Err(error) => Err(error).with_context(|| format!("cannot reach {}; run: pictl doctor", socket.display())),
        }
    }

    pub fn call<M: Method>(&mut self, params: &M) -> Result<M::Output, Error> {
        self.call_within(params, Some(PATIENCE))
    }

    /// For a method that reads as many files as there are.
    pub fn call_slow<M: Method>(&mut self, params: &M) -> Result<M::Output, Error> {
        self.call_within(params, Some(SLOW_PATIENCE))
    }

    /// For a method that may rightly take longer, or as long as it likes.
    pub fn call_within<M: Method>(&mut self, params: &M, patience: Option<Duration>) -> Result<M::Output, Error> {
        self.exchange(params, patience, |result| serde_json::from_str(result).map_err(unreadable))
    }

    /// For a long wait that is safe to begin again. `None` if the deadline comes first.
    pub fn call_across_restarts<M: Method>(
        &mut self,
        params: &M,
        deadline: Option<Instant>,
    ) -> Result<Option<M::Output>, Error> {
        loop {
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_some_and(|left| left.is_zero()) {
                return Ok(None);
            }
            match self.call_within(params, left) {
                Err(error) if is_ours(&error) && error.kind() == ErrorKind::Timeout => return Ok(None),
                Err(error) if is_ours(&error) => match follow::reconnect(&self.home, deadline) {
                    Some(daemon) => *self = daemon,
                    None => return Ok(None),
                },
                outcome => return outcome.map(Some),
            }
        }
    }

    /// Lends `read` the result as it was sent, with any fields that are newer than this client.
    pub fn call_raw<M: Method, T>(
        &mut self,
        params: &M,
        read: impl Fn(&str) -> serde_json::Result<T>,
    ) -> Result<T, Error> {
        self.exchange(params, Some(PATIENCE), |result| read(result).map_err(unreadable))
    }

    /// Waits for the next notification.
    pub fn notice(&mut self) -> Result<Notice, Error> {
        self.set_patience(None);
        loop {
            match self.early.pop_front() {
                Some(notice) => return Ok(notice),
                None => self.read_line().and_then(|line| self.receive(&line, |_| ()))?,
            };
        }
    }

    fn exchange<M: Method, T>(
        &mut self,
        params: &M,
        patience: Option<Duration>,
        read: impl Fn(&str) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.last_id += 1;
        let id = self.last_id;
        self.set_patience(patience);
        self.stream.get_mut().write_all(&rpc::request(id, params)).map_err(lost)?;
        loop {
            let line = self.read_line()?;
            if let Some(result) = rpc::result_in(&line, id) {
                return read(result);
            }
            let answer = self.receive(&line, |message| match (message.error, message.result) {
                // A request that could not be read is refused with no id.
                (Some(error), _) if message.id.as_ref().is_none_or(|theirs| theirs.is_null() || *theirs == id) => {
                    Some(Err(error))
                }
                (_, Some(result)) if message.id.is_some_and(|theirs| theirs == id) => Some(read(result.get())),
                _ => None,
            });
            if let Some(outcome) = answer?.flatten() {
                return outcome;
            }
        }
    }

    fn read_line(&mut self) -> Result<String, Error> {
        let mut line = String::new();
        self.stream.by_ref().take(MAX_ANSWER_BYTES).read_line(&mut line).map_err(lost)?;
        if line.ends_with('\n') { Ok(line) } else { Err(lost(io::ErrorKind::UnexpectedEof.into())) }
    }

    /// A notification is kept, and anything else goes to `take`.
    fn receive<T>(&mut self, line: &str, take: impl FnOnce(Message) -> T) -> Result<Option<T>, Error> {
        match serde_json::from_str(line).map_err(unreadable)? {
            Message { method: Some(method), params: Some(params), .. } => {
                self.early.push_back(Notice { method, params: params.to_owned() });
                Ok(None)
            }
            Message { id: Some(id), result: Some(greeting), .. } if id == GREETING_ID => {
                skew::warn_of_daemon(&parse::<Greeting>(greeting)?.version);
                Ok(None)
            }
            message => Ok(Some(take(message))),
        }
    }

    fn set_patience(&self, patience: Option<Duration>) {
        // Fails only on a closed socket, which the next read or write reports.
        let _ = self.stream.get_ref().set_read_timeout(patience);
        let _ = self.stream.get_ref().set_write_timeout(patience);
    }
}

/// Reads a result, or a notification's parameters.
pub fn parse<'a, T: serde::Deserialize<'a>>(json: &'a RawValue) -> Result<T, Error> {
    serde_json::from_str(json.get()).map_err(unreadable)
}

fn unreadable(error: serde_json::Error) -> Error {
    Error::new(ErrorKind::ParseError, format!("cannot read the daemon's answer ({error}); run: pictl daemon restart"))
}

/// Whether the connection to the daemon failed, rather than something beyond it.
fn is_ours(error: &Error) -> bool {
    error.detail("connection") == Some(true)
}

fn lost(error: io::Error) -> Error {
    let error = match error.kind() {
        io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
            Error::new(ErrorKind::Timeout, "the daemon is not answering; it may be suspended. Run: pictl doctor")
        }
        _ => Error::new(ErrorKind::Disconnected, "the daemon closed the connection; try again, or run: pictl doctor"),
    };
    error.with("connection", true)
}
