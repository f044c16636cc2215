//! Which tmux client is the caller's, and where it is.

use pictl_protocol::ids::{PaneId, TmuxSessionId};
use pictl_protocol::instance::Location;
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use pictl_tmux::{Client, Listing, ServerRun};

use crate::server::Call;
use crate::sources::tmux_servers::TmuxServers;

/// A client, and what it shows.
#[derive(Clone)]
pub struct TmuxClient {
    pub name: String,
    pub session: TmuxSessionId,
    /// Never the sidebar, which does not stay where it is.
    pub pane: PaneRef,
    pub sidebar: Option<PaneId>,
}

/// A pane on one run of one server, whichever window it is in by now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaneRef {
    pub socket: String,
    pub server: ServerRun,
    pub id: PaneId,
}

impl From<&Location> for PaneRef {
    fn from(at: &Location) -> Self {
        Self { socket: at.socket.clone(), server: at.into(), id: at.pane.clone() }
    }
}

impl PaneRef {
    /// Where its server last said that it is: in the `preferred` session if that has it.
    pub fn locate(&self, tmux: &TmuxServers, preferred: Option<&TmuxSessionId>) -> Result<Location, Error> {
        let listing = tmux.listings().remove(&self.socket).filter(|listing| listing.server_run() == self.server);
        let location = listing.and_then(|listing| listing.locate(&self.socket, &self.id, preferred));
        location.ok_or_else(|| Error::new(ErrorKind::NoPane, format!("pane {} has been closed", self.id)))
    }
}

/// The client that the caller names, else the one last active in the caller's session. The error says why there is none.
///
/// `just_queried` is a server whose listing is fresh. A caller that cannot be placed is looked for there.
pub async fn find(
    tmux: &TmuxServers,
    call: &Call,
    caller: &Caller,
    just_queried: Option<&str>,
) -> Result<TmuxClient, String> {
    let own_socket = caller.from_socket.clone().or_else(|| server_above(tmux, call));
    let own_socket = own_socket.as_deref().or(just_queried);
    if own_socket != just_queried
        && let Some(socket) = own_socket
    {
        // If this fails, the server has no listing, and so no client to offer.
        let _ = tmux.query(socket).await;
    }

    let mut candidates = candidates(tmux, caller, own_socket);
    if candidates.len() > 1 {
        let latest = break_tie(tmux, candidates).await;
        return latest.ok_or_else(|| "several tmux clients were active just now, so name one with --client".into());
    }
    candidates.pop().ok_or_else(|| match &caller.client {
        Some(name) => format!("tmux has no client called \"{:.80}\"", sanitize(name)),
        None if caller.from_pane.is_none() && caller.from_session.is_none() => {
            "there is no terminal to move; run this inside tmux, or name a tmux client with --client".into()
        }
        None => "no tmux client is showing the session that this came from".into(),
    })
}

/// The socket of the tmux server that the calling process runs under.
fn server_above(tmux: &TmuxServers, call: &Call) -> Option<String> {
    let topmost = call.process().ok()?.ancestors().pop()?;
    tmux.listings().into_iter().find(|(_, listing)| listing.server_pid == topmost).map(|(socket, _)| socket)
}

/// The clients on the caller's own server, else those on the first other server that has any.
fn candidates(tmux: &TmuxServers, caller: &Caller, own_socket: Option<&str>) -> Vec<TmuxClient> {
    let is_own = |socket: &str| Some(socket) == own_socket;
    let mut listings: Vec<_> = tmux.listings().into_iter().collect();
    // Only a client's name means the same on every server.
    listings.retain(|(socket, _)| is_own(socket) || caller.client.is_some());
    listings.sort_by_key(|(socket, _)| !is_own(socket));
    let mut by_server = listings.iter().map(|(socket, listing)| latest_clients(socket, listing, caller));
    by_server.find(|clients| !clients.is_empty()).unwrap_or_default()
}

/// The clients that could be the caller's, and were the last to be active.
fn latest_clients(socket: &str, listing: &Listing, caller: &Caller) -> Vec<TmuxClient> {
    let shows_pane = |client: &Client, pane: &PaneId| {
        listing.panes.get(pane).is_some_and(|pane| pane.links.iter().any(|(session, _)| *session == client.session))
    };
    let could_be_callers = |client: &&Client| match (&caller.client, &caller.from_pane) {
        (Some(name), _) => client.name == *name,
        (None, Some(pane)) => shows_pane(client, pane),
        (None, None) => caller.from_session.as_ref() == Some(&client.session),
    };
    let possible = listing.clients.iter().filter(could_be_callers);
    let latest = possible.clone().map(|client| client.active_at).max();
    let describe = |client: &Client| TmuxClient {
        name: client.name.clone(),
        session: client.session.clone(),
        pane: PaneRef { socket: socket.into(), server: listing.server_run(), id: client.work_pane.clone() },
        sidebar: client.sidebar.clone(),
    };
    possible.filter(|client| Some(client.active_at) == latest).map(describe).collect()
}

/// A listing has whole seconds. tmux can name the latest client more exactly, but only within one session.
async fn break_tie(tmux: &TmuxServers, clients: Vec<TmuxClient>) -> Option<TmuxClient> {
    let first = clients.first()?;
    if clients.iter().any(|client| client.session != first.session) {
        return None;
    }
    let session = first.session.clone();
    let latest = tmux.run(&first.pane.socket, move |server| server.latest_client(&session)).await.ok()?;
    clients.into_iter().find(|client| client.name == latest)
}
