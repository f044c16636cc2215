//! Turns the files in `live/` into facts: follows each record from first sight to its process's exit.

mod reports;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::rc::Rc;
use std::time::Duration;

use pictl_os::process::{self, Writer};
use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::methods::instances::ReportState;
use pictl_protocol::problem::{Problem, ProblemKind};
use pictl_protocol::record::{Record, STALE_AFTER};
use pictl_protocol::time::Timestamp;
use tokio::time::Instant;

pub use self::reports::tidy_detail;
use super::facts::{Facts, InstanceFacts, Report, derived_id};
use super::heartbeat::{HeartbeatClock, TICK};
use crate::clock::Moment;
use crate::problems::Problems;
use crate::sources::registry::{RecordFile, Registry};

/// As a Pi exits, its process outlives its record by a moment. It must not be taken for a Pi without the extension.
const EXITING_FOR: Duration = Duration::from_secs(3);
const MAX_EARLY_REPORTS: usize = 256;

pub struct Records {
    registry: Registry,
    problems: Rc<Problems>,
    clock: HeartbeatClock,
    /// Each file in `live/`, by name.
    files: HashMap<OsString, KnownFile>,
    /// The processes whose record has just gone, and when it went.
    exiting: HashMap<Pid, Instant>,
    /// The reports whose file has yet to appear, and when they came.
    early_reports: HashMap<InstanceId, (ReportState, Instant)>,
}

struct KnownFile {
    inode: u64,
    state: FileState,
}

enum FileState {
    /// It is the record of this instance, which goes stale at the deadline.
    InUse { id: InstanceId, deadline: Instant },
    /// It is valid, but cannot be used as things stand. It is read again at each tick.
    Deferred(Problem),
    /// It cannot be used until it changes.
    Invalid(Problem),
}

impl Records {
    pub fn new(registry: Registry, problems: &Rc<Problems>, now: Moment) -> Self {
        Self {
            registry,
            problems: problems.clone(),
            clock: HeartbeatClock::new(now),
            files: HashMap::new(),
            exiting: HashMap::new(),
            early_reports: HashMap::new(),
        }
    }

    /// Everything else here goes by the time that was last given to this.
    pub fn set_time(&mut self, now: Moment) {
        self.clock.advance(now);
        self.exiting.retain(|_, since| now.steady - *since < EXITING_FOR);
        self.early_reports.retain(|_, (_, since)| now.steady - *since < STALE_AFTER);
    }

    pub fn is_exiting(&self, pid: Pid) -> bool {
        self.exiting.contains_key(&pid)
    }

    /// Reads every record again, as is needed when events may have been lost.
    pub fn load_all(&mut self, facts: &mut Facts) {
        let Some(listed) = self.list() else { return };
        let names: HashSet<OsString> = listed.into_keys().chain(self.files.keys().cloned()).collect();
        for name in names {
            self.load_record(&name, facts);
        }
    }

    /// Reads only the records that are new, replaced or gone.
    pub fn load_changed(&mut self, facts: &mut Facts) {
        let Some(listed) = self.list() else { return };
        let is_known = |name: &OsString, inode: u64| self.files.get(name).is_some_and(|file| file.inode == inode);
        let written = listed.iter().filter(|&(name, &inode)| !is_known(name, inode)).map(|(name, _)| name);
        let gone = self.files.keys().filter(|name| !listed.contains_key(*name));
        let changed: Vec<OsString> = written.chain(gone).cloned().collect();
        for name in changed {
            self.load_record(&name, facts);
        }
    }

    /// Reads one file, or finds that it has gone.
    pub fn load_record(&mut self, name: &OsStr, facts: &mut Facts) {
        let id_before = self.files.remove(name).and_then(|file| file.instance().cloned());
        let file = self.registry.read(name).and_then(|RecordFile { inode, heartbeat, record }| {
            let state = match record {
                Ok(record) => self.apply_record(name, record, heartbeat, id_before.as_ref(), facts)?,
                Err(problem) => FileState::Invalid(problem),
            };
            Some(KnownFile { inode, state })
        });
        self.problems.set(&format!("registry/{}", name.display()), file.as_ref().and_then(KnownFile::problem));
        if let Some(id) = &id_before
            && file.as_ref().and_then(KnownFile::instance) != Some(id)
        {
            self.remove_instance(id, facts);
        }
        if let Some(file) = file {
            self.files.insert(name.into(), file);
        }
    }

    /// Takes a record that came over the socket. It is no heartbeat, and makes no row by itself.
    pub fn apply_report(&mut self, ReportState { record, detail }: ReportState, facts: &mut Facts) {
        let id = record.id.clone();
        let detail = detail.as_deref().and_then(tidy_detail);
        let known = facts.instances.get_mut(&id).map(|instance| &mut instance.report);
        match known {
            Some(Report::Record { record: old, .. }) if old.rev > record.rev => {}
            Some(Report::Record { record: old, detail: old_detail, .. }) if has_same_writer(old, &record) => {
                facts.dirty.index |= old.session_file != record.session_file;
                facts.dirty.rows.insert(id);
                **old = record;
                *old_detail = detail;
            }
            _ if self.early_reports.len() < MAX_EARLY_REPORTS => {
                self.early_reports.insert(id, (ReportState { record, detail }, self.clock.now()));
            }
            _ => {}
        }
    }

    /// Looks at the records whose deadline comes before the next tick. A heartbeat itself costs nothing.
    pub fn check_due_heartbeats(&mut self, facts: &mut Facts) {
        let next_tick = self.clock.now() + TICK;
        let is_suspended = |id| facts.instances.get(id).is_some_and(|instance| instance.process.suspended);
        let due = self.files.iter().filter(|(_, file)| match &file.state {
            FileState::InUse { id, deadline } => *deadline <= next_tick || is_suspended(id),
            FileState::Deferred(_) => true,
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

    /// These instances' processes have ended, perhaps without removing their records.
    pub fn on_exits(&mut self, ids: &HashSet<InstanceId>, facts: &mut Facts) {
        for id in ids {
            self.remove_instance(id, facts);
        }
        for (name, _) in self.files.extract_if(|_, file| file.instance().is_some_and(|id| ids.contains(id))) {
            self.registry.remove(&name);
        }
    }

    /// Each record's inode, by name. `None` if the directory cannot be read.
    fn list(&self) -> Option<HashMap<OsString, u64>> {
        let listed = self.registry.list();
        self.problems.set("registry", listed.as_ref().err().cloned());
        listed.ok()
    }

    /// Returns `None` for the record of a process that is gone, whose file is removed.
    fn apply_record(
        &mut self,
        name: &OsStr,
        record: Record,
        heartbeat: Timestamp,
        id_before: Option<&InstanceId>,
        facts: &mut Facts,
    ) -> Option<FileState> {
        let id = record.id.clone();
        let deadline = self.clock.deadline_for(heartbeat);
        let stale = self.clock.has_passed(deadline);
        let ReportState { record, detail } = self.with_reported(record, facts);
        let defer = |kind, cause| Some(FileState::Deferred(self.registry.problem(name, kind, cause)));

        if let Some(known) = facts.instances.get_mut(&id) {
            if id_before != Some(&id) {
                return defer(ProblemKind::Broken, "has the id of another record; give each process an id of its own");
            }
            // Nearly every write ends here, with no look at the process table.
            if let Some(old) = known.record()
                && has_same_writer(old, &record)
                && !known.process.suspended
            {
                facts.dirty.index |= old.session_file != record.session_file;
                facts.dirty.rows.insert(id.clone());
                known.report = Report::Record { record: Box::new(record), detail, heartbeat, stale };
                return Some(FileState::InUse { id, deadline });
            }
        }
        match process::writer_of(&record, heartbeat) {
            Writer::Alive(process) => {
                // Until now it may have been listed as a Pi without the extension.
                facts.remove(&derived_id(&process));
                let report = Report::Record { record: Box::new(record), detail, heartbeat, stale };
                facts.insert(id.clone(), InstanceFacts { process, ancestors: process.ancestors(), report });
                facts.dirty.needs_poll = true;
                Some(FileState::InUse { id, deadline })
            }
            Writer::Elsewhere if !stale => {
                let cause = "is from a process on another machine, or in a pid namespace that is hidden from here";
                defer(ProblemKind::Unlocated, cause)
            }
            Writer::Elsewhere | Writer::Gone => {
                self.registry.remove(name);
                None
            }
        }
    }

    /// Combines a file's record with what its writer has reported.
    fn with_reported(&mut self, file: Record, facts: &Facts) -> ReportState {
        let early = self.early_reports.remove(&file.id).map(|(report, _)| report);
        let known = early.or_else(|| match &facts.instances.get(&file.id)?.report {
            Report::Record { record, detail, .. } => {
                Some(ReportState { record: (**record).clone(), detail: detail.clone() })
            }
            Report::NoRecord { .. } => None,
        });
        match known.filter(|known| has_same_writer(&known.record, &file)) {
            Some(known) => reports::merge_file(known, file),
            None => ReportState { record: file, detail: None },
        }
    }

    fn remove_instance(&mut self, id: &InstanceId, facts: &mut Facts) {
        if let Some(instance) = facts.remove(id) {
            self.exiting.insert(instance.process.pid, self.clock.now());
        }
    }

    fn check_heartbeats(&mut self, names: Vec<OsString>, facts: &mut Facts) {
        for name in names {
            let is_in_use = self.files.get(&name).and_then(KnownFile::instance).is_some();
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
        // A record that is late may be that of a Pi which has been suspended.
        if process.suspended || *deadline <= self.clock.now() + TICK {
            *process = process.reread().unwrap_or(*process);
        }
        *stale = !process.suspended && (*stale || self.clock.has_passed(*deadline));

        if before != (*stale, process.suspended) {
            facts.dirty.rows.insert(id.clone());
        }
    }
}

impl KnownFile {
    fn instance(&self) -> Option<&InstanceId> {
        match &self.state {
            FileState::InUse { id, .. } => Some(id),
            FileState::Deferred(_) | FileState::Invalid(_) => None,
        }
    }

    fn problem(&self) -> Option<Problem> {
        match &self.state {
            FileState::InUse { .. } => None,
            FileState::Deferred(problem) | FileState::Invalid(problem) => Some(problem.clone()),
        }
    }
}

fn has_same_writer(old: &Record, new: &Record) -> bool {
    old.pid == new.pid && old.tmux == new.tmux && old.parent == new.parent
}
