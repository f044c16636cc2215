//! The way back to one client.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::ids::Pid;
use pictl_protocol::rpc::{self, Error, ErrorKind, Method, Notification};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::OwnedWriteHalf;
use tokio::sync::{Mutex, Notify, oneshot};
use tokio_util::sync::CancellationToken;

type Answer = Result<Box<RawValue>, Error>;

/// There is no queue: whoever has a line to send waits for the client to take it.
pub struct Connection {
    writer: Mutex<OwnedWriteHalf>,
    closed: CancellationToken,
    /// Signalled with each further part of a line that has yet to end.
    pub(super) line_grew: Notify,
    next_id: Cell<u64>,
    /// The requests that the client has yet to answer.
    awaited: RefCell<HashMap<u64, oneshot::Sender<Answer>>>,
    /// The names of the notifications that [`notify_merged`](Self::notify_merged) has yet to send.
    unsent: RefCell<HashSet<&'static str>>,
    /// What ends the streams of each name, such as the subscriptions.
    stream_ends: RefCell<HashMap<String, CancellationToken>>,
    /// The client's process, as the kernel names it.
    pub peer_pid: Option<Pid>,
}

impl Connection {
    pub(super) fn new(writer: OwnedWriteHalf, peer_pid: Option<Pid>) -> Rc<Self> {
        Rc::new(Self {
            writer: Mutex::new(writer),
            closed: CancellationToken::new(),
            line_grew: Notify::new(),
            next_id: Cell::new(0),
            awaited: RefCell::default(),
            unsent: RefCell::default(),
            stream_ends: RefCell::default(),
            peer_pid,
        })
    }

    pub async fn send(&self, line: &[u8]) {
        self.send_latest(|| Some(line)).await;
    }

    /// Makes the line only once the socket is free, so that it is up to date and takes no memory while it waits.
    pub async fn send_latest<L: AsRef<[u8]>>(&self, line: impl FnOnce() -> Option<L>) {
        let write = async {
            let mut writer = self.writer.lock().await;
            if let Some(line) = line()
                && writer.write_all(line.as_ref()).await.is_err()
            {
                self.mark_closed();
            }
        };
        self.while_open(write).await;
    }

    /// Sends a notification that only means "look again". While one is still unsent, a second is dropped.
    pub fn notify_merged<N: Notification>(self: &Rc<Self>, params: &N) {
        if !self.unsent.borrow_mut().insert(N::NAME) {
            return;
        }
        let connection = self.clone();
        let line = rpc::notification(params);
        tokio::task::spawn_local(async move {
            let take_line = || {
                connection.unsent.borrow_mut().remove(N::NAME);
                Some(line)
            };
            connection.send_latest(take_line).await;
        });
    }

    /// Asks something of the client. There is no deadline, and the wait may be dropped at any point.
    pub async fn request<M: Method>(self: &Rc<Self>, params: &M) -> Result<M::Output, Error> {
        self.request_by_name(M::NAME, params).await
    }

    pub async fn request_by_name<T: DeserializeOwned>(
        self: &Rc<Self>,
        method: &str,
        params: &impl Serialize,
    ) -> Result<T, Error> {
        let id = self.next_id.get();
        self.next_id.set(id + 1);
        let (sender, answer) = oneshot::channel();
        self.awaited.borrow_mut().retain(|_, sender| !sender.is_closed());
        self.awaited.borrow_mut().insert(id, sender);
        let connection = self.clone();
        let line = rpc::request_by_name(id, method, params);
        // The line is written by a task of its own, so that a caller who gives up never leaves half of it.
        tokio::task::spawn_local(async move {
            let is_awaited = || connection.awaited.borrow().get(&id).is_some_and(|sender| !sender.is_closed());
            connection.send_latest(|| is_awaited().then_some(line)).await;
        });
        let Some(Ok(answer)) = self.while_open(answer).await else {
            return Err(Error::new(ErrorKind::Disconnected, "the connection closed before an answer came"));
        };
        serde_json::from_str(answer?.get())
            .map_err(|error| Error::new(ErrorKind::ParseError, format!("cannot read the answer to {method}: {error}")))
    }

    /// Gives `answer` up after `limit`. On a slow link it may be behind a long line, so that line's time does not count.
    pub async fn unless_silent<T>(&self, limit: Duration, answer: impl Future<Output = T>) -> Option<T> {
        let silence = async { while tokio::time::timeout(limit, self.line_grew.notified()).await.is_ok() {} };
        tokio::select! {
            biased;
            answer = answer => Some(answer),
            () = silence => None,
        }
    }

    pub(super) fn answered(&self, id: &serde_json::Number, answer: Answer) {
        if let Some(sender) = id.as_u64().and_then(|id| self.awaited.borrow_mut().remove(&id)) {
            // The caller may have given up.
            let _ = sender.send(answer);
        }
    }

    /// A token that the next [`end_streams`](Self::end_streams) with this name cancels.
    pub fn end_of_streams(&self, name: &str) -> CancellationToken {
        self.stream_ends.borrow_mut().entry(name.into()).or_default().clone()
    }

    pub fn end_streams(&self, name: &str) {
        if let Some(end) = self.stream_ends.borrow_mut().remove(name) {
            end.cancel();
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    /// Ends when the client has gone away.
    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }

    /// Runs `work`, unless and until the client goes away.
    pub async fn while_open<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.closed.run_until_cancelled(work).await
    }

    pub(super) async fn shut_down(&self) {
        let _ = self.writer.lock().await.shutdown().await;
    }

    pub(super) fn mark_closed(&self) {
        self.closed.cancel();
    }
}
