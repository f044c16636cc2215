use crate::launch::steps::Step;

/// For the script with which a shell starts an agent
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.step.run()
}
