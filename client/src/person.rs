//! Tells what an agent has started from what a person has, so that only a person answers, lands or discards.
//!
//! The daemon refuses all that is below an agent's process. This is for a command that has left
//! that tree: one that was put in the background, or that tmux was asked to run.

use pictl_agents::environment;
use pictl_os::process::Process;
use pictl_os::shell::Shell;
use pictl_protocol::config::AGENT_REFUSAL;
use pictl_protocol::methods::daemon::GetSettings;
use pictl_protocol::methods::people::CheckPerson;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_tmux::Server;
use pictl_tmux::environment::Enclosing;

use crate::caller;
use crate::clock::TMUX_TIMEOUT;
use crate::daemon::Daemon;

/// A key that opens a pane comes just before it, and tmux gives the time in whole seconds.
const KEY_BEFORE_PANE_MS: u64 = 2000;
const UNATTENDED_REFUSAL: &str = "only a person may answer, land, discard or run a slash command, and tmux ran this \
    with nobody typing, as it would for an agent. Start it from your own shell, or set \
    answer.allow_agents in config.toml";

/// Applies every guard. tmux does not say who asked it to run a command, so someone must have typed there.
pub fn require(daemon: &mut Daemon) -> Result<(), Error> {
    if daemon.call(&CheckPerson {})?.is_vouched_for {
        return Ok(());
    }
    refuse_agents(daemon)?;
    refuse_if(is_unattended(), UNATTENDED_REFUSAL, daemon)
}

/// The guard for what a person has confirmed with a key, and the daemon then checks too.
pub fn refuse_agents(daemon: &mut Daemon) -> Result<(), Error> {
    let is_in_agents_place = caller::parent_agent().is_some_and(|parent| parent.shares_pane);
    // A tmux server that an agent started hands its variables on to panes in which a person types.
    let is_agents = is_in_agents_place || environment::are_an_agents() && !caller::is_below_tmux();
    refuse_if(is_agents, AGENT_REFUSAL, daemon)
}

fn refuse_if(is_refused: bool, message: &str, daemon: &mut Daemon) -> Result<(), Error> {
    if is_refused && !daemon.call(&GetSettings {})?.answer.allow_agents {
        return Err(Error::new(ErrorKind::Refused, message));
    }
    Ok(())
}

fn is_unattended() -> bool {
    let Some(tmux) = Enclosing::from_env().filter(|_| caller::is_below_tmux()) else { return false };
    let lineage = caller::lineage();
    let is_interactive_shell = |process: &Process| Shell::of(process.pid).is_some_and(|shell| shell.is_interactive);
    let is_from_persons_shell = !environment::are_an_agents() && lineage.iter().any(is_interactive_shell);
    let started_by_tmux = lineage.iter().find(|process| process.parent == tmux.server_pid);
    !is_from_persons_shell && started_by_tmux.is_some_and(|process| !has_been_typed_at(&tmux, process))
}

/// Whether someone who sees this pane has pressed a key since `process` began. A key binding has no pane.
fn has_been_typed_at(tmux: &Enclosing, process: &Process) -> bool {
    let clients = Server::new(&tmux.socket, TMUX_TIMEOUT).clients().unwrap_or_default();
    let mut viewers = clients.iter().filter(|client| tmux.pane.as_ref().is_none_or(|pane| *pane == client.pane));
    viewers.any(|client| client.active_at.0 + KEY_BEFORE_PANE_MS > process.started_at().0)
}
