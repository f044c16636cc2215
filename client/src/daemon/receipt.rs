//! Following a message that a Pi has been sent, and reporting what became of it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::bail;
use pictl_os::signal_note::SignalNote;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Get, GetReceipt, Obstacle, Receipt};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::Outcome;
use pictl_protocol::text::sanitize;
use serde_json::json;

use crate::daemon::{ANSWER_GRACE, Daemon};
use crate::output;

const RETRY_INTERVAL: Duration = Duration::from_millis(250);
/// A daemon that only restarts is back within this many, and is not worth a note.
const QUIET_TRIES: u64 = 8;

/// Prints the receipt once it is final, and fails unless the message was answered.
pub fn print_when_final(
    daemon: &mut Daemon,
    receipt: Receipt,
    deadline: Option<Instant>,
    as_json: bool,
) -> anyhow::Result<()> {
    let receipt = wait_until_final(daemon, receipt, deadline, as_json)?;
    // A closed pipe must not hide a failure.
    let shown = match receipt.answer.as_ref().filter(|answer| !answer.text.is_empty()) {
        _ if as_json => output::print_json(&receipt),
        Some(answer) => output::print_text(&answer.text),
        None => Ok(()),
    };
    check_answered(&receipt)?;
    Ok(shown?)
}

/// Each question that comes up on the way is shown. With `as_json`, so is the receipt if the time runs out.
pub fn wait_until_final(
    daemon: &mut Daemon,
    mut receipt: Receipt,
    deadline: Option<Instant>,
    as_json: bool,
) -> anyhow::Result<Receipt> {
    let _note =
        SignalNote::new(&sanitize(&format!("pictl: cancelled, but the message stays. {}", way_to_answer(&receipt))));
    let mut was_at_dialog = false;
    while !receipt.stage.delivery.is_final() {
        let is_at_dialog = receipt.stage.behind == Some(Obstacle::Dialog);
        if is_at_dialog && !was_at_dialog {
            let cause = row_of(daemon, &receipt).map(|row| format!(": {}", pictl_view::waits::question(&row)));
            output::note(&format!("pictl: waiting for an answer to a dialog{}", cause.unwrap_or_default()));
        }
        was_at_dialog = is_at_dialog;
        receipt = match next_stage(daemon, &receipt, deadline) {
            Ok(Some(next)) => next,
            Ok(None) => return report_timeout(daemon, &receipt, as_json).map(|()| receipt),
            Err(error) if error.kind() == ErrorKind::NotFound || error.details().exited == Some(true) => bail!(error),
            Err(error) => bail!(Error { message: format!("{error}. {}", whereabouts(&receipt)), ..error }),
        };
    }
    Ok(receipt)
}

/// The Pi keeps the receipt, so a restart of either machine's daemon only means asking again.
fn next_stage(daemon: &mut Daemon, receipt: &Receipt, deadline: Option<Instant>) -> Result<Option<Receipt>, Error> {
    let (target, message) = ((&receipt.id).into(), receipt.message.clone());
    let request = GetReceipt { target, message, seen: Some(receipt.stage) };
    let is_link_lost = |error: &Error| error.kind() == ErrorKind::Disconnected && error.details().exited != Some(true);
    let mut tries = 0;
    loop {
        match daemon.call_across_restarts(&request, deadline) {
            Err(error) if is_link_lost(&error) => {
                tries += 1;
                if tries == QUIET_TRIES {
                    output::note(&format!("pictl: still waiting, but {error}"));
                }
                std::thread::sleep(RETRY_INTERVAL);
            }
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
        let _ = output::print_json(&late);
    }
    let cause = asker.map(|row| format!(": {}", pictl_view::waits::question(&row))).unwrap_or_default();
    bail!(Error::new(ErrorKind::Timeout, format!("no answer in time{cause}\n{}", whereabouts(receipt))))
}

/// The time may be up, so the row is left out unless it comes at once.
fn row_of(daemon: &mut Daemon, receipt: &Receipt) -> Option<Arc<Instance>> {
    let request = Get { target: (&receipt.id).into(), recount: false };
    daemon.call_across_restarts(&request, Some(Instant::now() + ANSWER_GRACE)).ok().flatten()
}

fn whereabouts(receipt: &Receipt) -> String {
    format!("The message is {}, and stays there. {}", pictl_view::receipts::stage(receipt), way_to_answer(receipt))
}

fn way_to_answer(Receipt { id, message, .. }: &Receipt) -> String {
    format!("For its answer, run: pictl receipt {} {message} --wait", id.short())
}

pub fn check_answered(receipt: &Receipt) -> anyhow::Result<()> {
    pictl_view::receipts::check_delivery(receipt)?;
    let Some(answer) = &receipt.answer else { return Ok(()) };
    if answer.shared {
        output::note("pictl: because of a steer or mail, this answers another message too");
    }
    match answer.outcome {
        Outcome::Completed if answer.truncated => {
            bail!("the answer was cut off, at the model's output limit or at a million characters")
        }
        Outcome::Completed => Ok(()),
        Outcome::Aborted => bail!("the run was interrupted"),
        Outcome::Error | Outcome::Other => bail!("the run failed: {}", answer.error.as_deref().unwrap_or("no reply")),
    }
}
