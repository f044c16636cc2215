//! Taking a client to a pane, on its own server or another.

use pictl_protocol::ids::{PaneId, Pid, TmuxSessionId};
use pictl_protocol::instance::Location;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::{inert, shell_line};

use super::seat::Seat;
use crate::fleet::Fleet;
use crate::sources::tmux::{Tmux, TmuxError};

/// A pane on one run of one server, whichever window it is in by now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    pub socket: String,
    pub server_pid: Pid,
    pub pane: PaneId,
}

impl From<&Location> for Spot {
    fn from(at: &Location) -> Self {
        Self { socket: at.socket.clone(), server_pid: at.server_pid, pane: at.pane.clone() }
    }
}

impl Spot {
    /// Where its server last said that it is: in the `preferred` session if that has it.
    pub fn locate(&self, fleet: &Fleet, preferred: Option<&TmuxSessionId>) -> Result<Location, Error> {
        let found = fleet.with_listings(|listings| {
            let (_, listing) = listings.into_iter().find(|(socket, _)| *socket == self.socket)?;
            listing.locate(&self.socket, &self.pane, preferred).filter(|at| at.server_pid == self.server_pid)
        });
        found.ok_or_else(|| Error::new(ErrorKind::NoPane, format!("pane {} has been closed", self.pane)))
    }
}

pub async fn go(fleet: &Fleet, seat: &Seat, to: &Location) -> Result<(), Error> {
    let from = fleet.tmux(&seat.spot.socket);
    let failed = |error: TmuxError| from.refusal(&error);
    if seat.spot.socket == to.socket {
        return from.run(&[["switch-client", "-c", &seat.client, "-t", &to.target()]]).await.map(drop).map_err(failed);
    }

    // A client cannot switch servers, but it can detach into a command that attaches.
    let question = ["display-message", "-p", "-t", seat.session.as_str(), "#{destroy-unattached} #{exit-unattached}"];
    let options = from.run(&[question]).await.map_err(failed)?;
    if options.split_whitespace().any(|option| !matches!(option, "0" | "off")) {
        return Err(no_client(
            argv_to(fleet, to),
            "that pane is on another tmux server, and leaving would end this session",
        ));
    }
    let there = shell_line(&argv_to(fleet, to));
    let or_back = shell_line(&attach_argv(&from, seat.session.as_str()));
    from.run(&[["detach-client", "-t", &seat.client, "-E", &format!("{there} || {or_back}")]])
        .await
        .map(drop)
        .map_err(failed)
}

/// The refusal that tells how to get there without a client.
pub fn no_client(argv: Vec<String>, cause: &str) -> Error {
    let message = format!("{cause}; to get there, run outside tmux: {}", inert(&shell_line(&argv)));
    Error::new(ErrorKind::NoClient, message).with("argv", argv)
}

pub fn argv_to(fleet: &Fleet, to: &Location) -> Vec<String> {
    attach_argv(&fleet.tmux(&to.socket), &to.target())
}

fn attach_argv(tmux: &Tmux, target: &str) -> Vec<String> {
    tmux.argv().into_iter().chain(["attach-session", "-t", target].map(String::from)).collect()
}
