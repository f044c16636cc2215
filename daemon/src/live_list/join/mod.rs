//! Decides what each row says. Pure: facts in, rows out.

mod index;
#[cfg(test)]
mod tests;

use std::path::Path;

use pictl_agents::{Agent, about};
use pictl_protocol::agent::{AgentKind, Verb};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Children, Instance, Location};
use pictl_protocol::record::Record;
use pictl_protocol::status::{Reason, Status};
use pictl_protocol::time::Timestamp;

pub use self::index::Index;
use super::KnownTasks;
use super::facts::{Facts, InstanceFacts, Report};

/// The row of one instance, as yet without its unread mark.
pub fn row(facts: &Facts, index: &Index, id: &InstanceId) -> Option<Instance> {
    let instance = facts.instances.get(id)?;
    let mut row = Instance::unknown(id.clone(), instance.process.pid);
    match &instance.report {
        Report::Record { record, .. } => copy_record(record, &mut row),
        Report::NoRecord { cwd, started_at } => (row.cwd, row.started_at) = (cwd.clone(), Some(*started_at)),
    }
    row.agent = agent_of(instance);
    row.project = row.project.or_else(|| folder_name(row.cwd.as_deref()?));
    (row.status, row.reason, row.status_since) = status(instance);
    row.parent = index.parents.get(id).cloned();
    row.children = children(facts, index, id);
    // A child inherits its parent's `$TMUX_PANE`, but the pane is not its own.
    if row.parent.is_none() {
        row.tmux = location(facts, id);
    }
    row.task = row.profile.as_ref().and_then(|membership| facts.tasks.get(&membership.name)?.get(id).cloned());
    row.work = KnownTasks::of_agent(&facts.known_tasks, instance).cloned().map(Box::new);
    // A rebase detaches `HEAD`, and the row is still found by its branch.
    if let Some(work) = row.work.as_ref().filter(|work| work.operation.is_some()) {
        row.branch = Some(work.name.clone());
    }
    row.shares_session = index.sharing_a_session.contains(id);
    row.shares_checkout = index.sharing_a_checkout.contains(id);

    let child = asking_child(facts, index, id).filter(|_| !is_asking(instance));
    row.asker = child.and_then(InstanceFacts::record).map(|record| record.id.clone());
    let asker = child.or(Some(instance).filter(|instance| is_asking(instance)));
    if asker.is_some() {
        row.attention = Some(Attention::Dialog);
    }
    // A child's question is why its parent's row needs you.
    if let Some((record, detail)) = current_report(asker.unwrap_or(instance)) {
        row.detail.clone_from(detail);
        row.question = record.question.clone().filter(|_| asker.is_some());
    }
    row.silent_since = current_report(instance).and_then(|(record, _)| record.silent_since);
    row.can = verbs(&row, instance.record());
    Some(row)
}

/// As much of a row as the record of an agent that has gone can tell.
pub fn row_of_record(record: &Record) -> Instance {
    let mut row = Instance::unknown(record.id.clone(), record.pid);
    copy_record(record, &mut row);
    (row.status, row.reason) = (record.status, record.reason);
    row.agent = record.agent.clone().unwrap_or_default();
    row.project = row.project.or_else(|| folder_name(&record.cwd));
    row
}

fn agent_of(instance: &InstanceFacts) -> AgentKind {
    let by_process = || Agent::running(instance.process.program).map(Agent::kind);
    instance.record().map_or_else(by_process, |record| record.agent.clone()).unwrap_or_default()
}

fn verbs(row: &Instance, record: Option<&Record>) -> Vec<Verb> {
    let is_in_a_pane = row.tmux.is_some() || row.rex.is_some() || row.parent.is_some();
    let answers = |record: &Record, verb| match about(&row.agent).has_extension {
        true => record.extension_version.is_some(),
        false => record.can.contains(&verb),
    };
    let over_link = Verb::OVER_LINK.into_iter().filter(|verb| record.is_some_and(|record| answers(record, *verb)));
    let by_daemon = [is_in_a_pane.then_some(Verb::Jump), record.is_some().then_some(Verb::Wait)];
    by_daemon.into_iter().flatten().chain(over_link).collect()
}

fn copy_record(record: &Record, row: &mut Instance) {
    row.started_at = Some(record.started_at);
    row.last_run = record.last_run;
    row.cwd = Some(record.cwd.clone());
    row.project.clone_from(&record.project);
    row.repo.clone_from(&record.repo);
    row.changes = record.changes;
    row.changes_unknown.clone_from(&record.changes_unknown);
    row.branch.clone_from(&record.branch);
    row.name = record.name.clone().or_else(|| record.label.clone());
    row.has_label = record.name.is_none() && record.label.is_some();
    row.subfolder = subfolder(record);
    row.profile.clone_from(&record.profile);
    row.viewing.clone_from(&record.viewing);
    row.launch.clone_from(&record.launch);
    row.held = record.held;
    row.rex.clone_from(&record.rex);
    row.model.clone_from(&record.model);
    row.session_id.clone_from(&record.session_id);
    row.session_file.clone_from(&record.session_file);
    row.mode = Some(record.mode);
    row.context = record.context;
    row.cost = record.cost;
    row.tools.clone_from(&record.tools);
    row.embedded.clone_from(&record.embedded);
    row.renamed.clone_from(&record.renamed);
    row.misfits.clone_from(&record.misfits);
    row.extension_version.clone_from(&record.extension_version);
}

fn subfolder(record: &Record) -> Option<String> {
    let below = Path::new(&record.cwd).strip_prefix(record.checkout.as_ref()?).ok()?.to_str()?;
    (!below.is_empty()).then(|| below.into())
}

fn folder_name(cwd: &str) -> Option<String> {
    Some(Path::new(cwd).file_name()?.to_string_lossy().into_owned())
}

/// A suspended process overrules a late heartbeat, and a late heartbeat overrules the record's own status.
fn status(instance: &InstanceFacts) -> (Status, Option<Reason>, Option<Timestamp>) {
    match (&instance.report, instance.is_suspended()) {
        (Report::Record { heartbeat, .. }, true) => (Status::Stopped, Some(Reason::Suspended), Some(*heartbeat)),
        (Report::NoRecord { .. }, true) => (Status::Stopped, Some(Reason::Suspended), None),
        (Report::Record { heartbeat, stale: true, .. }, _) => (Status::Unknown, Some(Reason::Stale), Some(*heartbeat)),
        (Report::Record { record, .. }, _) => (record.status, record.reason, record.status_since),
        (Report::NoRecord { started_at, .. }, _) => (Status::Unknown, Some(Reason::NoExtension), Some(*started_at)),
    }
}

fn children(facts: &Facts, index: &Index, id: &InstanceId) -> Children {
    let mut counts = Children { running: facts.instances.get(id).map_or(0, embedded_at_work), ..Children::default() };
    for child in descendants(facts, index, id) {
        counts.running += embedded_at_work(child);
        if is_asking(child) {
            counts.dialog += 1;
        } else if awaits_reply(child) {
            counts.awaiting_reply += 1;
        } else if matches!(status(child), (Status::Running | Status::Unknown, ..)) {
            counts.running += 1;
        }
    }
    counts
}

fn embedded_at_work(instance: &InstanceFacts) -> u32 {
    let agents = current_report(instance).into_iter().flat_map(|(record, _)| &record.embedded);
    agents.map(|agent| u32::from(agent.running)).sum()
}

fn descendants<'a>(facts: &'a Facts, index: &'a Index, id: &InstanceId) -> impl Iterator<Item = &'a InstanceFacts> {
    index.descendants.get(id).into_iter().flatten().filter_map(|child| facts.instances.get(child))
}

/// The one that has waited longest.
fn asking_child<'a>(facts: &'a Facts, index: &'a Index, id: &InstanceId) -> Option<&'a InstanceFacts> {
    descendants(facts, index, id)
        .filter(|child| is_asking(child))
        .min_by_key(|child| (status(child).2, child.process.pid))
}

/// A Pi that has a question while it starts is asking whether to trust its folder.
fn is_asking(instance: &InstanceFacts) -> bool {
    current_report(instance).is_some_and(|(record, _)| match record.reason {
        Some(Reason::Dialog) => true,
        Some(Reason::Starting) => record.question.is_some(),
        _ => false,
    })
}

fn awaits_reply(instance: &InstanceFacts) -> bool {
    let membership = current_report(instance).and_then(|(record, _)| record.profile.as_ref());
    membership.is_some_and(|membership| membership.awaits_reply)
}

/// The record and its detail, unless they may no longer be true.
fn current_report(instance: &InstanceFacts) -> Option<(&Record, &Option<String>)> {
    match &instance.report {
        Report::Record { record, detail, stale: false, .. } if !instance.is_suspended() => Some((record, detail)),
        _ => None,
    }
}

fn location(facts: &Facts, id: &InstanceId) -> Option<Location> {
    let pane = facts.panes.get(id)?;
    let server = facts.servers.get(&pane.socket).filter(|server| server.listing.server_run() == pane.server)?;
    let location = server.listing.locate(&pane.socket, &pane.id, None)?;
    Some(Location { stale: server.stale, ..location })
}
