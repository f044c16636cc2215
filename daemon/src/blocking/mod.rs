//! Work that may block runs on another thread, so that the daemon keeps answering.
//!
//! | the work                                        | runs in          |
//! |-------------------------------------------------|------------------|
//! | uses the daemon's own files, or runs a program  | [`blocking`]     |
//! | reads a user's path, such as a session          | [`read_paths`]   |
//! | changes a user's path                           | [`change_paths`] |
//!
//! A user's path may be on a mount that hangs, and a call that hangs cannot be taken back. So such
//! a path is reached only through a [`Disk`], which the last two lend to a thread that they watch.
//! If a call hangs, that thread is left behind, and the path fails at once until the call returns.

mod calls;
mod faults;
mod job;
mod watch;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

pub use pictl_os::disk::Disk;
use pictl_protocol::rpc::{Error, ErrorKind};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

pub use self::faults::name_faulty_paths;
pub use self::watch::change_paths_here;

/// How much work may have begun within the last [`SLOT_HELD_FOR`], and not have ended.
static SLOTS: Semaphore = Semaphore::const_new(256);
/// Work that takes longer gives up its slot, so that it cannot keep other work from starting.
const SLOT_HELD_FOR: Duration = Duration::from_secs(3);
const SPAWN_AGAIN_AFTER: Duration = Duration::from_millis(100);

/// Runs `work` on a thread of its own. Once begun, it runs to its end even if nobody awaits it.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let slot = SLOTS.acquire().await;
    let (sender, mut receiver) = oneshot::channel();
    spawn_when_possible(move || drop(sender.send(work()))).await;
    let quick_result = timeout(SLOT_HELD_FOR, &mut receiver).await;
    drop(slot);
    let result = match quick_result {
        Ok(result) => result,
        Err(_) => receiver.await,
    };
    result.expect("only a panic ends the thread without a result")
}

/// Runs `work`, which must change nothing. Dropping the future makes the rest of its calls fail at once.
///
/// If a call hangs, `work` is run again and then gets an error for that path. If any call found the
/// daemon out of descriptors, the result is an error, because `work` may have missed something.
pub async fn read_paths<T: Send + 'static>(
    work: impl Fn(&Disk) -> Result<T, Error> + Send + Sync + 'static,
) -> Result<T, Error> {
    let dropped = CancellationToken::new();
    let _cancel_on_drop = dropped.clone().drop_guard();
    blocking(move || watch::read_until(&dropped, work)).await
}

/// The answer for work on a user's path that has failed, with all of its causes.
pub fn refusal(error: anyhow::Error) -> Error {
    Error::new(ErrorKind::Refused, format!("{error:#}"))
}

/// Runs `work` once. If a call hangs, the result is an error, and the rest of its calls fail.
pub async fn change_paths<T: Send + 'static>(
    work: impl FnOnce(&Disk) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    blocking(move || change_paths_here(work)).await
}

/// [`read_paths`] for work that is already off the daemon's thread.
pub fn read_paths_here<T: Send + 'static>(
    work: impl Fn(&Disk) -> Result<T, Error> + Send + Sync + 'static,
) -> Result<T, Error> {
    watch::read_until(&CancellationToken::new(), work)
}

/// The system refuses a thread while the user has too many processes. tokio's pool would panic then.
async fn spawn_when_possible(work: impl FnOnce() + Send + 'static) {
    let waiting = Arc::new(Mutex::new(Some(work)));
    loop {
        let waiting = waiting.clone();
        let run = move || {
            let work = lock(&waiting).take();
            work.map(|work| work())
        };
        match thread::Builder::new().spawn(run) {
            Ok(_) => return,
            Err(_) => sleep(SPAWN_AGAIN_AFTER).await,
        }
    }
}

/// No lock here guards anything that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
