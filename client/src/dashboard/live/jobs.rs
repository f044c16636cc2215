//! What the Live tab asks of the daemon, on threads of its own so that keys never wait.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::methods::actions::Performer;
use pictl_protocol::methods::daemon::GetSettings;
use pictl_protocol::methods::instances::{Caller, Changed, Jump, Mark, Scope, Snapshot, Subscribe};
use pictl_protocol::methods::views::{GetPreviewView, PreviewView};
use pictl_protocol::question::Question;
use pictl_tmux::Server;
use pictl_view::preview;

use super::Form;
use crate::answering::{self, Response};
use crate::daemon::{self, Update};
use crate::dashboard::model::{self, Exit};
use crate::screen::acting::{self, Attempt};
use crate::screen::worker::{self, Backlog, call};

const TMUX_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub enum Job {
    /// Reads a preview of this width.
    Preview(Arc<Instance>, u16),
    Jump(Jump, Form),
    Act(Box<Attempt>),
    Respond {
        target: InstanceId,
        question: String,
        response: Response,
        width: u16,
    },
    /// The row's preview has been read. Unlike a mark by hand, this gets no notice.
    MarkRead(InstanceId),
}

pub enum Message {
    Snapshot(Snapshot),
    Changed(Changed),
    ShowsCost(bool),
    Lost(String),
    /// A preview, with the row that it was asked for.
    Preview(Arc<Instance>, Box<PreviewView>),
    /// A custom dialog, as it is after some keys.
    Pressed(Box<Question>),
    /// This row's question has closed, and a word for how.
    Answered(InstanceId, &'static str),
    /// An answer or a key was not taken, for this reason.
    Refused(String),
    Notice(Result<String, String>),
    Exit(Exit),
    Nothing,
}

pub struct Workers {
    previews: Sender<Job>,
    /// The latest job for each row, and under `None` the latest jump.
    latest: HashMap<Option<InstanceId>, JoinHandle<()>>,
    messages: Sender<model::Message>,
}

impl Workers {
    pub fn start(messages: &Sender<model::Message>) -> Self {
        let subscriber = messages.clone();
        thread::spawn(move || {
            if let Err(error) = subscribe(&subscriber) {
                let _ = subscriber.send(model::Message::Live(Message::Lost(format!("{error:#}"))));
            }
        });
        let previews = worker::start(messages, Backlog::RunLatest, Job::run);
        Self { previews, latest: HashMap::new(), messages: messages.clone() }
    }

    /// A row's jobs run in their order. None waits for another row's, so an agent that does not answer holds up only its own.
    pub fn send(&mut self, job: Job) {
        let messages = self.messages.clone();
        let report = move |message| drop(messages.send(message));
        let row = match job {
            Job::Preview(..) => return drop(self.previews.send(job)),
            // This may take minutes, and nobody who leaves should have to wait for it.
            Job::Act(attempt) if attempt.offer.by == Performer::Pictl || attempt.may_ask() => {
                return acting::call::spawn(attempt, move |attempt, step| report(model::Message::Acted(attempt, step)));
            }
            Job::Act(ref attempt) => attempt.request.id.clone(),
            Job::Respond { target: ref id, .. } | Job::MarkRead(ref id) => Some(id.clone()),
            Job::Jump(..) => None,
        };
        let before = self.latest.remove(&row);
        let in_turn = move || {
            before.map(JoinHandle::join);
            report(job.run());
        };
        self.latest.insert(row, thread::spawn(in_turn));
    }

    /// Carries out what was asked for just before the dashboard was left.
    pub fn finish(mut self, jobs: Vec<Job>) {
        jobs.into_iter().for_each(|job| self.send(job));
        self.latest.into_values().for_each(|job| drop(job.join()));
    }
}

fn subscribe(messages: &Sender<model::Message>) -> anyhow::Result<()> {
    let send =
        |message| messages.send(model::Message::Live(message)).map_err(|_| anyhow::anyhow!("the dashboard has closed"));
    daemon::follow(&Subscribe { live: true, keys: None, scope: Scope::WITH_AGENTS }, |update| {
        if matches!(update, Update::Snapshot(_)) {
            send(Message::ShowsCost(call(&GetSettings {}).is_ok_and(|settings| settings.list.cost)))?;
        }
        let message = match update {
            Update::Snapshot(json) => Message::Snapshot(daemon::parse(&json)?),
            Update::Changed(json) => Message::Changed(daemon::parse(&json)?),
            Update::Lost(cause) => Message::Lost(cause),
        };
        send(message)
    })
}

impl Job {
    fn run(self) -> model::Message {
        model::Message::Live(match self {
            Self::Preview(row, width) => {
                let read = call(&GetPreviewView { id: row.id.clone(), diff: false, width: Some(width) });
                Message::Preview(row, read.unwrap_or_else(|error| preview::of_failure(&error.message)).into())
            }
            Self::Jump(request, form) => jump(&request, form),
            Self::Act(attempt) => {
                let step = acting::call::by_daemon(&attempt.request).map_err(|error| error.message);
                return model::Message::Acted(attempt, step);
            }
            Self::Respond { target, question, response, width } => {
                let done = if response == Response::Cancel { "cancelled" } else { "answered" };
                let send = |mut daemon| answering::send(response, &mut daemon, &target, &question, Some(width));
                match worker::connect().and_then(send) {
                    Ok(Some(still_open)) => Message::Pressed(still_open.into()),
                    Ok(None) => Message::Answered(target, done),
                    Err(error) => Message::Refused(error.message),
                }
            }
            Self::MarkRead(id) => match call(&Mark { target: (&id).into(), unread: false }) {
                Ok(_) => Message::Nothing,
                Err(error) => Message::Notice(Err(error.message)),
            },
        })
    }
}

fn jump(request: &Jump, form: Form) -> Message {
    match (call(request), form) {
        (Ok(_), Form::Dashboard) => Message::Exit(Exit::Quit),
        (Ok(_), Form::Sidebar { follows: false }) => Message::Nothing,
        (Ok(landed), Form::Sidebar { follows: true }) => match move_sidebar(&request.caller, &landed.tmux) {
            Ok(()) => Message::Nothing,
            Err(error) => Message::Notice(Err(format!("the sidebar could not follow: {error}"))),
        },
        (Err(error), _) => match error.details().argv {
            Some(argv) if request.caller.from_socket.is_none() => Message::Exit(Exit::Attach(argv)),
            _ => Message::Notice(Err(error.message)),
        },
    }
}

/// A pane cannot move to another server.
fn move_sidebar(caller: &Caller, destination: &Location) -> Result<(), pictl_tmux::Error> {
    let is_same_server = caller.from_socket.as_ref() == Some(&destination.socket);
    match caller.from_pane.as_ref().filter(|_| is_same_server) {
        Some(own) => Server::new(&destination.socket, TMUX_TIMEOUT).move_sidebar(own, &destination.pane),
        None => Ok(()),
    }
}
