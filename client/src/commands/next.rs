use pictl_protocol::methods::attention::Next;

use super::jump::Travel;

/// Go to the Pi that needs you most: the oldest dialog, then unread errors, then unread results
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    travel: Travel,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.travel.go(|caller| Next { caller })
}
