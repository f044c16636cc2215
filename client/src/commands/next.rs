use pictl_protocol::methods::instances::Next;

use crate::actions::jump::JumpOptions;

/// Go to the Pi that needs you most: the oldest dialog, then unread errors, then unread results
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: JumpOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.options.jump(|caller| Next { caller })
}
