use std::time::{Duration, Instant};

use pictl_protocol::filter::StatusPattern;
use pictl_protocol::methods::instances::Get;
use pictl_protocol::methods::link::WaitUntil;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::describe;

use crate::daemon::Daemon;
use crate::{caller, view};

const LONGEST: Duration = Duration::from_secs(365 * 86_400);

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

/// Seconds, or a number with `ms`, `s`, `m` or `h`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = |(unit, length): (&str, f64)| Some(text.trim().strip_suffix(unit)?.parse::<f64>().ok()? * length);
    let duration = units.into_iter().find_map(seconds).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|&duration| duration <= LONGEST).ok_or("use a time of up to a year, such as 30, 1.5s or 10m".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_seconds_or_has_a_unit() {
        let millis = |text| parse_duration(text).ok().map(|duration| duration.as_millis());
        assert_eq!(["90", "1.5s", "250ms", "2m"].map(millis), [90_000, 1500, 250, 120_000].map(Some));
        assert_eq!(["", "-1", "nan", "1e30", "soon"].map(millis), [None; 5]);
    }
}
