use pictl_protocol::methods::profiles::Complete;

use crate::daemon::Daemon;
use crate::{caller, output};

/// End a profile's window with a handoff, as /complete does in it
#[derive(clap::Args)]
pub struct Args {
    /// The window's id, its row's id or the start of that, a pane such as %3, a pid, or a whole name
    target: String,
    /// Complete a window that is working or has an unsent draft too; unsent text is printed
    #[arg(long, short)]
    force: bool,
    /// Print {handoff, dropped}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let request = Complete { target: caller::target(&args.target), force: args.force };
    let completed = Daemon::connect()?.call_within(&request, None)?;
    if args.json {
        return Ok(output::print_json(&completed)?);
    }
    output::note_dropped(&completed.dropped, "that window");
    Ok(match &completed.handoff {
        Some(listed) => output::handoffs::print(listed),
        None => output::say!("{}", pictl_view::handoffs::completion(&completed, None)),
    }?)
}
