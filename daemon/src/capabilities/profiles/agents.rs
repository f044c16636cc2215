//! What is particular to background agents: who hears of their end, their tasks, and their ids. Pure.

use pictl_protocol::ids::{InstanceId, MIN_ID_PREFIX, ProfileWindowId};
use pictl_protocol::mail::Recipient;
use pictl_protocol::profile::{Handoff, OpenWindow, ProfileState, Window};
use pictl_protocol::rpc::{Error, ErrorKind};

/// Each agent's row, with its task.
pub type Tasks = Vec<(InstanceId, String)>;

/// Who started `window`, if they are still there.
pub fn parent_of(state: &ProfileState, window: &Window) -> Option<Recipient> {
    let is_there = match &window.parent {
        Some(parent) => state.windows.iter().any(|open| open.window.id == *parent),
        None => state.owner.is_some(),
    };
    is_there.then(|| window.parent.clone().into())
}

pub fn tasks(state: &ProfileState) -> Tasks {
    let agents = state.windows.iter().filter(|open| open.window.agent);
    agents.filter_map(|open| Some((open.member.instance.clone(), open.window.task.clone()?))).collect()
}

/// The open window that has this id or this row, or the start of either. Any other id is returned as it is.
pub fn window_named(state: &ProfileState, id: ProfileWindowId) -> Result<ProfileWindowId, Error> {
    let start = id.as_str();
    if start.len() < MIN_ID_PREFIX || state.windows.iter().any(|open| open.window.id == id) {
        return Ok(id);
    }
    let is_meant = |open: &&OpenWindow| {
        open.window.id.as_str().starts_with(start) || open.member.instance.as_str().starts_with(start)
    };
    match state.windows.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [] => Ok(id),
        [open] => Ok(open.window.id.clone()),
        _ => Err(Error::new(ErrorKind::Ambiguous, "that is the start of several windows' ids; give more of it")),
    }
}

/// Whether `start` begins the handoff's id, or is the id of its agent's row, which begins with the handoff's.
pub fn is_id_of(handoff: &Handoff, start: &str) -> bool {
    let id = handoff.id.as_str();
    id.starts_with(start) || handoff.agent && start.strip_prefix(id).is_some_and(|rest| rest.starts_with('-'))
}
