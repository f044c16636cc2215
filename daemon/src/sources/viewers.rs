//! Which panes a person is looking at.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_os::process;
use pictl_protocol::ids::{PaneId, Pid};
use pictl_protocol::instance::Location;
use pictl_protocol::time::Timestamp;
use pictl_tmux::{Client, Server};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::tmux_servers::TmuxServers;

/// Someone who has not typed for this long may have left the desk.
const PRESENT_FOR: Duration = Duration::from_secs(60);

/// How long a server goes on working after it has answered us. That work must not count as activity.
const AFTER_OUR_QUESTION: Duration = Duration::from_millis(50);

pub struct Viewers {
    tmux: Rc<TmuxServers>,
    /// How much processor time each server had used when it was last polled.
    last_activity: RefCell<BTreeMap<Pid, Option<u64>>>,
    /// By socket, for each server that [`Self::is_viewed`] is asking. It is locked while the server is asked.
    shared_looks: RefCell<BTreeMap<String, Rc<Mutex<Option<Look>>>>>,
}

/// One answer of one server.
struct Look {
    began: Instant,
    viewed: ViewedPanes,
}

/// The panes that are being viewed, each with its server's socket.
pub struct ViewedPanes(HashSet<(String, PaneId)>);

impl Viewers {
    pub fn new(tmux: &Rc<TmuxServers>) -> Self {
        Self { tmux: tmux.clone(), last_activity: RefCell::default(), shared_looks: RefCell::default() }
    }

    /// Asks the pane's server. Callers who wait together share an answer, so a burst of dialogs starts few processes.
    pub async fn is_viewed(&self, pane: &Location) -> bool {
        let asked_at = Instant::now();
        let shared = self.shared_look(&pane.socket);
        let mut latest = shared.lock().await;
        if latest.as_ref().is_none_or(|look| look.began < asked_at) {
            let began = Instant::now();
            *latest = Some(Look { began, viewed: self.viewed(std::slice::from_ref(pane)).await });
        }
        latest.as_ref().is_some_and(|look| look.viewed.contains(pane))
    }

    /// Asks the servers of `panes`. A server that cannot say has no viewers.
    pub async fn viewed(&self, panes: &[Location]) -> ViewedPanes {
        let sockets: BTreeSet<&str> = panes.iter().filter(|at| !at.stale).map(|at| at.socket.as_str()).collect();
        let viewed_on = async |socket: &str| {
            let clients = self.tmux.run(socket, Server::clients).await.unwrap_or_default();
            let viewing = clients.into_iter().filter(|client| is_viewing(client, Timestamp::now()));
            viewing.map(|client| (socket.to_owned(), client.pane)).collect::<Vec<_>>()
        };
        ViewedPanes(join_all(sockets.into_iter().map(viewed_on)).await.into_iter().flatten().collect())
    }

    /// The viewed panes, for polling. If no server has run since the last call, nothing has changed: this returns `None`, and starts no process.
    pub async fn viewed_if_active(&self, panes: &[Location]) -> Option<ViewedPanes> {
        let servers: BTreeSet<Pid> = panes.iter().filter(|at| !at.stale).map(|at| at.server_pid).collect();
        let read_activity = || servers.iter().map(|&pid| (pid, process::activity(pid))).collect::<BTreeMap<_, _>>();
        let activity = read_activity();
        if activity.values().all(Option::is_some) && activity == *self.last_activity.borrow() {
            return None;
        }
        let viewed = self.viewed(panes).await;
        tokio::time::sleep(AFTER_OUR_QUESTION).await;
        self.last_activity.replace(read_activity());
        Some(viewed)
    }

    fn shared_look(&self, socket: &str) -> Rc<Mutex<Option<Look>>> {
        let mut looks = self.shared_looks.borrow_mut();
        looks.retain(|_, look| Rc::strong_count(look) > 1);
        looks.entry(socket.into()).or_default().clone()
    }
}

impl ViewedPanes {
    pub fn contains(&self, at: &Location) -> bool {
        self.0.contains(&(at.socket.clone(), at.pane.clone()))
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
            let client = Client {
                name: "c".into(),
                session: "$0".into(),
                pane: "%0".into(),
                active_at: Timestamp(0),
                focused,
                is_guest: false,
                sidebar: None,
                work_pane: "%0".into(),
            };
            is_viewing(&client, Timestamp(idle_s * 1000))
        };
        assert_eq!([viewing(true, 59), viewing(true, 61), viewing(false, 0)], [true, false, false]);
    }
}
