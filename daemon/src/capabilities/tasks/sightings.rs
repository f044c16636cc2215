//! Following the live agents: one that is seen in a linked worktree makes a task of that, and adds its conversation.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_agents::is_agent;
use pictl_agents::reach::is_sandboxed;
use pictl_git::tasks::{Depth, Sighting};
use pictl_git::{Git, Trust};
use pictl_os::enclosure::Enclosure;
use pictl_os::process::{self, Process, Program};
use pictl_protocol::filter::StatusPattern;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::tasks::OpenTask;
use pictl_protocol::status::{LastRun, Outcome, Status};
use pictl_protocol::task_file::{StoredTask, TaskSession};
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::Tasks;
use crate::blocking::{blocking, read_paths};

const SIGHTINGS_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_SESSIONS: usize = 200;

/// An agent's folder and branch.
pub type Place = (Option<String>, Option<String>);

/// What was last seen of an agent.
#[derive(Default, PartialEq)]
struct Seen {
    place: Place,
    last_run: Option<LastRun>,
    session: Option<(String, TaskSession)>,
}

impl Tasks {
    pub(super) async fn follow_agents(self: Rc<Self>) {
        let live_list = &self.services.live_list;
        let changes = live_list.subscribe(|row| row.host.is_none());
        let (mut rows, mut all_seen) = (live_list.rows(|row| row.host.is_none()), HashMap::<InstanceId, Seen>::new());
        loop {
            for row in rows.into_iter().filter(|row| row.work.is_some() || self.says_it_is_in_worktree(row)) {
                let session = row.work.as_ref().map(|work| (work.id.to_string(), self.session_of(&row)));
                let now = Seen { place: self.place_of(&row), last_run: row.last_run, session };
                let before = all_seen.remove(&row.id).unwrap_or_default();
                if now.session != before.session {
                    spawn_local(self.clone().note_session(row.clone()));
                }
                if now.place != before.place || now.last_run != before.last_run {
                    let (tasks, row) = (self.clone(), row.clone());
                    spawn_local(async move {
                        tasks.sight(&row).await;
                        tasks.refresh_rows(|other| other.id == row.id);
                    });
                }
                all_seen.insert(row.id.clone(), now);
            }
            let changed = changes.next().await;
            changed.removed.iter().for_each(|id| drop(all_seen.remove(id)));
            rows = changed.updated;
        }
    }

    /// For someone who looks, git is also asked about the agents that do not say what kind of checkout they are in.
    pub(super) async fn sight_all(self: &Rc<Self>) {
        let live_list = &self.services.live_list;
        live_list.refresh().await;
        let has_counted = |row: &Instance| row.has_counted() && !self.says_it_is_in_worktree(row);
        let sight = |row| {
            let tasks = self.clone();
            spawn_local(async move { tasks.sight(&row).await })
        };
        let rows = live_list.rows(|row| row.host.is_none() && !has_counted(row));
        // A slow repository holds up no other for long.
        let _ = timeout(SIGHTINGS_TIMEOUT, join_all(rows.into_iter().map(sight))).await;
    }

    /// The service opens the folder of no other agent unasked.
    fn says_it_is_in_worktree(&self, row: &Instance) -> bool {
        let has_other_name = row.repo.is_some() && row.repo != row.project;
        has_other_name || self.services.live_list.with_record(&row.id, |record| record.in_worktree).unwrap_or(false)
    }

    /// In a rebase a row shows its task's name, and its record does not.
    fn place_of(&self, row: &Instance) -> Place {
        let of_record =
            self.services.live_list.with_record(&row.id, |record| (record.checkout.clone(), record.branch.clone()));
        let (checkout, branch) = of_record.unwrap_or_default();
        (checkout.or(row.cwd.clone()), branch)
    }

    async fn sight(self: &Rc<Self>, row: &Arc<Instance>) {
        self.places.borrow_mut().retain(|id, _| self.services.live_list.row(id).is_some());
        let asked = self.places.borrow_mut().entry(row.id.clone()).or_default().clone();
        let mut asked = asked.lock().await;
        let place = self.place_of(row);
        let is_on_its_task = row.work.as_ref().is_some_and(|work| place.1.as_ref() == Some(&work.name));
        let is_new = std::mem::replace(&mut *asked, place.clone()) != place;
        let Some(folder) = place.0.filter(|_| is_new && !is_on_its_task) else { return };
        let (home, id, pid) = (self.services.home.clone(), row.id.clone(), row.pid);
        let found = read_paths(move |disk| {
            let variables = Trust::of_agent(&home, &id, is_sandboxed(pid)).ok().and_then(|trust| trust.variables);
            let git = Git::in_background(disk).with_variables(variables.clone().unwrap_or_default());
            Ok(Sighting::at(&git, Path::new(&folder)).ok().flatten().map(|sighting| (sighting, variables)))
        });
        let Ok(Some((sighting, variables))) = found.await else { return };
        let request = OpenTask { variables: variables.map(Into::into).unwrap_or_default(), ..OpenTask::default() };
        // A file that cannot be read or written is named among the problems.
        if let Ok((repository, _)) = self.add(sighting, request).await {
            drop(asked);
            let _ = self.look(&repository, Depth::Commits(Vec::new())).await;
        }
    }

    async fn note_session(self: Rc<Self>, row: Arc<Instance>) {
        let Some(work) = &row.work else { return };
        let Some(repository) = self.with_task(&work.id) else { return };
        let process = self.services.live_list.process(&row.id);
        let mut session = self.session_of(&row);
        let locked = repository.lock().await;
        if let Some(process) = process {
            let (Enclosure { wrappers, limits }, shells) =
                blocking(move || (Enclosure::of(&process, is_agent), shells_above(&process))).await;
            session = TaskSession {
                wrappers: if limits.is_empty() { Vec::new() } else { wrappers },
                limits,
                shells,
                ..session
            };
        }
        let _ = self.change_task(&locked, &work.id, |task| add_session(task, session, row.parent.is_some())).await;
    }

    fn session_of(&self, row: &Instance) -> TaskSession {
        let has_answered =
            StatusPattern::Idle.matches(row) || row.status == Status::Stopped || row.status == Status::Unknown;
        TaskSession {
            agent: row.agent.clone(),
            id: row.session_id.clone().unwrap_or_default(),
            file: row.session_file.clone(),
            cwd: row.cwd.clone().unwrap_or_default(),
            cost: row.cost,
            had_own_sandbox: self.services.live_list.with_record(&row.id, |record| record.has_own_sandbox)
                == Some(true),
            is_unfinished: !has_answered || row.last_run.is_some_and(|run| run.outcome != Outcome::Completed),
            ..TaskSession::default()
        }
    }
}

fn shells_above(agent: &Process) -> Vec<(u32, u64)> {
    let above = agent.ancestors().into_iter().filter_map(process::find);
    above.filter(|found| found.program == Program::Shell).map(|shell| (shell.pid, shell.birth)).collect()
}

/// A child's conversation goes first, so that it is never the one to be resumed.
fn add_session(task: &mut StoredTask, mut session: TaskSession, is_childs: bool) {
    if let Some(at) = task.sessions.iter().position(|known| known.agent == session.agent && known.id == session.id) {
        let known = task.sessions.remove(at);
        session.cost = session.cost.or(known.cost);
        // What it wrote in a sandbox is still there.
        session.had_own_sandbox |= known.had_own_sandbox;
        if session.limits.is_empty() {
            (session.limits, session.wrappers) = (known.limits, known.wrappers);
        }
    }
    let is_only_starting = session.id.is_empty() && session.limits.is_empty();
    if !is_only_starting && (task.sessions.len() < MAX_SESSIONS || !is_childs) {
        task.sessions.insert(if is_childs { 0 } else { task.sessions.len() }, session);
    }
}
