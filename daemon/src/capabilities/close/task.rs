//! Clearing a task away: its agents, its worktree, and perhaps its branch. Its agents may be alive, suspended or gone.

use std::rc::Rc;

use futures_util::future::join_all;
use pictl_git::tasks::{Depth, check_still_made_by_pictl, kept};
use pictl_git::{Checkout, Git};
use pictl_protocol::history::HistoryEvent;
use pictl_protocol::ids::Pid;
use pictl_protocol::methods::instances::Close;
use pictl_protocol::methods::tasks::{Clearing, CloseTask, ClosedTask};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::{Ending, TaskState};
use pictl_protocol::task_file::{Kept, StoredTask, TaskFile};
use pictl_protocol::text::sanitize;
use pictl_protocol::time::Timestamp;

use super::Closer;
use super::worktree::{self, WorktreeToRemove};
use crate::blocking::{change_paths, read_paths};
use crate::capabilities::tasks::{Found, Repository};
use crate::server::Call;

pub async fn close_task(closer: &Rc<Closer>, call: &Call, request: CloseTask) -> Result<ClosedTask, Error> {
    if request.how != Clearing::Worktree {
        closer.services.people.refuse_agents(call).await?;
    }
    match closer.tasks.find(&request.target).await? {
        Found::There(remote) => {
            let closed = remote.forward(&request).await?;
            Ok(ClosedTask { id: closed.id.with_host(&remote.host), ..closed })
        }
        Found::Here(repository, task, _) => {
            let closed = closer.close_task_here(&repository, *task, &request, call.connection.peer_pid).await;
            closer.tasks.refresh_rows(|_| !request.dry_run);
            closed
        }
    }
}

impl Closer {
    async fn close_task_here(
        &self,
        repository: &Rc<Repository>,
        task: StoredTask,
        request: &CloseTask,
        caller: Option<Pid>,
    ) -> Result<ClosedTask, Error> {
        let rows = self.services.live_list.agents_of(&task.id);
        let _turn =
            self.turns.take(rows.iter().map(|row| row.id.clone()).chain([task.id.as_str().into()]).collect()).await;
        let landed_tip = self.check_may_clear(repository, &task, request.how).await?;
        let (task, file) = (repository.task(&task.id)?, repository.file().clone());
        let task =
            in_repository(file.clone(), "git cannot look at it", |main| check_still_made_by_pictl(main, task)).await?;
        let is_earlier =
            |other: &&StoredTask| request.how == Clearing::Discard && other.name == task.name && other.was_discarded();

        let close = Close { force: request.force, delete_ignored: request.delete_ignored.clone(), ..Close::default() };
        let mut closing = self.closers(&rows, caller);
        closing.for_task(&task);
        let mut plans = self.plan(&rows, &close, &closing).await?;
        let key = kept::new_key();
        let discard = (request.how == Clearing::Discard).then(|| (key.clone(), task.name.clone()));
        let worktree = task.has_folder.then(|| WorktreeToRemove::of_task(&file, &task, discard));
        let mut closed = ClosedTask {
            id: task.id.clone(),
            name: task.name.clone(),
            worktree: task.has_folder.then(|| task.folder.clone()),
            users_own: if request.how == Clearing::Worktree { Vec::new() } else { task.not_made_by_pictl() },
            earlier: file.tasks.iter().rfind(is_earlier).map(|other| other.id.clone()),
            ..ClosedTask::default()
        };
        if let Some(worktree) = worktree.clone() {
            let users = self.users(&rows, &closing).await?;
            closed.ignored = read_paths(move |disk| worktree.check(disk, &users)).await?;
        }
        if !request.dry_run {
            worktree::check_ignored(&closed.ignored, &close)?;
            if !closed.users_own.is_empty() && !request.delete_users_own {
                return Err(refused(format!(
                    "pictl did not make {}, so that needs a yes",
                    closed.users_own.join(" or ")
                )));
            }
            join_all(plans.iter_mut().map(|plan| self.end(plan, request.force, &closing))).await;
            self.forget_entries(&mut plans).await;
            let mut outcome = plans.iter().find_map(|plan| plan.outcome.error.clone()).map_or(Ok(()), Err);
            if outcome.is_ok() {
                let remove = async || match worktree {
                    Some(worktree) => {
                        self.remove_worktree(worktree, close, &closing).await.map(|moved| closed.moved = moved)
                    }
                    None => Ok(()),
                };
                outcome = self.clear(repository, &task, request.how, (key, landed_tip), remove).await;
            }
            closed.error = outcome.err();
        }
        Ok(ClosedTask { agents: plans.into_iter().map(|plan| plan.outcome).collect(), ..closed })
    }

    /// Returns the commit that has landed, if it is to be cleared away for that.
    async fn check_may_clear(
        &self,
        repository: &Rc<Repository>,
        task: &StoredTask,
        how: Clearing,
    ) -> Result<Option<String>, Error> {
        let standings = self.tasks.look_under(&repository.lock().await, Depth::Commits(vec![task.id.clone()])).await?;
        let file = repository.file();
        let task = file
            .lasting()
            .find(|found| found.id == task.id)
            .ok_or_else(|| refused("it has been cleared away already"))?;
        if how == Clearing::Worktree {
            return if task.has_folder { Ok(None) } else { Err(refused(format!("{} has no worktree", task.name))) };
        }
        if let Some(other) = file.lasting().find(|other| other.base == task.name) {
            return Err(refused(format!(
                "the task {} was started on {}; land or discard that first",
                other.name, task.name
            )));
        }
        let landed =
            standings.into_iter().find(|found| found.work.id == task.id && found.work.state == TaskState::Landed);
        match landed.and_then(|standing| standing.tip) {
            _ if how == Clearing::Discard => Ok(None),
            None => Err(refused(format!("{} has work that has not landed", task.name))),
            tip => Ok(tip),
        }
    }

    /// Each step leaves the store so that a daemon that is killed after it loses nothing.
    async fn clear(
        &self,
        repository: &Rc<Repository>,
        task: &StoredTask,
        how: Clearing,
        (key, landed_tip): (String, Option<String>),
        remove_worktree: impl AsyncFnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (tasks, locked) = (&self.tasks, repository.lock().await);
        let reason = match how {
            Clearing::Worktree => None,
            Clearing::Landed => Some(Ending::Landed),
            Clearing::Discard => Some(Ending::Discarded),
        };
        let (file, own, own_key) = (repository.file().clone(), task.clone(), key.clone());
        if how == Clearing::Discard {
            in_repository(file.clone(), "its branch cannot be kept", move |main| kept::keep_tip(main, &own, &own_key))
                .await?;
        }
        tasks
            .change_task(&locked, &task.id, |task| task.kept = reason.map(|reason| Kept { key: key.clone(), reason }))
            .await?;
        let mut outcome = remove_worktree().await;
        if outcome.is_ok() {
            let needing = self.restorer.forget_entries(|entry| task.contains(&entry.cwd)).await;
            let own = task.clone();
            let delete = move |main: &Checkout| kept::delete_branch(main, &own, &key, landed_tip.as_deref());
            outcome = if reason.is_some() { in_repository(file, "its branch stays", delete).await } else { Ok(()) }
                .and(needing);
        }
        if let Some(reason) = reason.filter(|_| outcome.is_ok()) {
            tasks.change_task(&locked, &task.id, |task| task.end(reason, Timestamp::now())).await?;
            match reason {
                Ending::Discarded => tasks.tell_history(repository, task, HistoryEvent::Discarded).await,
                _ if task.landed.is_none() => tasks.tell_history(repository, task, HistoryEvent::Landed).await,
                _ => {}
            }
            return Ok(());
        }
        let look = tasks.look_under(&locked, Depth::Commits(Vec::new())).await;
        outcome.and(look.map(drop))
    }
}

async fn in_repository<T: Send + 'static>(
    file: TaskFile,
    failure: &'static str,
    work: impl FnOnce(&Checkout) -> anyhow::Result<T> + Send + 'static,
) -> Result<T, Error> {
    change_paths(move |disk| {
        let outcome = work(&Checkout::of_tasks(&Git::for_tasks(disk, &file), &file));
        outcome.map_err(|error| refused(format!("{failure}: {error:#}")))
    })
    .await
}

fn refused(message: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::Refused, sanitize(message.as_ref()))
}
