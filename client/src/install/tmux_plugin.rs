//! Loading the tmux plugin into the caller's server.

use anyhow::Context;
use pictl_protocol::config::Config;
use pictl_protocol::home::Home;
use pictl_protocol::ids::PaneId;
use pictl_protocol::text::shell_word;
use pictl_tmux::{Server, environment, quote};

use crate::clock::TMUX_START_TIMEOUT;
use crate::program;

/// The tmux command that loads it.
pub fn config_line() -> anyhow::Result<String> {
    let command = quote::literal(&format!("{} tmux --load", shell_word(&own_path()?)));
    Ok(format!("run-shell {}", quote::word(&command)))
}

pub fn server() -> Server {
    Server::new(&environment::default_socket(), TMUX_START_TIMEOUT)
}

/// A mistake in the settings is reported last, so that it costs no more than it must.
pub fn load() -> anyhow::Result<()> {
    let pictl = &own_path()?;
    let (Config { tmux: settings, .. }, mistake) = Config::read_cautiously(&Home::from_env()?.config(), None);
    let server = server();
    server.extend_status_line(pictl, settings.counts)?;
    server.report_moves(pictl)?;
    server.watch_sidebars(pictl)?;
    server.bind_plugin_keys(pictl, &settings.keys).context("cannot bind a key; check tmux.keys in config.toml")?;
    mistake.map_or(Ok(()), |mistake| Err(mistake.into()))
}

pub fn toggle_sidebar(pane: &PaneId) -> anyhow::Result<()> {
    Ok(server().toggle_sidebar(pane, &[&own_path()?, "sidebar"])?)
}

/// A server that a terminal or a service has started may not have pictl on its PATH.
fn own_path() -> anyhow::Result<String> {
    let path = program::own_path()?;
    let text = path.to_str().with_context(|| format!("the path {} is not UTF-8 text; move pictl", path.display()))?;
    Ok(text.into())
}
