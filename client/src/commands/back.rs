use pictl_protocol::methods::instances::Back;

use crate::daemon::jump::JumpOptions;
use crate::terminal::status_line;

/// Go back to where you were before the last jump; a whole round of `next` counts as one
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: JumpOptions,
    /// For a key binding: with nowhere to go, say so in the client's status line, and succeed
    #[arg(long, requires = "client")]
    status_line: bool,
}

pub fn run(Args { options, status_line }: Args) -> anyhow::Result<()> {
    match options.jump(|caller| Back { caller }) {
        Err(error) if status_line => status_line::show_if_not_found(error, options.client.as_deref()),
        outcome => outcome,
    }
}
