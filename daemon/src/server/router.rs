//! Finds the handler of a request by its method.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use pictl_os::process::{self, Process};
use pictl_protocol::VERSION;
use pictl_protocol::rpc::{self, Error, ErrorKind, Method, Notification};
use pictl_protocol::text::sanitize;
use pictl_view::{Calls, Pending};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{Connection, params};

pub(super) type Task = LocalBoxFuture<'static, ()>;
type Handler = Box<dyn Fn(Call, &str) -> Task>;

#[derive(Default)]
pub struct Router {
    handlers: HashMap<&'static str, Handler>,
    /// Set with each answer that has been sent.
    pub has_answered: Cell<bool>,
}

/// One request, as its handler sees it.
pub struct Call {
    pub connection: Rc<Connection>,
    /// The length of the parameters, as they were sent.
    pub params_bytes: usize,
    router: Rc<Router>,
    asker: Asker,
    /// What goes on after the answer, such as a subscription.
    stream: Cell<Option<Task>>,
}

/// Who awaits the answer to a request.
enum Asker {
    /// The client, which gave the request this id.
    Client(Value),
    /// Another handler, on behalf of the client.
    Handler(oneshot::Sender<Result<Value, Error>>),
    /// A notification gets no answer.
    Nobody,
}

impl Call {
    /// The process at the other end.
    pub fn process(&self) -> Result<Process, Error> {
        let found = self.connection.peer_pid.and_then(process::find);
        found.ok_or_else(|| Error::new(ErrorKind::Refused, "the calling process cannot be seen from the daemon"))
    }

    /// The process at the other end, or its parent.
    pub fn claimant(&self, for_parent: bool) -> Result<Process, Error> {
        let caller = self.process()?;
        let found = if for_parent { process::find(caller.parent) } else { Some(caller) };
        found.ok_or_else(|| Error::new(ErrorKind::Refused, "the shell that ran this has ended"))
    }

    /// Runs `work`. Returns `None` if `timeout_ms` runs out first, or the caller goes away.
    pub async fn with_timeout<T>(&self, timeout_ms: Option<u64>, work: impl Future<Output = T>) -> Option<T> {
        let timeout = timeout_ms.map_or(Duration::MAX, Duration::from_millis);
        tokio::time::timeout(timeout, self.connection.while_open(work)).await.ok().flatten()
    }

    /// Runs `read`, but drops it once the connection has fully closed. A half-close does not count.
    pub async fn unless_abandoned<T>(&self, read: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let outcome = self.connection.while_open(read).await;
        outcome.unwrap_or_else(|| Err(Error::new(ErrorKind::Disconnected, "the caller has gone")))
    }

    /// Runs `stream` from when the answer has been sent until the client goes away.
    pub fn then_stream(&self, stream: impl Future<Output = ()> + 'static) {
        self.stream.set(Some(stream.boxed_local()));
    }

    async fn answer<T: serde::Serialize>(self, outcome: Result<T, Error>) {
        match self.asker {
            Asker::Client(id) => {
                let line = move || match outcome {
                    Ok(result) => Some(rpc::success(&id, &result)),
                    Err(error) => Some(rpc::failure(&id, &error)),
                };
                self.connection.send_latest(line).await;
                self.router.has_answered.set(true);
            }
            Asker::Handler(asker) => drop(asker.send(outcome.map(|result| json!(result)))),
            Asker::Nobody => {}
        }
        if let Some(stream) = self.stream.take() {
            self.connection.while_open(stream).await;
        }
    }
}

/// A request made through a call counts as its client's own, so it gets every check that the client would.
impl Calls for Call {
    fn call_by_name(&self, method: &'static str, params: Value, _: bool) -> Pending<'_, Result<Value, Error>> {
        Box::pin(async move {
            let (asker, answer) = oneshot::channel();
            self.router.handle(method, &params.to_string(), Asker::Handler(asker), self.connection.clone()).await;
            answer
                .await
                .unwrap_or_else(|_| Err(Error::new(ErrorKind::InvalidRequest, format!("{method} gives no answer"))))
        })
    }
}

impl Router {
    /// Like [`on`](Self::on), for a method that changes nothing.
    ///
    /// Its handler is dropped at any `await` once the connection has fully closed.
    pub fn on_read<S: 'static, M: Method>(
        &mut self,
        state: &Rc<S>,
        handler: impl AsyncFn(&Rc<S>, &Call, M) -> Result<M::Output, Error> + Copy + 'static,
    ) {
        self.on(state, async move |state, call, params| call.unless_abandoned(handler(state, call, params)).await);
    }

    /// Answers `M` by calling `handler` with the capability's `state`.
    ///
    /// A handler runs to its end even if the client leaves. One that may wait long
    /// should do so inside [`Call::with_timeout`].
    pub fn on<S: 'static, M: Method>(
        &mut self,
        state: &Rc<S>,
        handler: impl AsyncFn(&Rc<S>, &Call, M) -> Result<M::Output, Error> + Copy + 'static,
    ) {
        let state = state.clone();
        let handle = move |call: Call, params: &str| {
            let state = state.clone();
            let params = params::parse::<M>(params);
            let work = async move {
                let outcome = match params {
                    Ok(params) => handler(&state, &call, params).await,
                    Err(error) => Err(error),
                };
                call.answer(outcome).await;
            };
            work.boxed_local()
        };
        self.handlers.insert(M::NAME, Box::new(handle));
    }

    /// Gives each notification `N` to `listener`, in the order in which they came.
    pub fn on_notification<N: Notification, F: Future<Output = ()> + 'static>(
        &mut self,
        listener: impl Fn(N) -> F + 'static,
    ) {
        let handle = move |call: Call, params: &str| match serde_json::from_str(params) {
            Ok(params) => listener(params).boxed_local(),
            // Each notification builds on the one before, so after an unreadable one the connection is useless.
            Err(_) => async move { call.connection.mark_closed() }.boxed_local(),
        };
        self.handlers.insert(N::NAME, Box::new(handle));
    }

    pub(super) fn dispatch(
        self: &Rc<Self>,
        method: &str,
        params: Option<&RawValue>,
        id: Option<Value>,
        connection: Rc<Connection>,
    ) -> Task {
        // Lua cannot tell an empty object from an empty array.
        let params = params.map(RawValue::get).filter(|&params| params != "[]").unwrap_or("{}");
        self.handle(method, params, id.map_or(Asker::Nobody, Asker::Client), connection)
    }

    fn handle(self: &Rc<Self>, method: &str, params: &str, asker: Asker, connection: Rc<Connection>) -> Task {
        let call =
            Call { connection, params_bytes: params.len(), router: self.clone(), asker, stream: Cell::new(None) };
        match self.handlers.get(method) {
            Some(handler) => handler(call, params),
            None => {
                let message =
                    format!("pid {VERSION} has no method {:.80}; `pictl schema` lists them", sanitize(method));
                call.answer::<()>(Err(Error::new(ErrorKind::MethodNotFound, message))).boxed_local()
            }
        }
    }
}
