//! Who is a member: follows each record and its process from first sight to exit.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::time::Instant;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::problem::{Problem, ProblemKind};
use pictl_protocol::record::{Record, STALE_AFTER};
use pictl_protocol::time::Timestamp;

use super::State;
use super::facts::{Account, Member};
use super::heartbeat::{Moment, TICK};
use crate::sources::process::{self, Writer};
use crate::sources::registry::Reading;

/// Each file in `live/`, by name.
pub type Files = HashMap<OsString, File>;

pub struct File {
    inode: u64,
    standing: Standing,
}

enum Standing {
    Member {
        id: InstanceId,
        deadline: Instant,
    },
    /// Sound, but not usable as things stand; read again at each tick.
    Deferred,
    /// Not usable until it changes.
    Refused,
}

impl State {
    /// Reads the records that are new, gone or replaced; or, if events may have been lost, all.
    pub(super) fn scan_registry(&mut self, all: bool) {
        let listed = self.registry.list();
        self.feed.report("registry", listed.as_ref().err().cloned());
        let Ok(listed) = listed else { return };
        let is_known = |(name, inode): &(OsString, u64)| self.files.get(name).is_some_and(|file| file.inode == *inode);
        if !all && listed.len() == self.files.len() && listed.iter().all(is_known) {
            return;
        }
        let mut names: HashSet<OsString> = self.files.keys().cloned().collect();
        for file in listed {
            if !all && is_known(&file) {
                names.remove(&file.0);
            } else {
                names.insert(file.0);
            }
        }
        names.iter().for_each(|name| self.read_record(name));
    }

    pub(super) fn read_record(&mut self, name: &OsStr) {
        self.clock.advance(Moment::now());
        let before = self.files.remove(name).and_then(|file| file.member().cloned());
        let mut problem = None;
        if let Some(Reading { inode, heartbeat, record }) = self.registry.read(name) {
            let standing;
            (standing, problem) = match record.map(|record| self.consider(name, record, heartbeat, before.as_ref())) {
                Ok(Ok(standing)) => (standing, None),
                Ok(Err(obstacle)) => (Some(Standing::Deferred), Some(obstacle)),
                Err(flaw) => (Some(Standing::Refused), Some(flaw)),
            };
            self.files.extend(standing.map(|standing| (name.into(), File { inode, standing })));
        }
        self.feed.report(&format!("registry/{}", name.display()), problem);
        if let Some(id) = before.filter(|id| self.files.get(name).and_then(File::member) != Some(id)) {
            self.dismiss(&id);
        }
    }

    /// Looks at the records whose deadline comes before the next tick; or at all.
    pub(super) fn look_at_heartbeats(&mut self, all: bool) {
        self.clock.advance(Moment::now());
        let horizon = self.clock.now() + TICK;
        let is_due = |file: &File| match &file.standing {
            Standing::Member { id, deadline } => {
                all || *deadline <= horizon || self.facts.members.get(id).is_some_and(|pi| pi.process.suspended)
            }
            Standing::Deferred => true,
            Standing::Refused => false,
        };
        let due: Vec<OsString> =
            self.files.iter().filter(|(_, file)| is_due(file)).map(|(name, _)| name.clone()).collect();
        for name in due {
            if self.take_pulse(&name, horizon).is_none() {
                self.read_record(&name);
            }
        }
    }

    /// The next tick, or sooner if a record would go stale before it.
    pub(super) fn next_look(&self) -> Instant {
        let now = self.clock.now();
        let deadlines = self.files.values().filter_map(|file| match file.standing {
            Standing::Member { deadline, .. } => Some(self.clock.with_grace(deadline)),
            _ => None,
        });
        deadlines.filter(|&deadline| deadline > now).fold(now + TICK, Instant::min)
    }

    /// A member's process has ended, perhaps without removing its record.
    pub(super) fn bury(&mut self, id: &InstanceId) {
        self.dismiss(id);
        let name = self.files.iter().find(|(_, file)| file.member() == Some(id)).map(|(name, _)| name.clone());
        if let Some(name) = name {
            self.files.remove(&name);
            self.registry.remove(&name);
        }
    }

    /// `None` for a leftover, which is removed.
    fn consider(
        &mut self,
        name: &OsStr,
        record: Record,
        heartbeat: Timestamp,
        before: Option<&InstanceId>,
    ) -> Result<Option<Standing>, Problem> {
        let id = record.id.clone();
        let deadline = self.clock.deadline_for(heartbeat);
        let stale = self.clock.has_passed(deadline);
        let is_same_writer =
            |old: &Record| (old.pid, &old.tmux, &old.parent) == (record.pid, &record.tmux, &record.parent);
        match self.facts.members.get_mut(&id) {
            Some(_) if before != Some(&id) => {
                let complaint = "has the id of another record; give each process an id of its own";
                return Err(self.registry.problem(name, ProblemKind::Broken, complaint));
            }
            Some(member) if member.record().is_some_and(is_same_writer) && !member.process.suspended => {
                self.reshaped |= member.record().is_some_and(|old| old.session_file != record.session_file);
                member.account = Account::Reported { record: Box::new(record), heartbeat, stale };
                self.touch(&id);
            }
            _ => match process::writer_of(&record, heartbeat) {
                Writer::Alive(process) => {
                    let account = Account::Reported { record: Box::new(record), heartbeat, stale };
                    self.admit(id.clone(), Member { process, ancestors: process.ancestors(), account });
                    self.outdated_at = Some(Instant::now());
                }
                Writer::Elsewhere if !stale => {
                    let complaint =
                        "is from a process on another machine, or in a pid namespace that is hidden from here";
                    return Err(self.registry.problem(name, ProblemKind::Unlocated, complaint));
                }
                Writer::Elsewhere | Writer::Gone => {
                    self.registry.remove(name);
                    return Ok(None);
                }
            },
        }
        Ok(Some(Standing::Member { id, deadline }))
    }

    /// `None` unless the file is still there, and a member's.
    fn take_pulse(&mut self, name: &OsStr, horizon: Instant) -> Option<()> {
        let Standing::Member { id, deadline } = &mut self.files.get_mut(name)?.standing else { return None };
        let member = self.facts.members.get_mut(id)?;
        let Account::Reported { heartbeat, stale, .. } = &mut member.account else { return None };
        let before = (*stale, member.process.suspended);

        let touched = self.registry.heartbeat(name)?;
        if touched != *heartbeat {
            (*heartbeat, *deadline, *stale) = (touched, self.clock.deadline_for(touched), false);
        }
        if member.process.suspended {
            // It cannot beat, and is owed the full time once it is continued.
            *deadline = self.clock.now() + STALE_AFTER;
        }
        if member.process.suspended || *deadline <= horizon {
            member.process = member.process.again().unwrap_or(member.process);
        }
        *stale = !member.process.suspended && (*stale || self.clock.has_passed(*deadline));

        if before != (*stale, member.process.suspended) {
            let id = id.clone();
            self.touch(&id);
        }
        Some(())
    }
}

impl File {
    fn member(&self) -> Option<&InstanceId> {
        match &self.standing {
            Standing::Member { id, .. } => Some(id),
            Standing::Deferred | Standing::Refused => None,
        }
    }
}
