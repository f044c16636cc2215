use pictl_protocol::methods::tmux::UpdateTmuxStatus;

use crate::daemon::{CALL_TIMEOUT, Daemon};
use crate::install::tmux_plugin;
use crate::output;

/// Print the line for tmux.conf that loads the tmux plugin; that adds keys, marks and counts
///
/// `pictl setup --tmux` puts it at the end of tmux.conf, after any theme. The keys are set under [tmux.keys] in config.toml.
#[derive(clap::Args)]
pub struct Args {
    /// Load the plugin into the running tmux server, as that line does
    #[arg(long)]
    load: bool,
    /// Tell the daemon that a server has loaded the plugin
    #[arg(long, hide = true, conflicts_with = "load")]
    loaded: bool,
    /// Tell the daemon, if it is running, that a window or a pane has moved
    #[arg(long, hide = true)]
    moved: bool,
    /// Open or close the sidebar in this pane's window
    #[arg(long, hide = true, value_name = "PANE")]
    sidebar: Option<String>,
    /// Put right the windows whose sidebar has ended
    #[arg(long, hide = true)]
    tidy: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.loaded {
        Daemon::connect()?.call(&UpdateTmuxStatus {})?;
    } else if args.moved {
        Daemon::call_if_running(&UpdateTmuxStatus {}, CALL_TIMEOUT)?;
    } else if let Some(pane) = args.sidebar {
        tmux_plugin::toggle_sidebar(&pane.into())?;
    } else if args.tidy {
        tmux_plugin::server().tidy_after_sidebars()?;
    } else if args.load {
        tmux_plugin::load()?;
    } else {
        output::say!("{}", tmux_plugin::config_line()?)?;
    }
    Ok(())
}
