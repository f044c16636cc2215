//! Which tmux client is the caller's.

use std::rc::Rc;

use pictl_protocol::ids::TmuxSessionId;
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::text::inert;

use super::travel::Spot;
use crate::fleet::Fleet;
use crate::server::Call;
use crate::sources::process;
use crate::sources::tmux::{Client, Listing};

/// A client, and where it is.
pub struct Seat {
    pub client: String,
    pub session: TmuxSessionId,
    pub spot: Spot,
}

/// The client that is named, else the one last active in the caller's session; or why there is none.
///
/// `just_asked` is a server whose listing is fresh. A caller that cannot be placed is looked for there.
pub async fn find(fleet: &Rc<Fleet>, call: &Call, caller: &Caller, just_asked: Option<&str>) -> Result<Seat, String> {
    let own_server = caller.from_socket.clone().or_else(|| server_above(fleet, call));
    let own_server = own_server.as_deref().or(just_asked);
    if let Some(socket) = own_server.filter(|_| own_server != just_asked) {
        // If it fails it has no listing, and so no client to offer.
        let _ = fleet.ask(socket).await;
    }

    let mut seats = fleet.with_listings(|mut listings| {
        // Only a client's name means the same on every server.
        listings.retain(|(socket, _)| Some(*socket) == own_server || caller.client.is_some());
        listings.sort_by_key(|(socket, _)| Some(*socket) != own_server);
        let mut by_server = listings.into_iter().map(|(socket, listing)| latest_seats(socket, listing, caller));
        by_server.find(|seats| !seats.is_empty()).unwrap_or_default()
    });
    if let [first, _, ..] = &seats[..] {
        // Listings give whole seconds. tmux knows better, and names the latest client of a session.
        let question = ["display-message", "-p", "-t", first.session.as_str(), "#{client_name}"];
        let latest = fleet.tmux(&first.spot.socket).run(&[question]).await.unwrap_or_default();
        let one_session = seats.iter().all(|seat| seat.session == first.session);
        let winner = seats.into_iter().find(|seat| one_session && seat.client == latest.trim_end());
        return winner.ok_or_else(|| "several tmux clients were active just now, so name one with --client".into());
    }
    seats.pop().ok_or_else(|| match &caller.client {
        Some(name) => format!("tmux has no client called \"{:.80}\"", inert(name)),
        None if caller.from_pane.is_none() && caller.from_session.is_none() => {
            "this did not come from a tmux client, and --client names none".into()
        }
        None => "no tmux client is showing the session that this came from".into(),
    })
}

/// The tmux server that the calling process runs under.
fn server_above(fleet: &Fleet, call: &Call) -> Option<String> {
    let top = process::find(call.connection.peer_pid?)?.ancestors().pop()?;
    fleet.with_listings(|listings| Some(listings.iter().find(|(_, listing)| listing.server_pid == top)?.0.into()))
}

/// The clients that could be the caller's and were the last to be active.
fn latest_seats(socket: &str, listing: &Listing, caller: &Caller) -> Vec<Seat> {
    let is_callers = |client: &&Client| match (&caller.client, &caller.from_pane) {
        (Some(name), _) => client.name == *name,
        (None, Some(pane)) => {
            listing.panes.get(pane).is_some_and(|pane| pane.links.iter().any(|(session, _)| *session == client.session))
        }
        (None, None) => caller.from_session.as_ref() == Some(&client.session),
    };
    let candidates = || listing.clients.iter().filter(is_callers);
    let latest = candidates().map(|client| client.active_at).max();
    let seat = |client: &Client| Seat {
        client: client.name.clone(),
        session: client.session.clone(),
        spot: Spot { socket: socket.into(), server_pid: listing.server_pid, pane: client.pane.clone() },
    };
    candidates().filter(|client| Some(client.active_at) == latest).map(seat).collect()
}
