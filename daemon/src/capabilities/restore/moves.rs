//! Tells an agent when its window has been moved or renamed.
//!
//! An entry has one writer, its agent, which would otherwise learn of a move only when a run ends.

use std::collections::HashMap;
use std::rc::Rc;

use pictl_protocol::methods::restore::Moved;

use crate::capabilities::link::Links;
use crate::live_list::LiveList;

pub async fn report_moves(live_list: Rc<LiveList>, links: Rc<Links>) {
    let changes = live_list.subscribe(|row| row.host.is_none() && row.parent.is_none());
    let mut places = HashMap::new();
    loop {
        let change = changes.next().await;
        for id in &change.removed {
            places.remove(id);
        }
        for row in &change.updated {
            let Some(at) = &row.tmux else { continue };
            let before = places.insert(row.id.clone(), at.label());
            if before.is_some_and(|before| before != at.label()) {
                links.notify(&row.id, &Moved {});
            }
        }
    }
}
