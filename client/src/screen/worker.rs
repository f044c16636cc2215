//! Threads that wait for the daemon, so that keys never do.

use std::sync::mpsc::{self, Sender};
use std::thread;

use pictl_protocol::home::Home;
use pictl_protocol::rpc::{Error, ErrorKind, Method};

use crate::daemon::Daemon;

/// Which of the waiting jobs a worker runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backlog {
    RunAll,
    /// A job that another has followed is dropped.
    RunLatest,
}

/// Starts a thread that runs what is sent to it, and sends on each result.
pub fn start<T: Send + 'static, M: Send + 'static>(
    results: &Sender<M>,
    backlog: Backlog,
    run: impl Fn(T) -> M + Send + 'static,
) -> Sender<T> {
    let (sender, jobs) = mpsc::channel::<T>();
    let results = results.clone();
    thread::spawn(move || {
        while let Ok(next) = jobs.recv() {
            let job = if backlog == Backlog::RunLatest { jobs.try_iter().last().unwrap_or(next) } else { next };
            let _ = results.send(run(job));
        }
    });
    sender
}

pub fn call<M: Method>(request: &M) -> Result<M::Output, Error> {
    connect()?.call_slow(request)
}

/// Starts no daemon: whether to is the subscription's to decide.
pub fn connect() -> Result<Daemon, Error> {
    let daemon = Home::from_env().ok().and_then(|home| Daemon::if_running(&home).ok()?);
    daemon.ok_or_else(|| Error::new(ErrorKind::Disconnected, "the daemon is not running"))
}
