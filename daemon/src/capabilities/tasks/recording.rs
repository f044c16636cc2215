//! What `pictl new`, `pictl resume` and `pictl land` tell the daemon.

use std::path::Path;
use std::rc::Rc;

use pictl_git::Git;
use pictl_git::tasks::{Depth, Sighting};
use pictl_protocol::history::HistoryEvent;
use pictl_protocol::ids::TaskId;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::tasks::{OpenTask, RecordTask};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::{Ending, Task};
use pictl_protocol::task_file::{StoredTask, TaskFile};
use pictl_protocol::time::Timestamp;
use tokio::time::Instant;

use super::{Repository, Tasks};
use crate::blocking::{read_paths, refusal};
use crate::server::Call;

pub async fn open(tasks: &Rc<Tasks>, _: &Call, request: OpenTask) -> Result<Option<Task>, Error> {
    let (folder, variables) = (pictl_agents::sessions::absolute(&request.folder)?, request.variables.clone());
    let sighting = read_paths(move |disk| {
        let found =
            Sighting::at(&Git::in_background(disk).with_variables(variables.clone().into()), Path::new(&folder));
        found.map_err(refusal)
    });
    let Some(sighting) = sighting.await? else { return Ok(None) };
    let (repository, id) = tasks.add(sighting, request).await?;
    Ok(Some(tasks.describe(&repository, &repository.task(&id)?, None)))
}

pub async fn record(tasks: &Rc<Tasks>, _: &Call, request: RecordTask) -> Result<Done, Error> {
    let RecordTask { id, base, landed, pull_request } = request;
    let repository = tasks.with_task(&id).ok_or_else(|| Error::new(ErrorKind::NotFound, "that task has gone"))?;
    let locked = repository.lock().await;
    let has_landed = landed.is_some() && repository.task(&id)?.landed != landed;
    if pull_request.is_some() {
        repository.next_query.set(Instant::now());
    }
    let edit = |task: &mut StoredTask| {
        task.base = base.unwrap_or(task.base.clone());
        task.landed = landed.or(task.landed.take());
        task.pull_request = pull_request.or(task.pull_request.take());
    };
    tasks.change_task(&locked, &id, edit).await?;
    let task = repository.task(&id)?;
    if has_landed {
        tasks.tell_history(&repository, &task, HistoryEvent::Landed).await;
    }
    // Those that were started on it move before its agent can commit again.
    if repository.file().lasting().any(|other| other.base == task.name) {
        tasks.look_under(&locked, Depth::Commits(Vec::new())).await?;
    }
    tasks.refresh_rows(|row| row.work.as_ref().is_some_and(|work| repository.file().task(&work.id).is_some()));
    Ok(Done {})
}

impl Tasks {
    pub async fn tell_history(&self, repository: &Repository, task: &StoredTask, event: HistoryEvent) {
        let agent = task.sessions.last().map(|session| session.agent.clone());
        self.services.history.note_task(event, &task.name, &repository.name(), agent, task.cost()).await;
    }

    /// Makes a task of `sighting`, unless it is one.
    pub(super) async fn add(&self, sighting: Sighting, request: OpenTask) -> Result<(Rc<Repository>, TaskId), Error> {
        let Sighting { repository: empty, task: seen } = sighting;
        let repository = self.repository_like(empty.clone())?;
        let locked = repository.lock().await;
        // The branch may be that of a task which has been renamed, or one whose name a deleted task had.
        if repository.file().lasting().any(|task| task.folder == seen.folder && task.name != seen.name) {
            self.look_under(&locked, Depth::Commits(Vec::new())).await?;
        }
        // Nothing is awaited from here until the task has them, so no two get the same ports.
        let former = request.resumed.as_ref().and_then(|id| repository.task(id).ok());
        let port = self.free_port(former.map(|task| task.port))?;
        let add = |file: &mut TaskFile| {
            file.main_checkout = empty.main_checkout;
            if !request.variables.is_empty() {
                file.variables.clone_from(&request.variables);
            }
            place(file, StoredTask { port, ..seen }, request)
        };
        let id = self.change(&locked, add).await?;
        drop(locked);
        Ok((repository, id))
    }
}

fn place(file: &mut TaskFile, mut seen: StoredTask, request: OpenTask) -> TaskId {
    let is_same = |task: &StoredTask| task.ended.is_none() && task.name == seen.name;
    let resumed = file.tasks.iter().position(|task| request.resumed.as_ref() == Some(&task.id));
    let mut known = resumed.or_else(|| file.tasks.iter().position(is_same));
    // The branch of that name was deleted, and this is a new one.
    if let Some(at) = known.take_if(|_| request.made_branch && resumed.is_none()) {
        file.tasks[at].end(Ending::Removed, Timestamp::now());
    }
    let at = known.unwrap_or_else(|| {
        // The worktree's note is about the first branch that was in it.
        let earlier = file.tasks.iter().rfind(|task| task.folder == seen.folder && task.ended.is_none());
        seen.made_branch &= earlier.is_none();
        file.tasks.push(seen.clone());
        file.tasks.len() - 1
    });
    let task = &mut file.tasks[at];
    if task.ended.is_some() {
        if !task.was_discarded() && request.made_branch {
            (task.start, task.squashed, task.landed, task.pull_request, task.merged_commit) =
                (seen.start, None, None, None, None);
        }
        (task.ended, task.port) = (None, seen.port);
    }
    if request.made_branch || request.made_folder {
        task.opened_at = seen.opened_at;
    }
    task.made_folder = request.made_folder || task.made_folder && task.has_folder;
    task.made_branch |= request.made_branch && resumed.is_none();
    (task.folder, task.has_folder, task.kept) = (seen.folder, true, None);
    task.base = request.base.unwrap_or(task.base.clone());
    let id = task.id.clone();
    // An agent that was seen there before the resume had ended has made a second task of it.
    file.tasks.retain(|other| other.id == id || other.ended.is_some() || other.name != seen.name);
    id
}
