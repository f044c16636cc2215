//! Looks at a record's heartbeat when its deadline comes, and again at each record that is not in use.

use std::ffi::{OsStr, OsString};

use pictl_protocol::record::STALE_AFTER;
use pictl_protocol::time::Timestamp;
use tokio::time::Instant;

use super::Records;
use super::files::{FileState, KnownFile};
use crate::live_list::facts::{Facts, InstanceFacts, Report};
use crate::live_list::heartbeat::TICK;

impl Records {
    /// Looks at the records whose deadline comes before the next tick. A heartbeat itself costs nothing.
    pub fn check_due_heartbeats(&mut self, facts: &mut Facts) {
        if self.list_fault.is_some() {
            self.load_changed(facts);
        }
        let next_tick = self.clock.now() + TICK;
        let is_suspended = |id| facts.instances.get(id).is_some_and(|instance| instance.process.suspended);
        let due = self.files.iter().filter(|(_, file)| match &file.state {
            FileState::InUse { id, deadline } => *deadline <= next_tick || is_suspended(id),
            FileState::Deferred(_) | FileState::Unreadable { .. } => true,
            FileState::Invalid(_) => false,
        });
        let names = due.map(|(name, _)| name.clone()).collect();
        self.check_heartbeats(names, facts);
    }

    pub fn check_all_heartbeats(&mut self, facts: &mut Facts) {
        let usable = self.files.iter().filter(|(_, file)| !matches!(file.state, FileState::Invalid(_)));
        let names = usable.map(|(name, _)| name.clone()).collect();
        self.check_heartbeats(names, facts);
    }

    /// The next tick, or sooner if a record would go stale before it.
    pub fn next_check(&self) -> Instant {
        let now = self.clock.now();
        let deadlines = self.files.values().filter_map(|file| match file.state {
            FileState::InUse { deadline, .. } => Some(self.clock.with_grace(deadline)),
            _ => None,
        });
        deadlines.filter(|&deadline| deadline > now).fold(now + TICK, Instant::min)
    }

    fn check_heartbeats(&mut self, names: Vec<OsString>, facts: &mut Facts) {
        for name in names {
            let is_in_use = matches!(self.files.get(&name), Some(KnownFile { state: FileState::InUse { .. }, .. }));
            match self.registry.heartbeat(&name) {
                Some(touched) if is_in_use => self.check_heartbeat(&name, touched, facts),
                _ => self.load_record(&name, facts),
            }
        }
    }

    /// `touched` is the file's mtime, which has just been read.
    fn check_heartbeat(&mut self, name: &OsStr, touched: Timestamp, facts: &mut Facts) {
        let Some(KnownFile { state: FileState::InUse { id, deadline }, .. }) = self.files.get_mut(name) else { return };
        let Some(InstanceFacts { process, report: Report::Record { heartbeat, stale, .. }, .. }) =
            facts.instances.get_mut(id)
        else {
            return;
        };
        let before = (*stale, process.suspended);

        if touched != *heartbeat {
            *heartbeat = touched;
            *deadline = self.clock.deadline_for(touched);
            *stale = false;
        }
        if process.suspended {
            // It cannot beat, so it gets the full time once it is continued.
            *deadline = self.clock.now() + STALE_AFTER;
        }
        // A record that is late may be that of an agent which has been suspended.
        if process.suspended || *deadline <= self.clock.now() + TICK {
            *process = process.reread().unwrap_or(*process);
        }
        *stale = !process.suspended && (*stale || self.clock.has_passed(*deadline));

        if before != (*stale, process.suspended) {
            facts.dirty.rows.insert(id.clone());
        }
    }
}
