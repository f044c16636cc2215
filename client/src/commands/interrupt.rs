use pictl_protocol::methods::link::{Interrupt, Interrupted, Obstacle};

use crate::daemon::Daemon;
use crate::{caller, view};

/// Stop a live Pi's work, as Esc does
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or a whole name
    target: String,
    /// Print {was_working, behind, withdrawn}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let done = Daemon::connect()?.call(&Interrupt { target: args.target, caller: caller::locate(None) })?;
    Ok(if args.json { view::print_json(&done) } else { view::say!("{}", describe(&done)) }?)
}

pub fn describe(done: &Interrupted) -> String {
    let effect = match (done.was_working, done.behind) {
        (false, Some(Obstacle::Dialog)) => "nothing was running, but a dialog is open",
        (false, _) => "nothing was running",
        (true, None) => "interrupted",
        (true, Some(Obstacle::Dialog)) => "told to stop; it will once its dialog is answered",
        (true, Some(_)) => "told to stop; it has not stopped yet",
    };
    match done.withdrawn {
        0 => effect.into(),
        count => format!("{effect}; moved {} to its editor", view::count(count.into(), "queued message")),
    }
}
