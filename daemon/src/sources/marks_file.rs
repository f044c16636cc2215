//! `state/attention.json`, which keeps the unread and muted marks across a restart.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::marks::{MarksFile, StoredMark, VERSION};

use crate::blocking::blocking;
use crate::problems::Problems;
use crate::store::{self, StoreError};

const SUBJECT: &str = "attention";

pub type Marks = BTreeMap<InstanceId, StoredMark>;

pub struct MarksStore {
    path: PathBuf,
    problems: Rc<Problems>,
    /// The file could not be read at the start, so it may have marks that the daemon lacks.
    was_missed: Cell<bool>,
}

impl MarksStore {
    pub fn new(home: &Home, problems: &Rc<Problems>) -> Self {
        Self { path: home.state().join("attention.json"), problems: problems.clone(), was_missed: Cell::new(false) }
    }

    /// A file that cannot be read gives no marks, and a problem.
    pub fn load(&self) -> Marks {
        let stored = store::load::<MarksFile>(&self.path, VERSION);
        self.set_problem(stored.as_ref().err());
        self.was_missed.set(stored.is_err());
        stored.ok().flatten().map(|file| file.instances).unwrap_or_default()
    }

    /// Returns, once, the marks of a file that could not be read at the start.
    pub async fn load_missed(&self) -> Result<Marks, StoreError> {
        if !self.was_missed.get() {
            return Ok(Marks::new());
        }
        let path = self.path.clone();
        let stored = blocking(move || store::load::<MarksFile>(&path, VERSION)).await;
        self.set_problem(stored.as_ref().err());
        self.was_missed.set(stored.is_err());
        Ok(stored?.map(|file| file.instances).unwrap_or_default())
    }

    /// Returns when it is time to try again after a failure.
    pub async fn until_retry(&self) {
        self.problems.due_for_recheck(SUBJECT).await;
    }

    pub async fn save(&self, instances: Marks) -> Result<(), StoreError> {
        let path = self.path.clone();
        let write = move || {
            // A file that this release cannot read is not written over.
            store::load::<MarksFile>(&path, VERSION)?;
            store::save(&path, &MarksFile { v: VERSION, instances })
        };
        let saved = blocking(write).await;
        self.set_problem(saved.as_ref().err());
        saved
    }

    fn set_problem(&self, error: Option<&StoreError>) {
        self.problems.set(SUBJECT, error.map(StoreError::problem));
    }
}
