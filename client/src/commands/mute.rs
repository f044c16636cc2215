use pictl_protocol::methods::instances::Mute;

use crate::daemon::Daemon;
use crate::{caller, output};

/// Have notifications and `next` pass an agent by; --off undoes it
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
    /// Unmute it
    #[arg(long)]
    off: bool,
    /// Print its row as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let request = Mute { target: caller::target(&args.target.join(" ")), muted: !args.off };
    let row = Daemon::connect()?.call(&request)?;
    if args.json {
        output::print_json(&row)?;
    }
    Ok(())
}
