//! The one way to change a profile: read its state, bring it up to date, edit it, write it, and tell its members.
//!
//! Nothing is kept in memory, so a daemon that was killed has nothing to recover.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use pictl_os::process::{self, Process};
use pictl_protocol::home::Home;
use pictl_protocol::ids::{InstanceId, MailId, Pid};
use pictl_protocol::methods::profiles::ListedHandoff;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::profile::{MemberProcess, ProfileState};
use pictl_protocol::rpc::{Error, ErrorKind};
use tokio::sync::Mutex;
use tokio::task::spawn_local;

use super::agents::{self, Tasks};
use super::dir::ProfileDir;
use super::{handoffs, mailbox};
use crate::blocking::{blocking, read_paths_here};
use crate::problems::Problems;
use crate::sources::process_exit::exited;
use crate::sources::session_file::SessionFile;

type ShowTasks = Box<dyn Fn(&str, Tasks)>;

pub struct ProfileStore {
    pub home: Home,
    problems: Rc<Problems>,
    /// Tells a member that its profile has changed.
    notify_member: Box<dyn Fn(&InstanceId)>,
    /// Puts the tasks of a profile's agents on their rows.
    show_tasks: ShowTasks,
    /// It is granted in the order asked for, which keeps each sender's messages in order.
    lock: Mutex<()>,
    /// The members whose exit is awaited, each with its profile's name.
    watched: RefCell<HashSet<(String, Pid)>>,
}

/// What came of an edit.
struct Edited<T> {
    answer: T,
    members: Vec<MemberProcess>,
    tasks: Tasks,
    has_changed: bool,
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
            lock: Mutex::new(()),
            watched: RefCell::default(),
        });
        for dir in ProfileDir::all(home) {
            let store = store.clone();
            spawn_local(async move { store.read(&dir).await });
        }
        store
    }

    /// Runs `work` off the daemon's thread, while nothing else touches any profile.
    pub async fn with_lock<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&ProfileDir) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let dir = ProfileDir::of(&self.home, name)?;
        let _lock = self.lock.lock().await;
        blocking(move || work(&dir)).await
    }

    /// Returns only when the change is on the disk.
    pub async fn edit<T: Send + 'static>(
        self: &Rc<Self>,
        name: &str,
        change: impl FnOnce(&ProfileDir, &mut ProfileState) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let edit_on_disk = move |dir: &ProfileDir| {
            let before = dir.load()?;
            let mut state = before.clone();
            catch_up(dir, &mut state)?;
            let answer = change(dir, &mut state)?;
            let has_changed = state != before;
            if has_changed {
                dir.save(&state)?;
            }
            Ok(Edited { answer, members: members(&state), tasks: agents::tasks(&state), has_changed })
        };
        let edited = self.with_lock(name, edit_on_disk).await?;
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
    pub async fn read(self: &Rc<Self>, dir: &ProfileDir) -> Result<ProfileState, Error> {
        let current = self.edit(&dir.name, |_, state| Ok(state.clone())).await;
        let failure = current.as_ref().err().filter(|error| error.kind() == ErrorKind::Storage);
        let problem = failure.map(|error| Problem::new(Source::State, ProblemKind::Failed, error));
        self.problems.set(&format!("profiles/{}", dir.name), problem);
        current.or_else(|_| dir.load())
    }

    /// All of a profile's handoffs. One that cannot be read is left out, and named among the problems.
    pub async fn handoffs(&self, dir: ProfileDir, state: ProfileState) -> Vec<ListedHandoff> {
        let subject = format!("profiles/{}/handoffs", dir.name);
        let read = move || {
            let all = dir.handoffs(usize::MAX);
            let problem = all.iter().find_map(|handoff| Some(handoff.as_ref().err()?.problem()));
            (all.into_iter().flatten().map(|handoff| dir.listed(handoff, &state)).collect(), problem)
        };
        let (listed, problem) = blocking(read).await;
        self.problems.set(&subject, problem);
        listed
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
            store.read(&ProfileDir::of(&store.home, &name)?).await
        });
    }
}

pub fn member_process(instance: InstanceId, process: Process) -> MemberProcess {
    MemberProcess { instance, pid: process.pid, birth: process.birth, boot_id: process::boot_id() }
}

pub fn is_process(member: &MemberProcess, process: &Process) -> bool {
    member.pid == process.pid && member.birth == process.birth
}

/// Only a process's exit ends its lease or its window. A late heartbeat or a lost connection never does.
fn catch_up(dir: &ProfileDir, state: &mut ProfileState) -> Result<(), Error> {
    // The exits are found before the mail is looked for, so that an exited member cannot add mail in between.
    let exited: Vec<_> = members(state).into_iter().filter(|member| live_process(member).is_none()).collect();
    mailbox::confirm_delivered(state, is_on_disk);
    state.owner.take_if(|owner| exited.contains(owner));
    handoffs::interrupt(dir, state, |open| exited.contains(&open.occupant))
}

/// Pi does not sync its session file, so that is done here before the mail counts as delivered.
fn is_on_disk(session_file: &str, id: &MailId) -> bool {
    let (path, id) = (PathBuf::from(session_file), id.clone());
    let is_synced = move |session: SessionFile| session.has_mail(&id).unwrap_or(false) && session.sync().is_ok();
    read_paths_here(move |disk| Ok(SessionFile::open(disk, &path).is_ok_and(&is_synced))).unwrap_or(false)
}

fn members(state: &ProfileState) -> Vec<MemberProcess> {
    state.owner.iter().chain(state.windows.iter().map(|open| &open.occupant)).cloned().collect()
}

fn live_process(member: &MemberProcess) -> Option<Process> {
    let process = process::find(member.pid)?;
    (is_process(member, &process) && member.boot_id == process::boot_id()).then_some(process)
}
