//! Finds the agents that die in the middle of a run, on this machine or another.
//!
//! A row that goes says nothing of why, so the history of its machine is asked.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pictl_protocol::history::{HistoryEntry, HistoryEvent};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::history::ListHistory;
use tokio::task::spawn_local;

use crate::services::Services;

/// An earlier death is no news, as when its machine has been out of reach.
const NEWS_FOR: Duration = Duration::from_secs(120);

/// Calls `on_death` with the last row of each.
pub fn start(services: &Rc<Services>, on_death: impl Fn(Arc<Instance>) + Clone + 'static) {
    let changes = services.live_list.subscribe(Instance::is_for_a_person);
    let rows = services.live_list.rows(Instance::is_for_a_person);
    let mut rows: HashMap<_, _> = rows.into_iter().map(|row| (row.id.clone(), row)).collect();
    let services = services.clone();
    spawn_local(async move {
        loop {
            let change = changes.next().await;
            let mut by_machine: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for row in change.removed.iter().filter_map(|id| rows.remove(id)).filter(|row| !row.muted) {
                by_machine.entry(row.host.clone()).or_default().push(row);
            }
            rows.extend(change.updated.into_iter().map(|row| (row.id.clone(), row)));
            for gone in by_machine.into_values() {
                let (services, on_death) = (services.clone(), on_death.clone());
                spawn_local(async move { those_cut_off(&services, gone).await.into_iter().for_each(on_death) });
            }
        }
    });
}

/// The rows are all of one machine. One that cannot answer is among the problems already.
async fn those_cut_off(services: &Services, mut gone: Vec<Arc<Instance>>) -> Vec<Arc<Instance>> {
    let request = ListHistory { since_ms: Some(NEWS_FOR.as_millis() as u64), remote: false };
    let entries = match &gone[0].host {
        None => services.history.entries(Some(NEWS_FOR)).await.ok(),
        Some(host) => services.hosts.ask(host, &request).await.ok().map(|list| list.entries),
    };
    let is_cut_off = |entry: &HistoryEntry| entry.event == HistoryEvent::Died && entry.mid_run;
    let ids: HashSet<InstanceId> =
        entries.into_iter().flatten().filter(is_cut_off).filter_map(|entry| entry.instance).collect();
    gone.retain(|row| ids.contains(&InstanceId::from(row.id.without_host(row.host.as_deref()))));
    gone
}
