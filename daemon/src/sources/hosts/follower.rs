//! Keeps one host connected, and passes on its rows.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use pictl_protocol::config::Host;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::methods::daemon::Hello;
use pictl_protocol::methods::instances::{Changed, Scope, Subscribe};
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::Method;
use pictl_protocol::status::{Reason, Status};
use pictl_protocol::task::TaskWork;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};

use super::ssh::Proxy;
use super::{ANSWER_TIMEOUT, Hosts, RowSink};
use crate::server::{Connection, Router};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const MAX_RETRY: Duration = Duration::from_secs(60);
/// A connection that has died silently shows only when something is asked.
const PING_INTERVAL: Duration = Duration::from_secs(5);

/// When it is dropped, the host's rows and its problem go.
pub struct Follower {
    name: String,
    host: Host,
    hosts: Rc<Hosts>,
    sink: RowSink,
    /// The rows that have been passed on, by their ids here.
    rows: RefCell<HashMap<InstanceId, Arc<Instance>>>,
}

impl Follower {
    pub fn new(name: String, host: Host, hosts: &Rc<Hosts>, sink: &RowSink) -> Self {
        Self { name, host, hosts: hosts.clone(), sink: sink.clone(), rows: RefCell::default() }
    }

    pub async fn run(self) {
        self.set_problem(ProblemKind::Timeout, "has not answered yet");
        let mut retry = FIRST_RETRY;
        loop {
            let began = Instant::now();
            let Err(cause) = self.follow().await;
            self.hosts.connections.borrow_mut().remove(&self.name);
            self.mark_rows_stale();
            self.mark_tried();
            self.set_problem(ProblemKind::Failed, &format!("cannot be reached: {cause:#}"));
            if began.elapsed() > MAX_RETRY {
                retry = FIRST_RETRY;
            }
            sleep(retry).await;
            retry = MAX_RETRY.min(retry * 2);
        }
    }

    /// Connects, and returns only when the connection has failed.
    async fn follow(&self) -> anyhow::Result<Infallible> {
        let is_valid_name = !self.name.is_empty() && !self.name.contains([':', ' ']);
        ensure!(is_valid_name, "a host's name in config.toml may have no colon or space");
        let mut router = Router::default();
        let (sender, changes) = mpsc::channel(16);
        router.on_notification(move |change: Changed| {
            let sender = sender.clone();
            async move { drop(sender.send(change).await) }
        });
        let proxy = Proxy::start(&self.name, &self.host, router).await?;
        let outcome = proxy.connection.while_open(self.mirror(&proxy, changes)).await;
        let Err(failure) = outcome.unwrap_or_else(|| Err(anyhow!("the connection closed")));
        Err(proxy.explain(&self.name, failure).await)
    }

    async fn mirror(&self, proxy: &Proxy, mut changes: mpsc::Receiver<Changed>) -> anyhow::Result<Infallible> {
        let connection = &proxy.connection;
        let snapshot = request(connection, &Subscribe { scope: Scope::LOCAL, ..Subscribe::default() }).await?;
        proxy.forget_output();
        self.hosts.connections.borrow_mut().insert(self.name.clone(), connection.clone());
        let present: Vec<_> = snapshot.instances.iter().map(|row| row.id.with_host(&self.name)).collect();
        self.apply(|id| !present.contains(id), &snapshot.instances, &snapshot.problems);
        self.mark_tried();
        let listen = async {
            while let Some(change) = changes.recv().await {
                let removed: Vec<_> = change.removed.iter().map(|id| id.with_host(&self.name)).collect();
                self.apply(|id| removed.contains(id), &change.updated, &change.problems);
            }
            std::future::pending().await
        };
        let ping = async {
            loop {
                sleep(PING_INTERVAL).await;
                request(connection, &Hello {}).await?;
            }
        };
        tokio::select! {
            never = listen => never,
            failure = ping => failure,
        }
    }

    fn apply(&self, is_gone: impl Fn(&InstanceId) -> bool, rows: &[Arc<Instance>], problems: &[Problem]) {
        self.remove_rows(is_gone);
        rows.iter().for_each(|row| self.publish(as_local_row(&self.name, row)));
        self.pass_on_problems(problems);
    }

    fn mark_tried(&self) {
        self.hosts.tried.send_if_modified(|tried| tried.insert(self.name.clone()));
    }

    fn mark_rows_stale(&self) {
        for row in self.rows.take().into_values().map(Arc::unwrap_or_clone) {
            let tmux = row.tmux.map(|at| Location { stale: true, ..at });
            self.publish(Instance {
                status: Status::Unknown,
                reason: Some(Reason::Stale),
                attention: None,
                detail: None,
                question: None,
                silent_since: None,
                tmux,
                ..row
            });
        }
    }

    fn publish(&self, row: Instance) {
        let row = Arc::new(row);
        (self.sink)(&row.id, Some(row.clone()));
        self.rows.borrow_mut().insert(row.id.clone(), row);
    }

    fn remove_rows(&self, is_gone: impl Fn(&InstanceId) -> bool) {
        for (id, _) in self.rows.borrow_mut().extract_if(|id, _| is_gone(id)) {
            (self.sink)(&id, None);
        }
    }

    /// A host gets one problem here, so only its first is shown. Those about its own hosts are left out.
    fn pass_on_problems(&self, problems: &[Problem]) {
        match problems.iter().find(|problem| problem.source != Source::Host) {
            Some(first) => self.set_problem(first.kind, &format!("says: {}", first.message)),
            None => self.hosts.problems.set(&self.problem_subject(), None),
        }
    }

    fn set_problem(&self, kind: ProblemKind, cause: &str) {
        let problem = Problem::new(Source::Host, kind, format!("the host {} {cause:.600}", self.name));
        self.hosts.problems.set(&self.problem_subject(), Some(problem));
    }

    fn problem_subject(&self) -> String {
        format!("host/{}", self.name)
    }
}

/// A row of `host`, as it is listed here.
pub fn as_local_row(host: &str, row: &Instance) -> Instance {
    Instance {
        id: row.id.with_host(host),
        parent: row.parent.as_ref().map(|parent| parent.with_host(host)),
        asker: row.asker.as_ref().map(|child| child.with_host(host)),
        viewing: row.viewing.as_ref().map(|agent| agent.with_host(host)),
        work: row.work.clone().map(|work| Box::new(TaskWork { id: work.id.with_host(host), ..*work })),
        host: Some(host.into()),
        ..row.clone()
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.hosts.connections.borrow_mut().remove(&self.name);
        self.remove_rows(|_| true);
        self.hosts.problems.set(&self.problem_subject(), None);
    }
}

async fn request<M: Method>(connection: &Rc<Connection>, params: &M) -> anyhow::Result<M::Output> {
    let answer = connection.unless_silent(ANSWER_TIMEOUT, connection.request(params)).await;
    Ok(answer.with_context(|| format!("no answer within {ANSWER_TIMEOUT:?}"))??)
}
