use std::io::{self, Read};

use pictl_protocol::methods::actions::{Performer, RunAction};
use pictl_protocol::rpc::{Error, ErrorKind, MAX_LINE_BYTES, Method};
use pictl_view::actions::{self, StartAgent};
use pictl_view::landing::LandTask;
use pictl_view::{Calls, Pending};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::daemon::calls::{DaemonCalls, as_rpc_error};
use crate::{landing, output};

/// Run an action that needs your environment, for an editor
///
/// It reads the parameters of the method `actions.run`, as JSON, on standard input, and prints {result} or {error}.
#[derive(clap::Args)]
pub struct Args {}

/// Does here what needs the user's environment, and passes the rest on to the daemon.
struct WithEnvironment;

impl Calls for WithEnvironment {
    fn call_by_name(&self, method: &'static str, params: Value, only_reads: bool) -> Pending<'_, Result<Value, Error>> {
        let call = || match method {
            StartAgent::NAME => Ok(json!(super::new::start_for_action(StartAgent::deserialize(params)?)?)),
            LandTask::NAME => Ok(json!(landing::land(&LandTask::deserialize(params)?, false))),
            _ => Ok(pictl_view::complete(DaemonCalls.call_by_name(method, params, only_reads))?),
        };
        Box::pin(std::future::ready(call().map_err(as_rpc_error)))
    }
}

pub fn run(_: Args) -> anyhow::Result<()> {
    let request = serde_json::from_reader::<_, RunAction>(io::stdin().lock().take(MAX_LINE_BYTES as u64));
    let step = request
        .map_err(|error| Error::new(ErrorKind::InvalidParams, format!("standard input is not an action: {error}")))
        .and_then(|request| pictl_view::complete(actions::run(&WithEnvironment, Performer::Pictl, request)));
    match step {
        Ok(step) => Ok(output::print_json(&json!({"result": step}))?),
        Err(error) => {
            output::print_json(&json!({"error": error}))?;
            Err(error.into())
        }
    }
}
