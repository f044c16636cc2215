//! What a changed row means for a person. Pure.

use std::collections::HashMap;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::record::Mode;
use pictl_protocol::status::{LastRun, Outcome, Reason, Status};
use pictl_protocol::time::Timestamp;

/// The end of a run that someone should read.
#[derive(Debug, PartialEq, Eq)]
pub struct Ending {
    pub at: Timestamp,
    /// `None` for an interrupted run, which is no news to whoever interrupted it.
    pub need: Option<Attention>,
}

/// A child's result goes to its parent, and that of `pi -p` to whatever ran it.
pub fn ending(row: &Instance, new_run: Option<LastRun>) -> Option<Ending> {
    let is_for_a_person = row.parent.is_none() && !matches!(row.mode, Some(Mode::Print | Mode::Json));
    let run = new_run.filter(|run| is_for_a_person && !prompted_after(row, run.ended_at))?;
    let need = match run.outcome {
        Outcome::Error => Some(Attention::Error),
        Outcome::Aborted => None,
        Outcome::Completed | Outcome::Other => Some(Attention::Result),
    };
    Some(Ending { at: run.ended_at, need })
}

/// Whether a run is under way that began at or after `moment`.
pub fn prompted_after(row: &Instance, moment: Timestamp) -> bool {
    let runs = row.status == Status::Running && row.reason != Some(Reason::Compacting);
    runs && row.status_since.is_none_or(|since| since >= moment)
}

/// The open dialogs, each known by when it opened.
#[derive(Default)]
pub struct Dialogs(HashMap<InstanceId, Option<Timestamp>>);

impl Dialogs {
    /// True once for each dialog.
    pub fn has_opened(&mut self, row: &Instance) -> bool {
        match row.reason {
            Some(Reason::Dialog) => self.0.insert(row.id.clone(), row.status_since) != Some(row.status_since),
            // The dialog is still there behind these, and is not news when it shows again.
            Some(Reason::Stale | Reason::Suspended) => false,
            _ => {
                self.0.remove(&row.id);
                false
            }
        }
    }

    pub fn forget(&mut self, gone: &[InstanceId]) {
        self.0.retain(|id, _| !gone.contains(id));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(status: Status, reason: Option<Reason>, since: u64) -> Instance {
        Instance { status, reason, status_since: Some(Timestamp(since)), ..Instance::unknown("a".into(), 1) }
    }

    #[test]
    fn a_dialog_is_news_once_even_across_staleness() {
        let dialog = |since| row(Status::Waiting, Some(Reason::Dialog), since);
        let seen = [dialog(1), dialog(1), row(Status::Unknown, Some(Reason::Stale), 2), dialog(1), dialog(3)];
        let mut dialogs = Dialogs::default();
        assert_eq!(seen.map(|row| dialogs.has_opened(&row)), [true, false, false, false, true]);
    }

    #[test]
    fn a_run_that_the_next_has_already_followed_is_not_unread() {
        let run = Some(LastRun { n: 1, outcome: Outcome::Completed, started_at: None, ended_at: Timestamp(5) });
        let unread = Some(Ending { at: Timestamp(5), need: Some(Attention::Result) });
        assert_eq!(ending(&row(Status::Running, Some(Reason::Tool), 6), run), None);
        assert_eq!(ending(&row(Status::Running, Some(Reason::Compacting), 6), run), unread);
        assert_eq!(ending(&Instance { parent: Some("p".into()), ..row(Status::Finished, None, 5) }, run), None);
    }
}
