use pictl_protocol::methods::instances::Back;

use crate::actions::jump::JumpOptions;

/// Go back to where you were before the last jump
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: JumpOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.options.jump(|caller| Back { caller })
}
