//! Decides what each row says. Pure: facts in, rows out.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use pictl_protocol::ids::{InstanceId, PaneId, Pid};
use pictl_protocol::instance::{Attention, Children, Instance, Location};
use pictl_protocol::record::Record;
use pictl_protocol::status::{Outcome, Reason, Status};
use pictl_protocol::time::Timestamp;

use super::facts::{Account, Facts, Member};

/// Who started whom, and who is under which pane. Built again only when members or panes come
/// and go, so that a change of status costs the same however many Pis there are.
#[derive(Default)]
pub struct Index {
    parents: HashMap<InstanceId, InstanceId>,
    descendants: HashMap<InstanceId, Vec<InstanceId>>,
    /// For members that claim no pane.
    panes: HashMap<InstanceId, (String, PaneId)>,
    /// Members whose session file another member has too.
    sharers: HashSet<InstanceId>,
}

impl Index {
    pub fn of(facts: &Facts) -> Self {
        let by_pid: HashMap<Pid, &InstanceId> = facts.members.iter().map(|(id, pi)| (pi.process.pid, id)).collect();
        let mut index = Self::default();
        for (id, member) in &facts.members {
            let by_ancestry = member.ancestors.iter().filter_map(|pid| by_pid.get(pid).copied());
            let by_report = member.record().and_then(|record| record.parent.as_ref());
            // Only an older process can be a parent: that rules out a reused pid, and a cycle.
            let age = |pi: &Member| (pi.process.birth, pi.process.pid);
            let is_older =
                |other: &&InstanceId| facts.members.get(*other).is_some_and(|other| age(other) < age(member));
            if let Some(parent) = by_ancestry.chain(by_report).find(is_older) {
                index.parents.insert(id.clone(), parent.clone());
            }
        }
        for id in index.parents.keys() {
            for ancestor in std::iter::successors(index.parents.get(id), |id| index.parents.get(*id)) {
                index.descendants.entry(ancestor.clone()).or_default().push(id.clone());
            }
        }

        let mut holders = HashMap::new();
        for (id, member) in &facts.members {
            let file = member.record().and_then(|record| record.session_file.as_ref());
            if let Some(other) = file.and_then(|file| holders.insert(file, id)) {
                index.sharers.extend([id.clone(), other.clone()]);
            }
        }
        let panes = panes_by_pid(facts);
        for (id, member) in
            facts.members.iter().filter(|(_, pi)| pi.record().is_none_or(|record| record.tmux.is_none()))
        {
            if let Some(&(socket, pane)) =
                [&member.process.pid].into_iter().chain(&member.ancestors).find_map(|pid| panes.get(pid))
            {
                index.panes.insert(id.clone(), (socket.into(), pane.clone()));
            }
        }
        index
    }

    /// `id`, and each row that counts it among its children.
    pub fn lineage<'a>(&'a self, id: &'a InstanceId) -> impl Iterator<Item = &'a InstanceId> {
        std::iter::successors(Some(id), |id| self.parents.get(*id))
    }
}

/// Each pane's socket and id, by the process that tmux started in it.
pub fn panes_by_pid(facts: &Facts) -> HashMap<Pid, (&str, &PaneId)> {
    let servers = facts.servers.iter();
    servers
        .flat_map(|(socket, server)| {
            server.listing.panes.iter().map(move |(id, pane)| (pane.pid, (socket.as_str(), id)))
        })
        .collect()
}

/// The row of one member.
pub fn row(facts: &Facts, index: &Index, id: &InstanceId) -> Option<Instance> {
    let member = facts.members.get(id)?;
    let mut row = Instance::unknown(id.clone(), member.process.pid);
    match &member.account {
        Account::Reported { record, .. } => copy_report(record, &mut row),
        Account::Silent { cwd, .. } => row.cwd.clone_from(cwd),
    }
    row.project = row.project.or_else(|| folder_name(row.cwd.as_deref()?));
    (row.status, row.reason, row.status_since) = status(member);
    row.parent = index.parents.get(id).cloned();
    row.children = children(facts, index, id);
    row.tmux = if row.parent.is_none() { location(facts, index, id, member) } else { None };
    row.shares_session = index.sharers.contains(id);
    row.unread = facts.unread.contains(id);
    row.attention = attention(&row);
    Some(row)
}

fn copy_report(record: &Record, row: &mut Instance) {
    row.last_run = record.last_run;
    row.cwd = Some(record.cwd.clone());
    row.project.clone_from(&record.project);
    row.branch.clone_from(&record.branch);
    row.name = record.name.clone().or_else(|| record.label.clone());
    row.profile.clone_from(&record.profile);
    row.rex.clone_from(&record.rex);
    row.model.clone_from(&record.model);
    row.session_id.clone_from(&record.session_id);
    row.session_file.clone_from(&record.session_file);
    row.mode = Some(record.mode);
    row.context = record.context;
    row.cost = record.cost;
    row.tools.clone_from(&record.tools);
    row.extension_version.clone_from(&record.extension_version);
}

fn folder_name(cwd: &str) -> Option<String> {
    Some(Path::new(cwd).file_name()?.to_string_lossy().into_owned())
}

/// The kernel's word beats the heartbeat's, which beats the record's.
fn status(member: &Member) -> (Status, Option<Reason>, Option<Timestamp>) {
    match (&member.account, member.process.suspended) {
        (Account::Reported { heartbeat, .. }, true) => (Status::Stopped, Some(Reason::Suspended), Some(*heartbeat)),
        (Account::Silent { .. }, true) => (Status::Stopped, Some(Reason::Suspended), None),
        (Account::Reported { heartbeat, stale: true, .. }, _) => {
            (Status::Unknown, Some(Reason::Stale), Some(*heartbeat))
        }
        (Account::Reported { record, .. }, _) => (record.status, record.reason, record.status_since),
        (Account::Silent { started_at, .. }, _) => (Status::Unknown, Some(Reason::NoExtension), Some(*started_at)),
    }
}

fn children(facts: &Facts, index: &Index, id: &InstanceId) -> Children {
    let mut counts = Children::default();
    for child in index.descendants.get(id).into_iter().flatten().filter_map(|child| facts.members.get(child)) {
        match status(child) {
            (Status::Running | Status::Unknown, ..) => counts.running += 1,
            (Status::Waiting, Some(Reason::Dialog), _) => counts.dialog += 1,
            _ => {}
        }
    }
    counts
}

fn location(facts: &Facts, index: &Index, id: &InstanceId, member: &Member) -> Option<Location> {
    let (socket, pane, server_pid) = match member.record().and_then(|record| record.tmux.as_ref()) {
        Some(claim) => (&claim.socket, &claim.pane, claim.server_pid),
        None => index.panes.get(id).map(|(socket, pane)| (socket, pane, None))?,
    };
    let server = facts.servers.get(socket)?;
    let location = server.listing.locate(socket, pane, None)?;
    server_pid.is_none_or(|pid| pid == location.server_pid).then_some(Location { stale: server.stale, ..location })
}

fn attention(row: &Instance) -> Option<Attention> {
    let failed = row.status == Status::Error || row.last_run.is_some_and(|run| run.outcome == Outcome::Error);
    if row.reason == Some(Reason::Dialog) || row.children.dialog > 0 {
        Some(Attention::Dialog)
    } else {
        row.unread.then_some(if failed { Attention::Error } else { Attention::Result })
    }
}
