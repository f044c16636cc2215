//! What a changed row means for a person. Pure.

use std::collections::HashMap;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::record::Mode;
use pictl_protocol::status::{LastRun, Outcome, Reason, Status};
use pictl_protocol::time::Timestamp;

/// Whether a person should read the result of `run`, which has just ended.
///
/// A child's result goes to its parent, and that of `pi -p` to whatever ran it.
pub fn is_to_be_read(row: &Instance, run: LastRun) -> bool {
    let is_for_a_person = row.parent.is_none() && !matches!(row.mode, Some(Mode::Print | Mode::Json));
    is_for_a_person && !prompted_after(row, run.ended_at)
}

/// What to notify of. Whoever interrupted a run knows of it already.
pub fn attention_for(run: LastRun) -> Option<Attention> {
    match run.outcome {
        Outcome::Error => Some(Attention::Error),
        Outcome::Aborted => None,
        Outcome::Completed | Outcome::Other => Some(Attention::Result),
    }
}

/// Whether a run is under way that began at or after `moment`.
pub fn prompted_after(row: &Instance, moment: Timestamp) -> bool {
    let runs = row.status == Status::Running && row.reason != Some(Reason::Compacting);
    runs && row.status_since.is_none_or(|since| since >= moment)
}

/// The open dialogs, each known by when it opened.
#[derive(Default)]
pub struct OpenDialogs(HashMap<InstanceId, Option<Timestamp>>);

impl OpenDialogs {
    /// True once for each dialog.
    pub fn has_opened(&mut self, row: &Instance) -> bool {
        match row.reason {
            Some(Reason::Dialog) => {
                let opened_before = self.0.insert(row.id.clone(), row.status_since);
                opened_before != Some(row.status_since)
            }
            // These only hide the dialog, so it is not a new one when it shows again.
            Some(Reason::Stale | Reason::Suspended) => false,
            _ => {
                self.0.remove(&row.id);
                false
            }
        }
    }

    pub fn forget(&mut self, id: &InstanceId) {
        self.0.remove(id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(status: Status, reason: Option<Reason>, since: u64) -> Instance {
        Instance { status, reason, status_since: Some(Timestamp(since)), ..Instance::unknown("a".into(), 1) }
    }

    #[test]
    fn a_dialog_opens_once_even_across_staleness() {
        let dialog = |since| row(Status::Waiting, Some(Reason::Dialog), since);
        let seen = [dialog(1), dialog(1), row(Status::Unknown, Some(Reason::Stale), 2), dialog(1), dialog(3)];
        let mut dialogs = OpenDialogs::default();
        assert_eq!(seen.map(|row| dialogs.has_opened(&row)), [true, false, false, false, true]);
    }

    #[test]
    fn a_run_that_the_next_has_already_followed_is_not_unread() {
        let run = LastRun { n: 1, outcome: Outcome::Completed, started_at: None, ended_at: Timestamp(5) };
        assert!(!is_to_be_read(&row(Status::Running, Some(Reason::Tool), 6), run));
        assert!(is_to_be_read(&row(Status::Running, Some(Reason::Compacting), 6), run));
        assert!(!is_to_be_read(&Instance { parent: Some("p".into()), ..row(Status::Finished, None, 5) }, run));
    }
}
