//! Which task a target means.

use std::rc::Rc;

use futures_util::future::join_all;
use pictl_git::tasks::{Depth, Standing};
use pictl_protocol::ids::TaskId;
use pictl_protocol::methods::instances::Target;
use pictl_protocol::methods::tasks::GetTask;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::Ending;
use pictl_protocol::task_file::StoredTask;
use pictl_protocol::text::{sanitize, shell_word};

use super::{Repository, Tasks};
use crate::live_list::TextMatch;
use crate::sources::hosts::RemoteInstance;

pub enum Found {
    /// With how its commits stand, if git has just been asked that.
    Here(Rc<Repository>, Box<StoredTask>, Option<Box<Standing>>),
    There(RemoteInstance),
}

impl Tasks {
    /// As [`search`](Self::search), but a task that has been cleared away is an error.
    pub async fn find(self: &Rc<Self>, target: &Target) -> Result<Found, Error> {
        let found = self.search(target).await?;
        let Found::Here(_, task, _) = &found else { return Ok(found) };
        let fate = match task.ended {
            None => return Ok(found),
            Some((_, Ending::Landed)) => "has landed",
            Some((_, Ending::Discarded)) => "was discarded",
            Some((_, Ending::Removed)) => "is no longer a task",
        };
        let message = format!("{} {fate}; `pictl resume {}` brings it back", task.name, shell_word(&task.name));
        Err(Error::new(ErrorKind::NotFound, sanitize(&message)))
    }

    /// The caller's repository comes first, then the others, the live agents, other machines, and tasks that have ended.
    pub(super) async fn search(self: &Rc<Self>, target: &Target) -> Result<Found, Error> {
        let (text, hosts) = (target.text.as_str(), &self.services.hosts);
        hosts.until_tried(text).await;
        if let Some(remote) = hosts.named_in(text)? {
            return self.of_row(target).await?.map_or(Ok(Found::There(remote)), Ok);
        }
        self.sight_all().await;
        let own = self.services.live_list.repository_around(target.caller.from_folder.as_deref());
        let own = self.with_task(&text.into()).or_else(|| self.repository(&own?));
        if let Some(own) = &own
            && let Some(found) = self.in_repository(own, text).await?
        {
            return Ok(found);
        }
        let others = self.all().into_iter().filter(|other| own.as_ref().is_none_or(|own| !Rc::ptr_eq(own, other)));
        let in_others = join_all(others.map(async |other| self.in_repository(&other, text).await.ok()?)).await;
        let (ended, lasting): (Vec<_>, Vec<_>) = in_others
            .into_iter()
            .flatten()
            .partition(|found| matches!(found, Found::Here(_, task, _) if task.ended.is_some()));
        if let Some(found) = only_one(lasting, text)? {
            return Ok(found);
        }
        if let Some(found) = self.of_row(target).await? {
            return Ok(found);
        }
        // Another machine passes on no folder, so machines that name each other do not ask in a circle.
        let remotes = hosts.on_each(text).into_iter().filter(|_| target.caller.from_folder.is_some());
        let request = GetTask { target: target.clone(), or_ended: true, quick: true };
        let on_hosts =
            join_all(remotes.map(async |remote| Some((remote.forward(&request).await.ok()?.ended.is_some(), remote))))
                .await;
        let (ended_there, lasting): (Vec<_>, Vec<_>) =
            on_hosts.into_iter().flatten().partition(|(has_ended, _)| *has_ended);
        let there = |remotes: Vec<(bool, RemoteInstance)>| remotes.into_iter().map(|(_, remote)| Found::There(remote));
        let found = if lasting.is_empty() {
            ended.into_iter().chain(there(ended_there)).collect()
        } else {
            there(lasting).collect()
        };
        only_one(found, text)?.ok_or_else(|| {
            let message =
                format!("no task is called \"{:.80}\"; take a whole name from `pictl tasks --all`", sanitize(text));
            Error::new(ErrorKind::NotFound, message)
        })
    }

    /// A lasting task, or else the last one that had the name. git is asked first, for a branch may have been renamed.
    async fn in_repository(self: &Rc<Self>, repository: &Rc<Repository>, text: &str) -> Result<Option<Found>, Error> {
        let find = || {
            let file = repository.file();
            let named = file.tasks.iter().filter(|task| task.name == text || task.id.as_str() == text);
            named.max_by_key(|task| (task.ended.is_none(), task.ended.map(|(at, _)| at))).cloned()
        };
        let mut standings = Vec::new();
        if repository.file().lasting().next().is_some() {
            let look = self.look(repository, Depth::Commits(Vec::from_iter(find().map(|task| task.id)))).await;
            standings = if find().is_some() { look? } else { look.unwrap_or_default() };
        }
        let found = |task: StoredTask| {
            let standing = standings.into_iter().find(|standing| standing.work.id == task.id);
            Found::Here(repository.clone(), task.into(), standing.map(Box::new))
        };
        Ok(find().filter(|_| !repository.is_gone.get()).map(found))
    }

    async fn of_row(self: &Rc<Self>, target: &Target) -> Result<Option<Found>, Error> {
        let row = match self.services.live_list.resolve(target, TextMatch::WholeName).await {
            Err(error) if error.kind() == ErrorKind::NotFound || target.text.contains(':') => return Ok(None),
            row => row?,
        };
        let on_none = || {
            let message =
                format!("that {} is on no task, for it is in no worktree with a branch of its own", row.agent);
            Error::new(ErrorKind::Refused, message)
        };
        let id: &TaskId = &row.work.as_ref().ok_or_else(on_none)?.id;
        match self.with_task(id) {
            Some(repository) => self.in_repository(&repository, id.as_str()).await,
            None => Ok(self.services.hosts.named_in(id.as_str())?.map(Found::There)),
        }
    }
}

fn only_one(mut found: Vec<Found>, text: &str) -> Result<Option<Found>, Error> {
    let place = |found: &Found| match found {
        Found::Here(repository, ..) => repository.file().main_checkout.clone(),
        Found::There(remote) => format!("{}:{text}", remote.host),
    };
    if found.len() < 2 {
        return Ok(found.pop());
    }
    let places = found.iter().map(place).collect::<Vec<_>>().join(", ");
    let message = format!(
        "several tasks are called \"{text:.80}\"; run this in the repository of one, or name its host: {places}"
    );
    Err(Error::new(ErrorKind::Ambiguous, sanitize(&message)))
}
