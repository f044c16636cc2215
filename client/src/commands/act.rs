use std::io::{self, Read};

use pictl_protocol::methods::actions::{Performer, RunAction, Step};
use pictl_protocol::methods::dashboard::{LeaveBehind, LeftBehind};
use pictl_protocol::rpc::{Error, ErrorKind, MAX_LINE_BYTES, Method};
use pictl_view::actions::{self, GetStartChoices, StartAgent};
use pictl_view::landing::LandTask;
use pictl_view::tasks::FOR_A_PERSON;
use pictl_view::{Calls, Pending};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::daemon::calls::{DaemonCalls, as_rpc_error};
use crate::launch::new::choices;
use crate::{landing, output, person};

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
            GetStartChoices::NAME => Ok(json!(choices::for_form(GetStartChoices::deserialize(params)?)?)),
            LandTask::NAME => Ok(json!(landing::land(&LandTask::deserialize(params)?, false))),
            _ => Ok(pictl_view::complete(DaemonCalls.call_by_name(method, params, only_reads))?),
        };
        Box::pin(std::future::ready(call().map_err(as_rpc_error)))
    }
}

pub fn run(_: Args) -> anyhow::Result<()> {
    let request = serde_json::from_reader::<_, RunAction>(io::stdin().lock().take(MAX_LINE_BYTES as u64));
    let request = request
        .map_err(|error| Error::new(ErrorKind::InvalidParams, format!("standard input is not an action: {error}")));
    let step = request.clone().and_then(carry_out);
    let printed = output::print_json(&match &step {
        Ok(step) => json!({"result": step}),
        Err(error) => json!({"error": error}),
    });
    // Whoever ran this has gone.
    if let (Err(_), Ok(request)) = (&printed, &request)
        && request.action != actions::CHOICES_ACTION
        && let Some(failure) = actions::unseen_failure(request, &step.clone().map_err(|error| error.message))
    {
        let own_folder = folders::current().unwrap_or_default();
        let drafts = actions::draft_of(request, &own_folder.to_string_lossy()).into_iter().collect();
        // Another failure may take the draft's place.
        let typed = ["prompt", "text"].iter().find_map(|name| request.answers.get(*name));
        let left = LeftBehind { drafts, failures: vec![actions::with_typed(&failure, typed.map(String::as_str))] };
        Daemon::connect()?.call(&LeaveBehind(left))?;
    }
    step?;
    Ok(printed?)
}

fn carry_out(request: RunAction) -> Result<Step, Error> {
    if FOR_A_PERSON.contains(&request.action.as_str()) {
        person::refuse_agents(&mut Daemon::connect().map_err(as_rpc_error)?)?;
    }
    pictl_view::complete(actions::run(&WithEnvironment, Performer::Pictl, request))
}
