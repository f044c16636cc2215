//! Ending agents on purpose. Each machine checks its own, and none acts until all checks have passed.

mod local;
mod task;
mod users;
mod worktree;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::join_all;
use pictl_protocol::ids::Pid;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Close, Closed, Target};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::link::Links;
use super::restore::Restorer;
use super::tasks::Tasks;
use super::turns::Turns;
use crate::live_list::TextMatch;
use crate::server::{Call, Router};
use crate::services::Services;

const MAX_TARGETS: usize = 1000;

struct Closer {
    services: Rc<Services>,
    links: Rc<Links>,
    restorer: Rc<Restorer>,
    tasks: Rc<Tasks>,
    turns: Turns,
}

pub fn serve(
    router: &mut Router,
    services: &Rc<Services>,
    links: &Rc<Links>,
    restorer: &Rc<Restorer>,
    tasks: &Rc<Tasks>,
) {
    let closer = Closer {
        services: services.clone(),
        links: links.clone(),
        restorer: restorer.clone(),
        tasks: tasks.clone(),
        turns: Turns::default(),
    };
    let closer = Rc::new(closer);
    router.on(&closer, close);
    router.on(&closer, task::close_task);
}

async fn close(closer: &Rc<Closer>, call: &Call, request: Close) -> Result<Vec<Closed>, Error> {
    let caller = call.connection.peer_pid;
    let machines = closer.rows_by_machine(&request).await?;
    if let [rows] = &machines[..] {
        return closer.close_on_machine(rows, &request, caller).await;
    }
    let dry_run = Close { dry_run: true, ..request.clone() };
    let mut planned = Vec::new();
    for rows in &machines {
        planned.extend(closer.close_on_machine(rows, &dry_run, caller).await?);
    }
    if request.dry_run {
        return Ok(planned);
    }
    planned.iter().try_for_each(|plan| worktree::check_ignored(&plan.ignored, &request))?;

    // By now another machine may have acted, so a failure is reported beside what was done.
    let close_or_report = async |rows: &Vec<Arc<Instance>>| {
        closer.close_on_machine(rows, &request, caller).await.unwrap_or_else(|error| {
            let plans = planned.iter().filter(|plan| rows.iter().any(|row| row.id == plan.id));
            plans.map(|plan| Closed { error: Some(error.clone()), dropped: Vec::new(), ..plan.clone() }).collect()
        })
    };
    Ok(join_all(machines.iter().map(close_or_report)).await.concat())
}

impl Closer {
    /// Each row is there once, and no machine's list is empty.
    async fn rows_by_machine(&self, request: &Close) -> Result<Vec<Vec<Arc<Instance>>>, Error> {
        if request.targets.len() > MAX_TARGETS {
            return Err(Error::new(ErrorKind::TooLarge, format!("close {MAX_TARGETS} agents at most at a time")));
        }
        let mut machines: BTreeMap<_, Vec<Arc<Instance>>> = BTreeMap::new();
        for target in &request.targets {
            let target = Target { text: target.clone(), caller: request.caller.clone() };
            let row = self.services.live_list.resolve(&target, TextMatch::WholeName).await?;
            let rows = machines.entry(row.host.clone()).or_default();
            if !rows.iter().any(|other| other.id == row.id) {
                rows.push(row);
            }
        }
        Ok(machines.into_values().collect())
    }

    async fn close_on_machine(
        &self,
        rows: &[Arc<Instance>],
        request: &Close,
        caller: Option<Pid>,
    ) -> Result<Vec<Closed>, Error> {
        let remotes: Vec<_> =
            rows.iter().filter_map(|row| self.services.hosts.remote(row).transpose()).collect::<Result<_, _>>()?;
        let Some(machine) = remotes.first() else { return self.close_here(rows, request, caller).await };
        let targets = remotes.iter().map(|remote| remote.target()).collect();
        let theirs = machine.forward(&Close { targets, ..request.clone() }).await?;
        Ok(rows.iter().zip(theirs).map(|(row, closed)| Closed { id: row.id.clone(), ..closed }).collect())
    }
}
