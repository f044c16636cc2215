//! Moving the clocks of the programs under test, so that no test waits out a deadline.
//!
//! | whose clock | from                       | how it is moved                                     |
//! |-------------|----------------------------|-----------------------------------------------------|
//! | the daemon  | [`Sandbox::daemon_clock`]  | `test.advance_clock`, of the feature `test-clock`   |
//! | a Pi        | [`Sandbox::pi_clock`]      | the same method, of `tests/fixtures/clock.ts`       |
//! | `pictl`     | [`Sandbox::client_clock`]  | a file, which the feature `test-clock` reads        |
//! | a file      | [`backdate`]               | its mtime, which for a record is its heartbeat      |
//!
//! Real time passes too. To show that something does not happen, advance the clock, and then await
//! a sign that the program has dealt with the time that passed.

use std::cell::Cell;
use std::fmt::Debug;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use super::wait::{DEADLINE, eventually_within};
use super::{Sandbox, Socket, eventually};

const METHOD: &str = "test.advance_clock";

/// The daemon takes a move of over two seconds for a sleep or for a clock that was set.
const STEP: Duration = Duration::from_secs(1);

/// One program's clock.
pub struct Clock {
    sandbox: Sandbox,
    program: Program,
    made: Instant,
    added: Cell<Duration>,
}

enum Program {
    Daemon,
    Pi { pid: u32 },
    Client,
}

pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

impl Sandbox {
    /// The clock of whichever daemon is running when it is moved.
    pub fn daemon_clock(&self) -> Clock {
        Clock::new(self, Program::Daemon)
    }

    /// The clock of a Pi that was started `with_clock`.
    pub fn pi_clock(&self, pid: u32) -> Clock {
        Clock::new(self, Program::Pi { pid })
    }

    /// The clock by which `pictl restore` waits.
    pub fn client_clock(&self) -> Clock {
        Clock::new(self, Program::Client)
    }

    /// Ages the daemon's last answer from tmux, so that the next list asks tmux and the kernel again.
    pub fn expire_last_poll(&self) {
        self.daemon_clock().advance(seconds(2));
    }

    /// No wait of `pictl restore` runs out from now on, so whatever it then does needs none.
    pub fn stop_client_clock(&self) {
        self.write(self.client_clock_file(), "stopped");
    }

    pub(super) fn client_clock_file(&self) -> PathBuf {
        self.path("client-clock")
    }
}

impl Clock {
    fn new(sandbox: &Sandbox, program: Program) -> Self {
        Self { sandbox: sandbox.clone(), program, made: Instant::now(), added: Cell::default() }
    }

    /// Lets time pass for the program's timers, a second at a time.
    ///
    /// Its wall clock stays real, and so goes on agreeing with the times of files and of other programs.
    #[track_caller]
    pub fn advance(&self, duration: Duration) {
        let mut left = duration;
        while !left.is_zero() {
            let step = left.min(STEP);
            self.move_by(step, 0);
            left -= step;
        }
    }

    /// Advances by at most `limit`, until what `observe` returns passes `accept`, and returns that.
    ///
    /// This is for a timer that may not have been set yet. The added time counts towards the [`DEADLINE`].
    #[track_caller]
    pub fn advance_until<T: Debug>(
        &self,
        what: &str,
        limit: Duration,
        mut observe: impl FnMut() -> T,
        accept: impl Fn(&T) -> bool,
    ) -> T {
        let mut added = Duration::ZERO;
        eventually_within(DEADLINE - limit, what, || {
            let seen = observe();
            if accept(&seen) {
                return Ok(seen);
            }
            if added < limit {
                self.advance(STEP);
                added += STEP;
            }
            Err(format!("{seen:#?}"))
        })
    }

    /// Moves the timers and the wall clock at once, as after the machine has slept.
    #[track_caller]
    pub fn jump(&self, duration: Duration) {
        self.move_by(duration, duration.as_millis().try_into().unwrap());
    }

    /// Sets the wall clock forward or back. The timers do not notice.
    #[track_caller]
    pub fn shift_wall(&self, seconds: i64) {
        self.move_by(Duration::ZERO, seconds * 1000);
    }

    /// How much time, real and added, has passed since this was made.
    ///
    /// It shows that something did not come early, which a slow machine cannot make false.
    pub fn passed(&self) -> Duration {
        self.made.elapsed() + self.added.get()
    }

    #[track_caller]
    fn move_by(&self, steady: Duration, wall_ms: i64) {
        self.added.set(self.added.get() + steady);
        let params = json!({"steady_ms": steady.as_millis(), "wall_ms": wall_ms});
        match self.program {
            Program::Daemon => self.move_daemon(params),
            Program::Pi { pid } => self.move_pi(pid, params),
            Program::Client => self.move_client(steady),
        }
    }

    #[track_caller]
    fn move_daemon(&self, params: Value) {
        let mut daemon = eventually("a daemon to listen", || Socket::connect(&self.sandbox.socket_path()));
        daemon.call(METHOD, params);
        // The daemon must read its clocks after each step, or it would take several for one jump.
        // This request makes it do so. Unlike a list, it looks at no heartbeat and asks tmux nothing.
        daemon.call("sessions.list", json!({"cwd": self.sandbox.path("scratch")}));
    }

    #[track_caller]
    fn move_pi(&self, pid: u32, params: Value) {
        let socket = self.sandbox.path(format!("tmp/clock-{pid}.sock"));
        eventually("a Pi that was started with_clock", || Socket::connect(&socket)).call(METHOD, params);
    }

    fn move_client(&self, steady: Duration) {
        let file = self.sandbox.client_clock_file();
        let before_ms: u128 = fs::read_to_string(&file).map_or(0, |text| text.parse().unwrap());
        let total_ms = before_ms + steady.as_millis();
        let draft = self.sandbox.write(self.sandbox.unique_path("clock"), total_ms.to_string());
        fs::rename(draft, file).unwrap();
    }
}

/// Makes a file, or a folder and all in it, look last changed so long ago.
pub fn backdate(path: &Path, age: Duration) {
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        if !entry.path().is_symlink() {
            backdate(&entry.path(), age);
        }
    }
    File::open(path).unwrap().set_modified(SystemTime::now() - age).unwrap();
}
