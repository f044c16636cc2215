//! A task's diff, and the end of its saved conversation. Neither needs an agent.

use std::path::Path;
use std::rc::Rc;

use pictl_agents::about;
use pictl_agents::sessions::unreadable_error;
use pictl_git::Git;
use pictl_git::work::{self, Purpose};
use pictl_protocol::conversation::{ChatMessage, Speaker};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::MAX_TEXT_BYTES;
use pictl_protocol::methods::instances::{Diff, Excerpt};
use pictl_protocol::methods::tasks::{GetTaskDiff, ReadTask};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task_file::TaskSession;

use super::{Found, Tasks};
use crate::blocking::{Disk, read_paths};
use crate::capabilities::forwarding::FromHost;
use crate::server::Call;

const MAX_EXCERPT_BYTES: usize = 4 * 1024 * 1024;

pub async fn diff(tasks: &Rc<Tasks>, _: &Call, request: GetTaskDiff) -> Result<Diff, Error> {
    let (repository, task) = match tasks.find(&request.0.target).await? {
        Found::Here(repository, task, _) => (repository, task),
        Found::There(remote) => {
            let diff = remote.forward(&request).await?;
            let id = diff.id.with_host(&remote.host);
            return Ok(diff.adopt(&Instance { host: Some(remote.host), ..Instance::unknown(id, 0) }, &request.0).await);
        }
    };
    let file = repository.file().clone();
    read_paths(move |disk| {
        let diff = work::show_task(&Git::for_tasks(disk, &file), &file, &task, &request.0, Purpose::Read);
        diff.map_err(|error| Error::new(ErrorKind::Refused, format!("{error:#}")))
    })
    .await
}

pub async fn read(tasks: &Rc<Tasks>, _: &Call, request: ReadTask) -> Result<Excerpt, Error> {
    let task = match tasks.search(&request.0.target).await? {
        Found::Here(_, task, _) => task,
        Found::There(remote) => return remote.forward(&request).await,
    };
    read_paths(move |disk| {
        let session = task.saved_session(|file| disk.exists(file).unwrap_or(true));
        let session = session.ok_or_else(|| Error::new(ErrorKind::Refused, "that task has no saved conversation"))?;
        excerpt(disk, session, request.0.last)
    })
    .await
}

fn excerpt(disk: &Disk, session: &TaskSession, last: Option<u32>) -> Result<Excerpt, Error> {
    let Some((store, file)) = about(&session.agent).sessions.zip(session.file.as_deref().map(Path::new)) else {
        let message =
            format!("pictl cannot read what {} has saved; `pictl resume` opens the conversation", session.agent);
        return Err(Error::new(ErrorKind::Refused, message));
    };
    let mut saved = store.last_messages(disk, file, MAX_TEXT_BYTES).map_err(|error| unreadable_error(file, &error))?;
    let outdated = session.is_unfinished || saved.last().is_some_and(|message| message.role != Speaker::Assistant);
    saved.retain(|message| last.is_some() || message.role == Speaker::Assistant);
    let wanted = saved.split_off(saved.len().saturating_sub(last.unwrap_or(1) as usize));
    let (mut bytes, count) = (0, wanted.len());
    let fitting = wanted.into_iter().rev().take_while(|message| {
        bytes += message.text.len();
        bytes <= MAX_EXCERPT_BYTES
    });
    let mut messages: Vec<_> = fitting.map(|message| ChatMessage::saying(message.role, message.text)).collect();
    messages.reverse();
    Ok(Excerpt { truncated: messages.len() < count, messages, outdated })
}
