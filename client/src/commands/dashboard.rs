use pictl_agents::pi;

use crate::dashboard::{self, Tab};
use crate::terminal;

/// Open the dashboard, as `pictl` alone does; without a terminal, this is `ls`
#[derive(clap::Args, Default)]
pub struct Args {
    /// The tmux client to move; in a popup, pass '#{client_name}'
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if terminal::is_interactive() {
        dashboard::run(Tab::Live, args.client, pi::session_dirs(None)?, &[])
    } else {
        super::ls::run(super::ls::Args::default())
    }
}
