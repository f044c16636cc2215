//! Turns the files in `live/` into facts: follows each record from first sight to its process's exit.

mod deadlines;
mod deleted;
mod files;
mod reports;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use pictl_os::process::{self, Writer};
use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::methods::instances::ReportState;
use pictl_protocol::problem::{Problem, ProblemKind};
use pictl_protocol::record::{Record, STALE_AFTER};
use pictl_protocol::time::Timestamp;
use tokio::time::Instant;

use self::files::{FileState, KnownFile};
pub use self::reports::tidy_detail;
use super::facts::{Facts, InstanceFacts, Report, derived_id};
use super::heartbeat::HeartbeatClock;
use crate::clock::Moment;
use crate::problems::Problems;
use crate::sources::registry::{Fault, RecordFile, Registry, Version};

/// As a Pi exits, its process outlives its record by a moment. It must not be taken for a Pi without the extension.
const EXITING_FOR: Duration = Duration::from_secs(3);
const MAX_EARLY_REPORTS: usize = 256;

pub struct Records {
    registry: Registry,
    /// Where the record of a process that has ended goes.
    ended: PathBuf,
    problems: Rc<Problems>,
    clock: HeartbeatClock,
    /// Each file in `live/`, by name.
    files: HashMap<OsString, KnownFile>,
    /// The directory's version when `files` last agreed with all of it.
    listed_version: Option<Version>,
    /// Why the directory could not be read the last time.
    list_fault: Option<Fault>,
    /// The processes whose record has just gone, and when it went.
    exiting: HashMap<Pid, Instant>,
    /// The instances whose plugin is connected.
    linked: HashSet<InstanceId>,
    /// The reports whose file has yet to appear, and when they came.
    early_reports: HashMap<InstanceId, (ReportState, Instant)>,
}

impl Records {
    pub fn new(registry: Registry, ended: PathBuf, problems: &Rc<Problems>, now: Moment) -> Self {
        Self {
            registry,
            ended,
            problems: problems.clone(),
            clock: HeartbeatClock::new(now),
            files: HashMap::new(),
            listed_version: None,
            list_fault: None,
            exiting: HashMap::new(),
            linked: HashSet::new(),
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
        self.listed_version = None;
        for file in self.files.values_mut() {
            file.version = None;
        }
        self.load_changed(facts);
    }

    /// Reads only the records that are new, replaced or gone.
    pub fn load_changed(&mut self, facts: &mut Facts) {
        let version = self.registry.version();
        if version.is_some() && version == self.listed_version {
            return;
        }
        self.listed_version = version;
        let listed = self.list();
        let is_known = |name: &OsString, version| self.files.get(name).is_some_and(|file| file.has_version(version));
        let written = listed.iter().filter(|&(name, &version)| !is_known(name, version)).map(|(name, _)| name);
        let gone = self.files.keys().filter(|name| !listed.contains_key(*name));
        let changed: Vec<OsString> = written.chain(gone).cloned().collect();
        for name in changed {
            self.load_record(&name, facts);
        }
    }

    /// Reads one file, or finds that it has gone.
    pub fn load_record(&mut self, name: &OsStr, facts: &mut Facts) {
        let read = self.registry.read(name);
        if read.is_none() && self.keep_until_written_again(name, facts) {
            return;
        }
        let id_before = self.files.remove(name).and_then(|file| file.instance().cloned());
        let file = read.and_then(|RecordFile { version, heartbeat, record }| {
            let state = match record {
                Ok(record) => self.apply_record(name, record, heartbeat, id_before.as_ref(), facts)?,
                Err(fault) if fault.problem.kind == ProblemKind::Failed => {
                    self.apply_failure(fault, id_before.as_ref(), facts)
                }
                Err(fault) => FileState::Invalid(fault.problem),
            };
            Some(KnownFile { version, state })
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

    /// Why some agent may have no row, if the daemon is out of descriptors.
    pub fn shortage(&self) -> Option<&Problem> {
        let never_read = self.files.values().filter_map(|file| match &file.state {
            FileState::Unreadable { id: None, fault } => Some(fault),
            _ => None,
        });
        self.list_fault.iter().chain(never_read).find(|fault| fault.is_shortage).map(|fault| &fault.problem)
    }

    /// Takes a record that came over the socket. It is no heartbeat, and makes no row by itself.
    pub fn apply_report(&mut self, ReportState { record, detail }: ReportState, facts: &mut Facts) {
        let id = record.id.clone();
        let detail = detail.as_deref().and_then(tidy_detail);
        let known = facts.instances.get_mut(&id).map(|instance| &mut instance.report);
        match known {
            Some(Report::Record { record: old, .. }) if old.rev > record.rev => {}
            Some(Report::Record { record: old, detail: old_detail, .. }) if has_same_writer(old, &record) => {
                facts.dirty.index |= old.session_file != record.session_file || old.checkout != record.checkout;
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

    /// Notes that these instances' processes have ended, perhaps without removing their records.
    pub fn on_exits(&mut self, ids: &HashSet<InstanceId>, facts: &mut Facts) {
        for id in ids {
            self.remove_instance(id, facts);
        }
        for (name, _) in self.files.extract_if(|_, file| file.instance().is_some_and(|id| ids.contains(id))) {
            self.registry.retire(&name, &self.ended);
        }
    }

    /// Each record's version, by name. If the directory cannot be read, only the known ones are looked at.
    fn list(&mut self) -> HashMap<OsString, Option<Version>> {
        self.list_fault = None;
        let listed = self.registry.list().unwrap_or_else(|fault| {
            self.list_fault = Some(fault);
            self.listed_version = None;
            self.files.keys().map(|name| (name.clone(), self.registry.version_of(name))).collect()
        });
        self.problems.set("registry", self.list_fault.as_ref().map(|fault| fault.problem.clone()));
        listed
    }

    /// The status that is known may be an old one, but the agent is still there.
    fn apply_failure(&mut self, fault: Fault, id: Option<&InstanceId>, facts: &mut Facts) -> FileState {
        self.listed_version = None;
        if let Some(id) = id
            && let Some(InstanceFacts { report: Report::Record { stale, .. }, .. }) = facts.instances.get_mut(id)
        {
            *stale = true;
            facts.dirty.rows.insert(id.clone());
        }
        FileState::Unreadable { id: id.cloned(), fault }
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
                facts.dirty.index |= old.session_file != record.session_file || old.checkout != record.checkout;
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
            Writer::Unknown => {
                let cause = "is from a process that cannot be looked up for now, for lack of descriptors";
                let fault =
                    Fault { problem: self.registry.problem(name, ProblemKind::Failed, cause), is_shortage: true };
                Some(self.apply_failure(fault, id_before, facts))
            }
            Writer::Elsewhere if !stale => {
                let cause = "is from a process on another machine, or in a pid namespace that is hidden from here";
                defer(ProblemKind::Unlocated, cause)
            }
            // It may only have lost its way to this disk, so the history is not told.
            Writer::Elsewhere => {
                self.registry.remove(name);
                None
            }
            Writer::Gone => {
                self.registry.retire(name, &self.ended);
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
}

fn has_same_writer(old: &Record, new: &Record) -> bool {
    old.pid == new.pid && old.tmux == new.tmux && old.parent == new.parent
}
