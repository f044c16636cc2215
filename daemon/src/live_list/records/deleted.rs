//! Keeps the row of an agent whose record someone else has deleted. Otherwise its session would seem free.

use std::ffi::{OsStr, OsString};

use pictl_protocol::ids::InstanceId;

use super::Records;
use super::files::{FileState, KnownFile};
use crate::live_list::facts::{Facts, InstanceFacts, Report};

impl Records {
    pub fn on_linked(&mut self, id: &InstanceId) {
        self.linked.insert(id.clone());
    }

    /// A plugin that takes its own record away also hangs up, and the row then goes.
    pub fn on_unlinked(&mut self, id: &InstanceId, facts: &mut Facts) {
        self.linked.remove(id);
        let is_kept = |file: &KnownFile| file.version.is_none() && file.instance() == Some(id);
        let kept: Option<OsString> = self.files.iter().find(|(_, file)| is_kept(file)).map(|(name, _)| name.clone());
        if let Some(name) = kept {
            self.load_record(&name, facts);
        }
    }

    /// Whether a file that has gone will be back with its plugin's next heartbeat. If that is late, the row is stale.
    pub(super) fn keep_until_written_again(&mut self, name: &OsStr, facts: &mut Facts) -> bool {
        let Some(KnownFile { version, state: FileState::InUse { id, deadline } }) = self.files.get_mut(name) else {
            return false;
        };
        let Some(InstanceFacts { report: Report::Record { record, stale, .. }, .. }) = facts.instances.get_mut(id)
        else {
            return false;
        };
        if !self.linked.contains(id) || record.exit.is_some() {
            return false;
        }
        *version = None;
        *stale |= self.clock.has_passed(*deadline);
        facts.dirty.rows.insert(id.clone());
        true
    }
}
