//! Whatever waits for the daemon does so on a thread of its own, so that keys never do.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread;

use ansi_to_tui::IntoText;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Mark;
use pictl_protocol::methods::instances::Preview;
use pictl_protocol::methods::instances::{Caller, Jump, Scope, Subscribe};
use pictl_protocol::methods::instances::{Interrupt, SendMessage};
use pictl_protocol::rpc::Error;

use super::model::{Exit, Message};
use super::saved;
use super::worker::{self, Backlog, call};
use crate::daemon::{self, Update};
use crate::view::receipts;

/// Something to ask of the daemon.
#[derive(Debug)]
pub enum Task {
    Preview(InstanceId),
    Saved(saved::Task),
    Jump(Jump),
    Send(Arc<Instance>, String),
    Interrupt(InstanceId),
    Mark(InstanceId, bool),
}

pub struct Workers {
    previews: Sender<Task>,
    saved: saved::Workers,
    actions: Sender<Task>,
}

impl Workers {
    pub fn start(messages: &Sender<Message>) -> Self {
        let subscriber = messages.clone();
        thread::spawn(move || {
            if let Err(error) = subscribe(&subscriber) {
                let _ = subscriber.send(Message::Lost(format!("{error:#}")));
            }
        });
        Self {
            previews: worker::start(messages, Backlog::RunLatest, Task::run),
            saved: saved::Workers::start(messages),
            actions: worker::start(messages, Backlog::RunAll, Task::run),
        }
    }

    pub fn send(&self, task: Task) {
        let worker = match task {
            Task::Saved(task) => return self.saved.send(task),
            Task::Preview(_) => &self.previews,
            _ => &self.actions,
        };
        let _ = worker.send(task);
    }
}

fn subscribe(messages: &Sender<Message>) -> anyhow::Result<()> {
    daemon::follow(&Subscribe { live: true, scope: Scope::TOP_LEVEL }, |update| {
        let item = match update {
            Update::Snapshot(json) => Message::Snapshot(daemon::parse(&json)?),
            Update::Changed(json) => Message::Changed(daemon::parse(&json)?),
            Update::Lost(cause) => Message::Lost(cause),
        };
        messages.send(item).map_err(|_| anyhow::anyhow!("the dashboard has closed"))
    })
}

impl Task {
    fn run(self) -> Message {
        let caller = Caller::default();
        let notice = |outcome: Result<String, Error>| Message::Notice(outcome.map_err(|error| error.message));
        match self {
            Self::Preview(id) => {
                let plain = std::env::var_os("NO_COLOR").is_some_and(|set| !set.is_empty());
                let shown = call(&Preview { target: id.to_string(), plain, caller }).map_err(|error| error.message);
                Message::Preview(id, shown.map(|shown| shown.screen.into_text().unwrap_or_default()))
            }
            Self::Saved(task) => Message::Saved(task.run()),
            Self::Jump(request) => match call(&request) {
                Ok(_) => Message::Exit(Exit::Quit),
                Err(error) => match error.details().argv {
                    Some(argv) if request.caller.from_socket.is_none() => Message::Exit(Exit::Attach(argv)),
                    _ => notice(Err(error)),
                },
            },
            Self::Send(row, text) => {
                match call(&SendMessage { target: row.id.to_string(), text: text.clone(), ..SendMessage::default() }) {
                    Ok(receipt) => notice(Ok(receipts::delivery(&receipt).into())),
                    Err(error) => Message::Unsent(row, text, error.message),
                }
            }
            Self::Interrupt(id) => {
                notice(call(&Interrupt { target: id.to_string(), caller }).map(|done| receipts::interruption(&done)))
            }
            Self::Mark(id, unread) => {
                let marked = call(&Mark { target: id.to_string(), unread, caller });
                notice(marked.map(|_| if unread { "marked unread" } else { "marked read" }.into()))
            }
        }
    }
}
