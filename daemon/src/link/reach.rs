//! Asking something of a Pi, or saying why it cannot be asked.

use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Scope;
use pictl_protocol::rpc::{Error, ErrorKind, Method};
use pictl_protocol::status::Reason;
use pictl_protocol::time::Timestamp;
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
    /// Asks a Pi to act. `request` is given the time after which it must not.
    pub async fn ask<M: Method>(
        &self,
        id: &InstanceId,
        request: impl FnOnce(Timestamp) -> M,
    ) -> Result<M::Output, Error> {
        let connection = self.reach(id).await?;
        let expires_at = Timestamp(Timestamp::now().0 + (ANSWERS_WITHIN - RETURN_TRIP).as_millis() as u64);
        match timeout(ANSWERS_WITHIN, connection.request(&request(expires_at))).await {
            Ok(answer) => self.explain(id, answer).await,
            Err(_) => Err(Error::new(
                ErrorKind::Timeout,
                "that Pi did not answer; it may be suspended or overloaded. Look at it before you try again",
            )),
        }
    }

    /// Asks what is safe to ask again, for as long as the Pi takes and over as many links.
    pub async fn poll<M: Method>(&self, id: &InstanceId, request: &M) -> Result<M::Output, Error> {
        loop {
            let connection = match self.get(id) {
                Some(connection) => connection,
                None => self.reach(id).await?,
            };
            match self.explain(id, connection.request(request).await).await {
                Err(error) if error.kind() == ErrorKind::Disconnected && self.fleet.row(id).is_some() => {}
                answer => return answer,
            }
        }
    }

    /// A listed Pi is a reachable one, even if the daemon has only just started.
    pub(super) async fn reach(&self, id: &InstanceId) -> Result<Rc<Connection>, Error> {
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
