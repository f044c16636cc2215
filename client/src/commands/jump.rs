use pictl_protocol::methods::instances::Jump;

use crate::daemon::jump::JumpOptions;

/// Go to an agent's pane; outside tmux, attach to it
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
    #[command(flatten)]
    options: JumpOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.options.jump(|caller| Jump { target: args.target.join(" "), caller })
}
