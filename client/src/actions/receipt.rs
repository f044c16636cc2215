//! Following a message that a Pi has been sent, and reporting what became of it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Caller, Delivery, Get, GetReceipt, Obstacle, Receipt};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::Outcome;
use serde_json::json;

use crate::daemon::{ANSWER_GRACE, Daemon};
use crate::view;

const RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// Prints the receipt once it is final, and fails unless the message was answered.
pub fn print_when_final(
    daemon: &mut Daemon,
    mut receipt: Receipt,
    deadline: Option<Instant>,
    as_json: bool,
) -> anyhow::Result<()> {
    while !receipt.stage.delivery.is_final() {
        let was = receipt.stage;
        receipt = match next_stage(daemon, &receipt, deadline) {
            Ok(Some(next)) => next,
            Ok(None) => return report_timeout(daemon, &receipt, as_json),
            Err(error) if error.kind() == ErrorKind::Refused => bail!("{error}. {}", whereabouts(&receipt)),
            Err(error) => return Err(error.into()),
        };
        if receipt.stage.behind == Some(Obstacle::Dialog) && was.behind != receipt.stage.behind {
            view::note("pictl: that Pi is waiting for an answer to a dialog");
        }
    }
    if as_json {
        view::print_json(&receipt)?;
    } else if let Some(answer) = receipt.answer.as_ref().filter(|answer| !answer.text.is_empty()) {
        view::print_text(&answer.text)?;
    }
    check_delivery(&receipt)?;
    check_answer(&receipt)
}

/// Fails if the message will never be delivered.
pub fn check_delivery(receipt: &Receipt) -> anyhow::Result<()> {
    let failed = matches!(receipt.stage.delivery, Delivery::Withdrawn | Delivery::Unconfirmed);
    ensure!(!failed, "the message was {}", view::receipts::delivery(receipt));
    Ok(())
}

/// The Pi keeps the receipt, so a restart of either machine's daemon only means asking again.
fn next_stage(daemon: &mut Daemon, receipt: &Receipt, deadline: Option<Instant>) -> Result<Option<Receipt>, Error> {
    let (target, message) = (receipt.id.to_string(), receipt.message.clone());
    let request = GetReceipt { target, message, seen: Some(receipt.stage), caller: Caller::default() };
    let is_link_lost = |error: &Error| error.kind() == ErrorKind::Disconnected && error.details().exited != Some(true);
    loop {
        match daemon.call_across_restarts(&request, deadline) {
            Err(error) if is_link_lost(&error) => std::thread::sleep(RETRY_INTERVAL),
            outcome => return outcome,
        }
    }
}

fn report_timeout(daemon: &mut Daemon, receipt: &Receipt, as_json: bool) -> anyhow::Result<()> {
    let asker = if receipt.stage.behind == Some(Obstacle::Dialog) { row_of(daemon, receipt) } else { None };
    if as_json {
        let mut late = json!(receipt);
        late["timed_out"] = json!(true);
        late["detail"] = json!(asker.as_ref().map(|row| &row.detail));
        view::print_json(&late)?;
    }
    let cause = asker.map(|row| format!(": {}", view::waits::question(&row))).unwrap_or_default();
    bail!(Error::new(ErrorKind::Timeout, format!("no answer in time{cause}\n{}", whereabouts(receipt))))
}

/// The time is up, so the row is left out unless it comes at once.
fn row_of(daemon: &mut Daemon, receipt: &Receipt) -> Option<Arc<Instance>> {
    let request = Get { target: receipt.id.to_string(), caller: Caller::default() };
    daemon.call_across_restarts(&request, Some(Instant::now() + ANSWER_GRACE)).ok().flatten()
}

fn whereabouts(receipt: &Receipt) -> String {
    let Receipt { id, message, .. } = receipt;
    let delivery = view::receipts::delivery(receipt);
    format!("The message is {delivery}, and stays there. For its answer, run: pictl receipt {id} {message} --wait")
}

fn check_answer(receipt: &Receipt) -> anyhow::Result<()> {
    let Some(answer) = &receipt.answer else { return Ok(()) };
    if answer.shared {
        view::note("pictl: because of a steer or mail, this answers another message too");
    }
    if answer.truncated {
        view::note("pictl: the answer is cut at a million characters");
    }
    match answer.outcome {
        Outcome::Completed => Ok(()),
        Outcome::Aborted => bail!("the run was interrupted"),
        Outcome::Error | Outcome::Other => bail!("the run failed: {}", answer.error.as_deref().unwrap_or("no reply")),
    }
}
