//! Completing a window from outside. Its own Pi writes the handoff, and the store shows that it has.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::link::{LinkClose, LinkComplete, LinkCompletion};
use pictl_protocol::methods::profiles::{Complete, Completed};
use pictl_protocol::profile::{HandoffOutcome, ProfileState};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_view::actions::window_to_complete;
use pictl_view::receipts;

use super::Profiles;
use super::dir::ProfileDir;
use crate::capabilities::forwarding::FromHost;

impl FromHost<Complete> for Completed {}

pub(super) async fn complete(
    profiles: &Rc<Profiles>,
    row: Arc<Instance>,
    Complete { force, .. }: Complete,
) -> Result<Completed, Error> {
    let Profiles { store, links, .. } = &**profiles;
    let (profile, window) = window_to_complete(&row).map_err(|cause| Error::new(ErrorKind::Refused, cause))?;
    // The handoff's turn would wait behind it.
    if row.is_asking() {
        return Err(Error::new(ErrorKind::Refused, "it has a question open; answer that first"));
    }
    let dropped = links.call_once(&row.id, |expires_at| LinkClose { force, dry_run: true, expires_at }).await?.dropped;
    links.call_once(&row.id, |expires_at| LinkComplete { expires_at }).await?;
    // A Pi in a terminal exits once its handoff is on the disk, perhaps before it answers.
    match links.call_repeatable(&row.id, &LinkCompletion {}).await {
        Err(error) if error.details().exited.is_none() => return Err(error),
        _ => {}
    }
    let id = window.handoff();
    let read = move |dir: &ProfileDir, state: &mut ProfileState| Ok(dir.handoff(&id)?.map(|it| dir.listed(it, state)));
    let handoff = store.edit(profile, read).await?;
    if handoff.as_ref().is_some_and(|listed| listed.handoff.outcome != HandoffOutcome::Completed) {
        let cause = "that Pi ended before it had written its handoff, so it leaves an unfinished one".into();
        return Err(Error::new(ErrorKind::Disconnected, [vec![cause], receipts::quoted(&dropped)].concat().join("\n")));
    }
    Ok(Completed { handoff, dropped })
}
