//! Where each agent keeps its sessions. Variables may move them, and a daemon that runs as a service has none.

use std::collections::BTreeMap;

use pictl_os::disk::Disk;
use pictl_protocol::home::Home;
use pictl_protocol::set_up::{self, SetUp};
use pictl_protocol::versioned;

use crate::Agent;

const MAX_MARKER_BYTES: u64 = 64 * 1024;

impl Agent {
    /// Where an agent that had this process's variables would keep its sessions.
    pub fn sessions_place(self) -> Option<String> {
        Some(self.about().sessions_place?().ok()?.to_string_lossy().into_owned())
    }
}

/// The place of each agent that has been set up, by its name.
pub fn places(home: &Home) -> BTreeMap<String, String> {
    let set_up = Agent::ALL.iter().filter(|agent| home.agent_marker(agent.name()).exists());
    set_up.filter_map(|agent| Some((agent.name().into(), agent.sessions_place()?))).collect()
}

/// The place for a caller that has no variables to go by. An older set-up has not noted it.
pub fn place_at_set_up(disk: &Disk, home: &Home, agent: Agent) -> Option<String> {
    let marker = disk.read(&home.agent_marker(agent.name()), MAX_MARKER_BYTES).ok()?;
    let noted = versioned::parse::<SetUp>(&marker, set_up::VERSION).ok().and_then(|it| it.sessions);
    noted.or_else(|| agent.sessions_place())
}
