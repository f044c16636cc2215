//! Which runs a person should read. Pure.

use pictl_protocol::instance::Instance;
use pictl_protocol::status::{LastRun, Outcome, Reason, Status};
use pictl_protocol::time::Timestamp;

/// Whether a person should read the result of `run`, which has just ended. Whoever interrupted a run knows of it.
pub fn is_to_be_read(row: &Instance, run: LastRun) -> bool {
    row.is_for_a_person() && run.outcome != Outcome::Aborted && !prompted_after(row, run.ended_at)
}

/// Whether a run is under way that began at or after `moment`.
pub fn prompted_after(row: &Instance, moment: Timestamp) -> bool {
    let runs = row.status == Status::Running && row.reason != Some(Reason::Compacting);
    runs && row.status_since.is_none_or(|since| since >= moment)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(status: Status, reason: Option<Reason>, since: u64) -> Instance {
        Instance { status, reason, status_since: Some(Timestamp(since)), ..Instance::unknown("a".into(), 1) }
    }

    #[test]
    fn a_run_that_the_next_has_already_followed_is_not_unread() {
        let run = LastRun { n: 1, outcome: Outcome::Completed, started_at: None, ended_at: Timestamp(5) };
        assert!(!is_to_be_read(&row(Status::Running, Some(Reason::Tool), 6), run));
        assert!(is_to_be_read(&row(Status::Running, Some(Reason::Compacting), 6), run));
        assert!(!is_to_be_read(&Instance { parent: Some("p".into()), ..row(Status::Finished, None, 5) }, run));
    }
}
