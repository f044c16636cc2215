use std::time::{Duration, Instant};

use pictl_protocol::methods::instances::{Receipt, SendMessage};
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_view::receipts;
use pictl_view::receipts::check_delivery;
use serde_json::json;

use crate::daemon::receipt::{check_answered, print_when_final};
use crate::daemon::{ANSWER_GRACE, CALL_TIMEOUT, Daemon, NOT_ANSWERING};
use crate::input::arguments::parse_duration;
use crate::{caller, input, output, person};

/// Give a live agent a prompt; if it is at work, the prompt waits for its turn
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or a whole name
    target: String,
    /// The prompt; what is piped in is joined to it, and - waits for that
    text: Vec<String>,
    /// Run the text as a slash command, template or skill, such as /review; only a person may
    #[arg(long, short, conflicts_with = "steer")]
    command: bool,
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
    let text = if args.command { input::command(&args.text)? } else { input::message(&args.text)? };
    let deadline = args.timeout.map(|timeout| Instant::now() + timeout);
    let Args { command, steer, .. } = args;
    let request = SendMessage { target: caller::target(&args.target), text, command, steer, ..SendMessage::default() };
    let (mut daemon, receipt) = send(&request, deadline, &args)?;
    if receipt.looks_like_command {
        output::note(&format!("pictl: {}", receipts::SENT_AS_TEXT));
    }
    if args.wait {
        return print_when_final(&mut daemon, receipt, deadline, args.json);
    }
    let shown = if args.json { output::print_json(&receipt) } else { output::say!("{}", receipts::stage(&receipt)) };
    // A command may have failed by now.
    if command {
        check_answered(&receipt)?
    } else {
        check_delivery(&receipt)?
    }
    Ok(shown?)
}

fn send(request: &SendMessage, deadline: Option<Instant>, args: &Args) -> anyhow::Result<(Daemon, Receipt)> {
    let time_left = || {
        let until_deadline = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()) + ANSWER_GRACE);
        until_deadline.map_or(CALL_TIMEOUT, |time| time.min(CALL_TIMEOUT))
    };
    let answered_by = Instant::now() + time_left();
    let silent = || report_failure(Error::new(ErrorKind::Timeout, NOT_ANSWERING), false, args);
    let mut daemon = Daemon::connect_by(Some(answered_by))?.ok_or_else(silent)?;
    if request.command {
        person::require(&mut daemon).map_err(|error| report_failure(error, false, args))?;
    }
    match daemon.call_within(request, Some(time_left())) {
        Ok(receipt) => Ok((daemon, receipt)),
        Err(mut error) => {
            if Instant::now() >= answered_by && error.details().nothing_done.is_none() {
                error.message = "the agent, or the daemon, did not answer in time".into();
            }
            let is_unknown =
                matches!(error.kind(), ErrorKind::Timeout | ErrorKind::Disconnected | ErrorKind::ParseError);
            let ErrorDetails { exited, nothing_done, .. } = error.details();
            let may_arrive = is_unknown && exited != Some(true) && nothing_done != Some(true);
            Err(report_failure(error, may_arrive, args))
        }
    }
}

/// Adds to `error` whether it is safe to send the message again.
fn report_failure(mut error: Error, may_arrive: bool, args: &Args) -> anyhow::Error {
    let timed_out = error.kind() == ErrorKind::Timeout;
    if args.json && (timed_out || may_arrive) {
        // The error says more than a failure to print could.
        let _ = output::print_json(&json!({"delivery": null, "may_arrive": may_arrive, "timed_out": timed_out}));
    }
    if may_arrive {
        error.message +=
            "\nThe message may have arrived, or may still. Look with `pictl read -n 3` before you send it again.";
    } else if error.details().exited == Some(true) {
        error.message += "\nThe message can no longer arrive.";
    } else {
        error.message += "\nThe message was not sent.";
    }
    error.into()
}
