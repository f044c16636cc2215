//! Where this command was typed.

use std::env;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Caller;

/// The caller's place in tmux, from `$TMUX` (`socket,server pid,session number`) and `$TMUX_PANE`.
pub fn locate(client: Option<String>) -> Caller {
    let tmux = env::var("TMUX").unwrap_or_default();
    let [session, _, socket] = tmux.rsplitn(3, ',').collect::<Vec<_>>()[..] else {
        return Caller { client, ..Caller::default() };
    };
    Caller {
        client,
        from_pane: env::var("TMUX_PANE").ok().filter(|pane| !pane.is_empty()).map(|pane| pane.as_str().into()),
        from_socket: Some(socket.into()),
        from_session: Some(format!("${session}").as_str().into()),
    }
}

/// Whether `row` is in the caller's pane, or is the Pi whose shell this is.
pub fn is_own(caller: &Caller, row: &Instance) -> bool {
    let in_pane = row.tmux.as_ref().is_some_and(|at| {
        caller.from_pane.as_ref() == Some(&at.pane) && caller.from_socket.as_ref() == Some(&at.socket)
    });
    let started_us = || row.tmux.is_none() && env::var("PICTL_PARENT").is_ok_and(|pi| pi.contains(row.id.as_str()));
    row.host.is_none() && (in_pane || started_us())
}

/// The process of the caller's tmux server.
pub fn server_pid() -> Option<u32> {
    env::var("TMUX").ok()?.rsplit(',').nth(1)?.parse().ok()
}
