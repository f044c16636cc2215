//! Marking a Pi as read or unread by hand, and muting it. A remote row's marks are kept by its own machine.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Caller, IsViewed, Mark, Mute};
use pictl_protocol::rpc::Error;

use crate::live_list::{LiveList, TextMatch};
use crate::server::{Call, Router};
use crate::sources::hosts::Hosts;

struct Marks {
    live_list: Rc<LiveList>,
    hosts: Rc<Hosts>,
}

pub fn serve(router: &mut Router, live_list: &Rc<LiveList>, hosts: &Rc<Hosts>) {
    let marks = Rc::new(Marks { live_list: live_list.clone(), hosts: hosts.clone() });
    router.on(&marks, mark);
    router.on(&marks, mute);
    router.on_read(&marks, is_viewed);
}

async fn mark(marks: &Rc<Marks>, _: &Call, Mark { target, unread, caller }: Mark) -> Result<Arc<Instance>, Error> {
    let live_list = &marks.live_list;
    let row = live_list.resolve(&target, &caller, TextMatch::Anywhere).await?;
    if let Some(remote) = marks.hosts.remote(&row)? {
        let marked = remote.call(|target| Mark { target, unread, caller: Caller::default() }).await?;
        return Ok(Arc::new(Instance { unread: marked.unread, attention: marked.attention, ..(*row).clone() }));
    }
    if unread {
        live_list.mark_unread(&row).await;
    } else {
        live_list.mark_read(&row);
    }
    live_list.save_marks().await?;
    Ok(live_list.row(&row.id).unwrap_or(row))
}

async fn mute(marks: &Rc<Marks>, _: &Call, Mute { target, muted, caller }: Mute) -> Result<Arc<Instance>, Error> {
    let live_list = &marks.live_list;
    let row = live_list.resolve(&target, &caller, TextMatch::Anywhere).await?;
    if let Some(remote) = marks.hosts.remote(&row)? {
        let changed = remote.call(|target| Mute { target, muted, caller: Caller::default() }).await?;
        return Ok(Arc::new(Instance { muted: changed.muted, ..(*row).clone() }));
    }
    live_list.set_muted(&row, muted);
    live_list.save_marks().await?;
    Ok(live_list.row(&row.id).unwrap_or(row))
}

async fn is_viewed(marks: &Rc<Marks>, _: &Call, IsViewed { target }: IsViewed) -> Result<bool, Error> {
    let row = marks.live_list.resolve(&target, &Caller::default(), TextMatch::Anywhere).await?;
    match marks.hosts.remote(&row)? {
        Some(remote) => remote.call(|target| IsViewed { target }).await,
        None => Ok(marks.live_list.is_viewed(&row).await),
    }
}
