//! Who a message is from.

use pictl_os::process::{self, Process};
use pictl_protocol::ids::{InstanceId, ProfileWindowId};
use pictl_protocol::profile::{MemberProcess, OpenWindow, ProfileState};

use super::editor::is_process;

pub enum Sender {
    User,
    Owner,
    Window(ProfileWindowId),
    Agent(ProfileWindowId),
    /// A Pi that is not in the profile.
    Outsider(InstanceId),
}

/// Where a request came from.
pub struct Origin {
    /// The calling process, and then its ancestors.
    lineage: Vec<Process>,
    /// The Pi in whose tool the caller says that it runs. A job in the background has no other tie to it.
    enclosing_agent: Option<InstanceId>,
}

impl Origin {
    pub fn new(caller: Option<Process>, enclosing_agent: Option<InstanceId>) -> Self {
        let ancestors = caller.iter().flat_map(Process::ancestors).filter_map(process::find);
        Self { lineage: caller.into_iter().chain(ancestors).collect(), enclosing_agent }
    }

    pub fn sender(&self, state: &ProfileState) -> Sender {
        if let Some(id) = &self.enclosing_agent {
            return find_member(state, |member| member.instance == *id).unwrap_or(Sender::Outsider(id.clone()));
        }
        // The nearest comes first, since an agent is its owner's child.
        let as_member = |process| find_member(state, |member| is_process(member, process));
        self.lineage.iter().find_map(as_member).unwrap_or(Sender::User)
    }
}

fn find_member(state: &ProfileState, is_wanted: impl Fn(&MemberProcess) -> bool) -> Option<Sender> {
    match state.windows.iter().find(|open| is_wanted(&open.member)) {
        Some(OpenWindow { window, .. }) if window.agent => Some(Sender::Agent(window.id.clone())),
        Some(OpenWindow { window, .. }) => Some(Sender::Window(window.id.clone())),
        None => state.owner.as_ref().is_some_and(is_wanted).then_some(Sender::Owner),
    }
}
