//! Finds when another machine's agent ends a run that nobody sees.

use std::collections::HashMap;
use std::rc::Rc;

use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::instances::IsViewed;
use pictl_protocol::status::Outcome;
use tokio::task::spawn_local;

use crate::services::Services;

/// Calls `on_unseen` for each remote row whose run has ended while nobody views it.
pub async fn follow_unseen(services: Rc<Services>, on_unseen: impl Fn(&Instance, Attention) + Clone + 'static) {
    let changes = services.live_list.subscribe(|row| row.host.is_some() && row.parent.is_none());
    // A row that appears or recovers has no entry here, for what it shows then may be long past.
    let mut last_runs = HashMap::new();
    loop {
        let change = changes.next().await;
        for id in &change.removed {
            last_runs.remove(id);
        }
        for row in change.updated {
            let before = last_runs.remove(&row.id);
            if !row.is_unresponsive() {
                last_runs.insert(row.id.clone(), row.last_run.map(|run| run.n));
            }
            if let Some(run) = row.last_run
                && before.is_some_and(|before| before != Some(run.n))
                && let Ok(Some(remote)) = services.hosts.remote(&row)
            {
                let attention = if run.outcome == Outcome::Error { Attention::Error } else { Attention::Result };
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
