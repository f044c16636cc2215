//! Asking something of a Pi, or saying why it cannot be asked.

use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Scope;
use pictl_protocol::methods::link::Relay;
use pictl_protocol::rpc::{Error, ErrorKind, Method};
use pictl_protocol::status::Reason;
use pictl_protocol::time::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::Links;
use crate::server::Connection;

/// An extension that has lost the daemon dials again every five seconds.
const CONNECTS_WITHIN: Duration = Duration::from_secs(8);
const ANSWERS_WITHIN: Duration = Duration::from_secs(8);
/// The part of that which is kept for the answer's way back.
const RETURN_TRIP: Duration = Duration::from_secs(3);
/// A dying process closes its sockets just before the kernel reports its end.
const EXITS_WITHIN: Duration = Duration::from_secs(1);

impl Links {
    /// Asks a Pi to act, once. The request's `expires_at` is filled in on the Pi's machine.
    pub async fn ask<M: Method>(&self, id: &InstanceId, request: &M) -> Result<M::Output, Error> {
        self.relay(&Relay { id: id.clone(), method: M::NAME.into(), params: json!(request), repeatable: false }).await
    }

    /// Asks what is safe to ask again, for as long as the Pi takes and over as many links.
    pub async fn poll<M: Method>(&self, id: &InstanceId, request: &M) -> Result<M::Output, Error> {
        self.relay(&Relay { id: id.clone(), method: M::NAME.into(), params: json!(request), repeatable: true }).await
    }

    pub async fn relay<T: DeserializeOwned>(&self, relay: &Relay) -> Result<T, Error> {
        let Relay { id, method, params, repeatable } = relay;
        match self.hosts.find(&*self.fleet.row(id).ok_or_else(exited)?)? {
            Some(afar) => {
                afar.connection.request_by_name(Relay::NAME, &Relay { id: afar.id.clone(), ..relay.clone() }).await
            }
            None if *repeatable => self.ask_until_answered(id, method, params).await,
            None => self.ask_once(id, method, params.clone()).await,
        }
    }

    /// Why a Pi cannot be talked to, if that is known without asking it anything.
    pub(super) async fn check(&self, row: &Instance) -> Result<(), Error> {
        match self.hosts.find(row)? {
            Some(_) if row.reason == Some(Reason::NoExtension) => Err(unreachable(row)),
            Some(_) => Ok(()),
            None => self.reach(&row.id).await.map(drop),
        }
    }

    async fn ask_once<T: DeserializeOwned>(
        &self,
        id: &InstanceId,
        method: &str,
        mut params: Value,
    ) -> Result<T, Error> {
        let connection = self.reach(id).await?;
        if let Some(expires_at) = params.get_mut("expires_at") {
            *expires_at = json!(Timestamp::now().0 + (ANSWERS_WITHIN - RETURN_TRIP).as_millis() as u64);
        }
        match timeout(ANSWERS_WITHIN, connection.request_by_name(method, &params)).await {
            Ok(answer) => self.explain(id, answer).await,
            Err(_) => Err(Error::new(
                ErrorKind::Timeout,
                "that Pi did not answer; it may be suspended or overloaded. Look at it before you try again",
            )),
        }
    }

    async fn ask_until_answered<T: DeserializeOwned>(
        &self,
        id: &InstanceId,
        method: &str,
        params: &Value,
    ) -> Result<T, Error> {
        loop {
            let connection = match self.get(id) {
                Some(connection) => connection,
                None => self.reach(id).await?,
            };
            match self.explain(id, connection.request_by_name(method, params).await).await {
                Err(error) if error.kind() == ErrorKind::Disconnected && self.fleet.row(id).is_some() => {}
                answer => return answer,
            }
        }
    }

    /// A listed Pi is a reachable one, even if the daemon has only just started.
    async fn reach(&self, id: &InstanceId) -> Result<Rc<Connection>, Error> {
        let row = self.fleet.row(id).ok_or_else(exited)?;
        if row.reason == Some(Reason::Suspended) || (row.extension_version.is_none() && self.get(id).is_none()) {
            return Err(unreachable(&row));
        }
        tokio::select! {
            connection = timeout(CONNECTS_WITHIN, self.when_up(id)) => {
                connection.map_err(|_| unreachable(&self.fleet.row(id).unwrap_or(row)))
            }
            () = self.gone(id) => Err(exited()),
        }
    }

    async fn gone(&self, id: &InstanceId) {
        let (_, changes) = self.fleet.subscribe(Scope::LOCAL);
        while self.fleet.row(id).is_some() {
            changes.next().await;
        }
    }

    async fn explain<T>(&self, id: &InstanceId, answer: Result<T, Error>) -> Result<T, Error> {
        match answer.as_ref().map_err(Error::kind) {
            Err(ErrorKind::Disconnected) => {}
            Err(ErrorKind::MethodNotFound) => {
                return Err(Error::new(ErrorKind::NoExtension, "that Pi's extension is too old; type /reload in it"));
            }
            _ => return answer,
        }
        Err(match timeout(EXITS_WITHIN, self.gone(id)).await {
            Ok(()) => exited(),
            Err(_) => Error::new(
                ErrorKind::Disconnected,
                "the link to that Pi broke before it answered. Look at it before you try again",
            ),
        })
    }
}

pub fn exited() -> Error {
    Error::new(ErrorKind::Disconnected, "that Pi has exited").with("exited", true)
}

fn unreachable(row: &Instance) -> Error {
    let (kind, message) = match row.reason {
        Some(Reason::Suspended) => (ErrorKind::Refused, "that Pi is suspended; type fg in its shell"),
        Some(Reason::Starting) => (ErrorKind::Refused, "that Pi is starting, or asking whether to trust its folder"),
        Some(Reason::Stale) => (ErrorKind::Timeout, "that Pi has stopped responding"),
        _ if row.extension_version.is_none() => (
            ErrorKind::NoExtension,
            "that Pi has not loaded the pictl extension; type /reload in it (after `pictl setup`, if you have not run that)",
        ),
        _ => (ErrorKind::NoExtension, "that Pi's extension has not connected; type /reload in it"),
    };
    Error::new(kind, message)
}
