//! One edit of a profile on the disk: read its state, bring it up to date, change it and write it. This blocks.

use pictl_os::process::{self, Process};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::profile::{MemberProcess, ProfileState};
use pictl_protocol::rpc::Error;

use super::agents::{self, Tasks};
use super::arrivals::Arrivals;
use super::dir::ProfileDir;
use super::handoffs;
use crate::store::Stamp;

/// An editor remembers only what spares it from reading a file again, so a daemon that was killed has nothing to recover.
#[derive(Default)]
pub struct Editor {
    /// The state as the file with that stamp has it.
    stored: Option<(Stamp, ProfileState)>,
    arrivals: Arrivals,
}

/// What came of an edit.
pub struct Edited<T> {
    pub answer: T,
    pub members: Vec<MemberProcess>,
    pub tasks: Tasks,
    pub has_changed: bool,
}

impl Editor {
    pub fn edit<T>(
        &mut self,
        dir: &ProfileDir,
        change: impl FnOnce(&ProfileDir, &mut ProfileState) -> Result<T, Error>,
    ) -> Result<Edited<T>, Error> {
        let stamp = dir.stamp();
        let before = match self.stored.take() {
            Some((known, state)) if stamp == Some(known) => state,
            _ => dir.load()?,
        };
        let mut state = before.clone();
        self.catch_up(dir, &mut state)?;
        let answer = change(dir, &mut state)?;
        let has_changed = state != before;
        let stamp = if has_changed {
            dir.save(&state)?;
            dir.stamp()
        } else {
            stamp
        };
        let edited = Edited { answer, members: members(&state), tasks: agents::tasks(&state), has_changed };
        // Only a profile that is in use is worth the memory.
        let is_in_use = !state.mail.is_empty() || !edited.members.is_empty();
        self.stored = stamp.filter(|_| is_in_use).map(|stamp| (stamp, state));
        Ok(edited)
    }

    /// Whether nothing would be lost by dropping it.
    pub fn is_blank(&self) -> bool {
        self.stored.is_none() && self.arrivals.is_empty()
    }

    /// Only a process's exit ends its lease or its window. A late heartbeat or a lost connection never does.
    fn catch_up(&mut self, dir: &ProfileDir, state: &mut ProfileState) -> Result<(), Error> {
        // The exits are found before the mail is looked for, so that an exited member cannot add mail in between.
        let exited: Vec<_> = members(state).into_iter().filter(has_exited).collect();
        self.arrivals.confirm(state);
        state.owner.take_if(|owner| exited.contains(owner));
        handoffs::interrupt(dir, state, |open| exited.contains(&open.member))
    }
}

pub fn member_process(instance: InstanceId, process: Process) -> MemberProcess {
    MemberProcess { instance, pid: process.pid, birth: process.birth, boot_id: process::boot_id() }
}

pub fn is_process(member: &MemberProcess, process: &Process) -> bool {
    member.pid == process.pid && member.birth == process.birth
}

pub fn live_process(member: &MemberProcess) -> Option<Process> {
    process::find(member.pid).filter(|process| is_same_process(member, process))
}

/// A process that cannot be looked up, for lack of descriptors, keeps what it has.
fn has_exited(member: &MemberProcess) -> bool {
    process::look_up(member.pid).is_ok_and(|found| !found.is_some_and(|process| is_same_process(member, &process)))
}

fn is_same_process(member: &MemberProcess, process: &Process) -> bool {
    is_process(member, process) && member.boot_id == process::boot_id()
}

fn members(state: &ProfileState) -> Vec<MemberProcess> {
    state.owner.iter().chain(state.windows.iter().map(|open| &open.member)).cloned().collect()
}
