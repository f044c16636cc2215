//! What git takes from an agent when it is run outside that agent.
//!
//! One in a sandbox can write its own record and the repository's settings, and must not choose a program that runs outside.

use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::task_file::TaskFile;

use super::Variables;
use crate::work::Beginning;

#[derive(Clone)]
pub struct Trust {
    /// With `None`, git has those of this process.
    pub variables: Option<Variables>,
    pub(super) runs_filters: bool,
}

/// Which of a repository's programs git may run as it makes a worktree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MayRun {
    Nothing,
    Filters,
    FiltersAndHooks,
}

impl Trust {
    pub fn of_agent(home: &Home, id: &InstanceId, is_sandboxed: bool) -> anyhow::Result<Self> {
        let beginning = Beginning::stored(home, id)?.filter(|_| !is_sandboxed);
        Ok(Self { variables: beginning.map(|beginning| beginning.variables), runs_filters: !is_sandboxed })
    }

    pub fn of_tasks(file: &TaskFile) -> Self {
        Self { variables: Some(file.variables.clone().into()), runs_filters: !file.has_sandboxed_task() }
    }
}
