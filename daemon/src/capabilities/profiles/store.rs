//! The one way to read or change a profile. It orders the edits, tells the members, and names what cannot be read.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use pictl_protocol::home::Home;
use pictl_protocol::ids::{HandoffId, InstanceId, Pid};
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::profile::{MemberProcess, ProfileState};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::time::Timestamp;
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::task::spawn_local;

use super::agents::{Tasks, is_id_of};
use super::dir::ProfileDir;
use super::editor::{Editor, live_process};
use crate::blocking::blocking;
use crate::problems::Problems;
use crate::sources::process_exit::exited;
use crate::store::StoreError;

/// A problem's subject is this and a profile's name. With no name, it is the folder of all profiles.
const PROFILE_SUBJECT: &str = "profiles/";
/// The prefix is followed by `NAME/ID`. With no id, the subject is the profile's folder of handoffs.
const HANDOFF_SUBJECT: &str = "handoffs/";
const READ_AT_ONCE: usize = 8;

type ShowTasks = Box<dyn Fn(&str, Tasks)>;

pub struct ProfileStore {
    pub home: Home,
    problems: Rc<Problems>,
    /// Tells a member that its profile has changed.
    notify_member: Box<dyn Fn(&InstanceId)>,
    /// Puts the tasks of a profile's agents on their rows.
    show_tasks: ShowTasks,
    /// Each profile's lock is granted in the order asked for, which keeps each sender's messages in order.
    editors: RefCell<HashMap<String, Arc<Mutex<Editor>>>>,
    /// The members whose exit is awaited, each with its profile's name.
    watched: RefCell<HashSet<(String, Pid)>>,
}

impl ProfileStore {
    /// Catches up with whatever happened to the profiles while no daemon ran.
    pub fn start(
        home: &Home,
        problems: &Rc<Problems>,
        notify_member: impl Fn(&InstanceId) + 'static,
        show_tasks: impl Fn(&str, Tasks) + 'static,
    ) -> Rc<Self> {
        let store = Rc::new(Self {
            home: home.clone(),
            problems: problems.clone(),
            notify_member: Box::new(notify_member),
            show_tasks: Box::new(show_tasks),
            editors: RefCell::default(),
            watched: RefCell::default(),
        });
        spawn_local(store.clone().follow_profiles());
        spawn_local(store.clone().recheck_handoffs());
        store
    }

    /// Runs `work` off the daemon's thread, while nothing else touches the profile.
    pub async fn with_lock<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&ProfileDir) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let dir = ProfileDir::of(&self.home, name)?;
        let _lock = self.lock(&dir).await;
        blocking(move || work(&dir)).await
    }

    /// Returns only when the change is on the disk.
    pub async fn edit<T: Send + 'static>(
        self: &Rc<Self>,
        name: &str,
        change: impl FnOnce(&ProfileDir, &mut ProfileState) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let dir = ProfileDir::of(&self.home, name)?;
        let mut editor = self.lock(&dir).await;
        // The lock is held until the members have been told, so that they hear of the edits in order.
        let (edited, _lock) = blocking(move || (editor.edit(&dir, change), editor)).await;
        let edited = edited?;
        (self.show_tasks)(name, edited.tasks);
        for member in &edited.members {
            self.watch_exit(name, member);
            if edited.has_changed {
                (self.notify_member)(&member.instance);
            }
        }
        Ok(edited.answer)
    }

    /// The state, up to date if the disk allows. What stands in the way is named among the problems.
    pub async fn read(self: &Rc<Self>, dir: &ProfileDir) -> Result<Option<ProfileState>, StoreError> {
        let subject = format!("{PROFILE_SUBJECT}{}", dir.name);
        let failure = match self.edit(&dir.name, |_, state| Ok(state.clone())).await {
            Ok(state) => {
                self.problems.set(&subject, None);
                return Ok(Some(state));
            }
            Err(failure) => failure,
        };
        let (dir, folder) = (dir.clone(), self.home.profiles().join(&dir.name));
        let stored = blocking(move || dir.stored()).await;
        let problem = match &stored {
            Err(error) => Some(error.problem()),
            Ok(_) if failure.kind() == ErrorKind::NotFound => None,
            Ok(_) => Some(Problem::new(Source::State, ProblemKind::Failed, failure).at(&folder)),
        };
        self.problems.set(&subject, problem);
        stored
    }

    /// Every profile. One that cannot be read is left out, and named among the problems.
    pub async fn read_all(self: &Rc<Self>) -> Result<Vec<(ProfileDir, ProfileState)>, StoreError> {
        let home = self.home.clone();
        let dirs = blocking(move || ProfileDir::all(&home)).await;
        self.problems.set(PROFILE_SUBJECT, dirs.as_ref().err().map(StoreError::problem));
        let dirs = dirs?;
        for name in self.problems.subjects(PROFILE_SUBJECT) {
            if dirs.iter().all(|dir| dir.name != name) {
                self.problems.set(&format!("{PROFILE_SUBJECT}{name}"), None);
            }
        }
        // Several are read at once, so that a slow one does not keep the others from catching up.
        let reads = stream::iter(&dirs).map(async |dir| (dir, self.read(dir).await)).buffered(READ_AT_ONCE);
        let mut all = Vec::new();
        for (dir, read) in reads.collect::<Vec<_>>().await {
            match read {
                Ok(state) => all.extend(state.map(|state| (dir.clone(), state))),
                Err(error) if error.is_shortage() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(all)
    }

    /// When each handoff that `id_start` may mean ended, and its id. No text is kept, for there may be thousands.
    ///
    /// One that cannot be read is left out, and named among the problems.
    pub async fn handoffs(&self, dir: ProfileDir, id_start: String) -> Result<Vec<(Timestamp, HandoffId)>, StoreError> {
        let prefix = format!("{HANDOFF_SUBJECT}{}/", dir.name);
        let keep = move |id, handoff| is_id_of(&handoff, &id_start).then_some((handoff.ended_at, id));
        let loaded = blocking(move || dir.handoffs(usize::MAX, keep)).await?;
        self.problems.set_all(&prefix, loaded.problems());
        Ok(loaded.items)
    }

    async fn lock(&self, dir: &ProfileDir) -> OwnedMutexGuard<Editor> {
        let editor = {
            let mut editors = self.editors.borrow_mut();
            editors
                .retain(|_, editor| Arc::strong_count(editor) > 1 || editor.try_lock().is_ok_and(|it| !it.is_blank()));
            editors.entry(dir.lock_key()).or_default().clone()
        };
        editor.lock_owned().await
    }

    /// Reads every profile once, and then again each one that has a problem, until it has none.
    async fn follow_profiles(self: Rc<Self>) {
        // Failures are named among the problems.
        let _ = self.read_all().await;
        loop {
            for name in self.problems.due_for_recheck(PROFILE_SUBJECT).await {
                let _ = match ProfileDir::of(&self.home, &name) {
                    Ok(dir) => self.read(&dir).await.map(drop),
                    Err(_) => self.read_all().await.map(drop),
                };
            }
        }
    }

    async fn recheck_handoffs(self: Rc<Self>) {
        loop {
            for subject in self.problems.due_for_recheck(HANDOFF_SUBJECT).await {
                let Some((name, id)) = subject.split_once('/') else { continue };
                let Ok(dir) = ProfileDir::of(&self.home, name) else { continue };
                let id = id.to_owned();
                let check =
                    move || if id.is_empty() { dir.handoff_files().err() } else { dir.handoff(&id.into()).err() };
                let problem = blocking(check).await.map(|error| error.problem());
                self.problems.set(&format!("{HANDOFF_SUBJECT}{subject}"), problem);
            }
        }
    }

    /// Catches up as soon as the member exits.
    fn watch_exit(self: &Rc<Self>, name: &str, member: &MemberProcess) {
        let key = (name.to_owned(), member.pid);
        if !self.watched.borrow_mut().insert(key.clone()) {
            return;
        }
        let store = self.clone();
        let process = live_process(member);
        spawn_local(async move {
            if let Some(process) = process {
                exited(process).await;
            }
            store.watched.borrow_mut().remove(&key);
            let (name, _) = key;
            if let Ok(dir) = ProfileDir::of(&store.home, &name) {
                // A failure is named among the problems, and so is tried again.
                let _ = store.read(&dir).await;
            }
        });
    }
}
