//! The live list. Data flows one way through it:
//!
//! 1. [`records`], [`processes`], [`poll`] and [`panes`] turn what the sources say into [`facts`].
//! 2. [`join`] turns the facts into rows, and [`unread`] adds each row's mark.
//! 3. [`rows`] publishes them. Capabilities read them there, and subscribe to them as clients do.

mod facts;
mod heartbeat;
mod hung_folders;
mod join;
mod panes;
mod poll;
mod processes;
mod records;
mod rows;
mod target;
mod tasks;
mod unread;
mod viewing;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use pictl_os::process::Process;
use pictl_protocol::home::Home;
use pictl_protocol::ids::{InstanceId, TaskId};
use pictl_protocol::instance::{Attention, Instance, Location};
use pictl_protocol::methods::instances::{ReportState, Target};
use pictl_protocol::record::Record;
use pictl_protocol::rpc::{Error, ErrorKind};
use serde_json::value::RawValue;
use tokio::sync::{Mutex, Notify};
use tokio::task::spawn_local;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use self::facts::{Dirty, Facts};
pub use self::join::row_of_record;
pub use self::poll::MAX_POLL_AGE;
use self::records::{Records, tidy_detail};
pub use self::rows::RowChanges;
use self::rows::{Inbox, Rows};
pub use self::target::TextMatch;
pub use self::tasks::KnownTasks;
use self::unread::Unread;
use crate::clock::Moment;
use crate::problems::Problems;
use crate::sources::ended_records;
use crate::sources::marks_file::MarksStore;
use crate::sources::process_exit::exited;
use crate::sources::registry::Registry;
use crate::sources::tmux_servers::TmuxServers;
use crate::sources::viewers::Viewers;
use crate::sources::watcher::Changes;

type UnseenListener = Box<dyn Fn(&Instance, Attention)>;

pub struct LiveList {
    state: RefCell<State>,
    tmux: Rc<TmuxServers>,
    problems: Rc<Problems>,
    viewers: Viewers,
    marks_store: MarksStore,
    /// The folder that says which other agents have been set up.
    set_up_agents: PathBuf,
    /// Held while a poll runs. It holds when the latest one began.
    poll_lock: Mutex<Option<Instant>>,
    /// A poll that began before this has missed an instance.
    poll_needed_since: Cell<Instant>,
    /// Held while tmux is asked who has seen a transition.
    check_lock: Mutex<()>,
    /// Held while the marks are written. It holds the version that is on the disk.
    marks_lock: Mutex<u64>,
    /// The instances whose process has ended, and whose row has yet to go.
    exited: RefCell<HashSet<InstanceId>>,
    transition_noted: Notify,
    marks_changed: Notify,
    unseen_listeners: RefCell<Vec<UnseenListener>>,
}

struct State {
    records: Records,
    facts: Facts,
    index: join::Index,
    unread: Unread,
    rows: Rows,
    /// The task that awaits each instance's exit.
    exit_watches: HashMap<InstanceId, AbortOnDropHandle<()>>,
}

/// The changes of some rows since it was made. Dropping it ends it.
pub struct Subscription {
    list: Rc<LiveList>,
    inbox: Rc<Inbox>,
}

impl LiveList {
    /// Reads every record, and begins to follow the other sources.
    pub fn start(home: &Home, tmux: &Rc<TmuxServers>, problems: &Rc<Problems>) -> Rc<Self> {
        ended_records::make_folder(&home.ended());
        let marks_store = MarksStore::new(home, problems);
        let state = State {
            records: Records::new(Registry(home.live()), home.ended(), problems, Moment::now()),
            facts: Facts::default(),
            index: join::Index::default(),
            unread: Unread::new(marks_store.load()),
            rows: Rows::default(),
            exit_watches: HashMap::new(),
        };
        let list = Rc::new(Self {
            state: RefCell::new(state),
            tmux: tmux.clone(),
            problems: problems.clone(),
            viewers: Viewers::new(tmux),
            marks_store,
            set_up_agents: home.agents(),
            poll_lock: Mutex::new(None),
            poll_needed_since: Cell::new(Instant::now()),
            check_lock: Mutex::new(()),
            marks_lock: Mutex::new(0),
            exited: RefCell::default(),
            transition_noted: Notify::new(),
            marks_changed: Notify::new(),
            unseen_listeners: RefCell::default(),
        });
        list.apply_registry_changes(Changes::All);
        list.state.borrow_mut().unread.silence_unchecked();
        spawn_local(list.clone().follow_tmux_answers());
        spawn_local(list.clone().follow_transitions());
        spawn_local(list.clone().follow_visits());
        spawn_local(list.clone().retry_saving_marks());
        list
    }

    /// Brings the list up to date for someone who is about to look at it.
    ///
    /// Afterwards, a row that shows the end of a run also shows whether that is unread.
    pub async fn refresh(self: &Rc<Self>) {
        self.load_changed_records();
        self.poll_if_old().await;
        self.check_transitions().await;
        self.apply_tmux_answers();
    }

    /// The wanted rows as they stand, most urgent first. See [`refresh`](Self::refresh).
    pub fn rows(&self, is_wanted: impl Fn(&Instance) -> bool) -> Vec<Arc<Instance>> {
        self.state.borrow().rows.sorted(is_wanted)
    }

    /// Rows that [`rows`](Self::rows) or a subscription has just returned, ready to send.
    pub fn as_json(&self, rows: &[Arc<Instance>]) -> Vec<Rc<RawValue>> {
        self.state.borrow_mut().rows.as_json(rows)
    }

    pub fn row(&self, id: &InstanceId) -> Option<Arc<Instance>> {
        self.state.borrow().rows.get(id).cloned()
    }

    /// Grows with each change of a row.
    pub fn version(&self) -> u64 {
        self.state.borrow().rows.version()
    }

    pub fn subscribe(self: &Rc<Self>, is_wanted: impl Fn(&Instance) -> bool + 'static) -> Subscription {
        let inbox = self.state.borrow_mut().rows.open_inbox(is_wanted);
        Subscription { list: self.clone(), inbox }
    }

    /// The one row that `target` means, in a refreshed list.
    pub async fn resolve(self: &Rc<Self>, target: &Target, text: TextMatch) -> Result<Arc<Instance>, Error> {
        self.refresh().await;
        let found = target::resolve(&self.rows(|_| true), &self.state.borrow().facts.known_tasks, target, text);
        found.or_else(|error| self.check_complete().and(Err(error)))
    }

    /// Fails while an agent may have no row only because the daemon is out of descriptors.
    pub fn check_complete(&self) -> Result<(), Error> {
        let state = self.state.borrow();
        state.records.shortage().map_or(Ok(()), |problem| Err(Error::new(ErrorKind::Storage, &problem.message)))
    }

    /// The pane of a row, or of the agent that started it.
    pub fn pane_of(&self, row: &Arc<Instance>) -> Option<Location> {
        self.self_and_ancestors(row).find_map(|row| row.tmux.clone())
    }

    /// The row, the agent that started it, and so on upwards.
    pub fn self_and_ancestors(&self, row: &Arc<Instance>) -> impl Iterator<Item = Arc<Instance>> {
        // Another machine's rows could name each other as parents.
        const MAX_DEPTH: usize = 100;
        std::iter::successors(Some(row.clone()), |row| self.row(row.parent.as_ref()?)).take(MAX_DEPTH)
    }

    /// The process behind a row of this machine.
    pub fn process(&self, id: &InstanceId) -> Option<Process> {
        self.state.borrow().facts.instances.get(id).map(|instance| instance.process)
    }

    /// Whether an agent of this machine wants its window named after its session.
    pub fn names_its_window(&self, id: &InstanceId) -> bool {
        let state = self.state.borrow();
        state.facts.instances.get(id).and_then(|agent| agent.record()).is_some_and(|record| record.names_window)
    }

    /// Something from the record of a row of this machine.
    pub fn with_record<T>(&self, id: &InstanceId, read: impl FnOnce(&Record) -> T) -> Option<T> {
        self.state.borrow().facts.instances.get(id)?.record().map(read)
    }

    /// The agents that are on a task, without those that they have started there.
    pub fn agents_of(&self, task: &TaskId) -> Vec<Arc<Instance>> {
        let mut rows = self.rows(|row| row.is_on(task));
        rows.retain(|row| self.self_and_ancestors(row).skip(1).all(|above| !above.is_on(task)));
        rows
    }

    /// The git directory of the repository with tasks that `folder` is in.
    pub fn repository_around(&self, folder: Option<&str>) -> Option<String> {
        Some(KnownTasks::around(&self.state.borrow().facts.known_tasks, folder?)?.git_dir.clone())
    }

    pub fn apply_known_tasks(self: &Rc<Self>, known: Vec<KnownTasks>) {
        self.update(|state| state.facts.apply_known_tasks(known));
    }

    /// Catches up with `live/`. The event for a record that a caller has just written may still be on its way.
    pub fn load_changed_records(self: &Rc<Self>) {
        self.update(|state| state.records.load_changed(&mut state.facts));
    }

    pub fn apply_registry_changes(self: &Rc<Self>, changes: Changes) {
        self.update(|state| match changes {
            Changes::These(names) => {
                for name in names {
                    state.records.load_record(&name, &mut state.facts);
                }
            }
            Changes::All => state.records.load_all(&mut state.facts),
        });
    }

    pub fn apply_report(self: &Rc<Self>, report: ReportState) {
        self.update(|state| state.records.apply_report(report, &mut state.facts));
    }

    pub fn on_linked(&self, id: &InstanceId) {
        self.state.borrow_mut().records.on_linked(id);
    }

    pub fn on_unlinked(self: &Rc<Self>, id: &InstanceId) {
        self.update(|state| state.records.on_unlinked(id, &mut state.facts));
    }

    /// Takes the tasks of a profile's background agents.
    pub fn apply_tasks(self: &Rc<Self>, profile: &str, tasks: Vec<(InstanceId, String)>) {
        let lines = tasks.into_iter().filter_map(|(id, task)| Some((id, tidy_detail(&task)?))).collect();
        self.update(|state| state.facts.apply_tasks(profile, lines));
    }

    /// Adds, replaces or removes another machine's row, which that machine has joined already.
    pub fn apply_remote_row(&self, id: &InstanceId, row: Option<Arc<Instance>>) {
        self.state.borrow_mut().rows.publish(id, row);
    }

    /// Returns when it is next due.
    pub fn check_heartbeats(self: &Rc<Self>) -> Instant {
        self.update(|state| {
            state.records.check_due_heartbeats(&mut state.facts);
            state.records.next_check()
        })
    }

    /// The only way to change the facts or the marks. Afterwards the rows agree with them again.
    fn update<T>(self: &Rc<Self>, edit: impl FnOnce(&mut State) -> T) -> T {
        let state = &mut *self.state.borrow_mut();
        let marks_version = state.unread.version();
        state.records.set_time(Moment::now());
        let result = edit(state);

        if state.facts.dirty.index {
            panes::find_missing(&mut state.facts);
        }
        let dirty = std::mem::take(&mut state.facts.dirty);
        state.publish(&dirty);
        hung_folders::name(&self.problems, &state.facts, &dirty);
        for id in &dirty.inserted {
            self.watch_exit(id, state);
        }
        if dirty.needs_poll {
            self.poll_needed_since.set(Instant::now());
            let list = self.clone();
            spawn_local(async move { list.poll_if_needed().await });
        }
        if state.unread.has_unchecked() {
            self.transition_noted.notify_one();
        }
        if state.unread.version() != marks_version {
            self.marks_changed.notify_one();
            let list = self.clone();
            // A failure is named among the problems.
            spawn_local(async move { list.save_marks().await });
        }
        result
    }

    fn watch_exit(self: &Rc<Self>, id: &InstanceId, state: &mut State) {
        let Some(process) = state.facts.instances.get(id).map(|instance| instance.process) else { return };
        let list = self.clone();
        let watched = id.clone();
        // An earlier process with this id may have ended.
        self.exited.borrow_mut().remove(id);
        let watch = spawn_local(async move {
            exited(process).await;
            list.remove_exited(watched).await;
        });
        state.exit_watches.insert(id.clone(), AbortOnDropHandle::new(watch));
    }

    /// When many processes end at once, their rows go together, so that the others are joined only once.
    async fn remove_exited(self: &Rc<Self>, id: InstanceId) {
        self.exited.borrow_mut().insert(id);
        tokio::task::yield_now().await;
        let exited = self.exited.take();
        if !exited.is_empty() {
            self.update(|state| state.records.on_exits(&exited, &mut state.facts));
        }
    }
}

impl State {
    /// Joins and publishes the rows that may have changed.
    fn publish(&mut self, dirty: &Dirty) {
        // A parent's row counts what its children are doing.
        let mut ids: HashSet<InstanceId> =
            dirty.rows.iter().flat_map(|id| self.index.self_and_ancestors(id)).cloned().collect();
        let has_lost_a_relative = |id| !self.facts.instances.contains_key(id) && self.index.relates(id);
        if dirty.index || dirty.rows.iter().any(has_lost_a_relative) {
            self.index = join::Index::of(&self.facts);
            ids.extend(self.facts.instances.keys().cloned());
        }
        for id in &ids {
            match join::row(&self.facts, &self.index, id) {
                Some(row) => self.rows.publish(id, Some(Arc::new(self.unread.apply(row)))),
                None => {
                    self.rows.publish(id, None);
                    self.unread.on_row_removed(id);
                    self.exit_watches.remove(id);
                }
            }
        }
    }
}

impl Subscription {
    /// Waits for the next change.
    pub async fn next(&self) -> RowChanges {
        loop {
            let changes = self.take();
            if !changes.is_empty() {
                return changes;
            }
            self.ready().await;
        }
    }

    /// Waits until there may be something to [`take`](Self::take).
    pub async fn ready(&self) {
        self.inbox.notify.notified().await;
    }

    /// All that has changed since the last time.
    pub fn take(&self) -> RowChanges {
        self.list.state.borrow().rows.take_changes(&self.inbox)
    }
}
