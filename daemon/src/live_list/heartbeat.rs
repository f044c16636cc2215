//! When a record goes stale. Pure: the time is passed in.

use std::time::Duration;

use pictl_protocol::record::STALE_AFTER;
use pictl_protocol::time::Timestamp;
use tokio::time::Instant;

use crate::clock::Moment;

/// How often the daemon wakes, and so how often a late record is looked at.
pub const TICK: Duration = Duration::from_secs(2);

/// Notices when time has jumped: a wake from sleep, a stopped daemon, or a clock step.
///
/// The agents could not beat meanwhile either, so every record then gets its full time again.
pub struct HeartbeatClock {
    last: Moment,
    /// No record turns stale before this.
    grace_until: Instant,
}

impl HeartbeatClock {
    pub fn new(now: Moment) -> Self {
        Self { last: now, grace_until: now.steady }
    }

    /// To be called at least once a [`TICK`].
    pub fn advance(&mut self, now: Moment) {
        let passed = now.steady.saturating_duration_since(self.last.steady);
        let expected_wall = self.last.wall + passed;
        let has_slept = passed > 2 * TICK;
        let has_stepped = Duration::from_millis(now.wall.0.abs_diff(expected_wall.0)) > TICK;
        if has_slept || has_stepped {
            self.grace_until = now.steady + STALE_AFTER;
        }
        self.last = now;
    }

    pub fn now(&self) -> Instant {
        self.last.steady
    }

    /// When a record whose mtime has just been seen to be `touched` goes stale.
    pub fn deadline_for(&self, touched: Timestamp) -> Instant {
        self.last.steady + STALE_AFTER.saturating_sub(self.last.wall.since(touched))
    }

    /// `deadline`, put off by any grace.
    pub fn with_grace(&self, deadline: Instant) -> Instant {
        deadline.max(self.grace_until)
    }

    pub fn has_passed(&self, deadline: Instant) -> bool {
        self.with_grace(deadline) <= self.last.steady
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: i64 = 3600;

    /// How long after a jump a record that was touched just before it goes stale.
    fn seconds_until_stale(steady_s: u64, wall_s: i64) -> u64 {
        let start = Moment::now();
        let mut clock = HeartbeatClock::new(start);
        let jumped = start.later(steady_s, wall_s);
        clock.advance(jumped);
        let deadline = clock.deadline_for(start.wall);
        let stale_after = |&seconds: &u64| {
            clock.advance(jumped.later(seconds, seconds.cast_signed()));
            clock.has_passed(deadline)
        };
        (0..60).find(stale_after).unwrap()
    }

    #[test]
    fn a_record_is_stale_fifteen_seconds_after_its_heartbeat() {
        assert_eq!(seconds_until_stale(2, 2), 13);
    }

    #[test]
    fn any_jump_in_time_allows_a_fresh_fifteen_seconds() {
        assert_eq!(seconds_until_stale(1, HOUR), 15, "asleep, or stepped forward");
        assert_eq!(seconds_until_stale(1, -HOUR), 15, "stepped back");
        assert_eq!(seconds_until_stale(20, 20), 15, "stopped and continued");
    }
}
