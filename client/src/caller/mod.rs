//! Where this command was typed.

pub mod folders;

use std::env;
use std::sync::Arc;

use pictl_agents::environment::PARENT_VARIABLE;
use pictl_agents::is_agent;
use pictl_os::process::{self, Process, Program};
use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Caller, Target};
use pictl_protocol::methods::sessions::Places;
use pictl_tmux::environment::Enclosing;

/// The caller's folder, and place in tmux. `client` is the tmux client that the user has named, if any.
pub fn locate(client: Option<String>) -> Caller {
    let caller = Caller { client, from_folder: folders::current_as_text().ok(), ..Caller::default() };
    let Some(tmux) = Enclosing::from_env() else { return caller };
    Caller { from_pane: tmux.pane, from_socket: Some(tmux.socket), from_session: Some(tmux.session), ..caller }
}

/// A target as the user has typed it. A pane's id means one on their own tmux server.
pub fn target(text: &str) -> Target {
    Target { text: text.into(), caller: locate(None) }
}

/// Where the agents that are set up keep their sessions, going by this process's variables.
pub fn session_places() -> Option<Places> {
    Some(pictl_agents::sessions::places(&Home::from_env().ok()?))
}

/// What a Pi tells the commands that it starts, in `PICTL_PARENT`.
pub struct ParentAgent {
    pub id: InstanceId,
    /// The agent is in this command's pane, or like this command in none.
    pub shares_pane: bool,
}

pub fn parent_agent() -> Option<ParentAgent> {
    let variable = |name| env::var(name).unwrap_or_default();
    let parent = variable(PARENT_VARIABLE);
    let (id, place) = parent.split_once(' ').unwrap_or((&parent, ""));
    let own_place = format!("{} {}", variable("TMUX_PANE"), variable("TMUX"));
    (!id.is_empty()).then(|| ParentAgent { id: id.into(), shares_pane: place == own_place })
}

/// The Pi whose tool ran this command, even in the background.
pub fn enclosing_agent() -> Option<InstanceId> {
    // A tmux server that a Pi started hands the variable on to panes in which a person types.
    parent_agent().filter(|_| !is_below_tmux()).map(|parent| parent.id)
}

/// Whether a tmux server is above this command, with no agent between them.
pub fn is_below_tmux() -> bool {
    let mut programs = lineage().into_iter().map(|process| process.program);
    programs.find(|program| is_agent(*program) || *program == Program::Tmux) == Some(Program::Tmux)
}

/// This process and those above it, up to and including a tmux server.
pub fn lineage() -> Vec<Process> {
    let own = process::find(std::process::id());
    let ancestors = own.iter().flat_map(Process::ancestors).filter_map(process::find);
    own.into_iter().chain(ancestors).collect()
}

/// The rows that are in the caller's pane, or whose agent's shell this is.
pub fn own_rows(caller: &Caller, rows: &[Arc<Instance>]) -> Vec<InstanceId> {
    let parent = parent_agent();
    let is_own = |row: &&Arc<Instance>| match &row.tmux {
        Some(at) => caller.from_pane.as_ref() == Some(&at.pane) && caller.from_socket.as_ref() == Some(&at.socket),
        None => parent.as_ref().is_some_and(|parent| parent.id == row.id),
    };
    rows.iter().filter(|row| row.host.is_none()).filter(is_own).map(|row| row.id.clone()).collect()
}
