//! The way back to one client.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use pictl_protocol::ids::Pid;
use pictl_protocol::rpc::{self, Error, ErrorKind, Method, Notification};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::OwnedWriteHalf;
use tokio::sync::{Mutex, oneshot};
use tokio_util::sync::CancellationToken;

type Answer = Result<Box<RawValue>, Error>;

/// There is no queue: whoever has a line to send waits for the client to take it.
pub struct Connection {
    writer: Mutex<OwnedWriteHalf>,
    closed: CancellationToken,
    last_id: Cell<u64>,
    /// The requests that the client has yet to answer.
    awaited: RefCell<HashMap<u64, oneshot::Sender<Answer>>>,
    /// The hints that are waiting to be sent.
    hinted: RefCell<HashSet<&'static str>>,
    /// The client's process, as the kernel names it.
    pub peer_pid: Option<Pid>,
}

impl Connection {
    pub(super) fn new(writer: OwnedWriteHalf, peer_pid: Option<Pid>) -> Rc<Self> {
        let (closed, last_id, awaited, hinted) = Default::default();
        Rc::new(Self { writer: Mutex::new(writer), closed, last_id, awaited, hinted, peer_pid })
    }

    pub async fn send(&self, line: &[u8]) {
        self.send_latest(|| Some(line)).await;
    }

    /// Makes the line only when its turn has come, so that it is up to date and waits in no queue.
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

    /// Sends a notification that says only "look again", so that one still unsent stands for the next.
    pub fn hint<N: Notification>(self: &Rc<Self>, params: &N) {
        if self.hinted.borrow_mut().insert(N::NAME) {
            let (connection, line) = (self.clone(), rpc::notification(params));
            tokio::task::spawn_local(async move {
                connection.send_latest(|| connection.hinted.borrow_mut().remove(N::NAME).then_some(line)).await;
            });
        }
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
        let id = self.last_id.replace(self.last_id.get() + 1);
        let (sender, answer) = oneshot::channel();
        self.awaited.borrow_mut().retain(|_, sender| !sender.is_closed());
        self.awaited.borrow_mut().insert(id, sender);
        // A task of its own, so that giving up never leaves half a line.
        let (connection, line) = (self.clone(), rpc::request_by_name(id, method, params));
        tokio::task::spawn_local(async move {
            connection.send_latest(|| (!connection.awaited.borrow().get(&id)?.is_closed()).then_some(line)).await;
        });
        let Some(Ok(answer)) = self.while_open(answer).await else {
            return Err(Error::new(ErrorKind::Disconnected, "the connection closed before an answer came"));
        };
        serde_json::from_str(answer?.get())
            .map_err(|error| Error::new(ErrorKind::ParseError, format!("cannot read the answer to {method}: {error}")))
    }

    pub(super) fn answered(&self, id: u64, answer: Answer) {
        if let Some(sender) = self.awaited.borrow_mut().remove(&id) {
            let _ = sender.send(answer);
        }
    }

    /// Ends when the client has gone away.
    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }

    /// Runs `work`, unless and until the client goes away.
    pub async fn while_open<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.closed.run_until_cancelled(work).await
    }

    pub(super) async fn send_last(&self, line: &[u8]) {
        self.send(line).await;
        self.shut().await;
    }

    pub(super) async fn shut(&self) {
        let _ = self.writer.lock().await.shutdown().await;
    }

    pub(super) fn mark_closed(&self) {
        self.closed.cancel();
    }
}
