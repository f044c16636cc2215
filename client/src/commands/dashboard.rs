use crate::dashboard::{self, Tab};
use crate::input::arguments::SessionDirOption;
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
        dashboard::run(Tab::Live, args.client, SessionDirOption::default().session_dirs()?, &[])
    } else {
        super::ls::run(super::ls::Args::default())
    }
}
