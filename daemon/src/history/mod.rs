//! The history of this machine: what has finished, failed, died, been closed, landed or been discarded.
//!
//! A live agent's record tells of its last run, and the one that it leaves in `state/ended/` of its end. [`events`]
//! reads both. The same event may be read any number of times, because [`file`] takes each only once.

mod events;
mod file;
mod ledger;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pictl_protocol::agent::AgentKind;
use pictl_protocol::history::{HistoryEntry, HistoryEvent, HistoryLine, VERSION};
use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::problem::Problem;
use tokio::sync::Mutex;
use tokio::task::spawn_local;

use self::file::HistoryFile;
use crate::blocking::blocking;
use crate::clock::Moment;
use crate::live_list::{LiveList, Subscription, row_of_record};
use crate::problems::Problems;
use crate::sources::ended_records::{self, EndedRecord};
use crate::store::StoreError;

/// The start of the subjects of its problems.
const SUBJECT: &str = "history/";
/// While the file cannot be written, older lines are dropped. The next line of their agent has their cost.
const MAX_UNSAVED: usize = 10_000;

pub struct History {
    ended_folder: PathBuf,
    live_list: Rc<LiveList>,
    problems: Rc<Problems>,
    changes: Subscription,
    /// Each agent's last row, until its end is in the file. A record lacks its task and some of its parents.
    rows: RefCell<HashMap<InstanceId, Arc<Instance>>>,
    /// The agents that are being closed by a signal, and so cannot say that it was on purpose.
    closing: RefCell<HashSet<InstanceId>>,
    unsaved: RefCell<VecDeque<HistoryLine>>,
    file: Mutex<HistoryFile>,
}

impl History {
    pub fn start(home: &Home, live_list: &Rc<LiveList>, problems: &Rc<Problems>) -> Rc<Self> {
        let history = Rc::new(Self {
            ended_folder: home.ended(),
            live_list: live_list.clone(),
            problems: problems.clone(),
            changes: live_list.subscribe(|row| row.host.is_none()),
            rows: RefCell::default(),
            closing: RefCell::default(),
            unsaved: RefCell::default(),
            file: Mutex::new(HistoryFile::new(home.history())),
        });
        for row in live_list.rows(|row| row.host.is_none()) {
            history.note_row(row);
        }
        spawn_local(history.clone().follow_rows());
        spawn_local(history.clone().save_and_retry());
        history
    }

    /// Records that a task has landed or been discarded, each time that it is called. `cost` is the task's whole cost.
    ///
    /// It returns once that is on the disk. A failure is named among the problems, and is tried again.
    pub async fn note_task(
        self: &Rc<Self>,
        event: HistoryEvent,
        name: &str,
        repo: &str,
        agent: Option<AgentKind>,
        cost: Option<f64>,
    ) {
        let (at, name, repo) = (Moment::now().wall, name.into(), Some(repo.into()));
        let entry = HistoryEntry { at, event, name, repo, agent, task_cost: cost, ..HistoryEntry::default() };
        self.add(HistoryLine { v: VERSION, entry, run: None, spent: None, is_late_cost: false });
        self.save().await;
    }

    pub fn expect_close(&self, id: &InstanceId) {
        self.closing.borrow_mut().insert(id.clone());
    }

    /// What has happened until now, and at most `since` ago. The newest comes first.
    pub async fn entries(self: &Rc<Self>, since: Option<Duration>) -> Result<Vec<HistoryEntry>, StoreError> {
        self.live_list.load_changed_records();
        self.take_changes();
        let unsaved = self.save().await;
        let file = self.file.lock().await.clone();
        let mut entries = blocking(move || file.entries_with(&unsaved)).await?;
        let now = Moment::now().wall;
        entries.retain(|entry| since.is_none_or(|since| now.since(entry.at) <= since));
        entries.sort_by_key(|entry| entry.at);
        entries.reverse();
        Ok(entries)
    }

    /// What may make the entries incomplete.
    pub fn problems(&self) -> Vec<Problem> {
        self.problems.list_of(SUBJECT)
    }

    async fn follow_rows(self: Rc<Self>) {
        loop {
            self.changes.ready().await;
            self.take_changes();
        }
    }

    async fn save_and_retry(self: Rc<Self>) {
        loop {
            self.save().await;
            self.problems.due_for_recheck(SUBJECT).await;
        }
    }

    fn take_changes(self: &Rc<Self>) {
        let changes = self.changes.take();
        let mut has_news = !changes.removed.is_empty();
        for row in changes.updated {
            has_news |= self.note_row(row);
        }
        if has_news {
            let history = self.clone();
            spawn_local(async move {
                history.save().await;
                for id in changes.removed.iter().filter(|id| history.live_list.row(id).is_none()) {
                    history.rows.borrow_mut().remove(id);
                    history.closing.borrow_mut().remove(id);
                }
            });
        }
    }

    /// Returns whether the row has a new run to record, or more cost for its last.
    fn note_row(&self, row: Arc<Instance>) -> bool {
        let before = self.rows.borrow_mut().insert(row.id.clone(), row.clone());
        let (last_run, cost) = before.map(|before| (before.last_run, before.cost)).unwrap_or_default();
        if row.last_run == last_run && (row.cost == cost || !events::is_at_result(&row)) {
            return false;
        }
        let line = self.live_list.with_record(&row.id, |record| events::last_run(record, &row)).flatten();
        line.map(|line| self.add(line)).is_some()
    }

    fn add(&self, line: HistoryLine) {
        let mut unsaved = self.unsaved.borrow_mut();
        if unsaved.len() == MAX_UNSAVED {
            unsaved.pop_front();
        }
        unsaved.push_back(line);
    }

    /// Writes all that is known, and returns the lines that the file could not take.
    async fn save(self: &Rc<Self>) -> Vec<HistoryLine> {
        // It is a task of its own, so that a caller who leaves does not leave it half done.
        spawn_local(self.clone().save_in_turn()).await.unwrap_or_default()
    }

    async fn save_in_turn(self: Rc<Self>) -> Vec<HistoryLine> {
        let mut file = self.file.lock().await;
        let folder = self.ended_folder.clone();
        let (ended, mut faults) = blocking(move || ended_records::read_all(&folder)).await;
        let taken = self.unsaved.take();
        let lines: Vec<_> = taken.iter().cloned().chain(ended.iter().flat_map(|ended| self.lines_of(ended))).collect();
        let mut writing = file.clone();
        let write = move || {
            // Until its lines are on the disk, an ended record is all that the next daemon would have.
            let outcome = writing.add(&lines).inspect(|()| ended.iter().for_each(EndedRecord::remove));
            (writing, outcome.err().map(|error| (error, lines)))
        };
        let failure;
        (*file, failure) = blocking(write).await;
        if let Some((error, _)) = &failure {
            faults.insert("file".into(), error.problem());
            let later = self.unsaved.replace(taken);
            later.into_iter().for_each(|line| self.add(line));
        }
        self.problems.set_all(SUBJECT, faults);
        failure.map(|(_, lines)| lines).unwrap_or_default()
    }

    fn lines_of(
        &self,
        EndedRecord { record, touched_at, .. }: &EndedRecord,
    ) -> impl Iterator<Item = HistoryLine> + use<> {
        let last_row = self.rows.borrow().get(&record.id).cloned();
        // Of an end that no daemon saw, only the last heartbeat is known.
        let at = if last_row.is_some() { Moment::now().wall } else { *touched_at };
        let record = &events::with_last_report(record, last_row.as_deref());
        let (work, parent) = last_row.map(|row| (row.work.clone(), row.parent.clone())).unwrap_or_default();
        let row = Instance { work, parent, ..row_of_record(record) };
        let is_closed = self.closing.borrow().contains(&record.id);
        events::last_run(record, &row).into_iter().chain(events::end(record, &row, at, is_closed))
    }
}
