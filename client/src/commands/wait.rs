use std::time::{Duration, Instant};

use pictl_protocol::filter::StatusPattern;
use pictl_protocol::methods::instances::Get;
use pictl_protocol::methods::instances::WaitUntil;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::describe;

use crate::arguments::parse_duration;
use crate::daemon::Daemon;
use crate::{caller, view};

/// Wait until a live Pi has a status, and print it
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
    /// A status, a status/reason, or idle for any settled state; with several, any one will do
    #[arg(long, short, value_name = "STATUS", value_delimiter = ',', default_value = "idle")]
    until: Vec<StatusPattern>,
    /// Give up after this long, such as 90 or 5m, and exit 124
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Print its row as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let deadline = args.timeout.map(|timeout| Instant::now() + timeout);
    let mut daemon = Daemon::connect()?;
    // By id from here on: words such as "running" would stop matching.
    let mut row = daemon.call(&Get { target: args.target.join(" "), caller: caller::locate(None) })?;
    if !args.until.iter().any(|wanted| wanted.matches(&row)) {
        let request = WaitUntil { target: row.id.to_string(), until: args.until, ..WaitUntil::default() };
        let late = || {
            let wanted: Vec<_> = request.until.iter().map(ToString::to_string).collect();
            Error::new(ErrorKind::Timeout, format!("timed out before that Pi was {}", wanted.join(" or ")))
        };
        row = daemon.call_across_restarts(&request, deadline)?.ok_or_else(late)?;
    }
    Ok(if args.json { view::print_json(&row) } else { view::say!("{}", describe(row.status, row.reason)) }?)
}
