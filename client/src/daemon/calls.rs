//! Lends the daemon to the steps that [`pictl_view`] shares with the dashboards.

use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_view::{Calls, Pending};
use serde_json::Value;

use super::Daemon;

/// Each call blocks, so [`pictl_view::complete`] can run the steps.
pub struct DaemonCalls;

impl Calls for DaemonCalls {
    fn call_by_name(&self, method: &'static str, params: Value, only_reads: bool) -> Pending<'_, Result<Value, Error>> {
        let call = || Daemon::connect().map_err(as_rpc_error)?.call_by_name(method, &params, only_reads);
        Box::pin(std::future::ready(call()))
    }
}

pub fn as_rpc_error(error: anyhow::Error) -> Error {
    Error::new(error.downcast_ref().map_or(ErrorKind::Refused, Error::kind), format!("{error:#}"))
}
