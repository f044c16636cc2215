//! When a record stops vouching for its status. Pure: the time is passed in.

use std::time::{Duration, Instant};

use pictl_protocol::record::STALE_AFTER;
use pictl_protocol::time::Timestamp;

/// How often the daemon wakes, and so how often a late record is looked at.
pub const TICK: Duration = Duration::from_secs(2);

/// One reading of both clocks.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub steady: Instant,
    pub wall: Timestamp,
}

impl Moment {
    pub fn now() -> Self {
        Self { steady: Instant::now(), wall: Timestamp::now() }
    }
}

/// Notices when time has jumped: a wake from sleep, a stopped daemon, or a clock step.
pub struct Clock {
    last: Moment,
    /// No record turns stale before this.
    grace_until: Instant,
}

impl Clock {
    pub fn new(now: Moment) -> Self {
        Self { last: now, grace_until: now.steady }
    }

    /// To be called at least once a [`TICK`].
    pub fn advance(&mut self, now: Moment) {
        let passed = now.steady.saturating_duration_since(self.last.steady);
        let expected_wall = self.last.wall.0 + passed.as_millis() as u64;
        if passed > 2 * TICK || Duration::from_millis(now.wall.0.abs_diff(expected_wall)) > TICK {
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

    fn later(from: Moment, steady_s: u64, wall_s: i64) -> Moment {
        let wall = Timestamp(from.wall.0.saturating_add_signed(wall_s * 1000));
        Moment { steady: from.steady + Duration::from_secs(steady_s), wall }
    }

    /// How long after a jump a record that was touched just before it goes stale.
    fn seconds_until_stale(steady_s: u64, wall_s: i64) -> u64 {
        let start = Moment::now();
        let mut clock = Clock::new(start);
        let jumped = later(start, steady_s, wall_s);
        clock.advance(jumped);
        let deadline = clock.deadline_for(start.wall);
        let stale_after = |&seconds: &u64| {
            clock.advance(later(jumped, seconds, seconds.cast_signed()));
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
