//! Other machines' agents. Each host's daemon is a subscription over `ssh HOST pictl proxy`.
//!
//! Only a host's own rows are asked for, so hosts that name each other do not loop. Its rows are
//! pushed into the live list, which therefore never waits for a host.

mod follower;
mod remote;
mod ssh;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_protocol::config::Host;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind, Method};
use tokio::sync::watch;
use tokio::task::spawn_local;
use tokio_util::task::AbortOnDropHandle;

use self::follower::Follower;
pub use self::follower::as_local_row;
pub use self::remote::RemoteInstance;
use crate::blocking::blocking;
use crate::problems::Problems;
use crate::server::Connection;
use crate::settings::Settings;

/// Longer than anything that the other daemon waits for, except for what waits on an agent.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

/// A callback that is given each remote row that has changed, or `None` for one that has gone.
pub type RowSink = Rc<dyn Fn(&InstanceId, Option<Arc<Instance>>)>;

/// The way to each host that is answering.
pub struct Hosts {
    settings: Rc<Settings>,
    problems: Rc<Problems>,
    connections: RefCell<HashMap<String, Rc<Connection>>>,
    /// The hosts whose first connection has been made, or has failed.
    tried: watch::Sender<HashSet<String>>,
}

struct RunningFollower {
    host: Host,
    task: AbortOnDropHandle<()>,
}

impl Hosts {
    pub fn start(settings: &Rc<Settings>, problems: &Rc<Problems>, sink: RowSink) -> Rc<Self> {
        let hosts = Rc::new(Self {
            settings: settings.clone(),
            problems: problems.clone(),
            connections: RefCell::default(),
            tried: watch::Sender::default(),
        });
        spawn_local(hosts.clone().follow_settings(sink));
        hosts
    }

    /// `None` for a row of this machine.
    pub fn remote(&self, row: &Instance) -> Result<Option<RemoteInstance>, Error> {
        row.host.as_ref().map(|host| self.on(host, row.id.without_host(Some(host)))).transpose()
    }

    /// What `HOST:TEXT` names there. `None` if the target names no host.
    pub fn named_in(&self, target: &str) -> Result<Option<RemoteInstance>, Error> {
        self.host_in(target).map(|host| self.on(host, &target[host.len() + 1..])).transpose()
    }

    /// What `target` names on each host that is answering.
    pub fn on_each(&self, target: &str) -> Vec<RemoteInstance> {
        let mut all: Vec<_> = self.connections.borrow().keys().filter_map(|host| self.on(host, target).ok()).collect();
        all.sort_by(|a, b| a.host.cmp(&b.host));
        all
    }

    /// Makes a request of a host that is about none of its rows. Errors name the host.
    pub async fn ask<M: Method>(&self, host: &str, request: &M) -> Result<M::Output, Error> {
        self.until_tried(&format!("{host}:")).await;
        self.on(host, "")?.forward(request).await
    }

    /// Each host's name, with its answer.
    pub async fn ask_each<M: Method>(&self, request: &M) -> Vec<(String, Result<M::Output, Error>)> {
        let settings = self.settings.fresh().await;
        join_all(settings.hosts.keys().map(async |host| (host.clone(), self.ask(host, request).await))).await
    }

    fn on(&self, host: &str, target: &str) -> Result<RemoteInstance, Error> {
        let Some(connection) = self.connections.borrow().get(host).cloned() else {
            let error = Error::new(ErrorKind::Disconnected, format!("{host} is not answering; `pictl ls` says why"));
            return Err(error.with_details(ErrorDetails { nothing_done: Some(true), ..ErrorDetails::default() }));
        };
        Ok(RemoteInstance { host: host.into(), id: target.into(), connection })
    }

    /// Whether `id` names an agent of a host that is not connected, so that a missing row proves nothing.
    pub fn is_on_silent_host(&self, id: &InstanceId) -> bool {
        self.host_in(id.as_str()).is_some_and(|host| !self.connections.borrow().contains_key(host))
    }

    /// A daemon that has just started lacks a host's rows. This waits for them, if `target` names that host.
    pub async fn until_tried(&self, target: &str) {
        self.settings.fresh().await;
        let Some(host) = self.host_in(target) else { return };
        let mut tried = self.tried.subscribe();
        let _ = tokio::time::timeout(ANSWER_TIMEOUT, tried.wait_for(|tried| tried.contains(host))).await;
    }

    /// The command that attaches a terminal to a remote agent's pane.
    pub async fn attach_argv(&self, remote: &RemoteInstance) -> Result<Vec<String>, Error> {
        let name = remote.host.clone();
        let host = self.settings.current().hosts.get(&name).cloned().unwrap_or_default();
        let id = remote.target();
        let argv = blocking(move || pictl_os::ssh::terminal_argv(&name, &host, &["jump", "--", &id])).await;
        argv.map_err(|failure| Error::new(ErrorKind::Disconnected, format!("cannot run ssh: {failure}")))
    }

    fn host_in<'a>(&self, target: &'a str) -> Option<&'a str> {
        let (host, _) = target.split_once(':')?;
        self.settings.current().hosts.contains_key(host).then_some(host)
    }

    /// Keeps one follower running for each host in the settings.
    async fn follow_settings(self: Rc<Self>, sink: RowSink) {
        let mut settings = self.settings.subscribe();
        let mut running: HashMap<String, RunningFollower> = HashMap::new();
        loop {
            let wanted = settings.borrow_and_update().hosts.clone();
            let outdated: Vec<_> =
                running.extract_if(|name, follower| wanted.get(name) != Some(&follower.host)).collect();
            for (_, follower) in outdated {
                follower.task.abort();
                // Its rows must have gone before another follower of that name begins.
                let _ = follower.task.await;
            }
            for (name, host) in wanted {
                running.entry(name.clone()).or_insert_with(|| {
                    let follower = Follower::new(name, host.clone(), &self, &sink);
                    RunningFollower { host, task: AbortOnDropHandle::new(spawn_local(follower.run())) }
                });
            }
            if settings.changed().await.is_err() {
                return;
            }
        }
    }
}
