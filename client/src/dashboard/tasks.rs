//! Whatever waits for the daemon does so on a thread of its own, so that keys never do.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use ansi_to_tui::IntoText;
use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Mark;
use pictl_protocol::methods::instances::Preview;
use pictl_protocol::methods::instances::{Caller, Jump, Scope, Subscribe};
use pictl_protocol::methods::instances::{Interrupt, SendMessage};
use pictl_protocol::methods::sessions::ListSessions;
use pictl_protocol::rpc::{Error, ErrorKind, Method};

use super::model::{Exit, Message};
use crate::daemon::{self, Daemon, Update};
use crate::view::receipts;

/// Something to ask of the daemon.
#[derive(Debug)]
pub enum Task {
    Preview(InstanceId),
    Saved(ListSessions),
    Jump(Jump),
    Send(Arc<Instance>, String),
    Interrupt(InstanceId),
    Mark(InstanceId, bool),
}

pub struct Workers {
    previews: Sender<Task>,
    searches: Sender<Task>,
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
        Self { previews: worker(messages, true), searches: worker(messages, true), actions: worker(messages, false) }
    }

    pub fn send(&self, task: Task) {
        let worker = match task {
            Task::Preview(_) => &self.previews,
            Task::Saved(_) => &self.searches,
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

/// With `latest_only`, a task that another has followed is dropped.
fn worker(messages: &Sender<Message>, latest_only: bool) -> Sender<Task> {
    let (sender, tasks) = mpsc::channel::<Task>();
    let messages = messages.clone();
    thread::spawn(move || {
        while let Ok(next) = tasks.recv() {
            let task = if latest_only { tasks.try_iter().last().unwrap_or(next) } else { next };
            let _ = messages.send(task.run());
        }
    });
    sender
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
            Self::Saved(request) => Message::Saved(
                request.search.clone().unwrap_or_default(),
                call(&request).map_err(|error| error.message),
            ),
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

/// Starts no daemon: whether to is the subscription's to decide.
fn call<M: Method>(request: &M) -> Result<M::Output, Error> {
    let daemon = Home::from_env().ok().and_then(|home| Daemon::if_running(&home).ok()?);
    daemon.ok_or_else(|| Error::new(ErrorKind::Disconnected, "the daemon is not running"))?.call_slow(request)
}
