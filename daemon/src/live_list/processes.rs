//! Turns the process table into facts: who is suspended, which agents have no record, and what runs a container.

use std::collections::{HashMap, HashSet};

use pictl_agents::{Agent, is_agent};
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
    let is_under_pane_or_agent = |agent: &Process| {
        let mut pids = table.ancestors(agent).into_iter().chain([agent.pid]);
        pids.any(|pid| panes.contains_key(&pid) || with_record.contains(&pid))
    };
    // An agent's servers and search tools have its name, and may be started by any other agent too.
    let is_helper = |agent: &Process| {
        let is_above = |pid| table.get(pid).is_some_and(|above| runs_agent(&above));
        table.ancestors(agent).into_iter().any(|pid| with_record.contains(&pid) || is_above(pid))
    };
    let is_default = |agent: &Process| Agent::running(agent.program).is_some_and(|agent| agent.about().is_default);
    let is_wanted = |agent: &Process| {
        let is_listed_kind = is_default(agent) || lists_other_agents && !is_helper(agent);
        is_listed_kind && !is_accounted_for(agent.pid) && process::is_ours(agent.pid)
    };
    let agents = table.all().filter(|found| is_agent(found.program) && is_wanted(found) && runs_agent(found));
    agents.filter(is_under_pane_or_agent).map(|agent| (derived_id(&agent), agent)).collect()
}

/// False of what only has an agent's name: a wrapper script, or a program that an agent is about to start.
fn runs_agent(process: &Process) -> bool {
    is_agent(process.program) && !process::is_fork(process.pid) && is_agent(process::invoked_as(process))
}
