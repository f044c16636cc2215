use pictl_protocol::methods::instances::{Count, Scope};
use pictl_view::badges;

use crate::daemon::Daemon;
use crate::output;

/// Print counts for a status line, such as "1 dialog, 3 running"; an empty line when all is quiet
#[derive(clap::Args)]
pub struct Args {
    /// Print signs with tmux's colours, for #(pictl status --tmux)
    #[arg(long, conflicts_with = "json")]
    tmux: bool,
    /// Print every count as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let counts = Daemon::connect()?.call(&Count { scope: Scope::TOP_LEVEL })?;
    if args.json {
        output::print_json(&counts)?;
    } else {
        output::say!("{}", if args.tmux { pictl_tmux::status_line::counts(counts) } else { badges::sentence(counts) })?;
    }
    Ok(())
}
