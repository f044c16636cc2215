//! Awaiting conditions.

use std::fmt::Display;
use std::thread;
use std::time::{Duration, Instant};

/// Generous, because it is only ever spent by a failing test.
pub const DEADLINE: Duration = Duration::from_secs(60);

const MAX_PAUSE: Duration = Duration::from_millis(100);

/// Repeats `attempt` until it succeeds. Its error says what it saw instead.
#[track_caller]
pub fn eventually<T, E: Display>(what: &str, attempt: impl FnMut() -> Result<T, E>) -> T {
    eventually_within(DEADLINE, what, attempt)
}

#[track_caller]
pub(super) fn eventually_within<T, E: Display>(
    deadline: Duration,
    what: &str,
    mut attempt: impl FnMut() -> Result<T, E>,
) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(seen) if start.elapsed() > deadline => panic!("gave up waiting for {what}; last saw:\n{seen:#}"),
            Err(_) => thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(1), MAX_PAUSE)),
        }
    }
}

/// Repeats `observe` until its result passes `accept`, and returns that.
#[track_caller]
pub fn wait_until<T: std::fmt::Debug>(what: &str, mut observe: impl FnMut() -> T, accept: impl Fn(&T) -> bool) -> T {
    eventually(what, || {
        let seen = observe();
        if accept(&seen) { Ok(seen) } else { Err(format!("{seen:#?}")) }
    })
}
