//! One call of an action, by the daemon or by `pictl act`.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use anyhow::Context;
use pictl_os::subprocess::{self, MAX_OUTPUT_BYTES};
use pictl_protocol::methods::actions::{RunAction, Step};
use pictl_protocol::rpc::Error;
use pictl_view::tasks::FOR_A_PERSON;
use serde::Deserialize;

use crate::screen::worker;
use crate::{person, program};

pub fn by_daemon(request: &RunAction) -> Result<Step, Error> {
    let mut daemon = worker::connect()?;
    if FOR_A_PERSON.contains(&request.action.as_str()) {
        person::refuse_agents(&mut daemon)?;
    }
    daemon.call_slow(request)
}

/// `pictl act` has no terminal, and has all its input at once, so it goes on when the dashboard is closed.
pub fn start_pictl(request: &RunAction) -> anyhow::Result<Child> {
    let mut command = Command::new(program::own_path()?);
    command.arg("act").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = subprocess::without_terminal(&mut command).spawn().context("cannot run `pictl act`")?;
    let input = serde_json::to_vec(request)?;
    child.stdin.take().map(|mut stdin| stdin.write_all(&input)).transpose()?;
    Ok(child)
}

/// It keeps its own deadlines. One here could only cut a landing short.
pub fn await_pictl(mut child: Child) -> anyhow::Result<Step> {
    #[derive(Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Answer {
        Result(Step),
        Error(Error),
    }
    let mut printed = Vec::new();
    child.stdout.take().map(|stdout| stdout.take(MAX_OUTPUT_BYTES as u64).read_to_end(&mut printed)).transpose()?;
    child.wait()?;
    match serde_json::from_slice(&printed).context("`pictl act` gave no answer")? {
        Answer::Result(step) => Ok(step),
        Answer::Error(error) => Err(error.into()),
    }
}
