//! Speaking in a tmux client's status line, for a key binding, which has no terminal to print to.

use std::time::Duration;

use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_tmux::Server;
use pictl_tmux::environment::Enclosing;

use crate::clock::TMUX_TIMEOUT;

/// A message stays for as long as it takes to read, up to a limit, or until a key is pressed.
const TIME_PER_CHARACTER: Duration = Duration::from_millis(70);
const MAX_TIME: Duration = Duration::from_secs(10);

/// Shows `text` as a sentence to `client` of the server at `socket`.
pub fn show(socket: &str, client: &str, text: &str) -> anyhow::Result<()> {
    let mut characters = text.chars();
    let sentence: String = characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect();
    let time = MAX_TIME.min(TIME_PER_CHARACTER * text.chars().count() as u32);
    Ok(Server::new(socket, TMUX_TIMEOUT).show_message_to(client, &sentence, time)?)
}

/// If the error says that there is nowhere to go, shows it to `client`. Otherwise returns it.
pub fn show_if_not_found(error: anyhow::Error, client: Option<&str>) -> anyhow::Result<()> {
    let not_found = error.downcast_ref::<Error>().filter(|error| error.kind() == ErrorKind::NotFound);
    match (not_found, client, Enclosing::from_env()) {
        (Some(not_found), Some(client), Some(tmux)) => show(&tmux.socket, client, &not_found.message),
        _ => Err(error),
    }
}
