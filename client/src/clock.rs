//! How the client waits. In the build that the end-to-end tests run, they can make a [`Stopwatch`] go on.

use std::time::{Duration, Instant};

/// How long tmux may take over a question that the command can do without.
pub const TMUX_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a tmux server may take that is starting, and runs the user's configuration, plugins and all.
pub const TMUX_START_TIMEOUT: Duration = Duration::from_secs(20);

const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

pub struct Stopwatch {
    now: fn() -> Instant,
    started: Instant,
    really_started: Instant,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { now, started: now(), really_started: Instant::now() }
    }

    /// A stopwatch that no test can move, for what is awaited in the middle of another wait.
    pub fn real() -> Self {
        Self { now: Instant::now, started: Instant::now(), really_started: Instant::now() }
    }

    pub fn elapsed(&self) -> Duration {
        (self.now)().saturating_duration_since(self.started)
    }

    /// Sleeps between two looks at what is awaited. A short wait then ends promptly, and a long one costs little.
    pub fn pause(&self) {
        std::thread::sleep((self.really_started.elapsed() / 20).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }

    /// Repeats `look` until it finds something or fails. Returns `None` once `timeout` has passed.
    pub fn poll<T>(
        &self,
        timeout: Duration,
        mut look: impl FnMut() -> anyhow::Result<Option<T>>,
    ) -> anyhow::Result<Option<T>> {
        loop {
            let found = look()?;
            if found.is_some() || self.elapsed() > timeout {
                return Ok(found);
            }
            self.pause();
        }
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
