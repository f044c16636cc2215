//! Each repository's file of tasks, and what was last found of them.

use std::cell::{Cell, Ref, RefCell};
use std::collections::{HashMap, HashSet};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use pictl_git::repository::name_of;
use pictl_git::tasks::{Memory, Standing};
use pictl_protocol::ids::TaskId;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::{Ending, PORTS, TaskWork, is_still_kept};
use pictl_protocol::task_file::{StoredTask, TaskFile, VERSION};
use pictl_protocol::versioned;
use tokio::net::TcpSocket;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::Instant;

use super::Tasks;
use crate::blocking::blocking;
use crate::live_list::KnownTasks;
use crate::store::{self, StoreError};

/// Below the ports that the system hands out itself, and above those that servers usually take.
const FIRST_PORTS: std::ops::Range<u16> = 20_000..32_760;
const MAX_ENDED: usize = 1000;

pub struct Repository {
    path: PathBuf,
    file: RefCell<TaskFile>,
    /// Held from reading `file` to replacing it.
    lock: Mutex<()>,
    pub(super) memory: Arc<Memory>,
    pub(super) standings: RefCell<HashMap<TaskId, Standing>>,
    /// The tasks whose files the next look is to read.
    pub(super) due: RefCell<HashSet<TaskId>>,
    /// It has been deleted or moved. Its tasks are kept, in case it comes back.
    pub(super) is_gone: Cell<bool>,
    pub(super) next_query: Cell<Instant>,
}

/// The right to change a repository's tasks.
pub struct Locked<'a> {
    pub repository: &'a Rc<Repository>,
    _guard: MutexGuard<'a, ()>,
}

impl Repository {
    fn new(path: PathBuf, file: TaskFile) -> Rc<Self> {
        Rc::new(Self {
            path,
            file: RefCell::new(file),
            lock: Mutex::new(()),
            memory: Arc::default(),
            standings: RefCell::default(),
            due: RefCell::default(),
            is_gone: Cell::new(false),
            next_query: Cell::new(Instant::now()),
        })
    }

    pub fn file(&self) -> Ref<'_, TaskFile> {
        self.file.borrow()
    }

    pub fn task(&self, id: &TaskId) -> Result<StoredTask, Error> {
        self.file().task(id).cloned().ok_or_else(|| Error::new(ErrorKind::NotFound, "that task has gone"))
    }

    pub fn name(&self) -> String {
        name_of(Path::new(&self.file().main_checkout))
    }

    pub async fn lock(self: &Rc<Self>) -> Locked<'_> {
        Locked { repository: self, _guard: self.lock.lock().await }
    }

    /// Its state is `unknown` until git has been asked.
    pub(super) fn standing(&self, task: &StoredTask) -> Standing {
        let unknown = TaskWork { id: task.id.clone(), base: task.base.clone(), ..TaskWork::default() };
        let mut standing =
            self.standings.borrow().get(&task.id).cloned().unwrap_or(Standing { work: unknown, ..Standing::default() });
        standing.work.name.clone_from(&task.name);
        standing
    }
}

impl Tasks {
    pub(super) fn all(&self) -> Vec<Rc<Repository>> {
        self.repositories.borrow().values().cloned().collect()
    }

    pub(super) fn repository(&self, git_dir: &str) -> Option<Rc<Repository>> {
        self.repositories.borrow().get(git_dir).cloned()
    }

    pub(super) fn with_task(&self, id: &TaskId) -> Option<Rc<Repository>> {
        self.all().into_iter().find(|repository| repository.file().task(id).is_some())
    }

    /// Reads the files that have not been read yet, such as one that has been repaired.
    pub(super) fn load_new(&self) {
        let known: HashSet<_> = self.all().iter().map(|repository| repository.path.clone()).collect();
        let load =
            |path: &Path| Ok(store::load::<TaskFile>(path, VERSION)?.map(|file| Repository::new(path.into(), file)));
        let paths = versioned::json_files(&self.services.home.tasks()).map_err(StoreError::from);
        match paths.and_then(|paths| store::load_each(paths.into_iter().filter(|path| !known.contains(path)), load)) {
            Ok(loaded) => {
                self.services.problems.set_all("tasks/", loaded.problems());
                let keyed =
                    loaded.items.iter().map(|repository| (repository.file().git_dir.clone(), repository.clone()));
                self.repositories.borrow_mut().extend(keyed);
            }
            Err(error) => self.services.problems.set("tasks/", Some(error.problem())),
        }
        self.publish();
    }

    /// Finds it, or begins with `empty`. A file that cannot be read is never replaced.
    pub(super) fn repository_like(&self, empty: TaskFile) -> Result<Rc<Repository>, Error> {
        if let Some(known) = self.repository(&empty.git_dir) {
            return Ok(known);
        }
        let (git_dir, path) = (empty.git_dir.clone(), self.services.home.task_file(&empty.git_dir));
        let repository = Repository::new(path.clone(), store::load(&path, VERSION)?.unwrap_or(empty));
        self.repositories.borrow_mut().insert(git_dir, repository.clone());
        Ok(repository)
    }

    /// The change holds even if it cannot be written, which is then named among the problems.
    pub async fn change<T>(&self, locked: &Locked<'_>, edit: impl FnOnce(&mut TaskFile) -> T) -> Result<T, Error> {
        let repository = locked.repository;
        let mut file = repository.file().clone();
        let outcome = edit(&mut file);
        forget_oldest(&mut file);
        let subject = format!("unsaved-tasks/{}", file.git_dir);
        let is_saved =
            repository.file.replace(file.clone()) == file && self.services.problems.subjects(&subject).is_empty();
        self.publish();
        if !is_saved {
            let path = repository.path.clone();
            let saved = blocking(move || store::save(&path, &file)).await;
            self.services.problems.set(&subject, saved.as_ref().err().map(StoreError::problem));
            saved?;
        }
        Ok(outcome)
    }

    pub async fn change_task(
        &self,
        locked: &Locked<'_>,
        id: &TaskId,
        edit: impl FnOnce(&mut StoredTask),
    ) -> Result<(), Error> {
        self.change(locked, |file| file.tasks.iter_mut().find(|task| task.id == *id).map(edit)).await.map(drop)
    }

    /// The first of ten ports that nothing is using, and no task has that lasts or may be resumed. Nothing listens on them for this.
    pub(super) fn free_port(&self, preferred: Option<u16>) -> Result<u16, Error> {
        let of_repository = |repository: &Rc<Repository>| {
            let may_come_back = |task: &&StoredTask| {
                task.was_discarded()
                    && task.ended.is_some_and(|(at, _)| is_still_kept(at))
                    && Some(task.port) != preferred
            };
            let file = repository.file();
            file.lasting().chain(file.tasks.iter().filter(may_come_back)).map(|task| task.port).collect::<Vec<_>>()
        };
        let taken: HashSet<_> = self.all().iter().flat_map(of_repository).collect();
        let is_in_use = |port| {
            let bound = TcpSocket::new_v4().and_then(|socket| socket.bind((Ipv4Addr::UNSPECIFIED, port).into()));
            bound.is_err_and(|error| error.kind() == std::io::ErrorKind::AddrInUse)
        };
        let mut untaken = FIRST_PORTS.step_by(PORTS.into()).filter(|first| !taken.contains(first));
        let free = preferred
            .filter(|port| !taken.contains(port))
            .or_else(|| untaken.find(|&first| !(first..first + PORTS).any(is_in_use)));
        free.ok_or_else(|| Error::new(ErrorKind::TooLarge, "no ports are left for another task; land or discard some"))
    }

    /// Tells the live list.
    pub(super) fn publish(&self) {
        let known = |repository: &Rc<Repository>| {
            let file = repository.file();
            let lasting =
                |task: &StoredTask| (task.has_folder.then(|| task.folder.clone()), repository.standing(task).work);
            KnownTasks {
                git_dir: file.git_dir.clone(),
                main_checkout: file.main_checkout.clone(),
                lasting: file.lasting().map(lasting).collect(),
                ended_names: file
                    .tasks
                    .iter()
                    .filter(|task| task.ended.is_some())
                    .map(|task| task.name.clone())
                    .collect(),
            }
        };
        self.services
            .live_list
            .apply_known_tasks(self.all().iter().filter(|one| !one.is_gone.get()).map(known).collect());
    }
}

fn forget_oldest(file: &mut TaskFile) {
    // Nothing is left of a start that was undone.
    file.tasks.retain(|task| !matches!(task.ended, Some((_, Ending::Removed))) || !task.sessions.is_empty());
    let mut ends: Vec<_> = file.tasks.iter().filter_map(|task| Some(task.ended?.0)).collect();
    ends.sort_unstable();
    if let Some(&first_kept) = ends.iter().nth_back(MAX_ENDED - 1) {
        file.tasks.retain(|task| task.ended.is_none_or(|(at, _)| at >= first_kept));
    }
}
