use std::io::{self, IsTerminal};

use crate::dashboard::{self, Tab};
use crate::pi;

/// Open the dashboard, as `pictl` alone does; without a terminal, this is `ls`
#[derive(clap::Args, Default)]
pub struct Args {
    /// The tmux client to move; in a popup, pass '#{client_name}'
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        dashboard::run(Tab::Live, args.client, pi::shelf(None)?, &[])
    } else {
        super::ls::run(super::ls::Args::default())
    }
}
