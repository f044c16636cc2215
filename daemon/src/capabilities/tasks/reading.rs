//! A task's diff, and the end of its saved conversation. Neither needs an agent.

use std::path::Path;
use std::rc::Rc;

use pictl_agents::sessions::{self, Folders, SavedFile, known_agent, place_at_set_up};
use pictl_git::Git;
use pictl_git::work::{self, Purpose};
use pictl_protocol::conversation::{ChatMessage, Speaker};
use pictl_protocol::home::Home;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::MAX_TEXT_BYTES;
use pictl_protocol::methods::instances::{Diff, Excerpt};
use pictl_protocol::methods::sessions::{Places, SessionDirs};
use pictl_protocol::methods::tasks::{GetTaskDiff, ReadTask};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task_file::TaskSession;

use super::{Found, Tasks};
use crate::blocking::{Disk, read_paths, refusal};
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
        work::show_task(&Git::for_tasks(disk, &file), &file, &task, &request.0, Purpose::Read).map_err(refusal)
    })
    .await
}

pub async fn read(tasks: &Rc<Tasks>, _: &Call, request: ReadTask) -> Result<Excerpt, Error> {
    let task = match tasks.search(&request.chat.target).await? {
        Found::Here(_, task, _) => task,
        Found::There(remote) => return remote.forward(&ReadTask::from(request.chat)).await,
    };
    let home = tasks.services.home.clone();
    read_paths(move |disk| {
        for session in task.sessions.iter().rev().filter(|session| !session.id.is_empty()) {
            match file_of(disk, &home, session, request.places.as_ref()) {
                // One in which nothing was said has not been saved.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                file => return excerpt(disk, session, &file?, request.chat.last),
            }
        }
        Err(Error::new(ErrorKind::Refused, "that task has no saved conversation"))
    })
    .await
}

/// It is looked for where the caller's agent keeps its sessions, and then where the agent did at its set-up.
fn file_of(disk: &Disk, home: &Home, session: &TaskSession, places: Option<&Places>) -> Result<SavedFile, Error> {
    let agent = known_agent(&session.agent)?;
    if agent.about().claims_session_files {
        return SavedFile::at(disk, Path::new(session.file.as_deref().unwrap_or_default()));
    }
    let find = |places: Option<Places>| {
        let folders = Folders::of(&SessionDirs { cwd: "/".into(), places, ..SessionDirs::default() })?;
        sessions::with_id(disk, &folders.only(Some(&session.agent))?, &session.id)
    };
    let at_set_up = || place_at_set_up(disk, home, agent).map(|place| [(agent.name().into(), place)].into());
    find(places.cloned())
        .or_else(|error| if error.kind() == ErrorKind::NotFound { find(at_set_up()) } else { Err(error) })
}

fn excerpt(disk: &Disk, session: &TaskSession, file: &SavedFile, last: Option<u32>) -> Result<Excerpt, Error> {
    let mut saved = file.last_messages(disk, MAX_TEXT_BYTES)?;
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
