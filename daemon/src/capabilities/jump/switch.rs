//! Taking a client to a pane, on its own server or another.

use pictl_protocol::instance::Location;
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_protocol::text::{sanitize, shell_line};
use pictl_tmux::{Entrance, Server};

use super::client::TmuxClient;
use crate::sources::tmux_servers::TmuxServers;

/// The client's sidebar comes along, unless the client becomes a guest in someone else's window.
pub async fn switch_client(tmux: &TmuxServers, client: &TmuxClient, to: &Location) -> Result<(), Error> {
    let TmuxClient { name, session, pane: from, sidebar } = client.clone();
    if from.socket == to.socket {
        let (entrance, to) = (entrance(tmux, Some(&name), to).await?, to.clone());
        let switch = move |server: &Server| {
            if let Entrance::Guest(visit) = entrance {
                return server.switch_to_guest_visit(&name, &visit);
            }
            server.switch_client(&name, &to)?;
            if let Some(Err(error)) = sidebar.map(|sidebar| server.bring_sidebar_along(&sidebar, &to.pane)) {
                tracing::info!(%error, "the sidebar could not follow a jump");
            }
            Ok(())
        };
        return Ok(tmux.run(&from.socket, switch).await?);
    }
    // A client cannot switch servers, but it can detach into a command that attaches.
    let leaving = session.clone();
    if tmux.run(&from.socket, move |server| server.ends_when_left(&leaving)).await? {
        return Err(
            no_client(tmux, to, "that pane is on another tmux server, and leaving would end this session").await
        );
    }
    let entrance = entrance(tmux, None, to).await?;
    let attach = tmux.run(&to.socket, move |server| server.attach_argv_for_any_path(&entrance)).await;
    Ok(tmux.run(&from.socket, move |server| server.detach_into(&name, &session, &attach)).await?)
}

/// How `client`, or else a new one, gets to a pane without disturbing another.
async fn entrance(tmux: &TmuxServers, client: Option<&str>, to: &Location) -> Result<Entrance, Error> {
    let Some(listing) = tmux.listings().remove(&to.socket).filter(|listing| listing.would_disturb(client, to)) else {
        return Ok(Entrance::Session(to.target()));
    };
    let (listing, pane) = (listing.as_ref().clone(), to.clone());
    Ok(Entrance::Guest(tmux.run(&to.socket, move |server| server.plan_guest_visit(&listing, &pane)).await?))
}

/// The error that tells how to get to a pane without a client.
pub async fn no_client(tmux: &TmuxServers, to: &Location, cause: &str) -> Error {
    let entrance = match entrance(tmux, None, to).await {
        Ok(entrance) => entrance,
        Err(error) => return error,
    };
    let is_guest = matches!(entrance, Entrance::Guest(_));
    let argv = tmux.run(&to.socket, move |server| server.attach_argv(&entrance)).await;
    // A guest's command is too long to read.
    let advice = if is_guest { shell_line(&["pictl", "jump", to.pane.as_str()]) } else { shell_line(&argv) };
    no_client_advising(&advice, argv, cause)
}

/// The error for a caller without a client, where a person had better type `advice` than `argv`.
pub fn no_client_advising(advice: &str, argv: Vec<String>, cause: &str) -> Error {
    let message = format!("{cause}; to get there, run outside tmux: {}", sanitize(advice));
    Error::new(ErrorKind::NoClient, message).with_details(ErrorDetails { argv: Some(argv), ..ErrorDetails::default() })
}
