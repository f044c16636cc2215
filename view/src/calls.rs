//! How an action or a preview reaches the daemon's methods, which is the caller's business.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Get;
use pictl_protocol::rpc::{Error, ErrorKind, Method};
use serde_json::{Value, json};

pub type Pending<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// The daemon answers these itself, and `pictl` passes them on to it.
pub trait Calls {
    fn call_by_name(&self, method: &'static str, params: Value, only_reads: bool) -> Pending<'_, Result<Value, Error>>;
}

impl dyn Calls + '_ {
    pub(crate) async fn call<M: Method>(&self, request: M) -> Result<M::Output, Error> {
        let answer = self.call_by_name(M::NAME, json!(request), request.only_reads()).await?;
        serde_json::from_value(answer).map_err(|error| Error::new(ErrorKind::ParseError, error))
    }

    /// As a target, the id of a row that has gone could match the words of another.
    pub(crate) async fn row(&self, id: &InstanceId) -> Result<Arc<Instance>, Error> {
        match self.call(Get { target: id.into(), recount: false }).await {
            Ok(row) if row.id == *id => Ok(row),
            Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Ambiguous) => Err(error),
            _ => Err(Error::new(ErrorKind::NotFound, "that agent has exited")),
        }
    }
}

/// Runs work whose [`Calls`] block until they have their answer, and so need no runtime.
pub fn complete<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => unreachable!("a call that blocks is never pending"),
    }
}
