//! What is shown of the selected task: the end of its conversation and where its work stands, or its diff.

use pictl_protocol::conversation::ChatMessage;
use pictl_protocol::methods::instances::ReadChat;
use pictl_protocol::methods::tasks::{GetTaskDiff, ReadTask};
use pictl_protocol::methods::views::{GetTaskPreviewView, PreviewView};
use pictl_protocol::rpc::Error;
use pictl_protocol::task::Task;

use super::list::REFRESH_MS;
use super::{open_conflicts, target};
use crate::preview::{MESSAGES, diff_request, of_chat, of_diff, of_failure};
use crate::words::tilde;
use crate::{Calls, Cell, ERROR, MUTED, WARNING};

pub async fn read(daemon: &dyn Calls, request: GetTaskPreviewView) -> Result<PreviewView, Error> {
    let GetTaskPreviewView { task, diff } = request;
    let preview = if diff {
        of_diff(daemon.call(GetTaskDiff(diff_request(target(&task)))).await?)?
    } else {
        let messages = conversation(daemon, &task).await;
        let mut preview = messages.map_or_else(|error| of_failure(&error.message), |messages| of_chat(&messages));
        // A preview opens at its end, so this is what is seen first.
        preview.lines.extend(about(&task).into_iter().map(Into::into));
        preview
    };
    Ok(PreviewView { shows_result: false, refresh_ms: REFRESH_MS, ..preview })
}

/// An agent that cannot be read, such as a suspended one, may still have saved its conversation.
async fn conversation(daemon: &dyn Calls, task: &Task) -> Result<Vec<ChatMessage>, Error> {
    let last = Some(MESSAGES);
    if let Some(agent) = task.instances.first()
        && let Ok(excerpt) = daemon.call(ReadChat { target: agent.into(), last }).await
    {
        return Ok(excerpt.messages);
    }
    Ok(daemon.call(ReadTask::from(ReadChat { target: target(task), last })).await?.messages)
}

fn about(task: &Task) -> Vec<Cell> {
    let mut lines = vec![Cell::default()];
    for conflict in open_conflicts(&task.work) {
        lines.push(Cell::new(&format!("conflicts with {}: {}", conflict.with, conflict.files.join(", ")), ERROR));
    }
    lines.extend(task.work.unknown.iter().map(|cause| Cell::new(&format!("unknown: {cause}"), WARNING)));
    lines.extend(task.pull_request.iter().map(|request| Cell::new(&request.url, MUTED)));
    let folder = match (&task.host, &task.folder) {
        (_, None) => "no folder".into(),
        (Some(host), Some(folder)) => format!("{host}:{folder}"),
        (None, Some(folder)) => tilde(folder),
    };
    lines.push(Cell::new(&format!("base {} · {folder}", task.work.base), MUTED));
    lines
}
