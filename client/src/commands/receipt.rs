use std::time::{Duration, Instant};

use anyhow::bail;
use pictl_protocol::methods::instances::{Delivery, GetReceipt};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_view::receipts::{check_delivery, stage};
use serde_json::json;

use crate::daemon::receipt::print_when_final;
use crate::daemon::{ANSWER_GRACE, CALL_TIMEOUT, Daemon};
use crate::input::arguments::parse_duration;
use crate::{caller, output};

/// Say what became of a message that was sent, or print its answer
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or a whole name
    target: String,
    /// The `message` that `pictl send --json` printed
    message: String,
    /// Print the answer once there is one, as `pictl send --wait` does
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
    let deadline = args.timeout.map(|timeout| Instant::now() + timeout);
    let first_deadline = Some(deadline.map_or(Instant::now() + CALL_TIMEOUT, |deadline| deadline + ANSWER_GRACE));
    let message = args.message.as_str().into();
    let request = GetReceipt { target: caller::target(&args.target), message, seen: None };
    let Some(mut daemon) = Daemon::connect_by(first_deadline)? else { return report_no_answer(&args) };
    let Some(receipt) = daemon.call_across_restarts(&request, first_deadline)? else { return report_no_answer(&args) };
    if args.wait {
        return print_when_final(&mut daemon, receipt, deadline, args.json);
    }
    let shown = if args.json { output::print_json(&receipt) } else { Ok(()) };
    check_delivery(&receipt)?;
    let told = if receipt.stage.delivery == Delivery::Answered { "answered" } else { stage(&receipt) };
    Ok(if args.json { shown } else { output::say!("{told}") }?)
}

fn report_no_answer(args: &Args) -> anyhow::Result<()> {
    if args.json {
        let _ = output::print_json(&json!({"message": args.message, "delivery": null, "timed_out": true}));
    }
    bail!(Error::new(ErrorKind::Timeout, "the agent, or the daemon, is not answering; run: pictl doctor"))
}
