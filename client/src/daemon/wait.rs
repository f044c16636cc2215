//! Waiting for Pis, to a deadline that holds whatever the daemon does.

use std::sync::Arc;
use std::time::Instant;

use pictl_protocol::filter::StatusPattern;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Get, Pending, WaitMany, WaitOutcome, Waited};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::time::Timestamp;

use crate::caller;
use crate::clock::Stopwatch;
use crate::daemon::{ANSWER_GRACE, Daemon};

pub struct Wait {
    pub until: Vec<StatusPattern>,
    /// The end of the process will do too.
    pub exited: bool,
    /// One of the targets will do.
    pub any: bool,
    pub deadline: Option<Instant>,
}

impl Wait {
    /// One entry for each Pi that is named. Returns `None` if the daemon did not find them in time.
    pub fn run(&self, targets: &[String]) -> anyhow::Result<Option<Vec<Waited>>> {
        let Some(mut daemon) = Daemon::connect_by(self.last_moment())? else { return Ok(None) };
        let mut found: Vec<Waited> = Vec::new();
        // One Pi that has gone must not keep the others' outcomes from being told.
        let may_have_exited = self.exited || targets.len() > 1;
        for target in targets {
            let Some(entry) = self.find(&mut daemon, target, may_have_exited)? else { return Ok(None) };
            if found.iter().all(|other| other.id != entry.id) {
                found.push(entry);
            }
        }
        // By id from here on: words such as "running" would stop matching.
        let request = || WaitMany {
            ids: found.iter().map(|entry| entry.id.clone()).collect(),
            until: self.until.clone(),
            exited: self.exited,
            any: self.any,
            timeout_ms: self.time_left_ms(),
        };
        let answer = daemon.repeat_across_restarts::<WaitMany, _>(request, self.last_moment())?;
        let Some(answer) = answer else { return Ok(Some(found)) };
        let with_last_row =
            |(entry, first): (Waited, Waited)| Waited { instance: entry.instance.or(first.instance), ..entry };
        Ok(Some(answer.into_iter().zip(found).map(with_last_row).collect()))
    }

    /// The entry that stands if the daemon says no more.
    fn find(&self, daemon: &mut Daemon, target: &str, may_have_exited: bool) -> Result<Option<Waited>, Error> {
        let request = Get { target: caller::target(target), recount: false };
        let unanswered = |id: InstanceId, instance: Option<Arc<Instance>>| {
            Some(Waited { id, outcome: WaitOutcome::Waiting, waiting_on: Some(Pending::NoAnswer), instance })
        };
        let waiting = Stopwatch::real();
        loop {
            match daemon.call_across_restarts(&request, self.last_moment()) {
                // Its id changes when it loads the extension.
                Ok(Some(row)) if self.is_loading(&row) => waiting.pause(),
                Ok(Some(row)) => return Ok(unanswered(row.id.clone(), Some(row))),
                Ok(None) => return Ok(None),
                // Any other word than a whole id may be a typing error.
                Err(error) if error.kind() == ErrorKind::NotFound && may_have_exited && is_whole_id(target) => {
                    return Ok(unanswered(target.into(), None));
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn is_loading(&self, row: &Instance) -> bool {
        let is_wanted = self.until.iter().any(|pattern| pattern.matches(row));
        let is_local = row.host.is_none();
        row.may_be_loading(Timestamp::now()) && is_local && !is_wanted && self.time_left_ms() != Some(0)
    }

    fn time_left_ms(&self) -> Option<u64> {
        let time_left = self.deadline?.saturating_duration_since(Instant::now());
        Some(time_left.as_millis().try_into().unwrap_or(u64::MAX))
    }

    /// The daemon keeps the deadline itself, and then says what was waited on.
    fn last_moment(&self) -> Option<Instant> {
        self.deadline.map(|deadline| deadline + ANSWER_GRACE)
    }
}

/// Whether the target is a UUID, as the extension's ids are, with or without a host's name before it.
fn is_whole_id(target: &str) -> bool {
    let id = target.rsplit(':').next().unwrap_or_default();
    let is_hexadecimal = id.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    is_hexadecimal && id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}
