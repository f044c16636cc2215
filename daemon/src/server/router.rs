//! Finds the handler of a request by its method.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use pictl_protocol::rpc::{self, Error, ErrorKind, Method, Notification};
use pictl_protocol::text::inert;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Connection;
use crate::sources::process::{self, Process};

type Task = LocalBoxFuture<'static, ()>;
type Handler = Box<dyn Fn(Call, &str) -> Task>;

#[derive(Default)]
pub struct Router {
    handlers: HashMap<&'static str, Handler>,
}

/// One request, as its handler sees it.
pub struct Call {
    pub connection: Rc<Connection>,
    id: Option<Value>,
    sequel: Cell<Option<Task>>,
}

impl Call {
    /// The process at the other end.
    pub fn process(&self) -> Result<Process, Error> {
        let found = self.connection.peer_pid.and_then(process::find);
        found.ok_or_else(|| Error::new(ErrorKind::Refused, "the calling process cannot be seen from the daemon"))
    }

    /// Runs `stream` from when the answer has been sent until the client goes away.
    pub fn then(&self, stream: impl Future<Output = ()> + 'static) {
        self.sequel.set(Some(stream.boxed_local()));
    }

    async fn answer<T: serde::Serialize>(self, outcome: Result<T, Error>) {
        if let Some(id) = &self.id {
            let line = move || match outcome {
                Ok(result) => Some(rpc::success(id, &result)),
                Err(error) => Some(rpc::failure(id, &error)),
            };
            self.connection.send_latest(line).await;
        }
        if let Some(sequel) = self.sequel.take() {
            self.connection.while_open(sequel).await;
        }
    }
}

impl Router {
    /// Answers `M` by calling `handler` with the capability's `state`.
    ///
    /// A handler runs to its end even if the client leaves. One that may wait long
    /// should do so inside [`Connection::while_open`].
    pub fn on<S: 'static, M: Method>(
        &mut self,
        state: &Rc<S>,
        handler: impl AsyncFn(&Rc<S>, &Call, M) -> Result<M::Output, Error> + Copy + 'static,
    ) {
        let state = state.clone();
        let handle = move |call: Call, params: &str| {
            let state = state.clone();
            let params = serde_json::from_str::<M>(params)
                .map_err(|error| Error::new(ErrorKind::InvalidParams, format!("bad params for {}: {error}", M::NAME)));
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
    pub fn hear<N: Notification, F: Future<Output = ()> + 'static>(&mut self, listener: impl Fn(N) -> F + 'static) {
        let handle = move |call: Call, params: &str| match serde_json::from_str(params) {
            Ok(news) => listener(news).boxed_local(),
            // After one that is lost, the rest would mislead.
            Err(_) => async move { call.connection.mark_closed() }.boxed_local(),
        };
        self.handlers.insert(N::NAME, Box::new(handle));
    }

    pub(super) fn dispatch(
        &self,
        method: &str,
        params: Option<&RawValue>,
        id: Option<Value>,
        connection: Rc<Connection>,
    ) -> Task {
        let call = Call { connection, id, sequel: Cell::new(None) };
        // Lua cannot tell an empty object from an empty array.
        let params = params.map(RawValue::get).filter(|&params| params != "[]").unwrap_or("{}");
        match self.handlers.get(method) {
            Some(handler) => handler(call, params),
            None => {
                let (name, version) = (inert(method), pictl_protocol::VERSION);
                let message = format!("pid {version} has no method {name:.80}; `pictl schema` lists them");
                call.answer::<()>(Err(Error::new(ErrorKind::MethodNotFound, message))).boxed_local()
            }
        }
    }
}
