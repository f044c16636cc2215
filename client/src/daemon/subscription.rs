//! A subscription that outlives the daemon's restarts.

use std::time::{Duration, Instant};

use anyhow::Context;
use pictl_protocol::home::Home;
use pictl_protocol::methods::instances::{Changed, Subscribe};
use pictl_protocol::rpc::{ErrorKind, Notification};
use serde_json::value::RawValue;

use super::deadline::{OnSilence, run_until};
use super::{CALL_TIMEOUT, Daemon, lifecycle};

const MAX_RETRY: Duration = Duration::from_secs(2);

/// An update's JSON is as the daemon sent it, so that `watch --json` passes on the keys of a later release too.
pub enum Update {
    /// A `Snapshot`, which replaces all that came before.
    Snapshot(Box<RawValue>),
    /// A `Changed`.
    Changed(Box<RawValue>),
    /// The daemon is gone, for this reason, until the next snapshot.
    Lost(String),
}

/// Passes on each update until `handle` fails. A daemon that was stopped on purpose is waited for, not started.
pub fn follow(request: &Subscribe, mut handle: impl FnMut(Update) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let home = Home::from_env()?;
    let mut daemon = Daemon::connect()?;
    // Only a person who is looking is worth waking the daemon for.
    let on_silence = if request.live { OnSilence::Fail } else { OnSilence::Wait };
    loop {
        let mut next =
            daemon.call_and_read(request, Some(CALL_TIMEOUT), |answer| answer.result()).map(Update::Snapshot);
        let cause = loop {
            match next {
                Ok(update) => handle(update)?,
                Err(cause) => break cause,
            }
            next = next_change(&mut daemon, on_silence);
        };
        let is_silent = cause.kind() == ErrorKind::Timeout;
        let stopped = "the daemon was stopped; any pictl command starts it again";
        handle(Update::Lost(if home.stopped_marker().exists() { stopped.into() } else { cause.message }))?;
        if is_silent {
            // New connections would only pile up. This one is answered, or closed, when that changes.
            daemon.limit(None, OnSilence::Wait);
            let _ = daemon.read_line();
        }
        daemon = reconnect(&home, None).context("the daemon did not come back")?;
    }
}

fn next_change(daemon: &mut Daemon, on_silence: OnSilence) -> Result<Update, pictl_protocol::rpc::Error> {
    loop {
        let notification = daemon.next_notification(on_silence)?;
        if notification.method == Changed::NAME {
            return Ok(Update::Changed(notification.params));
        }
    }
}

/// Waits for a daemon, until the deadline if there is one.
pub fn reconnect(home: &Home, deadline: Option<Instant>) -> Option<Daemon> {
    let home = home.clone();
    run_until(deadline, move || retry_connecting(&home, deadline)).flatten()
}

fn retry_connecting(home: &Home, deadline: Option<Instant>) -> Option<Daemon> {
    let mut pause = Duration::from_millis(100);
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        std::thread::sleep(pause);
        pause = MAX_RETRY.min(pause * 2);
        // Nothing is created: a home that was deleted should stay so.
        if home.root().exists()
            && let Ok(Some(daemon)) = lifecycle::start_unless_stopped(home)
        {
            return Some(daemon);
        }
    }
    None
}
