use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::instances::{Delivery, GetReceipt, Obstacle, Receipt, SendMessage};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::Outcome;

use crate::arguments::{parse_duration, words_or_stdin};
use crate::daemon::Daemon;
use crate::{caller, view};

/// Give a live Pi a prompt; if it is at work, the prompt waits for its turn
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or a whole name
    target: String,
    /// The prompt; without it, or with -, standard input
    text: Vec<String>,
    /// Deliver it after the present tool calls, not after the answer
    #[arg(long)]
    steer: bool,
    /// Print the answer to this prompt; exit 1 if it fails or is interrupted
    #[arg(long, short)]
    wait: bool,
    /// Stop waiting after this long, such as 90 or 5m, and exit 124
    #[arg(long, requires = "wait", value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Print the receipt as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let text = words_or_stdin(&args.text)?;
    let caller = caller::locate(None);
    let deadline = args.timeout.map(|timeout| Instant::now() + timeout);
    let mut daemon = Daemon::connect()?;
    let request = SendMessage { target: args.target, text, steer: args.steer, caller, ..SendMessage::default() };
    let mut receipt = daemon.call(&request)?;
    while args.wait && !receipt.stage.delivery.is_final() {
        let was = receipt.stage;
        receipt = next_stage(&mut daemon, &receipt, deadline)?;
        if receipt.stage.behind == Some(Obstacle::Dialog) && was.behind != receipt.stage.behind {
            view::note("pictl: that Pi is waiting for an answer to a dialog");
        }
    }
    if args.json {
        view::print_json(&receipt)?;
    } else if let Some(answer) = receipt.answer.as_ref().filter(|answer| args.wait && !answer.text.is_empty()) {
        view::print_text(&answer.text)?;
    } else if !args.wait {
        view::say!("{}", view::receipts::delivery(&receipt))?;
    }
    check_outcome(&receipt, args.wait)
}

/// The next stage. The Pi keeps the receipt, so a restart of the daemon only means asking again.
fn next_stage(daemon: &mut Daemon, receipt: &Receipt, deadline: Option<Instant>) -> anyhow::Result<Receipt> {
    let (target, message) = (receipt.id.to_string(), receipt.message.clone());
    let request = GetReceipt { target, message, seen: Some(receipt.stage), caller: Caller::default() };
    daemon.call_across_restarts(&request, deadline)?.ok_or_else(|| {
        Error::new(
            ErrorKind::Timeout,
            format!("no answer in time; the message is {}", view::receipts::delivery(receipt)),
        )
        .into()
    })
}

/// Fails unless the message was delivered and, if it was waited for, answered.
fn check_outcome(receipt: &Receipt, waited: bool) -> anyhow::Result<()> {
    let failed = matches!(receipt.stage.delivery, Delivery::Withdrawn | Delivery::Unconfirmed);
    ensure!(!failed, "the message was {}", view::receipts::delivery(receipt));
    let Some(answer) = receipt.answer.as_ref().filter(|_| waited) else { return Ok(()) };
    if answer.shared {
        view::note("pictl: because of a steer, this answers another message too");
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
