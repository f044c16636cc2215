//! Turns the process table into facts: who is suspended, which Pis have no record, and what runs a container.

use std::collections::{HashMap, HashSet};

use pictl_os::process::{self, Process, Program, Table};
use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::record::Mode;

use super::facts::{Facts, InstanceFacts, Report, derived_id};
use super::panes;

/// `is_exiting` tells the processes whose record has only just gone.
pub fn apply_process_table(
    facts: &mut Facts,
    table: &Table,
    lists_other_agents: bool,
    is_exiting: impl Fn(Pid) -> bool,
) {
    for instance in facts.instances.values_mut() {
        let known = instance.process;
        // The table may be older than what is known, so the process itself is read again.
        if table.get(known.pid).is_some_and(|listed| listed.suspended != known.suspended) {
            instance.process = known.reread().unwrap_or(known);
            facts.dirty.index = true;
        }
    }

    facts.above_containers = table.at_or_above(Program::ContainerClient);

    let found = agents_without_a_record(facts, table, lists_other_agents, is_exiting);
    let known = facts.instances.iter().filter(|(_, instance)| instance.record().is_none());
    let gone: Vec<InstanceId> = known.map(|(id, _)| id.clone()).filter(|id| !found.contains_key(id)).collect();
    for id in gone {
        facts.remove(&id);
    }
    for (id, process) in found {
        if facts.instances.contains_key(&id) || process.reread().is_none() {
            continue;
        }
        let cwd = process::cwd(process.pid).map(|cwd| cwd.to_string_lossy().into_owned());
        let report = Report::NoRecord { cwd, started_at: process.started_at() };
        facts.insert(id, InstanceFacts { process, ancestors: table.ancestors(&process), report });
    }
}

/// Only those under a pane are listed, and Pis that are under another agent.
fn agents_without_a_record(
    facts: &Facts,
    table: &Table,
    lists_other_agents: bool,
    is_exiting: impl Fn(Pid) -> bool,
) -> HashMap<InstanceId, Process> {
    let mut with_record = HashSet::new();
    // What has an interactive Pi below it is a launcher, such as a version manager's shim.
    let mut launchers: HashSet<Pid> = HashSet::new();
    for instance in facts.instances.values() {
        let Some(record) = instance.record() else { continue };
        with_record.insert(instance.process.pid);
        if record.mode == Mode::Tui {
            launchers.extend(&instance.ancestors);
        }
    }
    let panes = panes::panes_by_pid(facts);

    let is_accounted_for = |pid| with_record.contains(&pid) || launchers.contains(&pid) || is_exiting(pid);
    let is_under_pane_or_pi = |pi: &Process| {
        let mut pids = table.ancestors(pi).into_iter().chain([pi.pid]);
        pids.any(|pid| panes.contains_key(&pid) || with_record.contains(&pid))
    };
    // An agent's servers and search tools have its name, and may be started by any other agent too.
    let is_helper = |agent: &Process| {
        let is_agent = |pid| table.get(pid).is_some_and(|above| above.program.is_agent() && !process::is_script(pid));
        table.ancestors(agent).into_iter().any(|pid| with_record.contains(&pid) || is_agent(pid))
    };
    let is_wanted = |agent: &Process| {
        let is_listed_kind = agent.program == Program::Pi || lists_other_agents && !is_helper(agent);
        is_listed_kind && !is_accounted_for(agent.pid)
    };
    table.agents(is_wanted).filter(is_under_pane_or_pi).map(|agent| (derived_id(&agent), agent)).collect()
}
