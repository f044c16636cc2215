//! Which Pis a person is looking at.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_protocol::ids::{InstanceId, PaneId, Pid};
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::time::Timestamp;

use crate::fleet::Fleet;
use crate::sources::process;
use crate::sources::tmux::Client;

/// Someone who has not typed for this long may have left the desk.
const PRESENT_FOR: Duration = Duration::from_secs(60);

/// Time for a server to finish with our own question.
const WIND_DOWN: Duration = Duration::from_millis(50);

pub struct Viewers {
    fleet: Rc<Fleet>,
    /// How much each server had run when it was last polled.
    polled_at: RefCell<BTreeMap<Pid, Option<u64>>>,
}

impl Viewers {
    pub fn new(fleet: &Rc<Fleet>) -> Self {
        Self { fleet: fleet.clone(), polled_at: RefCell::default() }
    }

    /// Those of `rows` whose pane is being viewed. A server that cannot say has no viewers.
    pub async fn viewed(&self, rows: &[Arc<Instance>]) -> HashSet<InstanceId> {
        let places = self.places(rows);
        let sockets: HashSet<&str> = places.iter().map(|(_, at)| at.socket.as_str()).collect();
        let viewed_on = async |socket| {
            let clients = self.fleet.tmux(socket).clients().await.unwrap_or_default();
            clients
                .into_iter()
                .filter(|client| is_viewing(client, Timestamp::now()))
                .map(move |client| (socket, client.pane))
        };
        let viewed: HashSet<(&str, PaneId)> =
            join_all(sockets.into_iter().map(viewed_on)).await.into_iter().flatten().collect();
        places
            .iter()
            .filter(|(_, at)| viewed.contains(&(&at.socket, at.pane.clone())))
            .map(|(id, _)| id.clone())
            .collect()
    }

    /// For polling: `None`, and no process started, if no server has so much as woken since the last time.
    pub async fn viewed_unless_quiet(&self, rows: &[Arc<Instance>]) -> Option<HashSet<InstanceId>> {
        let servers: HashSet<Pid> = self.places(rows).into_iter().map(|(_, at)| at.server_pid).collect();
        let activity = || servers.iter().map(|&pid| (pid, process::activity(pid))).collect::<BTreeMap<_, _>>();
        let before = activity();
        if before.values().all(Option::is_some) && before == *self.polled_at.borrow() {
            return None;
        }
        let viewed = self.viewed(rows).await;
        tokio::time::sleep(WIND_DOWN).await;
        self.polled_at.replace(activity());
        Some(viewed)
    }

    fn places(&self, rows: &[Arc<Instance>]) -> Vec<(InstanceId, Location)> {
        let place = |row: &Arc<Instance>| Some((row.id.clone(), self.fleet.pane_of(row).filter(|at| !at.stale)?));
        rows.iter().filter_map(place).collect()
    }
}

fn is_viewing(client: &Client, now: Timestamp) -> bool {
    client.focused && now.since(client.active_at) <= PRESENT_FOR
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn viewing_takes_focus_and_input_within_a_minute() {
        let viewing = |focused, idle_s: u64| {
            let client =
                Client { name: "c".into(), session: "$0".into(), pane: "%0".into(), active_at: Timestamp(0), focused };
            is_viewing(&client, Timestamp(idle_s * 1000))
        };
        assert_eq!([viewing(true, 59), viewing(true, 61), viewing(false, 0)], [true, false, false]);
    }
}
