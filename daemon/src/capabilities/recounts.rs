//! Keeps each row's `changes` and `work` current for whoever waits or looks. The agent counts its changes itself.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_agents::about;
use pictl_protocol::agent::Verb;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::link::LinkBase;
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, timeout};

use super::link::Links;
use super::tasks::Tasks;
use crate::live_list::LiveList;

/// An agent gives a count 30 seconds, and may have to end another first.
const COUNT_TIMEOUT: Duration = Duration::from_secs(65);
const LIST_TIMEOUT: Duration = Duration::from_secs(1);
const WATCH_INTERVAL: Duration = Duration::from_secs(10);

pub struct Recounts {
    live_list: Rc<LiveList>,
    links: Rc<Links>,
    tasks: Rc<Tasks>,
    /// An agent that is slow to answer holds up only the first list.
    under_way: RefCell<HashSet<InstanceId>>,
    last_watched: Cell<Option<Instant>>,
}

impl Recounts {
    pub fn new(live_list: &Rc<LiveList>, links: &Rc<Links>, tasks: &Rc<Tasks>) -> Rc<Self> {
        let (live_list, links, tasks) = (live_list.clone(), links.clone(), tasks.clone());
        Rc::new(Self { live_list, links, tasks, under_way: RefCell::default(), last_watched: Cell::new(None) })
    }

    /// Returns once the row has a count that began after this call, or its agent has failed to make one.
    pub async fn now(&self, id: &InstanceId) {
        let looks = self.tasks.refresh_rows(|row| row.id == *id);
        let may_have_repository = |row: &Instance| row.repo.is_some() || !about(&row.agent).reports_repository;
        if self.live_list.row(id).is_some_and(|row| answers(&row) && may_have_repository(&row)) {
            self.ask(id, LinkBase { only_looks: false }).await;
        }
        let _ = timeout(COUNT_TIMEOUT, join_all(looks)).await;
    }

    /// A diff needs what the agent's first count stores.
    pub async fn await_first(&self, row: &Instance) {
        if !row.has_counted() {
            self.now(&row.id).await;
        }
    }

    /// Waits a moment for the counts.
    pub async fn for_list(self: &Rc<Self>, is_wanted: impl Fn(&Instance) -> bool) {
        let _ = timeout(LIST_TIMEOUT, join_all(self.begin(is_wanted))).await;
    }

    /// Any number of open screens may call this as often as they like.
    pub fn keep_fresh(self: &Rc<Self>) {
        if self.last_watched.get().is_none_or(|last| last.elapsed() >= WATCH_INTERVAL) {
            self.last_watched.set(Some(Instant::now()));
            self.begin(|_| true);
        }
    }

    /// The counts go on whether or not they are awaited.
    pub fn begin(self: &Rc<Self>, is_wanted: impl Fn(&Instance) -> bool) -> Vec<JoinHandle<()>> {
        let is_linked = |row: &Instance| row.host.is_some() || self.links.has(&row.id);
        let rows = self.live_list.rows(|row| row.has_counted() && is_linked(row) && answers(row) && is_wanted(row));
        let count = |row: &Arc<Instance>| {
            let (recounts, id) = (self.clone(), row.id.clone());
            spawn_local(async move {
                recounts.ask(&id, LinkBase { only_looks: true }).await;
                recounts.under_way.borrow_mut().remove(&id);
            })
        };
        let counts = rows.iter().filter(|row| self.under_way.borrow_mut().insert(row.id.clone())).map(count);
        counts.chain(self.tasks.refresh_rows(&is_wanted)).collect()
    }

    /// The row itself says if the count has failed, or the agent has stopped.
    async fn ask(&self, id: &InstanceId, request: LinkBase) {
        let _ = timeout(COUNT_TIMEOUT, self.links.call_repeatable(id, &request)).await;
    }
}

fn answers(row: &Instance) -> bool {
    row.can.contains(&Verb::Diff) && !row.is_unresponsive()
}
