//! The live list.
//!
//! [`roll`] follows records and [`survey`] asks tmux and the process table; both only change
//! [`facts`]. [`join`] turns facts into rows, and [`feed`] hands those to subscribers. Other
//! capabilities learn of changes as clients do, from a [`Subscription`].

mod facts;
mod feed;
mod heartbeat;
mod join;
mod roll;
mod survey;
mod target;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pictl_protocol::home::Home;
use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::methods::instances::{Caller, Changed, Scope, Snapshot};
use pictl_protocol::problem::Problem;
use pictl_protocol::rpc::Error;
use serde_json::value::RawValue;
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::{AbortHandle, spawn_local};

use self::facts::{Facts, Member};
use self::feed::{Feed, Inbox};
use self::heartbeat::{Clock, Moment};
pub use self::survey::FRESH_FOR;
pub use self::target::TextMatch;
use crate::sources::process::{self, Process};
use crate::sources::registry::Registry;
use crate::sources::tmux::Listing;
use crate::sources::watcher::Changes;

/// A Pi outlives its record by a moment as it exits, and is not one without the extension for that.
const LEAVING_FOR: Duration = Duration::from_secs(3);

pub struct Fleet {
    state: RefCell<State>,
    /// When the latest survey began. Held while one runs.
    surveyed: Mutex<Option<Instant>>,
    /// See [`Fleet::hold_lists`].
    held: Mutex<()>,
    lines: RefCell<HashMap<String, Rc<survey::Line>>>,
}

struct State {
    registry: Registry,
    files: roll::Files,
    clock: Clock,
    facts: Facts,
    index: join::Index,
    feed: Feed,
    /// The task that awaits each member's exit.
    exits: HashMap<InstanceId, AbortHandle>,
    /// Processes whose record has just gone, and when.
    leaving: HashMap<Pid, Instant>,
    /// A survey that began before this has missed a member.
    outdated_at: Option<Instant>,
    /// Members that [`Fleet::change`] has yet to await the exit of.
    admitted: Vec<InstanceId>,
    /// Members whose rows it has yet to join.
    touched: HashSet<InstanceId>,
    /// Members or panes came or went, so it has to join every row.
    reshaped: bool,
}

/// The changes since a snapshot. Dropping it ends it.
pub struct Subscription {
    fleet: Rc<Fleet>,
    inbox: Rc<Inbox>,
}

impl Fleet {
    pub fn new(home: &Home) -> Rc<Self> {
        let state = State {
            registry: Registry(home.live()),
            files: roll::Files::new(),
            clock: Clock::new(Moment::now()),
            facts: Facts::default(),
            index: join::Index::default(),
            feed: Feed::default(),
            exits: HashMap::new(),
            leaving: HashMap::new(),
            outdated_at: None,
            admitted: Vec::new(),
            touched: HashSet::new(),
            reshaped: false,
        };
        Rc::new(Self {
            state: RefCell::new(state),
            surveyed: Mutex::new(None),
            held: Mutex::new(()),
            lines: RefCell::default(),
        })
    }

    /// The wanted rows as they stand; see [`refresh`](Self::refresh).
    pub fn snapshot(&self, wanted: impl Fn(&Instance) -> bool) -> Snapshot {
        self.state.borrow().feed.snapshot(wanted)
    }

    /// The same, ready to send.
    pub fn encoded_snapshot(&self, wanted: impl Fn(&Instance) -> bool) -> Snapshot<Rc<RawValue>> {
        self.state.borrow_mut().feed.encoded_snapshot(wanted)
    }

    pub fn row(&self, id: &InstanceId) -> Option<Arc<Instance>> {
        self.state.borrow().feed.rows().get(id).cloned()
    }

    pub fn subscribe(self: &Rc<Self>, scope: Scope) -> (Snapshot, Subscription) {
        let inbox = self.state.borrow_mut().feed.open_inbox(scope);
        (self.snapshot(|row| scope.covers(row)), Subscription { fleet: self.clone(), inbox })
    }

    /// The one row that `target` means, in a refreshed list.
    pub async fn resolve(
        self: &Rc<Self>,
        target: &str,
        caller: &Caller,
        text: TextMatch,
    ) -> Result<Arc<Instance>, Error> {
        self.refresh().await;
        target::resolve(&self.snapshot(|_| true).instances, target, caller.from_socket.as_deref(), text)
    }

    /// The pane of a row, or of the Pi that started it.
    pub fn pane_of(&self, row: &Arc<Instance>) -> Option<Location> {
        let mut lineage = std::iter::successors(Some(row.clone()), |row| self.row(row.parent.as_ref()?));
        lineage.find_map(|row| row.tmux.clone())
    }

    pub fn set_unread(self: &Rc<Self>, id: &InstanceId, unread: bool) {
        self.change(|state| {
            if unread {
                state.facts.unread.insert(id.clone());
            } else {
                state.facts.unread.remove(id);
            }
            state.touch(id);
        });
    }

    /// Adds, replaces or removes another machine's row, which that machine has joined.
    pub fn set_remote(&self, id: &InstanceId, row: Option<Instance>) {
        self.state.borrow_mut().feed.publish(id, row);
    }

    /// Keeps [`refresh`](Self::refresh) waiting, so that a list which shows a run's end also shows whether it is unread.
    pub async fn hold_lists(&self) -> MutexGuard<'_, ()> {
        self.held.lock().await
    }

    /// The process behind a row.
    pub fn process(&self, id: &InstanceId) -> Option<Process> {
        self.state.borrow().facts.members.get(id).map(|member| member.process)
    }

    /// Looks at the last answer of each tmux server that is answering, with its socket.
    pub fn with_listings<T>(&self, look: impl FnOnce(Vec<(&str, &Listing)>) -> T) -> T {
        let state = self.state.borrow();
        let answering = state.facts.servers.iter().filter(|(_, server)| !server.stale);
        look(answering.map(|(socket, server)| (socket.as_str(), &server.listing)).collect())
    }

    /// Raises, replaces or clears the problem with `subject`, for every list to show.
    pub fn report(&self, subject: &str, problem: Option<Problem>) {
        self.state.borrow_mut().feed.report(subject, problem);
    }

    pub fn registry_changed(self: &Rc<Self>, changes: Changes) {
        self.change(|state| match changes {
            Changes::These(names) => names.iter().for_each(|name| state.read_record(name)),
            Changes::All => state.scan_registry(true),
        });
    }

    pub fn look_at_heartbeats(self: &Rc<Self>) {
        self.change(|state| {
            state.leaving.retain(|_, since| since.elapsed() < LEAVING_FOR);
            state.look_at_heartbeats(false);
        });
    }

    /// When [`look_at_heartbeats`](Self::look_at_heartbeats) is next due.
    pub fn next_look(&self) -> Instant {
        self.state.borrow().next_look()
    }

    /// The only way to change the facts: afterwards the rows agree with them again.
    fn change<T>(self: &Rc<Self>, edit: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.borrow_mut();
        let outdated_before = state.outdated_at;
        let result = edit(&mut state);
        state.publish();
        self.await_exits(&mut state);
        if state.outdated_at != outdated_before {
            self.survey_soon(state.outdated_at);
        }
        result
    }

    fn await_exits(self: &Rc<Self>, state: &mut State) {
        for id in std::mem::take(&mut state.admitted) {
            let Some(process) = state.facts.members.get(&id).map(|member| member.process) else { continue };
            let (fleet, dead) = (self.clone(), id.clone());
            let watch = spawn_local(async move {
                process::exited(process).await;
                fleet.change(|state| state.bury(&dead));
            });
            state.exits.insert(id, watch.abort_handle()).inspect(AbortHandle::abort);
        }
    }

    fn survey_soon(self: &Rc<Self>, since: Option<Instant>) {
        let fleet = self.clone();
        spawn_local(async move { fleet.survey(since).await });
    }
}

impl State {
    fn admit(&mut self, id: InstanceId, member: Member) {
        tracing::debug!(%id, pid = member.process.pid, "found a Pi");
        // A Pi that was listed as having no extension has loaded it.
        self.dismiss(&survey::derived_id(&member.process));
        self.admitted.push(id.clone());
        self.facts.members.insert(id, member);
        self.reshaped = true;
    }

    fn dismiss(&mut self, id: &InstanceId) {
        let Some(member) = self.facts.members.remove(id) else { return };
        tracing::debug!(%id, pid = member.process.pid, "lost a Pi");
        if member.record().is_some() {
            self.leaving.insert(member.process.pid, Instant::now());
        }
        self.exits.remove(id).inspect(AbortHandle::abort);
        self.touch(id);
        self.reshaped = true;
    }

    fn touch(&mut self, id: &InstanceId) {
        self.touched.extend(self.index.lineage(id).cloned());
    }

    fn publish(&mut self) {
        let mut ids = std::mem::take(&mut self.touched);
        if std::mem::take(&mut self.reshaped) {
            self.index = join::Index::of(&self.facts);
            ids.extend(self.facts.members.keys().cloned());
        }
        for id in &ids {
            self.feed.publish(id, join::row(&self.facts, &self.index, id));
        }
    }
}

impl Subscription {
    /// Waits for the next change.
    pub async fn next(&self) -> Changed {
        loop {
            match self.take() {
                Some(change) => return change,
                None => self.ready().await,
            }
        }
    }

    /// Waits until there may be something to [`take`](Self::take).
    pub async fn ready(&self) {
        self.inbox.bell.notified().await;
    }

    /// All that has changed since the last time, as one change.
    pub fn take(&self) -> Option<Changed> {
        self.fleet.state.borrow().feed.collect(&self.inbox)
    }
}
