//! Listing the history of this machine and of the others.

use std::cmp::Reverse;
use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::history::{HistoryEntry, total_cost};
use pictl_protocol::methods::history::{HistoryList, ListHistory};
use pictl_protocol::methods::views::{GetHistoryView, HistoryView};
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::Error;
use pictl_protocol::time::Timestamp;
use pictl_view::history::{MAX_LINES, view};

use crate::server::{Call, Router};
use crate::services::Services;

pub fn serve(router: &mut Router, services: &Rc<Services>) {
    router.on_read(services, list);
    router.on_read(services, list_view);
}

async fn list(services: &Rc<Services>, _: &Call, request: ListHistory) -> Result<HistoryList, Error> {
    let mut entries = services.history.entries(request.since_ms.map(Duration::from_millis)).await?;
    let mut problems = services.history.problems();
    let theirs = ListHistory { remote: false, ..request };
    let answers = if request.remote { services.hosts.ask_each(&theirs).await } else { Vec::new() };
    for (host, answer) in answers {
        match answer {
            Ok(list) => {
                entries.extend(list.entries.into_iter().map(|entry| as_local_entry(&host, entry)));
                let says = |problem: &Problem| {
                    Problem::new(Source::Host, problem.kind, format!("the host {host} says: {:.600}", problem.message))
                };
                problems.extend(list.problems.first().map(says));
            }
            Err(error) => problems.push(Problem::new(Source::Host, ProblemKind::Failed, error.message)),
        }
    }
    entries.sort_by_key(|entry| Reverse(entry.at));
    Ok(HistoryList { cost: total_cost(&entries), entries, problems })
}

async fn list_view(services: &Rc<Services>, call: &Call, request: GetHistoryView) -> Result<HistoryView, Error> {
    let list = list(services, call, request.entries).await?;
    Ok(view(list, MAX_LINES, request.width.map(Into::into), Timestamp::now()))
}

fn as_local_entry(host: &str, entry: HistoryEntry) -> HistoryEntry {
    let instance = entry.instance.map(|id| id.with_host(host));
    HistoryEntry { instance, host: Some(host.into()), ..entry }
}
