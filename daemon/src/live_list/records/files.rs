//! What is known of each file in `live/`.

use pictl_protocol::ids::InstanceId;
use pictl_protocol::problem::Problem;
use tokio::time::Instant;

use crate::sources::registry::{Fault, Version};

pub struct KnownFile {
    /// `None` if only reading it again can tell whether it has changed.
    pub version: Option<Version>,
    pub state: FileState,
}

pub enum FileState {
    /// The file is the record of this instance, which goes stale at the deadline.
    InUse { id: InstanceId, deadline: Instant },
    /// The file is valid, but cannot be used as things stand. It is read again at each tick.
    Deferred(Problem),
    /// The file is read again at each tick and for each list. Meanwhile the instance that it had, if any, is stale.
    Unreadable { id: Option<InstanceId>, fault: Fault },
    /// The file cannot be used until it changes.
    Invalid(Problem),
}

impl KnownFile {
    pub fn instance(&self) -> Option<&InstanceId> {
        match &self.state {
            FileState::InUse { id, .. } => Some(id),
            FileState::Unreadable { id, .. } => id.as_ref(),
            FileState::Deferred(_) | FileState::Invalid(_) => None,
        }
    }

    pub fn problem(&self) -> Option<Problem> {
        match &self.state {
            FileState::InUse { .. } => None,
            FileState::Unreadable { fault, .. } => Some(fault.problem.clone()),
            FileState::Deferred(problem) | FileState::Invalid(problem) => Some(problem.clone()),
        }
    }

    pub fn has_version(&self, version: Option<Version>) -> bool {
        version.is_some() && self.version == version && !matches!(self.state, FileState::Unreadable { .. })
    }
}
