//! Moving the caller's tmux client, and never anyone else's, to a pane.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::ids::{PaneId, Pid, TmuxSessionId};
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::methods::instances::{Caller, Jump, Jumped};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::{inert, shell_line};

use crate::fleet::{Fleet, TextMatch};
use crate::server::{Call, Router};
use crate::sources::process;
use crate::sources::tmux::{Client, Listing, Tmux, TmuxError};

pub fn serve(router: &mut Router, fleet: &Rc<Fleet>) {
    router.on(fleet, jump);
}

/// A pane on one run of one server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    pub socket: String,
    pub server_pid: Pid,
    pub pane: PaneId,
}

/// A client, and where it is.
pub struct Seat {
    pub client: String,
    pub session: TmuxSessionId,
    pub spot: Spot,
}

async fn jump(fleet: &Rc<Fleet>, call: &Call, Jump { target, caller }: Jump) -> Result<Jumped, Error> {
    let row = fleet.resolve(&target, &caller, TextMatch::Anywhere).await?;
    let spot = spot_of(fleet, &row)?;
    let seat = find_seat(fleet, call, &caller, &spot).await?;
    if fleet.process(&row.id).and_then(|process| process.again()).is_none() {
        return Err(Error::new(ErrorKind::NotFound, "that Pi has just exited"));
    }
    let tmux = travel(fleet, &seat, &spot).await?;
    Ok(Jumped { id: row.id.clone(), tmux, client: seat.client })
}

/// The pane of a row, or of the Pi that started it.
fn spot_of(fleet: &Fleet, row: &Arc<Instance>) -> Result<Spot, Error> {
    let mut lineage = std::iter::successors(Some(row.clone()), |row| fleet.row(row.parent.as_ref()?));
    let Location { socket, server_pid, pane, .. } = lineage.find_map(|row| row.tmux.clone()).ok_or_else(|| {
        let message =
            format!("that Pi (pid {}) is not in a tmux pane that can be found, so there is nowhere to jump", row.pid);
        Error::new(ErrorKind::NoPane, message)
    })?;
    Ok(Spot { socket, server_pid, pane })
}

/// Asks the servers again, and picks the client to move: the one named, else the one that was last
/// active in the caller's session.
async fn find_seat(fleet: &Rc<Fleet>, call: &Call, caller: &Caller, to: &Spot) -> Result<Seat, Error> {
    fleet.ask(&to.socket).await.map_err(|error| fleet.tmux(&to.socket).refusal(&error))?;
    let destination = locate(fleet, to, None)?;
    let socket = caller.from_socket.clone().or_else(|| server_above(fleet, call)).unwrap_or(to.socket.clone());
    if socket != to.socket {
        // If it fails it has no listing, and so no client to offer.
        let _ = fleet.ask(&socket).await;
    }

    let mut seats = fleet.with_listings(|mut listings| {
        // The caller's server first: only a client's name means the same on every server.
        listings.sort_by_key(|(other, _)| *other != socket);
        let eligible = listings.into_iter().filter(|(other, _)| *other == socket || caller.client.is_some());
        eligible
            .map(|(socket, listing)| latest_seats(socket, listing, caller))
            .find(|seats| !seats.is_empty())
            .unwrap_or_default()
    });
    if let [first, _, ..] = &seats[..] {
        // Listings give whole seconds. tmux knows better, and names the latest client of a session.
        let question = ["display-message", "-p", "-t", first.session.as_str(), "#{client_name}"];
        let latest = fleet.tmux(&socket).run(&[question]).await.unwrap_or_default();
        let same_session = seats.iter().all(|seat| seat.session == first.session);
        seats.retain(|seat| same_session && seat.client == latest.trim_end());
        if seats.is_empty() {
            return Err(no_client(
                fleet,
                &destination,
                "several tmux clients were active just now; name one with --client",
            ));
        }
    }
    seats.pop().ok_or_else(|| {
        let cause = match &caller.client {
            Some(name) => format!("tmux has no client called \"{:.80}\"", inert(name)),
            None => "no tmux client is showing the caller's session".into(),
        };
        no_client(fleet, &destination, &cause)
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

/// Moves a client. It stays in its own session if that has the pane.
async fn travel(fleet: &Fleet, seat: &Seat, to: &Spot) -> Result<Location, Error> {
    let from = fleet.tmux(&seat.spot.socket);
    let same_server = seat.spot.socket == to.socket;
    let destination = locate(fleet, to, same_server.then_some(&seat.session))?;
    let failed = |error: TmuxError| from.refusal(&error);
    if same_server {
        from.run(&[["switch-client", "-c", &seat.client, "-t", &destination.target()]]).await.map_err(failed)?;
        return Ok(destination);
    }

    // A client cannot switch servers, but it can detach into a command that attaches.
    let question = ["display-message", "-p", "-t", seat.session.as_str(), "#{destroy-unattached} #{exit-unattached}"];
    let options = from.run(&[question]).await.map_err(failed)?;
    if options.split_whitespace().any(|option| !matches!(option, "0" | "off")) {
        return Err(no_client(
            fleet,
            &destination,
            "that pane is on another tmux server, and leaving would end this session",
        ));
    }
    let there = shell_line(&attach_argv(&fleet.tmux(&to.socket), &destination.target()));
    let or_back = shell_line(&attach_argv(&from, seat.session.as_str()));
    from.run(&[["detach-client", "-t", &seat.client, "-E", &format!("{there} || {or_back}")]]).await.map_err(failed)?;
    Ok(destination)
}

fn locate(fleet: &Fleet, spot: &Spot, preferred: Option<&TmuxSessionId>) -> Result<Location, Error> {
    let found = fleet.with_listings(|listings| {
        let is_the_server =
            |(socket, listing): &(&str, &Listing)| *socket == spot.socket && listing.server_pid == spot.server_pid;
        listings.into_iter().find(is_the_server)?.1.locate(&spot.socket, &spot.pane, preferred)
    });
    found.ok_or_else(|| Error::new(ErrorKind::NoPane, format!("pane {} has been closed", spot.pane)))
}

fn attach_argv(tmux: &Tmux, target: &str) -> Vec<String> {
    tmux.argv().into_iter().chain(["attach-session", "-t", target].map(String::from)).collect()
}

fn no_client(fleet: &Fleet, destination: &Location, cause: &str) -> Error {
    let argv = attach_argv(&fleet.tmux(&destination.socket), &destination.target());
    let message = format!("{cause}; to get there, run outside tmux: {}", inert(&shell_line(&argv)));
    Error::new(ErrorKind::NoClient, message).with("argv", argv)
}
