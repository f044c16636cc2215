use std::io;
use std::time::Duration;

use pictl_protocol::methods::history::ListHistory;
use pictl_protocol::time::Timestamp;
use pictl_view::Cell;

use crate::daemon::Daemon;
use crate::input::arguments::parse_duration;
use crate::output::{self, say};

/// The newest come first, so more would push them off the screen.
const MAX_LINES_UNASKED: usize = 20;

/// Show what has finished, failed, died, been closed or landed; the newest comes first, and the costs are added up
#[derive(clap::Args)]
pub struct Args {
    /// Only what happened in this long, such as 90m, 8h or 7d; without this, a terminal shows the newest 20
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    since: Option<Duration>,
    /// Print the entries as a JSON array, in which the sum of `cost` is the total
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let request = ListHistory { since_ms: args.since.map(|since| since.as_millis() as u64), remote: true };
    let list = Daemon::connect()?.call_slow(&request)?;
    output::warn_of_problems(&list.problems);
    if args.json {
        return Ok(output::print_json(&list.entries)?);
    }
    let room = output::terminal_width(io::stdout());
    let max_lines = if args.since.is_none() && room.is_some() { MAX_LINES_UNASKED } else { usize::MAX };
    let view = pictl_view::history::view(list, max_lines, room, Timestamp::now());
    if view.lines.is_empty() {
        return Ok(say!("{}", view.empty)?);
    }
    let lines: Vec<_> = view.lines.iter().chain([&Vec::new(), &view.summary]).map(Cell::from).collect();
    Ok(output::write_lines(&mut anstream::stdout(), &lines)?)
}
