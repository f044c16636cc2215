//! Tells a pane that was closed on purpose from one that went down with its server.
//!
//! At a shutdown, panes go a moment before their server does. So a pane counts as closed only if
//! the same server still answers a minute after it went.

use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::methods::instances::Scope;
use pictl_protocol::methods::restore::{RestoreNote, TmuxPlace};
use pictl_protocol::time::Timestamp;

use super::Restorer;
use crate::fleet::Fleet;

const PROOF: Duration = Duration::from_secs(60);
pub const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);
/// A pane is closed by leaving its shell, which takes a moment after its Pi has gone.
const SETTLING: Duration = Duration::from_secs(1);

/// Looks at the entries after a Pi has gone, and again when a minute is up.
pub async fn watch(restorer: Rc<Restorer>) {
    let (_, changes) = restorer.fleet.subscribe(Scope::LOCAL);
    loop {
        let entries = restorer.review(&restorer.turn.lock().await).await.unwrap_or_default();
        let unproven = entries.iter().filter(|(stored, _)| stored.note.closed_at.is_none());
        let waited = unproven.filter_map(|(stored, _)| Some(Timestamp::now().since(stored.note.pane_gone_at?)));
        let due = waited.filter_map(|waited| PROOF.checked_sub(waited)).min();
        drop(entries);
        let a_pi_has_gone = async { while changes.next().await.removed.is_empty() {} };
        let _ = tokio::time::timeout(due.unwrap_or(Duration::MAX), a_pi_has_gone).await;
        tokio::time::sleep(SETTLING).await;
    }
}

/// Whether the same run of the server answers, and no longer has the pane.
pub fn is_pane_gone(fleet: &Fleet, place: &TmuxPlace) -> bool {
    fleet.with_listings(|listings| {
        listings.iter().any(|(socket, listing)| {
            *socket == place.socket
                && listing.server_pid == place.server_pid
                && !listing.panes.contains_key(&place.pane)
        })
    })
}

/// The note after its pane has been found gone at `now`.
pub fn advance(note: &RestoreNote, now: Timestamp) -> RestoreNote {
    let gone_at = note.pane_gone_at.unwrap_or(now);
    let closed_at = note.closed_at.or((now.since(gone_at) >= PROOF).then_some(now));
    RestoreNote { pane_gone_at: Some(gone_at), closed_at, ..note.clone() }
}
