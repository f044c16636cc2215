//! Talking to `pid`, with blocking calls: a runtime would cost more than the round trip.

mod answer;
pub mod calls;
pub mod deadline;
mod failure;
pub mod jump;
pub mod lifecycle;
pub mod receipt;
pub mod search_path;
mod subscription;
pub mod tasks;
pub mod versions;
pub mod wait;

use std::borrow::Borrow;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use answer::Answer;
use anyhow::Context;
use deadline::{OnSilence, TimedStream, is_timeout};
use failure::CallError;
use interprocess::ConnectWaitMode;
use interprocess::local_socket::{ConnectOptions, GenericFilePath, ToFsName};
use interprocess::os::unix::uds_local_socket::Stream;
use pictl_os::signal_note::SignalNote;
use pictl_protocol::home::Home;
use pictl_protocol::methods::daemon::{DaemonInfo, GetSettings, Hello, MAX_SILENCE};
use pictl_protocol::methods::instances::{Get, List};
use pictl_protocol::problem::Problem;
use pictl_protocol::rpc::{self, Error, ErrorKind, Message, Method, UNKNOWN_EFFECT};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
pub use subscription::{Update, follow};

use crate::caller;

/// Longer than anything that the daemon itself waits for.
pub const CALL_TIMEOUT: Duration = Duration::from_secs(20);
/// How long after a user's time-out the daemon may still answer, so that even a time-out of 0 gets one look.
pub const ANSWER_GRACE: Duration = Duration::from_millis(750);
pub const NOT_ANSWERING: &str = "the daemon is not answering; it may be suspended. Run: pictl doctor";

const SLOW_CALL_TIMEOUT: Duration = Duration::from_secs(300);
/// The request itself may be what ends the daemon.
const MAX_REPEATS: u32 = 3;
/// A daemon that is not back by then was stopped on purpose.
const RESTART_TIMEOUT: Duration = Duration::from_secs(10);
const HELLO_ID: u64 = 0;
const PING_ID: u64 = u64::MAX;
const MAX_ANSWER_BYTES: u64 = 256 * 1024 * 1024;

/// One connection to the daemon.
pub struct Daemon {
    home: Home,
    stream: BufReader<TimedStream>,
    /// The start of a line, if a deadline passed in the middle of it.
    partial_line: Vec<u8>,
    last_id: u64,
    /// Whether the daemon, or one that it has replaced, has said anything.
    has_answered: bool,
    /// Notifications that came while an answer was awaited.
    notifications: VecDeque<RawNotification>,
}

/// A notification, not yet parsed.
pub struct RawNotification {
    pub method: String,
    pub params: Box<RawValue>,
}

impl Daemon {
    /// Connects, and first starts the daemon if nobody listens.
    pub fn connect() -> anyhow::Result<Self> {
        let home = Home::from_env()?;
        let running = Self::if_running(&home)?;
        let is_starting = running.is_none();
        let mut daemon = running.map_or_else(|| lifecycle::start(&home), Ok)?;
        daemon.stream.get_mut().is_starting = is_starting;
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
        match options.wait_mode(ConnectWaitMode::Timeout(MAX_SILENCE)).connect_sync_as::<Stream>() {
            Ok(stream) => {
                let stream = BufReader::with_capacity(64 * 1024, TimedStream::new(stream.inner().try_clone()?));
                Ok(Some(Self {
                    home: home.clone(),
                    stream,
                    partial_line: Vec::new(),
                    last_id: 0,
                    has_answered: false,
                    notifications: VecDeque::new(),
                }))
            }
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
                Ok(None)
            }
            // So many connections wait for it that the kernel takes no more.
            Err(error) if is_timeout(&error) => Err(Error::from(CallError::Read(error)).into()),
            Err(error) => Err(error).with_context(|| format!("cannot reach {}; run: pictl doctor", socket.display())),
        }
    }

    /// Starts no daemon, and returns `None` if none runs.
    pub fn call_if_running<M: Method>(params: &M, timeout: Duration) -> anyhow::Result<Option<M::Output>> {
        let daemon = Self::if_running(&Home::from_env()?)?;
        Ok(daemon.map(|mut daemon| daemon.call_within(params, Some(timeout))).transpose()?)
    }

    pub fn call<M: Method>(&mut self, params: &M) -> Result<M::Output, Error> {
        self.call_within(params, Some(CALL_TIMEOUT))
    }

    /// Asks this very daemon what it is. Unlike a call, it starts no other if this one is lost.
    fn identify(&mut self) -> Result<DaemonInfo, Error> {
        let deadline = Some(Instant::now() + CALL_TIMEOUT);
        Ok(self.exchange(&Hello {}, deadline, OnSilence::Fail, |answer| answer.result())?)
    }

    /// Calls a method that reads as many files as there are.
    pub fn call_slow<M: Method>(&mut self, params: &M) -> Result<M::Output, Error> {
        self.call_within(params, Some(SLOW_CALL_TIMEOUT))
    }

    /// Makes a request whose type only its maker knows.
    pub fn call_by_name(&mut self, method: &str, params: &Value, only_reads: bool) -> Result<Value, Error> {
        self.limit(Some(Instant::now() + SLOW_CALL_TIMEOUT), OnSilence::Fail);
        Ok(self.exchange_by_name(method, params, only_reads, |answer| answer.result())?)
    }

    /// With `None`, the call may take as long as it likes.
    pub fn call_within<M: Method>(&mut self, params: &M, timeout: Option<Duration>) -> Result<M::Output, Error> {
        self.call_and_read(params, timeout, |answer| answer.result())
    }

    /// Gives the answer to `read`, which may borrow from it rather than copy it.
    ///
    /// A read, or a change that was not yet sent, is asked again of the daemon that takes a lost one's place.
    pub fn call_and_read<M: Method, T>(
        &mut self,
        params: &M,
        timeout: Option<Duration>,
        read: impl Fn(Answer) -> serde_json::Result<T>,
    ) -> Result<T, Error> {
        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        let mut repeats_left = MAX_REPEATS;
        loop {
            match self.exchange(params, deadline, OnSilence::Fail, &read) {
                Err(failure @ (CallError::Read(_) | CallError::Unsent(_)))
                    if repeats_left > 0 && failure.is_lost_daemon() =>
                {
                    repeats_left -= 1;
                    let restarted_by = Instant::now() + RESTART_TIMEOUT;
                    let restarted_by = deadline.map_or(restarted_by, |deadline| deadline.min(restarted_by));
                    self.reconnect(Some(restarted_by)).ok_or(failure)?;
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    /// Calls with a long wait that is safe to begin again. Returns `None` if the deadline comes first.
    ///
    /// A daemon that is silent from the start is given up. One that falls silent later is reported, and waited for.
    pub fn call_across_restarts<M: Method>(
        &mut self,
        params: &M,
        deadline: Option<Instant>,
    ) -> Result<Option<M::Output>, Error> {
        self.repeat_across_restarts::<M, _>(|| params, deadline)
    }

    /// Repeats a request across restarts, and makes it anew each time, as one that names the time left must be.
    pub fn repeat_across_restarts<M: Method, P: Borrow<M>>(
        &mut self,
        params: impl Fn() -> P,
        deadline: Option<Instant>,
    ) -> Result<Option<M::Output>, Error> {
        let mut was_sent = false;
        loop {
            let on_silence = if self.has_answered { OnSilence::Note } else { OnSilence::Fail };
            let failure = match self.exchange::<M, _>(params().borrow(), deadline, on_silence, |answer| answer.result())
            {
                Ok(result) => return Ok(Some(result)),
                Err(CallError::Answer(error)) => return Err(error),
                Err(failure) => failure,
            };
            was_sent |= !matches!(failure, CallError::Unsent(_));
            if !failure.is_lost_daemon() || self.reconnect(deadline).is_none() {
                return if was_sent { Ok(None) } else { Err(failure.into()) };
            }
        }
    }

    /// What a message is to call the agent that `target` means.
    pub fn agent_of(&mut self, target: &str) -> String {
        let row = self.call(&Get { target: caller::target(target), recount: false });
        row.map_or("agent".into(), |row| row.agent.to_string())
    }

    /// Whether the setting `list.cost` is on. A list is worth showing even if that cannot be found out.
    pub fn shows_cost(&mut self) -> bool {
        self.call(&GetSettings {}).is_ok_and(|settings| settings.list.cost)
    }

    /// The problems of the files in `folder`, which the daemon leaves out of its lists.
    pub fn problems_in(&mut self, folder: &Path) -> Result<Vec<Problem>, Error> {
        let mut problems = self.call(&List::default())?.problems;
        problems.retain(|problem| problem.path.as_ref().is_some_and(|path| Path::new(path).starts_with(folder)));
        Ok(problems)
    }

    /// Waits for the next notification, with no deadline.
    pub fn next_notification(&mut self, on_silence: OnSilence) -> Result<RawNotification, Error> {
        self.limit(None, on_silence);
        loop {
            if let Some(notification) = self.notifications.pop_front() {
                return Ok(notification);
            }
            let line = self.read_line()?;
            self.receive_unasked(serde_json::from_str(&line).map_err(unreadable)?)?;
        }
    }

    fn reconnect(&mut self, deadline: Option<Instant>) -> Option<()> {
        *self = Self { has_answered: self.has_answered, ..subscription::reconnect(&self.home, deadline)? };
        self.stream.get_mut().is_starting = true;
        Some(())
    }

    fn limit(&mut self, deadline: Option<Instant>, on_silence: OnSilence) {
        let stream = self.stream.get_mut();
        (stream.deadline, stream.on_silence) = (deadline, on_silence);
    }

    fn exchange<M: Method, T>(
        &mut self,
        params: &M,
        deadline: Option<Instant>,
        on_silence: OnSilence,
        read: impl Fn(Answer) -> serde_json::Result<T>,
    ) -> Result<T, CallError> {
        self.limit(deadline, on_silence);
        self.exchange_by_name(M::NAME, params, params.only_reads(), read)
    }

    /// A change is sent only to a daemon that answers, because a suspended one would make it whenever it goes on.
    fn exchange_by_name<T>(
        &mut self,
        method: &str,
        params: &impl Serialize,
        only_reads: bool,
        read: impl Fn(Answer) -> serde_json::Result<T>,
    ) -> Result<T, CallError> {
        if only_reads {
            return self.round_trip(method, params, read);
        }
        let greeted = self.round_trip(Hello::NAME, &Hello {}, |answer| answer.result::<IgnoredAny>());
        greeted.map_err(|failure| failure.at(CallError::Unsent))?;
        let _note = SignalNote::new(&format!("pictl: cancelled, but {UNKNOWN_EFFECT}"));
        self.round_trip(method, params, read).map_err(|failure| failure.at(CallError::Unconfirmed))
    }

    fn round_trip<T>(
        &mut self,
        method: &str,
        params: &impl Serialize,
        read: impl Fn(Answer) -> serde_json::Result<T>,
    ) -> Result<T, CallError> {
        self.last_id += 1;
        let id = self.last_id;
        self.stream.get_mut().write_all(&rpc::request_by_name(id, method, params)).map_err(CallError::Read)?;
        loop {
            let line = self.read_line()?;
            // Nearly every line is the awaited answer, and a long list is worth parsing only once.
            let why_unread = match read(Answer { line: &line, request_id: id }) {
                Ok(result) => return Ok(result),
                Err(error) => error,
            };
            let message: Message = serde_json::from_str(&line).map_err(unreadable)?;
            let is_ours = message.id.as_ref().is_some_and(|theirs| *theirs == id);
            // A request that could not be read is refused with no id.
            let has_no_id = message.id.as_ref().is_none_or(Value::is_null);
            match message {
                Message { error: Some(error), .. } if is_ours || has_no_id => return Err(error.into()),
                Message { result: Some(_), .. } if is_ours => return Err(unreadable(why_unread).into()),
                other => self.receive_unasked(other)?,
            }
        }
    }

    fn read_line(&mut self) -> Result<String, CallError> {
        let room = MAX_ANSWER_BYTES.saturating_sub(self.partial_line.len() as u64);
        self.stream.by_ref().take(room).read_until(b'\n', &mut self.partial_line).map_err(CallError::Read)?;
        let line = String::from_utf8(std::mem::take(&mut self.partial_line)).ok().filter(|line| line.ends_with('\n'));
        self.has_answered |= line.is_some();
        line.ok_or_else(|| CallError::Read(io::ErrorKind::UnexpectedEof.into()))
    }

    /// Keeps a notification, and looks at the answer to `hello`. Any other answer is dropped.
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
