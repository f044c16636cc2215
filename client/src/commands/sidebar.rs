use anyhow::ensure;

use crate::{dashboard, terminal};

/// Show a narrow list that stays open beside your work
///
/// Enter jumps, Ctrl+R answers or replies, and Ctrl+C closes it.
#[derive(clap::Args)]
pub struct Args {
    /// After each jump, move this tmux pane to the window that you went to
    #[arg(long)]
    follow: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    ensure!(terminal::is_interactive(), "the sidebar needs a terminal; use `pictl watch` instead");
    dashboard::run_sidebar(args.follow)
}
