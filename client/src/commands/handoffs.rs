use std::io;

use pictl_protocol::methods::profiles::{FiledHandoff, ListHandoffs};
use pictl_protocol::profile::Ending;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::{inert, inert_lines};
use pictl_protocol::time::Timestamp;

use crate::daemon::Daemon;
use crate::view::table::{Cell, Column, Table};
use crate::view::{self, BOLD, DIM, GREEN, MAGENTA, PLAIN, YELLOW, say};

/// List what windows and background agents have handed off, newest first, or show one
#[derive(clap::Args)]
pub struct Args {
    /// Only this profile's
    profile: Option<String>,
    /// Show the whole of the one whose id starts with this
    #[arg(long, value_name = "ID")]
    show: Option<String>,
    /// Only those with this text in the handoff or its transcript
    #[arg(long, short, value_name = "TEXT")]
    search: Option<String>,
    /// Print them as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let request = ListHandoffs { profile: args.profile, id: args.show.clone(), search: args.search, limit: None };
    match (&Daemon::connect()?.call_slow(&request)?[..], args.show) {
        ([], Some(id)) => return Err(Error::new(ErrorKind::NotFound, format!("no handoff has the id {id}")).into()),
        (found, _) if args.json => view::print_json(found)?,
        ([], None) => say!("No handoffs were found. A window leaves one when it ends.")?,
        (found, Some(_)) => found.iter().try_for_each(show)?,
        (found, None) => table(found).print()?,
    }
    Ok(())
}

pub fn show(filed @ FiledHandoff { profile, transcript, handoff, .. }: &FiledHandoff) -> io::Result<()> {
    let (id, outcome, folder) = (&handoff.id, handoff.outcome, view::tilde(&handoff.cwd));
    say!("{BOLD}{id}{BOLD:#} of {profile}: {outcome}, {}, in {}", delivery(filed), inert(&folder))?;
    say!("{DIM}Task:{DIM:#} {}\n\n{}", inert_lines(&handoff.task), inert_lines(&handoff.text))?;
    transcript.as_ref().map_or(Ok(()), |path| say!("\n{DIM}Transcript:{DIM:#} {}", inert(path)))
}

fn delivery(filed: &FiledHandoff) -> &'static str {
    if filed.delivered { "delivered" } else { "pending" }
}

fn table(found: &[FiledHandoff]) -> Table {
    let columns = vec![
        Column::whole("ID", 9),
        Column::whole("PROFILE", 4),
        Column::whole("AGE", 3),
        Column::whole("OUTCOME", 7),
        Column::whole("DELIVERY", 6),
        Column { title: "TASK", least: 16, importance: 8 },
    ];
    let cells = |filed @ FiledHandoff { profile, handoff, .. }: &FiledHandoff| {
        vec![
            Cell::new(handoff.id.as_str(), DIM),
            Cell::new(profile, PLAIN),
            Cell::new(&view::brief(Timestamp::now().since(handoff.ended_at)), DIM),
            Cell::new(&handoff.outcome.to_string(), if handoff.outcome == Ending::Completed { GREEN } else { MAGENTA }),
            Cell::new(delivery(filed), if filed.delivered { DIM } else { YELLOW }),
            Cell::new(&handoff.task, PLAIN).cut_to(80),
        ]
    };
    Table { columns, rows: found.iter().map(cells).collect() }
}
