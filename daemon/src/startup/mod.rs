//! Becoming the one daemon of a home.

#![expect(clippy::disallowed_methods, reason = "these paths are in the home")]

mod logging;
mod serving;

use std::fs::{File, TryLockError};
use std::time::Duration;

use anyhow::Context;
pub use logging::log_to;
use pictl_os::FileId;
use pictl_protocol::home::Home;
use rustix::fs::Mode;
use rustix::process::{self, Resource, Rlimit};
pub use serving::Serving;

/// A kernel lock on the home directory itself: there is no lock file to go stale or be deleted.
pub struct HomeLock(File);

impl HomeLock {
    /// `None` if another daemon has it.
    pub fn acquire(home: &Home) -> anyhow::Result<Option<Self>> {
        let root = home.root().display();
        let directory = File::open(home.root()).with_context(|| format!("cannot open {root}"))?;
        // A client takes the lock for an instant to see whether a daemon has it.
        let attempt = directory.try_lock().or_else(|_| {
            std::thread::sleep(Duration::from_millis(50));
            directory.try_lock()
        });
        match attempt {
            Ok(()) => Ok(Some(Self(directory))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {root}; set PICTL_HOME to a local directory"))
            }
        }
    }

    /// False once the home's path leads to another directory, or to none.
    pub fn still_guards(&self, home: &Home) -> bool {
        self.0.metadata().is_ok_and(|locked| FileId::at(home.root()) == Some(FileId::of(&locked)))
    }
}

/// Whether `pictl daemon stop` still holds.
pub fn was_stopped(home: &Home) -> bool {
    home.stopped_marker().exists()
}

/// Makes every new file private, and allows a descriptor for each agent and each client.
pub fn configure_process(detached: bool) {
    process::umask(Mode::RWXG | Mode::RWXO);
    pictl_os::memory::keep_little();
    if detached {
        // Fails only for a group leader, which a shell has already set apart.
        let _ = process::setsid();
    }
    let limit = process::getrlimit(Resource::Nofile);
    // macOS reports no hard limit, but refuses more than 10,240.
    for wanted in [65_536, 10_240] {
        let raised = Some(limit.maximum.unwrap_or(wanted).min(wanted));
        if process::setrlimit(Resource::Nofile, Rlimit { current: raised, ..limit }).is_ok() {
            break;
        }
    }
}
