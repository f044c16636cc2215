//! Making a request of the machine that an agent runs on.

use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::daemon::{Hello, MAX_SILENCE, PING_AFTER};
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::link::Relay;
use pictl_protocol::rpc::{Error, ErrorKind, Method};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::server::Connection;

/// An agent or a task on another machine, as that machine knows it.
pub struct RemoteInstance {
    pub host: String,
    /// The row's id on its own machine, which lacks the host's name.
    pub(super) id: InstanceId,
    pub(super) connection: Rc<Connection>,
}

impl RemoteInstance {
    /// What its machine knows it by.
    pub fn target(&self) -> String {
        self.id.to_string()
    }

    /// Makes a request of its machine, with this agent as the `target`. That machine keeps the deadline, and errors name it.
    pub async fn forward<M: Method>(&self, request: &M) -> Result<M::Output, Error> {
        let mut params = json!(request);
        let here = json!(Caller { from_folder: Some(String::new()), ..Caller::default() });
        for (key, value) in params.as_object_mut().into_iter().flatten() {
            match key.as_str() {
                "target" => *value = json!(self.id),
                // A place on this machine means nothing there.
                _ if here.get(key).is_some() => *value = Value::Null,
                _ => {}
            }
        }
        let name_host = |error: Error| match error.kind() {
            ErrorKind::MethodNotFound => {
                Error::new(ErrorKind::Refused, format!("pictl on {} is too old for this; upgrade it there", self.host))
            }
            _ => Error { message: format!("on {}: {}", self.host, error.message), ..error },
        };
        let answer = async { self.connection.request_by_name(M::NAME, &params).await.map_err(name_host) };
        self.exchange(request.only_reads(), answer).await
    }

    /// Makes the row's machine pass a callback on to its agent. That machine keeps the deadline, if there is to be one.
    pub async fn relay<T: DeserializeOwned>(&self, method: &str, params: Value, repeatable: bool) -> Result<T, Error> {
        // Each callback that changes something expires.
        let only_reads = params.get("expires_at").is_none();
        let relay = Relay { id: self.id.clone(), method: method.into(), params, repeatable };
        let answer = self.connection.request_by_name(Relay::NAME, &relay);
        if repeatable { answer.await } else { self.exchange(only_reads, answer).await }
    }

    /// Returns once the rows here show what its machine knew at its last answer, or that machine is silent.
    pub async fn catch_up(&self) {
        // The changes of its rows were on their way before this was asked.
        let _ = self.ping().await;
    }

    /// A change is sent only to a daemon that answers, because a suspended one would make it whenever it goes on.
    async fn exchange<T>(&self, only_reads: bool, answer: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        if !only_reads {
            self.ping().await.map_err(Error::with_nothing_done)?;
        }
        let (outcome, is_lost) = tokio::select! {
            biased;
            outcome = answer => (outcome, self.connection.is_closed()),
            silence = self.until_silent() => (Err(silence), true),
        };
        match outcome {
            outcome if only_reads => outcome,
            Err(error) if is_lost => Err(error.with_unknown_effect()),
            outcome => {
                self.catch_up().await;
                outcome
            }
        }
    }

    async fn until_silent(&self) -> Error {
        loop {
            // The pause counts as silence too.
            let pause_and_ping = async {
                sleep(PING_AFTER).await;
                self.connection.request(&Hello {}).await
            };
            if self.within(MAX_SILENCE, pause_and_ping).await.is_err() {
                return self.silent();
            }
        }
    }

    async fn ping(&self) -> Result<(), Error> {
        self.within(MAX_SILENCE, self.connection.request(&Hello {})).await.map(drop)
    }

    async fn within<T>(&self, limit: Duration, answer: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        self.connection.unless_silent(limit, answer).await.ok_or_else(|| self.silent())?
    }

    fn silent(&self) -> Error {
        let host = &self.host;
        Error::new(ErrorKind::Timeout, format!("{host} is not answering; it, or its daemon, may be suspended"))
    }
}
