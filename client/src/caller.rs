//! Where this command was typed.

use std::env;

use pictl_os::process::{self, Program};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Caller;
use pictl_tmux::environment::Enclosing;

/// The caller's place in tmux. `client` is the tmux client that the user has named, if any.
pub fn locate(client: Option<String>) -> Caller {
    let Some(tmux) = Enclosing::from_env() else { return Caller { client, ..Caller::default() } };
    Caller { client, from_pane: tmux.pane, from_socket: Some(tmux.socket), from_session: Some(tmux.session) }
}

/// The Pi whose tool ran this command, even in the background.
pub fn enclosing_pi() -> Option<InstanceId> {
    let parent = env::var("PICTL_PARENT").ok()?;
    let ancestors = process::find(std::process::id())?.ancestors();
    let mut programs = ancestors.into_iter().filter_map(process::find).map(|ancestor| ancestor.program);
    // A tmux server that a Pi started hands the variable on to panes in which a person types.
    let is_in_pane = programs.find(|program| matches!(program, Program::Pi | Program::Tmux)) == Some(Program::Tmux);
    parent.split(' ').next().filter(|id| !id.is_empty() && !is_in_pane).map(InstanceId::from)
}

/// Whether `row` is in the caller's pane, or is the Pi whose shell this is.
pub fn is_own(caller: &Caller, row: &Instance) -> bool {
    if row.host.is_some() {
        return false;
    }
    match &row.tmux {
        Some(at) => caller.from_pane.as_ref() == Some(&at.pane) && caller.from_socket.as_ref() == Some(&at.socket),
        None => env::var("PICTL_PARENT").is_ok_and(|parent| parent.contains(row.id.as_str())),
    }
}
