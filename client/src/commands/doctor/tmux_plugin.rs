//! Whether the tmux plugin got its keys.

use pictl_protocol::config::Config;
use pictl_protocol::home::Home;
use pictl_tmux::plugin::Action;
use pictl_tmux::{Server, environment};

use super::{Finding, Level};
use crate::clock::TMUX_TIMEOUT;

const CHECK: &str = "tmux plugin";

/// The plugin is optional, and a failing server or a mistake in the settings is named by other checks.
pub fn check() -> Option<Finding> {
    let server = Server::new(&environment::default_socket(), TMUX_TIMEOUT);
    server.has_plugin().ok().filter(|&is_loaded| is_loaded)?;
    let config = Config::read(&Home::from_env().ok()?.config()).ok()?;
    let missing = server.actions_without_a_key(&config.tmux.keys).ok()?;
    if missing.is_empty() {
        return Some(Finding::new(CHECK, Level::Ok, "loaded, with its keys"));
    }
    let names: Vec<_> = missing.into_iter().map(Action::setting).collect();
    let message = format!("no key is bound for: {}; a key that was in use is left alone", names.join(", "));
    let fix =
        format!("choose one under [tmux.keys] in config.toml, such as {} = \"F5\", and reload tmux.conf", names[0]);
    Some(Finding::new(CHECK, Level::Warning, message).fixed_by(fix))
}
