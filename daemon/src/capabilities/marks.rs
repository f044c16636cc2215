//! Marking an agent as read or unread by hand, and muting it.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{IsViewed, Mark, Mute};
use pictl_protocol::rpc::Error;

use super::forwarding;
use crate::live_list::{LiveList, TextMatch};
use crate::server::Router;
use crate::services::Services;

pub fn serve(router: &mut Router, services: &Rc<Services>) {
    forwarding::on(router, services, &services.live_list, TextMatch::Anywhere, mark);
    forwarding::on(router, services, &services.live_list, TextMatch::Anywhere, mute);
    forwarding::on(router, services, &services.live_list, TextMatch::Anywhere, is_viewed);
}

async fn mark(live_list: &Rc<LiveList>, row: Arc<Instance>, request: Mark) -> Result<Arc<Instance>, Error> {
    if request.unread {
        live_list.mark_unread(&row).await;
    } else {
        live_list.mark_read(&row);
    }
    live_list.save_marks().await?;
    Ok(live_list.row(&row.id).unwrap_or(row))
}

async fn mute(live_list: &Rc<LiveList>, row: Arc<Instance>, request: Mute) -> Result<Arc<Instance>, Error> {
    live_list.set_muted(&row, request.muted);
    live_list.save_marks().await?;
    Ok(live_list.row(&row.id).unwrap_or(row))
}

async fn is_viewed(live_list: &Rc<LiveList>, row: Arc<Instance>, _: IsViewed) -> Result<bool, Error> {
    Ok(live_list.is_viewed(&row).await)
}
