//! Waiting with a daemon of release 0.1, which waits for one Pi's status and for nothing else.

use std::time::Duration;

use pictl_protocol::methods::instances::{Caller, Get, WaitOutcome, WaitUntil, Waited};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::Wait;
use crate::daemon::Daemon;
use crate::view;

/// How long one Pi is waited for before the next has its turn.
const TURN: Duration = Duration::from_millis(100);

/// Returns `None` if the daemon is silent until the deadline.
pub fn wait(wait: &Wait, daemon: &mut Daemon, mut entries: Vec<Waited>) -> Result<Option<Vec<Waited>>, Error> {
    view::note("warning: the daemon is too old to wait for queued work and agents; run: pictl setup");
    let is_open = |entry: &Waited| entry.outcome == WaitOutcome::Waiting;
    let turn = TURN / u32::try_from(entries.len()).unwrap_or(u32::MAX).max(1);
    loop {
        for entry in entries.iter_mut().filter(|entry| is_open(entry)) {
            let Some(next) = take_turn(wait, daemon, entry, turn)? else { return Ok(None) };
            *entry = next;
        }
        let has_ended = if wait.any { !entries.iter().all(is_open) } else { !entries.iter().any(is_open) };
        if has_ended || wait.time_left_ms() == Some(0) {
            return Ok(Some(entries));
        }
    }
}

fn take_turn(wait: &Wait, daemon: &mut Daemon, entry: &Waited, turn: Duration) -> Result<Option<Waited>, Error> {
    let target = entry.id.to_string();
    let (outcome_of_row, answer) = if wait.until.is_empty() {
        std::thread::sleep(turn);
        let request = Get { target, caller: Caller::default() };
        (WaitOutcome::Waiting, daemon.call_across_restarts(&request, wait.last_moment()))
    } else {
        let timeout_ms = turn.as_millis().try_into().ok();
        let request = WaitUntil { target, until: wait.until.clone(), timeout_ms, ..WaitUntil::default() };
        (WaitOutcome::Reached, daemon.call_across_restarts(&request, wait.last_moment()))
    };
    let (outcome, instance) = match answer {
        Ok(None) => return Ok(None),
        Ok(row) => (outcome_of_row, row),
        Err(error) if error.kind() == ErrorKind::Timeout => (WaitOutcome::Waiting, error.details().instance),
        Err(error) if has_exited(&error) => (WaitOutcome::Exited, entry.instance.clone()),
        Err(error) => return Err(error),
    };
    Ok(Some(Waited { id: entry.id.clone(), outcome, waiting_on: None, instance }))
}

fn has_exited(error: &Error) -> bool {
    error.kind() == ErrorKind::NotFound || error.details().exited == Some(true)
}
