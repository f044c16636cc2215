//! Taking a client to a pane, on its own server or another.

use pictl_protocol::instance::Location;
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_protocol::text::{sanitize, shell_line};
use pictl_tmux::Server;

use super::client::TmuxClient;
use crate::sources::tmux_servers::TmuxServers;

pub async fn switch_client(tmux: &TmuxServers, client: &TmuxClient, to: &Location) -> Result<(), Error> {
    let name = client.name.clone();
    let session = client.session.clone();
    let attach = tmux.attach_argv(&to.socket, &to.target());
    let to = to.clone();
    let switch = move |server: &Server| {
        if server.socket() == to.socket {
            return Ok(server.switch_client(&name, &to)?);
        }
        // A client cannot switch servers, but it can detach into a command that attaches.
        if server.ends_when_left(&session)? {
            return Err(no_client(attach, "that pane is on another tmux server, and leaving would end this session"));
        }
        Ok(server.detach_into(&name, &session, &attach)?)
    };
    tmux.run(&client.pane.socket, switch).await
}

/// The error that tells how to get to a pane without a client.
pub fn no_client(argv: Vec<String>, cause: &str) -> Error {
    no_client_advising(&shell_line(&argv), argv, cause)
}

/// The same, where a person had better type `advice` than `argv`.
pub fn no_client_advising(advice: &str, argv: Vec<String>, cause: &str) -> Error {
    let message = format!("{cause}; to get there, run outside tmux: {}", sanitize(advice));
    Error::new(ErrorKind::NoClient, message).with_details(ErrorDetails { argv: Some(argv), ..ErrorDetails::default() })
}
