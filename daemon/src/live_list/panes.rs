//! Finds the pane that each agent is in.
//!
//! A record's claim is not enough. `$TMUX_PANE` is handed down to all that a pane starts, such as a
//! graphical editor with terminals of its own. Nor is ancestry, for that editor may still be a child
//! of the pane's shell. So both only name the panes to check.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use pictl_os::terminal::{self, Terminal};
use pictl_protocol::ids::Pid;
use pictl_protocol::record::Mode;
use pictl_tmux::{Listing, Pane};

use super::facts::{Facts, FoundPane, InstanceFacts};

/// Looks for the agents that have no pane yet. An agent stays in its pane, so one that is found costs nothing more.
pub fn find_missing(facts: &mut Facts) {
    let mut missing = facts.instances.iter().filter(|(id, _)| !facts.panes.contains_key(*id)).peekable();
    if missing.peek().is_none() {
        return;
    }
    let by_pid = panes_by_pid(facts);
    let found: Vec<_> = missing
        .filter_map(|(id, agent)| {
            let pane = claimed_pane(facts, agent).or_else(|| pane_above(facts, &by_pid, agent))?;
            Some((id.clone(), pane))
        })
        .collect();
    facts.dirty.rows.extend(found.iter().map(|(id, _)| id.clone()));
    facts.panes.extend(found);
}

/// Each pane, by the process that tmux started in it.
pub fn panes_by_pid(facts: &Facts) -> HashMap<Pid, (FoundPane, &Pane)> {
    let mut panes = HashMap::new();
    for (socket, server) in &facts.servers {
        for (id, pane) in &server.listing.panes {
            panes.insert(pane.pid, (FoundPane::new(socket, &server.listing, id), pane));
        }
    }
    panes
}

fn claimed_pane(facts: &Facts, agent: &InstanceFacts) -> Option<FoundPane> {
    let record = agent.record()?;
    let claim = record.tmux.as_ref()?;
    let listing = &facts.servers.get(&claim.socket)?.listing;
    // A later server on the same socket gives the same pane ids to other panes.
    if claim.server_pid.is_some_and(|pid| pid != listing.server_pid) {
        return None;
    }
    let pane = listing.panes.get(&claim.pane)?;
    // An interactive agent has a terminal. If that is hidden from us, nothing speaks against its claim.
    let is_beyond_checking =
        || record.mode == Mode::Tui && Terminal::of(agent.process.pid).is_none() && is_older(listing, agent);
    let holds = is_in(pane, agent, &facts.above_containers) || is_beyond_checking();
    holds.then(|| FoundPane::new(&claim.socket, listing, &claim.pane))
}

fn pane_above(facts: &Facts, by_pid: &HashMap<Pid, (FoundPane, &Pane)>, agent: &InstanceFacts) -> Option<FoundPane> {
    let mut pids = [&agent.process.pid].into_iter().chain(&agent.ancestors);
    let (found, pane) = pids.find_map(|pid| by_pid.get(pid))?;
    is_in(pane, agent, &facts.above_containers).then(|| found.clone())
}

/// Whether the agent is on the pane's terminal, or under a program that shows it there, as `nvim :terminal` does.
fn is_in(pane: &Pane, agent: &InstanceFacts, above_containers: &HashSet<Pid>) -> bool {
    let tty = Path::new(&pane.tty);
    let Some(terminal) = Terminal::at(tty) else { return false };
    if Terminal::of(agent.process.pid) == Some(terminal) {
        return true;
    }
    let mut controls = agent.ancestors.iter().filter_map(|&pid| terminal::control(pid));
    let is_shown_by_a_program = match controls.find(|control| control.terminal == terminal) {
        Some(nearest) => nearest.is_foreground,
        // A container's processes are children of its engine, and not of the command that shows them.
        None => above_containers.contains(&pane.pid),
    };
    // A graphical program may be the foreground job too, but it leaves the terminal as it found it.
    is_shown_by_a_program && terminal::is_raw(tty)
}

/// A server cannot have started an agent that is older than itself, even if it has the pid of the one that did.
fn is_older(server: &Listing, agent: &InstanceFacts) -> bool {
    pictl_os::process::find(server.server_pid).is_some_and(|server| server.birth <= agent.process.birth)
}
