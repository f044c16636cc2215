use std::io::{self, IsTerminal, Read};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::link::{Delivery, GetReceipt, MAX_TEXT_BYTES, Obstacle, Receipt, SendMessage};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::Outcome;

use super::wait::parse_duration;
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
    let (text, caller) = (words_or_stdin(&args.text)?, caller::locate(None));
    let deadline = args.timeout.map(|timeout| Instant::now() + timeout);
    let mut daemon = Daemon::connect()?;
    let request = SendMessage { target: args.target, text, steer: args.steer, caller, ..SendMessage::default() };
    let mut receipt = daemon.call(&request)?;
    while args.wait && !receipt.stage.delivery.is_final() {
        let was = receipt.stage;
        receipt = follow(&mut daemon, &receipt, deadline)?;
        if receipt.stage.behind == Some(Obstacle::Dialog) && was.behind != receipt.stage.behind {
            view::note("pictl: that Pi is waiting for an answer to a dialog");
        }
    }
    if args.json {
        view::print_json(&receipt)?;
    } else if let Some(answer) = receipt.answer.as_ref().filter(|answer| args.wait && !answer.text.is_empty()) {
        view::print_text(&answer.text)?;
    } else if !args.wait {
        view::say!("{}", describe(&receipt))?;
    }
    judge(&receipt, args.wait)
}

/// The words joined, or all of standard input for none or `-`.
pub fn words_or_stdin(words: &[String]) -> anyhow::Result<String> {
    if !words.is_empty() && words != ["-"] {
        return Ok(words.join(" "));
    }
    if io::stdin().is_terminal() {
        view::note("Type the message, then Ctrl+D on a line of its own.");
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_TEXT_BYTES, "the message is over 1 MiB; put it in a file and send the path");
    let text = String::from_utf8(bytes).context("standard input is not UTF-8 text; convert it, or send its path")?;
    Ok(text.trim_end_matches(['\r', '\n']).into())
}

/// What has become of a message, in a few words.
pub fn describe(receipt: &Receipt) -> &'static str {
    match (receipt.stage.delivery, receipt.stage.behind) {
        (Delivery::Queued, Some(Obstacle::Dialog)) => "queued until a dialog is answered",
        (Delivery::Queued, Some(Obstacle::Compaction)) => "queued until the compaction ends",
        (Delivery::Queued, Some(Obstacle::Run)) => "queued behind the present work",
        (Delivery::Queued, None) => "queued; Pi has not started on it yet",
        (Delivery::Delivered | Delivery::Answered, _) => "delivered",
        (Delivery::Withdrawn, _) => "withdrawn before it was delivered",
        (Delivery::Unconfirmed, _) => "given to Pi, which did not start on it; look at its pane",
    }
}

/// The next stage. The Pi keeps the receipt, so a restart of the daemon only means asking again.
fn follow(daemon: &mut Daemon, receipt: &Receipt, deadline: Option<Instant>) -> anyhow::Result<Receipt> {
    let (target, message) = (receipt.id.to_string(), receipt.message.clone());
    let request = GetReceipt { target, message, seen: Some(receipt.stage), caller: Caller::default() };
    daemon.call_across_restarts(&request, deadline)?.ok_or_else(|| {
        Error::new(ErrorKind::Timeout, format!("no answer in time; the message is {}", describe(receipt))).into()
    })
}

fn judge(receipt: &Receipt, waited: bool) -> anyhow::Result<()> {
    let failed = matches!(receipt.stage.delivery, Delivery::Withdrawn | Delivery::Unconfirmed);
    ensure!(!failed, "the message was {}", describe(receipt));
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
