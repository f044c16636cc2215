use pictl_protocol::methods::instances::Rename;

use crate::daemon::Daemon;
use crate::{caller, output};

/// Name a live agent and its tmux window
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or a whole name
    target: String,
    /// The new name
    #[arg(required = true)]
    name: Vec<String>,
    /// Print its row as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let request = Rename { target: caller::target(&args.target), name: args.name.join(" ") };
    let row = Daemon::connect()?.call(&request)?;
    if args.json {
        output::print_json(&row)?;
    }
    Ok(())
}
