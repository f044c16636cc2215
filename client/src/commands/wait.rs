use std::time::{Duration, Instant};

use anyhow::bail;
use pictl_protocol::filter::StatusPattern;
use pictl_protocol::methods::instances::{WaitOutcome, Waited};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use pictl_view::waits;
use serde_json::json;

use crate::daemon::NOT_ANSWERING;
use crate::daemon::wait::Wait;
use crate::input::arguments::parse_duration;
use crate::output;

/// Wait until a live agent has a status, and print it
///
/// A settled agent is still waited for while it has a task that it has not begun, a queued message or
/// background agents at work.
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
    /// Take each word as a target, wait for them all, and print each id with its status
    #[arg(long, conflicts_with = "any")]
    all: bool,
    /// Take each word as a target, wait for the first, and print its id with its status
    #[arg(long)]
    any: bool,
    /// A status, a status/reason, idle for any settled state, or exited; with several, any one will do
    #[arg(long, short, value_name = "STATUS", value_delimiter = ',', default_value = "idle", value_parser = parse_until)]
    until: Vec<Until>,
    /// Give up after this long, such as 90 or 5m, and exit 124
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Print its row as JSON, with `outcome` and `waiting_on`; an array with --all or --any
    #[arg(long)]
    json: bool,
}

/// `None` stands for `exited`.
type Until = Option<StatusPattern>;

pub fn run(args: Args) -> anyhow::Result<()> {
    let wait = Wait {
        until: args.until.iter().copied().flatten().collect(),
        exited: args.until.contains(&None),
        any: args.any,
        deadline: args.timeout.map(|timeout| Instant::now() + timeout),
    };
    let targets = if args.is_many() { args.target.clone() } else { vec![args.target.join(" ")] };
    let Some(mut entries) = wait.run(&targets)? else {
        if args.json {
            let unknown =
                |target| json!({"id": null, "target": target, "outcome": "waiting", "waiting_on": "no_answer"});
            let _ = args.print_json(targets.iter().map(unknown).collect());
        }
        bail!(Error::new(ErrorKind::Timeout, format!("timed out: {NOT_ANSWERING}")));
    };
    let has_ended = |entry: &Waited| entry.outcome != WaitOutcome::Waiting;
    if args.any && entries.iter().any(has_ended) {
        entries.retain(has_ended);
    }
    // A closed pipe must not hide a failure.
    let shown = print(&entries, &args);
    check_outcomes(&entries, &args)?;
    Ok(shown?)
}

fn print(entries: &[Waited], args: &Args) -> std::io::Result<()> {
    if args.json {
        return args.print_json(entries.iter().map(waits::as_json).collect());
    }
    for entry in entries.iter().filter(|entry| entry.outcome != WaitOutcome::Waiting) {
        if args.is_many() {
            output::say!("{} {}", sanitize(entry.id.as_str()), waits::state(entry))?;
        } else if !args.is_unwanted_exit(entry) {
            output::say!("{}", waits::state(entry))?;
        }
    }
    Ok(())
}

fn check_outcomes(entries: &[Waited], args: &Args) -> anyhow::Result<()> {
    let name = |entry: &Waited| match &entry.instance {
        _ if args.is_many() => entry.id.short().into(),
        Some(row) => format!("that {}", row.agent),
        None => "that agent".into(),
    };
    let wanted: Vec<_> = args.until.iter().map(|until| until.map_or("exited".into(), String::from)).collect();
    let describe_late = |entry: &Waited| {
        format!("timed out before {} was {}: {}", name(entry), wanted.join(" or "), waits::cause(entry))
    };
    let late: Vec<_> =
        entries.iter().filter(|entry| entry.outcome == WaitOutcome::Waiting).map(describe_late).collect();
    if !late.is_empty() {
        bail!(Error::new(ErrorKind::Timeout, late.join("\n")));
    }
    let gone: Vec<_> = entries.iter().filter(|entry| args.is_unwanted_exit(entry)).map(name).collect();
    match gone.len() {
        0 => Ok(()),
        1 => bail!("{} has exited", gone.concat()),
        _ => bail!("{} have exited", gone.join(", ")),
    }
}

impl Args {
    fn is_many(&self) -> bool {
        self.all || self.any
    }

    fn is_unwanted_exit(&self, entry: &Waited) -> bool {
        entry.outcome == WaitOutcome::Exited && !self.until.contains(&None)
    }

    fn print_json(&self, entries: Vec<serde_json::Value>) -> std::io::Result<()> {
        if self.is_many() { output::print_json(&entries) } else { output::print_json(&entries.first()) }
    }
}

fn parse_until(text: &str) -> Result<Until, String> {
    if text.trim().eq_ignore_ascii_case("exited") {
        return Ok(None);
    }
    text.parse().map(Some).map_err(|known: String| format!("{known}, exited"))
}
