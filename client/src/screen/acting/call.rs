//! One call of an action, by the daemon or by `pictl act`.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread;

use anyhow::Context;
use pictl_os::subprocess::{self, MAX_OUTPUT_BYTES};
use pictl_protocol::methods::actions::{Answers, Ask, Performer, RunAction, Step};
use pictl_protocol::rpc::Error;
use pictl_view::actions::CHOICES_ACTION;
use pictl_view::tasks::FOR_A_PERSON;
use serde::Deserialize;

use super::Attempt;
use crate::screen::worker;
use crate::{person, program};

/// Makes the call on a thread of its own, and gives `report` the attempt back with its step.
pub fn spawn(attempt: Box<Attempt>, report: impl FnOnce(Box<Attempt>, Result<Step, String>) + Send + 'static) {
    let child = (attempt.offer.by == Performer::Pictl).then(|| start_pictl(&attempt.request));
    thread::spawn(move || {
        let step = child.map_or_else(|| Ok(by_daemon(&attempt.request)?), |child| await_pictl(child?));
        report(attempt, step.map_err(|error| format!("{error:#}")));
    });
}

/// The fields of a form with their choices, or none if those cannot be had.
pub fn choices(answers: Answers) -> Vec<Ask> {
    match start_pictl(&RunAction { action: CHOICES_ACTION.into(), id: None, answers }).and_then(await_pictl) {
        Ok(Step::Ask(asking)) => asking.asks,
        _ => Vec::new(),
    }
}

pub fn by_daemon(request: &RunAction) -> Result<Step, Error> {
    let mut daemon = worker::connect()?;
    if FOR_A_PERSON.contains(&request.action.as_str()) {
        person::refuse_agents(&mut daemon)?;
    }
    daemon.call_slow(request)
}

/// `pictl act` has no terminal, and has all its input at once, so it goes on when the dashboard is closed.
fn start_pictl(request: &RunAction) -> anyhow::Result<Child> {
    let mut command = Command::new(program::own_path()?);
    command.arg("act").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = subprocess::without_terminal(&mut command).spawn().context("cannot run `pictl act`")?;
    let input = serde_json::to_vec(request)?;
    child.stdin.take().map(|mut stdin| stdin.write_all(&input)).transpose()?;
    Ok(child)
}

/// It keeps its own deadlines. One here could only cut a landing short.
fn await_pictl(mut child: Child) -> anyhow::Result<Step> {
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
