use pictl_protocol::methods::instances::Interrupt;
use pictl_protocol::text::sanitize;
use pictl_view::receipts;

use crate::daemon::Daemon;
use crate::{caller, output};

/// Stop a live agent's work, as Esc does
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or a whole name
    target: String,
    /// Print {was_working, behind, withdrawn, editor_pending, dropped}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let done = Daemon::connect()?.call(&Interrupt { target: caller::target(&args.target) })?;
    if args.json {
        return Ok(output::print_json(&done)?);
    }
    Ok(receipts::interruption(&done).iter().try_for_each(|line| output::say!("{}", sanitize(line)))?)
}
