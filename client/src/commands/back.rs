use pictl_protocol::methods::attention::Back;

use super::jump::Travel;

/// Go back to where you were before the last jump
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    travel: Travel,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.travel.go(|caller| Back { caller })
}
