//! Making a request of an agent, on this machine or another, or saying why it cannot be reached.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pictl_protocol::agent::{AgentKind, Verb};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::link::{LinkFollow, Relay};
use pictl_protocol::rpc::{Error, ErrorKind, Method};
use pictl_protocol::status::Reason;
use pictl_protocol::time::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::Links;
use super::refusals::{check_offers, exited, exited_error, too_old, unreachable, verb_of};
use crate::server::Connection;

/// An extension that has lost the daemon connects again every five seconds.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(8);
/// An agent that reads a request later than this drops it. The rest of the timeout is for the answer's way back.
const REQUEST_EXPIRES_AFTER: Duration = Duration::from_secs(5);
/// A dying process closes its sockets just before the kernel reports its end.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

/// The parameters of any callback, as another machine has relayed them.
#[derive(Serialize, Deserialize)]
struct RelayedParams {
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<Timestamp>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Links {
    /// Asks an agent to act, at most once. `request` is given the time at which it is to expire.
    pub async fn call_once<M: Method>(
        &self,
        id: &InstanceId,
        request: impl FnOnce(Timestamp) -> M,
    ) -> Result<M::Output, Error> {
        self.send_once(id, M::NAME, |expires_at| json!(request(expires_at))).await
    }

    /// Asks what is safe to ask again, for as long as the agent takes and over as many links.
    pub async fn call_repeatable<M: Method>(&self, id: &InstanceId, request: &M) -> Result<M::Output, Error> {
        self.send_until_answered(id, M::NAME, json!(request)).await
    }

    /// Fails if it is known, without asking the agent anything, that it cannot be reached for `verb`.
    pub async fn check_reachable(&self, row: &Instance, verb: Verb) -> Result<(), Error> {
        check_offers(row, verb)?;
        if self.services.hosts.remote(row)?.is_none() {
            self.connection_to(&row.id).await?;
        } else if row.reason == Some(Reason::NoExtension) {
            return Err(unreachable(row));
        }
        Ok(())
    }

    /// Carries out another machine's request.
    pub(super) async fn relay(&self, Relay { id, method, params, repeatable }: Relay) -> Result<Value, Error> {
        if repeatable {
            return self.send_until_answered(&id, &method, params).await;
        }
        let relayed =
            RelayedParams::deserialize(params).map_err(|error| Error::new(ErrorKind::InvalidParams, error))?;
        // The agent compares the time with this machine's clock, so the other machine's is of no use.
        let with_our_time = |ours| json!(RelayedParams { expires_at: relayed.expires_at.and(Some(ours)), ..relayed });
        self.send_once(&id, &method, with_our_time).await
    }

    async fn send_once<T: DeserializeOwned>(
        &self,
        id: &InstanceId,
        method: &str,
        params: impl FnOnce(Timestamp) -> Value,
    ) -> Result<T, Error> {
        let params_from_now = || params(Timestamp::now() + REQUEST_EXPIRES_AFTER);
        let row = self.row_offering(id, method)?;
        if let Some(remote) = self.services.hosts.remote(&row)? {
            return remote.relay(method, params_from_now(), false).await;
        }
        let connection = self.connection_to(id).await?;
        let params = params_from_now();
        let error = match timeout(ANSWER_TIMEOUT, connection.request_by_name(method, &params)).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) if error.kind() != ErrorKind::Disconnected => {
                return Err(self.explain(id, &row.agent, error).await);
            }
            Ok(Err(error)) => self.explain(id, &row.agent, error).await,
            Err(_) => {
                let message = format!("that {} did not answer; it may be suspended or overloaded", row.agent);
                Error::new(ErrorKind::Timeout, message)
            }
        };
        let may_act = params.get("expires_at").is_some() && error.details().exited.is_none();
        Err(if may_act { error.with_unknown_effect() } else { error })
    }

    async fn send_until_answered<T: DeserializeOwned>(
        &self,
        id: &InstanceId,
        method: &str,
        params: Value,
    ) -> Result<T, Error> {
        let row = self.row_offering(id, method)?;
        if let Some(remote) = self.services.hosts.remote(&row)? {
            let answer = remote.relay(method, params, true).await?;
            // A command may end with this answer, and the list has to agree with it by then.
            if method != LinkFollow::NAME {
                remote.catch_up().await;
            }
            return Ok(answer);
        }
        loop {
            // An agent that is suspended keeps its link, and is waited for.
            let connection = match self.get(id) {
                Some(connection) => connection,
                None => self.connection_to(id).await?,
            };
            let error = match connection.request_by_name(method, &params).await {
                Ok(answer) => return Ok(answer),
                Err(error) => self.explain(id, &row.agent, error).await,
            };
            let may_reconnect = error.kind() == ErrorKind::Disconnected && self.services.live_list.row(id).is_some();
            if !may_reconnect {
                return Err(error);
            }
        }
    }

    fn row_offering(&self, id: &InstanceId, method: &str) -> Result<Arc<Instance>, Error> {
        let row = self.services.live_list.row(id).ok_or_else(exited_error)?;
        verb_of(method).map_or(Ok(()), |verb| check_offers(&row, verb))?;
        Ok(row)
    }

    /// Waits a while for the link, so that a listed agent can be reached even if the daemon has only just started.
    async fn connection_to(&self, id: &InstanceId) -> Result<Rc<Connection>, Error> {
        let row = self.services.live_list.row(id).ok_or_else(exited_error)?;
        let will_never_connect = !row.can.iter().any(|verb| Verb::OVER_LINK.contains(verb)) && self.get(id).is_none();
        if row.reason == Some(Reason::Suspended) || will_never_connect {
            return Err(unreachable(&row));
        }
        tokio::select! {
            connection = timeout(CONNECT_TIMEOUT, self.when_registered(id)) => {
                connection.map_err(|_| unreachable(&self.services.live_list.row(id).unwrap_or(row.clone())))
            }
            () = self.when_gone(id) => Err(exited(&row.agent)),
        }
    }

    /// Ends when the list no longer has its row.
    pub async fn when_gone(&self, id: &InstanceId) {
        let wanted = id.clone();
        let changes = self.services.live_list.subscribe(move |row| row.id == wanted);
        while self.services.live_list.row(id).is_some() {
            changes.next().await;
        }
    }

    /// Turns a failure of the link into what it means for the agent.
    async fn explain(&self, id: &InstanceId, agent: &AgentKind, error: Error) -> Error {
        match error.kind() {
            ErrorKind::MethodNotFound => too_old(agent),
            ErrorKind::Disconnected => match timeout(EXIT_TIMEOUT, self.when_gone(id)).await {
                Ok(()) => exited(agent),
                Err(_) => {
                    Error::new(ErrorKind::Disconnected, format!("the link to that {agent} broke before it answered"))
                }
            },
            _ => error,
        }
    }
}
