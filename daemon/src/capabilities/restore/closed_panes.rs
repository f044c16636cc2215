//! Tells a pane that was closed on purpose from one that went down with its server.
//!
//! At a shutdown, panes go a moment before their server does. So a pane counts as closed only if
//! the same server still answers a minute after it went.

use std::time::Duration;

use pictl_os::process;
use pictl_protocol::restore::{RestoreEntry, RestoreNote};
use pictl_protocol::time::Timestamp;

use crate::sources::tmux_servers::TmuxServers;

const CLOSED_AFTER: Duration = Duration::from_secs(60);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(30 * 86_400);

/// Whether the entry's own run of the server goes on. After a reboot, a new server may have its pid.
pub fn is_server_running(entry: &RestoreEntry) -> bool {
    let server = entry.tmux.as_ref().and_then(|place| process::find(place.server_pid));
    server.is_some_and(|server| server.predates(entry.saved_at))
}

/// Whether that run of the server answers, and no longer has the pane.
pub fn is_pane_gone(tmux: &TmuxServers, entry: &RestoreEntry) -> bool {
    let Some(place) = entry.tmux.as_ref().filter(|_| is_server_running(entry)) else { return false };
    let Some(listing) = tmux.listings().remove(&place.socket) else { return false };
    let has_same_start = match place.server_started_at {
        Some(started_at) => started_at == listing.server_started_at,
        // An entry may lack it.
        None => listing.server_started_at <= entry.saved_at,
    };
    listing.server_pid == place.server_pid && has_same_start && !listing.panes.contains_key(&place.pane)
}

/// The note after its pane has been found gone at `now`.
pub fn with_pane_gone(note: &RestoreNote, now: Timestamp) -> RestoreNote {
    let gone_at = note.pane_gone_at.unwrap_or(now);
    let is_closed = now.since(gone_at) >= CLOSED_AFTER;
    RestoreNote { pane_gone_at: Some(gone_at), closed_at: note.closed_at.or(is_closed.then_some(now)), ..note.clone() }
}

/// How long until a pane that has gone would count as closed.
pub fn time_until_closed(note: &RestoreNote, now: Timestamp) -> Option<Duration> {
    if note.closed_at.is_some() {
        return None;
    }
    CLOSED_AFTER.checked_sub(now.since(note.pane_gone_at?))
}

pub fn has_expired(note: &RestoreNote, now: Timestamp) -> bool {
    note.closed_at.is_some_and(|closed_at| now.since(closed_at) > FORGOTTEN_AFTER)
}
