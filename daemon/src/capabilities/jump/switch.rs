//! Taking a client to a pane, on its own server or another.

use pictl_protocol::instance::Location;
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_protocol::text::{sanitize, shell_line};

use super::client::TmuxClient;
use crate::sources::tmux_servers::TmuxServers;

pub async fn switch_client(tmux: &TmuxServers, client: &TmuxClient, to: &Location) -> Result<(), Error> {
    let TmuxClient { name, session, pane: from } = client.clone();
    if from.socket == to.socket {
        let to = to.clone();
        return Ok(tmux.run(&from.socket, move |server| server.switch_client(&name, &to)).await?);
    }
    // A client cannot switch servers, but it can detach into a command that attaches.
    let leaving = session.clone();
    if tmux.run(&from.socket, move |server| server.ends_when_left(&leaving)).await? {
        let cause = "that pane is on another tmux server, and leaving would end this session";
        return Err(no_client(tmux.attach_argv(to).await, cause));
    }
    let target = to.target();
    let attach = tmux.run(&to.socket, move |server| server.attach_argv_for_any_path(&target)).await;
    Ok(tmux.run(&from.socket, move |server| server.detach_into(&name, &session, &attach)).await?)
}

/// The error that tells how to get to a pane without a client.
pub fn no_client(argv: Vec<String>, cause: &str) -> Error {
    no_client_advising(&shell_line(&argv), argv, cause)
}

/// The error for a caller without a client, where a person had better type `advice` than `argv`.
pub fn no_client_advising(advice: &str, argv: Vec<String>, cause: &str) -> Error {
    let message = format!("{cause}; to get there, run outside tmux: {}", sanitize(advice));
    Error::new(ErrorKind::NoClient, message).with_details(ErrorDetails { argv: Some(argv), ..ErrorDetails::default() })
}
