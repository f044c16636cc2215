//! `state/attention.json`, which keeps the unread and muted marks across a restart.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::marks::{MarksFile, StoredMark, VERSION};

use crate::blocking::blocking;
use crate::problems::Problems;
use crate::store::{self, StoreError};

pub type Marks = BTreeMap<InstanceId, StoredMark>;

pub struct MarksStore {
    path: PathBuf,
    problems: Rc<Problems>,
}

impl MarksStore {
    pub fn new(home: &Home, problems: &Rc<Problems>) -> Self {
        Self { path: home.state().join("attention.json"), problems: problems.clone() }
    }

    /// A file that cannot be read gives no marks, and a problem.
    pub fn load(&self) -> Marks {
        let stored = store::load::<MarksFile>(&self.path, VERSION);
        self.set_problem(stored.as_ref().err());
        stored.ok().flatten().map(|file| file.instances).unwrap_or_default()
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
        self.problems.set("attention", error.map(StoreError::problem));
    }
}
