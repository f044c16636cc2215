//! The daemon's two clocks. Pure code takes a [`Moment`] as an argument, and reads neither.

#[cfg(feature = "test-clock")]
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use pictl_protocol::time::Timestamp;
use tokio::time::Instant;

#[cfg(feature = "test-clock")]
static WALL_OFFSET_MS: AtomicI64 = AtomicI64::new(0);

/// One reading of both clocks.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// The clock of timers, which never steps.
    pub steady: Instant,
    /// The clock of files and records, which the user or the network may set.
    pub wall: Timestamp,
}

impl Moment {
    pub fn now() -> Self {
        let wall = Timestamp::now();
        #[cfg(feature = "test-clock")]
        let wall = Timestamp(wall.0.saturating_add_signed(WALL_OFFSET_MS.load(Relaxed)));
        Self { steady: Instant::now(), wall }
    }

    /// This moment after each clock has moved by so many seconds.
    #[cfg(test)]
    pub fn later(self, steady_s: u64, wall_s: i64) -> Self {
        let wall = Timestamp(self.wall.0.saturating_add_signed(wall_s * 1000));
        Self { steady: self.steady + std::time::Duration::from_secs(steady_s), wall }
    }
}

/// Moves both clocks. Every timer that is then due fires.
#[cfg(feature = "test-clock")]
pub fn advance(steady: std::time::Duration, wall_ms: i64) {
    use futures_util::FutureExt;

    WALL_OFFSET_MS.fetch_add(wall_ms, Relaxed);
    // tokio moves its clock only while that is paused, and does so at the first poll.
    tokio::time::pause();
    tokio::time::advance(steady).now_or_never();
    tokio::time::resume();
}
