//! Finds when another machine's agent ends a run that nobody sees.

use std::collections::HashMap;
use std::rc::Rc;

use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::instances::IsViewed;
use tokio::task::spawn_local;

use crate::services::Services;

/// Calls `on_unseen` for each remote row that has turned unread while nobody views it.
pub async fn follow_unseen(services: Rc<Services>, on_unseen: impl Fn(&Instance, Attention) + Clone + 'static) {
    let changes = services.live_list.subscribe(|row| row.host.is_some() && row.parent.is_none());
    // A row that appears or recovers has no entry here, for what it shows then may be long past.
    let mut last_attention = HashMap::new();
    loop {
        let change = changes.next().await;
        for id in &change.removed {
            last_attention.remove(id);
        }
        for row in change.updated {
            let before = last_attention.remove(&row.id);
            if !row.is_unresponsive() {
                last_attention.insert(row.id.clone(), row.attention);
            }
            if before.is_some_and(|before| before != row.attention)
                && let Some(attention) = row.attention
                && attention != Attention::Dialog
                && let Ok(Some(remote)) = services.hosts.remote(&row)
            {
                let on_unseen = on_unseen.clone();
                spawn_local(async move {
                    // Only its own machine knows whether its pane is being viewed.
                    if !remote.forward(&IsViewed::default()).await.unwrap_or(false) {
                        on_unseen(&row, attention);
                    }
                });
            }
        }
    }
}
