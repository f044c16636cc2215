//! Measures a wait. In the build that the end-to-end tests run, they can make time pass.

use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_millis(4);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

pub struct Stopwatch {
    started: Instant,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { started: now() }
    }

    pub fn elapsed(&self) -> Duration {
        now().saturating_duration_since(self.started)
    }

    /// Sleeps between two looks at what is awaited. A short wait then ends promptly, and a long one costs little.
    pub fn pause(&self) {
        std::thread::sleep((self.elapsed() / 20).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}

#[cfg(not(feature = "test-clock"))]
fn now() -> Instant {
    Instant::now()
}

/// `$PICTL_TEST_CLOCK` names a file that holds how many milliseconds the test has added so far, or `stopped`.
#[cfg(feature = "test-clock")]
fn now() -> Instant {
    static FIRST_READING: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    let setting = std::env::var_os("PICTL_TEST_CLOCK").and_then(|file| std::fs::read_to_string(file).ok());
    match setting.unwrap_or_default().as_str() {
        "stopped" => *FIRST_READING,
        added_ms => Instant::now() + Duration::from_millis(added_ms.parse().unwrap_or(0)),
    }
}
