//! Listing and following the live Pis.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Get, List, Snapshot, Subscribe};
use pictl_protocol::rpc::{self, Error, Method};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::fleet::{FRESH_FOR, Fleet, TextMatch};
use crate::server::{Call, Router};

/// `instances.list`, answered with rows that are already JSON.
#[derive(Serialize, Deserialize)]
struct ListEncoded(List);

impl Method for ListEncoded {
    const NAME: &str = List::NAME;
    type Output = Snapshot<Rc<RawValue>>;
}

pub fn serve(router: &mut Router, fleet: &Rc<Fleet>) {
    router.on(fleet, list);
    router.on(fleet, subscribe);
    router.on(fleet, get);
}

async fn list(fleet: &Rc<Fleet>, _: &Call, request: ListEncoded) -> Result<Snapshot<Rc<RawValue>>, Error> {
    let List { filter, scope } = request.0;
    fleet.refresh().await;
    Ok(fleet.encoded_snapshot(|row| scope.covers(row) && filter.as_ref().is_none_or(|filter| filter.matches(row))))
}

async fn get(fleet: &Rc<Fleet>, _: &Call, Get { target, caller }: Get) -> Result<Arc<Instance>, Error> {
    fleet.resolve(&target, &caller, TextMatch::Anywhere).await
}

async fn subscribe(fleet: &Rc<Fleet>, call: &Call, Subscribe { live, scope }: Subscribe) -> Result<Snapshot, Error> {
    fleet.refresh().await;
    let (snapshot, changes) = fleet.subscribe(scope);
    let (fleet, connection) = (fleet.clone(), call.connection.clone());
    call.then(async move {
        let forward = async {
            loop {
                changes.ready().await;
                connection.send_latest(|| changes.take().as_ref().map(rpc::notification)).await;
            }
        };
        let poll = async {
            loop {
                tokio::time::sleep(FRESH_FOR).await;
                fleet.refresh().await;
            }
        };
        tokio::select! {
            () = forward => {}
            () = poll, if live => {}
        }
    });
    Ok(snapshot)
}
