use pictl_protocol::methods::instances::Mark;
use pictl_protocol::methods::instances::{Caller, List, Scope};

use crate::caller;
use crate::daemon::Daemon;

/// Mark a Pi as read or unread
#[derive(clap::Args)]
pub struct Args {
    /// What to mark it as
    state: State,
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required_unless_present = "all")]
    target: Vec<String>,
    /// Mark every Pi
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
        daemon.call(&Mark { target: args.target.join(" "), unread, caller: caller::locate(None) })?;
        return Ok(());
    }
    let rows = daemon.call(&List { filter: None, scope: Scope::TOP_LEVEL })?.instances;
    for row in rows.iter().filter(|row| row.unread != unread) {
        daemon.call(&Mark { target: row.id.to_string(), unread, caller: Caller::default() })?;
    }
    Ok(())
}
