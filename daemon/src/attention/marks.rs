//! The unread marks, in memory, in the list and on disk.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::attention::{MarksFile, StoredMark};
use pictl_protocol::status::LastRun;
use pictl_protocol::time::Timestamp;
use tokio::sync::{Mutex, Notify};
use tokio::task::{spawn_blocking, spawn_local};

use crate::fleet::Fleet;
use crate::sources::process;
use crate::store::{self, StoreError};

const VERSION: u32 = 1;

pub struct Marks {
    fleet: Rc<Fleet>,
    path: PathBuf,
    marks: RefCell<BTreeMap<InstanceId, StoredMark>>,
    unsaved: Cell<bool>,
    /// Held while writing, so that an older state never lands on a newer one.
    writing: Mutex<()>,
    marked: Notify,
}

impl Marks {
    pub fn load(home: &Home, fleet: &Rc<Fleet>) -> Rc<Self> {
        let path = home.state().join("attention.json");
        let stored = store::load::<MarksFile>(&path, VERSION);
        fleet.report("attention", stored.as_ref().err().map(StoreError::problem));
        let marks = stored.ok().flatten().map(|file| file.instances).unwrap_or_default();
        for (id, mark) in &marks {
            fleet.set_unread(id, mark.unread_since.is_some());
        }
        let (unsaved, writing, marked) = Default::default();
        Rc::new(Self { fleet: fleet.clone(), path, marks: RefCell::new(marks), unsaved, writing, marked })
    }

    pub fn unread_since(&self, id: &InstanceId) -> Option<Timestamp> {
        self.marks.borrow().get(id)?.unread_since
    }

    pub fn set_unread(self: &Rc<Self>, row: &Instance, since: Option<Timestamp>) {
        if self.unread_since(&row.id) != since {
            self.edit(row, |mark| mark.unread_since = since);
            self.fleet.set_unread(&row.id, since.is_some());
            self.marked.notify_one();
            self.save_soon();
        }
    }

    /// The row's last run, the first time that it is met.
    pub fn note_run(&self, row: &Instance) -> Option<LastRun> {
        let known = self.marks.borrow().get(&row.id).and_then(|mark| mark.run);
        let run = row.last_run.filter(|run| Some(run.n) != known)?;
        self.edit(row, |mark| mark.run = Some(run.n));
        Some(run)
    }

    pub async fn await_any_unread(&self) {
        while !self.marks.borrow().values().any(|mark| mark.unread_since.is_some()) {
            self.marked.notified().await;
        }
    }

    pub fn save_soon(self: &Rc<Self>) {
        if self.unsaved.get() {
            let marks = self.clone();
            spawn_local(async move { marks.save().await });
        }
    }

    pub async fn save(&self) -> Result<(), StoreError> {
        let _writing = self.writing.lock().await;
        if !self.unsaved.take() {
            return Ok(());
        }
        self.forget_the_dead();
        let (path, file) = (self.path.clone(), MarksFile { v: VERSION, instances: self.marks.borrow().clone() });
        // A file that this release cannot read is not written over.
        let write = move || store::load::<MarksFile>(&path, VERSION).and_then(|_| store::save(&path, &file));
        let outcome =
            spawn_blocking(write).await.unwrap_or_else(|error| Err(StoreError::Write(self.path.clone(), error.into())));
        self.unsaved.set(self.unsaved.get() || outcome.is_err());
        self.fleet.report("attention", outcome.as_ref().err().map(StoreError::problem));
        outcome
    }

    /// By the process, not the row: a record that was deleted comes back, and must find its mark.
    pub fn forget_the_dead(&self) {
        let is_dead =
            |id: &InstanceId, mark: &mut StoredMark| self.fleet.row(id).is_none() && process::find(mark.pid).is_none();
        for (id, _) in self.marks.borrow_mut().extract_if(.., is_dead) {
            self.fleet.set_unread(&id, false);
        }
    }

    fn edit(&self, row: &Instance, change: impl FnOnce(&mut StoredMark)) {
        let blank = StoredMark { pid: row.pid, run: None, unread_since: None };
        change(self.marks.borrow_mut().entry(row.id.clone()).or_insert(blank));
        self.unsaved.set(true);
    }
}
