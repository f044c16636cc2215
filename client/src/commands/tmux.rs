use pictl_protocol::home::Home;
use pictl_protocol::methods::tmux::UpdateTmuxStatus;

use crate::daemon::Daemon;
use crate::view;

const PLUGIN: &str = include_str!("../../../packaging/tmux/pictl.conf");

/// Print the tmux plugin: keys for the dashboard, next and back, and a mark on each window
///
/// Load it at the end of tmux.conf with: run-shell 'pictl tmux | tmux source-file -'
#[derive(clap::Args)]
pub struct Args {
    /// Tell the daemon that a server has loaded the plugin
    #[arg(long, hide = true)]
    paint: bool,
    /// Tell the daemon, if it is running, that a window or a pane has moved
    #[arg(long, hide = true)]
    moved: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.paint {
        Daemon::connect()?.call(&UpdateTmuxStatus {})?;
    } else if args.moved {
        if let Some(mut daemon) = Daemon::if_running(&Home::from_env()?)? {
            daemon.call(&UpdateTmuxStatus {})?;
        }
    } else {
        view::say!("{}", PLUGIN.trim_end())?;
    }
    Ok(())
}
