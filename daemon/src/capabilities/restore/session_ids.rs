//! The sessions that are known by their ids, because not every agent keeps a file for each.

use pictl_agents::about;
use pictl_protocol::agent::AgentKind;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::record::Record;
use pictl_protocol::restore::RestoreEntry;

use crate::live_list::LiveList;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SessionId {
    agent: AgentKind,
    id: String,
}

impl SessionId {
    pub fn of_entry(entry: &RestoreEntry) -> Option<Self> {
        Self::new(entry.agent.as_ref()?, &entry.session_id)
    }

    pub fn of_record(record: &Record) -> Option<Self> {
        Self::new(record.agent.as_ref()?, &record.session_id)
    }

    pub fn of_row(row: &Instance) -> Option<Self> {
        Self::new(&row.agent, &row.session_id)
    }

    /// The agent of this machine that has it open.
    pub fn holder(&self, live_list: &LiveList) -> Option<InstanceId> {
        let rows = live_list.rows(|row| row.host.is_none() && Self::of_row(row).as_ref() == Some(self));
        rows.first().map(|row| row.id.clone())
    }

    fn new(agent: &AgentKind, id: &Option<String>) -> Option<Self> {
        Some(Self { id: id.clone().filter(|_| !about(agent).claims_session_files)?, agent: agent.clone() })
    }
}
