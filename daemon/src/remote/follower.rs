//! Keeps one ssh running for each host in the settings, and its rows in the list.

use std::collections::HashMap;
use std::convert::Infallible;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use pictl_protocol::config::hosts::Host;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention as Need, Instance, Location};
use pictl_protocol::methods::attention::IsViewed;
use pictl_protocol::methods::daemon::Hello;
use pictl_protocol::methods::instances::{Changed, Scope, Subscribe};
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::status::{Reason, Status};
use pictl_protocol::text::inert;
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio::task::spawn_local;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{ANSWERS_WITHIN, Hosts, ssh_argv};
use crate::attention::Attention;
use crate::fleet::Fleet;
use crate::server::{self, Connection, Router};

/// No question is ever asked, and no port is opened, whatever the user's configuration forwards.
const SSH_OPTIONS: [&str; 5] = ["-T", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes"];
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A link that has died silently shows only when something is asked.
const PING_EVERY: Duration = Duration::from_secs(5);

struct Follower {
    name: String,
    host: Host,
    fleet: Rc<Fleet>,
    hosts: Rc<Hosts>,
    attention: Rc<Attention>,
}

/// Starts and stops followers as the settings change.
pub async fn follow_hosts(hosts: Rc<Hosts>, fleet: Rc<Fleet>, attention: Rc<Attention>) {
    let mut settings = hosts.settings.subscribe();
    let mut running: HashMap<String, (Host, AbortOnDropHandle<()>)> = HashMap::new();
    loop {
        let wanted = settings.borrow_and_update().hosts.clone();
        let unwanted: Vec<_> = running.extract_if(|name, (host, _)| wanted.get(name) != Some(host)).collect();
        for (_, (_, task)) in unwanted {
            task.abort();
            // Its rows must have gone before another follower of that name begins.
            let _ = task.await;
        }
        for (name, host) in wanted {
            let (fleet, hosts, attention) = (fleet.clone(), hosts.clone(), attention.clone());
            running.entry(name.clone()).or_insert_with(|| {
                (
                    host.clone(),
                    AbortOnDropHandle::new(spawn_local(Follower { name, host, fleet, hosts, attention }.run())),
                )
            });
        }
        if settings.changed().await.is_err() {
            return;
        }
    }
}

impl Follower {
    async fn run(self) {
        self.report(Some((ProblemKind::Timeout, "has not answered yet".into())));
        let mut pause = FIRST_PAUSE;
        loop {
            let began = Instant::now();
            let Err(cause) = self.follow().await;
            self.hosts.connections.borrow_mut().remove(&self.name);
            for row in self.rows() {
                let tmux = row.tmux.clone().map(|at| Location { stale: true, ..at });
                let (status, reason) = (Status::Unknown, Some(Reason::Stale));
                self.fleet
                    .set_remote(&row.id, Some(Instance { status, reason, attention: None, tmux, ..(*row).clone() }));
            }
            self.report(Some((ProblemKind::Failed, format!("cannot be reached: {cause:#}"))));
            pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { pause };
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn follow(&self) -> anyhow::Result<Infallible> {
        ensure!(
            !self.name.is_empty() && !self.name.contains([':', ' ']),
            "a host's name in config.toml may have no colon or space"
        );
        let (mut ssh, stream) = self.dial()?;
        // The other side is asked and listened to, and can ask nothing: this router has no methods.
        let (sender, changes) = mpsc::channel(16);
        let mut router = Router::default();
        router.hear(move |change: Changed| {
            let sender = sender.clone();
            async move { drop(sender.send(change).await) }
        });
        let connection = server::converse_with(stream, None, &Rc::new(router));
        let last_words = last_line(&mut ssh);
        tokio::pin!(last_words);
        tokio::select! {
            said = &mut last_words => bail!(said),
            () = connection.closed() => bail!(timeout(FIRST_PAUSE, last_words).await.unwrap_or("the connection closed".into())),
            Err(error) = self.mirror(&connection, changes) => Err(error),
        }
    }

    fn dial(&self) -> anyhow::Result<(Child, UnixStream)> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let (argv, theirs) = (ssh_argv(&self.name, &self.host, &SSH_OPTIONS, &["proxy"]), OwnedFd::from(theirs));
        let mut ssh = Command::new(&argv[0]);
        ssh.args(&argv[1..]).stdin(theirs.try_clone()?).stdout(theirs).stderr(Stdio::piped()).kill_on_drop(true);
        Ok((ssh.spawn().context("cannot run ssh")?, UnixStream::from_std(ours)?))
    }

    async fn mirror(
        &self,
        connection: &Rc<Connection>,
        mut changes: mpsc::Receiver<Changed>,
    ) -> anyhow::Result<Infallible> {
        let late = || format!("no answer within {ANSWERS_WITHIN:?}");
        let request = Subscribe { live: false, scope: Scope::LOCAL };
        let snapshot = timeout(ANSWERS_WITHIN, connection.request(&request)).await.with_context(late)??;
        self.hosts.connections.borrow_mut().insert(self.name.clone(), connection.clone());
        let present: Vec<_> = snapshot.instances.iter().map(|row| self.qualified(&row.id)).collect();
        self.rows()
            .iter()
            .filter(|row| !present.contains(&row.id))
            .for_each(|row| self.fleet.set_remote(&row.id, None));
        snapshot.instances.iter().for_each(|row| self.publish(row));
        self.pass_on(&snapshot.problems);

        let listen = async {
            while let Some(change) = changes.recv().await {
                self.apply(change);
            }
            std::future::pending().await
        };
        let ping = async {
            loop {
                sleep(PING_EVERY).await;
                timeout(ANSWERS_WITHIN, connection.request(&Hello {})).await.with_context(late)??;
            }
        };
        tokio::select! {
            never = listen => never,
            failure = ping => failure,
        }
    }

    fn apply(&self, change: Changed) {
        change.removed.iter().for_each(|id| self.fleet.set_remote(&self.qualified(id), None));
        for row in &change.updated {
            let id = self.qualified(&row.id);
            // A row that only recovers has nothing new to tell.
            let before =
                self.fleet.row(&id).filter(|was| !matches!(was.reason, Some(Reason::Stale | Reason::Suspended)));
            self.publish(row);
            if let Some(need) = row.attention.filter(|_| before.is_some_and(|was| was.attention != row.attention)) {
                self.announce(&id, need);
            }
        }
        self.pass_on(&change.problems);
    }

    /// Only the host knows whether its pane is being viewed.
    fn announce(&self, id: &InstanceId, need: Need) {
        let Some(row) = self.fleet.row(id).filter(|row| row.parent.is_none()) else { return };
        let (Ok(Some(afar)), attention) = (self.hosts.find(&row), self.attention.clone()) else { return };
        spawn_local(async move {
            if !afar.ask(|target| IsViewed { target }).await.unwrap_or(false) {
                attention.announce(row, need);
            }
        });
    }

    fn publish(&self, row: &Instance) {
        let (id, parent) = (self.qualified(&row.id), row.parent.as_ref().map(|parent| self.qualified(parent)));
        self.fleet.set_remote(&id.clone(), Some(Instance { id, parent, host: Some(self.name.clone()), ..row.clone() }));
    }

    /// The first stands for all. What it says of other hosts, such as this one, is not passed on.
    fn pass_on(&self, problems: &[Problem]) {
        let own = problems.iter().find(|problem| problem.source != Source::Host);
        self.report(own.map(|problem| (problem.kind, format!("says: {}", problem.message))));
    }

    fn report(&self, complaint: Option<(ProblemKind, String)>) {
        let problem = complaint.map(|(kind, complaint)| {
            let message = inert(&format!("the host {} {complaint:.500}", self.name)).into();
            Problem { source: Source::Host, kind, message }
        });
        self.fleet.report(&format!("host/{}", self.name), problem);
    }

    fn rows(&self) -> Vec<Arc<Instance>> {
        self.fleet.snapshot(|row| row.host.as_ref() == Some(&self.name)).instances
    }

    fn qualified(&self, id: &InstanceId) -> InstanceId {
        format!("{}:{id}", self.name).as_str().into()
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.hosts.connections.borrow_mut().remove(&self.name);
        self.rows().iter().for_each(|row| self.fleet.set_remote(&row.id, None));
        self.report(None);
    }
}

/// Ends when ssh does, with the last thing that it said.
async fn last_line(ssh: &mut Child) -> String {
    let mut said = Vec::new();
    if let Some(stderr) = ssh.stderr.take() {
        let mut stderr = BufReader::new(stderr).take(64 * 1024);
        let _ = stderr.read_to_end(&mut said).await;
        let _ = tokio::io::copy(stderr.get_mut(), &mut tokio::io::sink()).await;
    }
    let _ = ssh.wait().await;
    String::from_utf8_lossy(&said).trim_end().lines().next_back().unwrap_or("the connection closed").into()
}
