//! Listing, counting and following the live agents.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::counts::Counts;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::instances::{Changed, Count, Get, List, Snapshot, Subscribe, Unsubscribe};
use pictl_protocol::methods::views::{GetCountsView, ListView, ListViews};
use pictl_protocol::rpc::{self, Error, Method, Notification};
use pictl_protocol::styled::Piece;
use pictl_protocol::time::Timestamp;
use pictl_view::filter::{passes, rank};
use pictl_view::{badges, list};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use tokio_util::sync::CancellationToken;

use super::recounts::Recounts;
use super::restore::Restorer;
use crate::live_list::{LiveList, MAX_POLL_AGE, Subscription, TextMatch};
use crate::server::{Call, Connection, OnlyKeys, Router};
use crate::services::Services;

const SUBSCRIPTIONS: &str = "subscriptions";

struct Instances {
    services: Rc<Services>,
    restorer: Rc<Restorer>,
    recounts: Rc<Recounts>,
}

/// A method that gives a snapshot, answered with rows that are already JSON.
#[derive(Serialize, Deserialize)]
struct AsJson<M>(M);

impl<M: Method<Output = Snapshot>> Method for AsJson<M> {
    const NAME: &str = M::NAME;
    type Output = Snapshot<Rc<RawValue>>;

    fn only_reads(&self) -> bool {
        self.0.only_reads()
    }
}

#[derive(Serialize, Deserialize)]
struct ChangedAsJson(Changed<Rc<RawValue>>);

impl Notification for ChangedAsJson {
    const NAME: &str = <Changed>::NAME;
}

/// What one client has yet to be told.
struct Subscriber {
    instances: Rc<Instances>,
    rows: Subscription,
    keys: Option<Vec<String>>,
    /// The version of the problems that it was last sent.
    problems_version: Cell<u64>,
    unsubscribed: CancellationToken,
}

pub fn serve(router: &mut Router, services: &Rc<Services>, restorer: &Rc<Restorer>, recounts: &Rc<Recounts>) {
    let instances =
        Rc::new(Instances { services: services.clone(), restorer: restorer.clone(), recounts: recounts.clone() });
    router.on_read(&instances, list);
    router.on_read(&instances, subscribe);
    router.on(&instances, unsubscribe);
    router.on_read(&instances, get);
    router.on_read(&instances, count);
    router.on_read(&instances, list_view);
    router.on_read(&instances, counts_view);
}

async fn list(instances: &Rc<Instances>, _: &Call, request: AsJson<List>) -> Result<Snapshot<Rc<RawValue>>, Error> {
    let List { filter, recount, scope } = request.0;
    let filter = filter.unwrap_or_default();
    let is_wanted = |row: &Instance| scope.covers(row) && passes(row, &filter);
    if recount {
        instances.recounts.for_list(is_wanted).await;
    }
    instances.refresh().await;
    let mut rows = instances.rows(is_wanted)?;
    if let Some(text) = filter.text.filter(|_| filter.best_first) {
        rows.sort_by_cached_key(|row| rank(row, &text));
    }
    Ok(instances.snapshot(instances.services.live_list.as_json(&rows)))
}

async fn get(instances: &Rc<Instances>, _: &Call, Get { target, recount }: Get) -> Result<Arc<Instance>, Error> {
    instances.services.hosts.until_tried(&target.text).await;
    let row = instances.services.live_list.resolve(&target, TextMatch::Anywhere).await?;
    if recount {
        instances.recounts.begin(|other| other.id == row.id);
        instances.recounts.await_first(&row).await;
    }
    Ok(instances.services.live_list.row(&row.id).unwrap_or(row))
}

async fn count(instances: &Rc<Instances>, _: &Call, Count { scope }: Count) -> Result<Counts, Error> {
    instances.refresh().await;
    let counts = badges::count(&instances.rows(|row| scope.covers(row))?);
    Ok(Counts { interrupted: instances.restorer.interrupted(), ..counts })
}

async fn list_view(instances: &Rc<Instances>, _: &Call, request: ListViews) -> Result<ListView, Error> {
    let ListViews { arrangement, width, scope } = request;
    instances.refresh().await;
    let rows = instances.rows(|row| scope.covers(row))?;
    let Services { settings, problems, .. } = &*instances.services;
    let shows_cost = settings.current().list.cost;
    Ok(list::view(rows, arrangement, width.map(Into::into), shows_cost, Timestamp::now(), problems.list()))
}

/// A status line asks at every change, all day, so nothing is refreshed for it.
async fn counts_view(instances: &Rc<Instances>, _: &Call, request: GetCountsView) -> Result<Vec<Piece>, Error> {
    Ok(badges::signs(badges::count(&instances.rows(|row| request.scope.covers(row))?)).into())
}

async fn subscribe(
    instances: &Rc<Instances>,
    call: &Call,
    request: AsJson<Subscribe>,
) -> Result<Snapshot<Rc<RawValue>>, Error> {
    let Subscribe { live, keys, scope } = request.0;
    // This comes before any await, so that an `unsubscribe` that was sent right behind the request ends it.
    let unsubscribed = call.connection.end_of_streams(SUBSCRIPTIONS);
    let live_list = instances.services.live_list.clone();
    instances.refresh().await;
    // Nothing is awaited between these two, so no change falls in between.
    let rows = live_list.rows(|row| scope.covers(row));
    let subscriber = Subscriber {
        instances: instances.clone(),
        rows: live_list.subscribe(move |row| scope.covers(row)),
        keys: keys.map(|keys| [vec!["id".into()], keys].concat()),
        problems_version: Cell::new(instances.services.problems.version()),
        unsubscribed,
    };
    let snapshot = instances.snapshot(subscriber.as_json(&rows));
    let (connection, recounts) = (call.connection.clone(), instances.recounts.clone());
    if live {
        recounts.begin(|row| scope.covers(row));
    }
    call.then_stream(async move {
        tokio::select! {
            () = subscriber.forward_to(&connection) => {}
            () = keep_fresh(&live_list, &recounts), if live => {}
        }
    });
    Ok(snapshot)
}

async fn unsubscribe(_: &Rc<Instances>, call: &Call, _: Unsubscribe) -> Result<Done, Error> {
    call.connection.end_streams(SUBSCRIPTIONS);
    Ok(Done {})
}

/// Finds what raises no event, such as a renamed window, or a branch that has been merged.
async fn keep_fresh(live_list: &Rc<LiveList>, recounts: &Rc<Recounts>) {
    loop {
        tokio::time::sleep(MAX_POLL_AGE).await;
        live_list.refresh().await;
        recounts.keep_fresh();
    }
}

impl Instances {
    async fn refresh(&self) {
        self.services.live_list.refresh().await;
        self.restorer.refresh().await;
        // A run may have ended meanwhile, and its row has to say whether that is unread.
        self.services.live_list.check_transitions().await;
    }

    /// An answer of none has to be true, because scripts act on it without a look at the problems.
    fn rows(&self, is_wanted: impl Fn(&Instance) -> bool) -> Result<Vec<Arc<Instance>>, Error> {
        let rows = self.services.live_list.rows(is_wanted);
        if rows.is_empty() {
            self.services.live_list.check_complete()?;
        }
        Ok(rows)
    }

    fn snapshot<Row>(&self, instances: Vec<Row>) -> Snapshot<Row> {
        Snapshot { seq: self.seq(), instances, problems: self.services.problems.list() }
    }

    fn seq(&self) -> u64 {
        self.services.live_list.version() + self.services.problems.version()
    }
}

impl Subscriber {
    async fn forward_to(&self, connection: &Connection) {
        while !connection.is_closed() {
            tokio::select! {
                () = self.unsubscribed.cancelled() => return,
                () = self.rows.ready() => {}
                () = self.instances.services.problems.changed_since(self.problems_version.get()) => {}
            }
            connection.send_latest(|| self.take_change().as_ref().map(rpc::notification)).await;
        }
    }

    /// All that has changed since the last call, unless nothing has.
    fn take_change(&self) -> Option<ChangedAsJson> {
        if self.unsubscribed.is_cancelled() {
            return None;
        }
        let problems = &self.instances.services.problems;
        let rows = self.rows.take();
        if rows.is_empty() && problems.version() == self.problems_version.get() {
            return None;
        }
        self.problems_version.set(problems.version());
        Some(ChangedAsJson(Changed {
            seq: self.instances.seq(),
            updated: self.as_json(&rows.updated),
            removed: rows.removed,
            problems: problems.list(),
        }))
    }

    fn as_json(&self, rows: &[Arc<Instance>]) -> Vec<Rc<RawValue>> {
        let Some(keys) = &self.keys else { return self.instances.services.live_list.as_json(rows) };
        let encode = |row| to_raw_value(&OnlyKeys { inner: row, keys }).expect("a row is a struct").into();
        rows.iter().map(encode).collect()
    }
}
