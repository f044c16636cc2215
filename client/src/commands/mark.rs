use std::collections::BTreeMap;

use pictl_protocol::methods::instances::{List, Mark, Scope};
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};

use crate::caller;
use crate::daemon::Daemon;

/// Mark an agent as read or unread
#[derive(clap::Args)]
pub struct Args {
    /// What to mark it as
    state: State,
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required_unless_present = "all")]
    target: Vec<String>,
    /// Mark every agent
    #[arg(long, conflicts_with = "target")]
    all: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum State {
    Read,
    Unread,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    let unread = args.state == State::Unread;
    if !args.all {
        daemon.call(&Mark { target: caller::target(&args.target.join(" ")), unread })?;
        return Ok(());
    }
    mark_all(&mut daemon, unread)
}

/// Marks every row that can be marked. The error lists the others.
fn mark_all(daemon: &mut Daemon, unread: bool) -> anyhow::Result<()> {
    let rows = daemon.call(&List { filter: None, recount: false, scope: Scope::TOP_LEVEL })?.instances;
    let mut failures: BTreeMap<String, Error> = BTreeMap::new();
    let mut left = Vec::new();
    for row in rows.into_iter().filter(|row| row.unread != unread) {
        // A host that has failed is not asked again, for each of its rows might take the whole timeout.
        if row.host.as_ref().is_some_and(|host| failures.contains_key(host)) {
            left.push(row);
            continue;
        }
        let request = Mark { target: (&row.id).into(), unread };
        let Err(error) = daemon.call(&request) else { continue };
        // It has exited since the list was made.
        if error.kind() == ErrorKind::NotFound {
            continue;
        }
        let Some(host) = row.host.clone() else { return Err(error.into()) };
        failures.insert(host, error);
        left.push(row);
    }
    let Some(first) = failures.values().next() else { return Ok(()) };
    let causes: Vec<_> = failures.values().map(|error| error.message.as_str()).collect();
    let message = format!("all are marked but those below: {}", causes.join("; "));
    let details = ErrorDetails { candidates: Some(left), ..ErrorDetails::default() };
    Err(Error::new(first.kind(), message).with_details(details).into())
}
