use std::time::Duration;

use anyhow::Context;
use pictl_protocol::config::Config;
use pictl_protocol::home::Home;
use pictl_protocol::methods::tmux::UpdateTmuxStatus;
use pictl_protocol::text::shell_word;
use pictl_tmux::{Server, environment, quote};

use crate::daemon::Daemon;
use crate::{program, view};

/// The server may be busy with the rest of its configuration.
const TMUX_TIMEOUT: Duration = Duration::from_secs(10);

/// Print the line for tmux.conf that loads the tmux plugin: keys, a mark on each window, and counts
///
/// Put it at the end of tmux.conf, after any theme. The keys are set under [tmux.keys] in config.toml.
#[derive(clap::Args)]
pub struct Args {
    /// Load the plugin into the running tmux server, as that line does
    #[arg(long)]
    load: bool,
    /// Tell the daemon that a server has loaded the plugin
    #[arg(long, hide = true, conflicts_with = "load")]
    paint: bool,
    /// Tell the daemon, if it is running, that a window or a pane has moved
    #[arg(long, hide = true)]
    moved: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.paint {
        Daemon::connect()?.call(&UpdateTmuxStatus {})?;
        return Ok(());
    }
    if args.moved {
        if let Some(mut daemon) = Daemon::if_running(&Home::from_env()?)? {
            daemon.call(&UpdateTmuxStatus {})?;
        }
        return Ok(());
    }
    // A server that a terminal or a service has started may not have pictl on its PATH.
    let path = program::own_path()?;
    let pictl = path.to_str().with_context(|| format!("the path {} is not UTF-8 text; move pictl", path.display()))?;
    if args.load {
        return load(pictl);
    }
    let command = quote::literal(&format!("{} tmux --load", shell_word(pictl)));
    Ok(view::say!("run-shell {}", quote::word(&command))?)
}

/// A mistake in the settings is reported last, so that it costs no more than it must.
fn load(pictl: &str) -> anyhow::Result<()> {
    let config = Config::read(&Home::from_env()?.config());
    let settings = config.as_ref().map(|config| config.tmux.clone()).unwrap_or_default();
    let server = Server::new(&environment::default_socket(), TMUX_TIMEOUT);
    server.extend_status_line(pictl, settings.counts)?;
    server.report_moves(pictl)?;
    server.bind_plugin_keys(pictl, &settings.keys).context("cannot bind a key; check tmux.keys in config.toml")?;
    config?;
    Ok(())
}
