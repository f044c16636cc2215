//! What the Live tab asks of the daemon, on threads of its own so that keys never wait.

mod close;
mod start;

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use pictl_protocol::agent::Verb;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance, Location};
use pictl_protocol::methods::instances::{
    Caller, Changed, Close, GetDiff, GetQuestion, Interrupt, Jump, Mark, Mute, Preview, ReadChat, Rename, Scope,
    SendMessage, Snapshot, Subscribe,
};
use pictl_protocol::question::{Question, QuestionKind};
use pictl_protocol::rpc::Error;
use pictl_protocol::status::{Reason, Status};
use pictl_tmux::Server;

pub use self::start::NewPi;
use super::Form;
use super::entry::Consent;
use super::preview::{Content, Subject};
use crate::answering::Response;
use crate::daemon::receipt::check_delivery;
use crate::daemon::{self, Update};
use crate::dashboard::model::{self, Exit};
use crate::dashboard::worker::{self, Backlog, call};
use crate::output::{self, receipts};

const PREVIEW_MESSAGES: u32 = 12;
/// More would make each redraw slow.
const PREVIEW_DIFF_BYTES: usize = 128 * 1024;
const TMUX_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub enum Task {
    /// With the preview's width.
    Preview(Arc<Instance>, Subject, u16),
    Jump(Jump, Form),
    Send(Arc<Instance>, String),
    Respond {
        target: InstanceId,
        question: String,
        response: Response,
        width: u16,
    },
    Interrupt(InstanceId),
    Mark(InstanceId, bool),
    /// Its preview has been read. Unlike a mark by hand, this gets no notice.
    MarkRead(InstanceId),
    Mute(InstanceId, bool),
    Start(NewPi),
    Rename(Rename),
    Close(Arc<Instance>, Close),
    /// Its turn shows that all before it are done.
    Last(Sender<()>),
}

pub enum Message {
    Snapshot(Snapshot),
    Changed(Changed),
    Lost(String),
    /// With the row that it was asked for.
    Preview(Arc<Instance>, Subject, Content),
    /// A custom dialog, as it is after some keys.
    Pressed(Question),
    /// An answer or a key was not taken, for this reason.
    Refused(String),
    Notice(Result<String, String>),
    /// A reply that failed, and why.
    Unsent(Arc<Instance>, String, String),
    /// A start that failed, and why.
    NotStarted(NewPi, String),
    NeedsConsent(Consent),
    Closed(Result<String, String>),
    Exit(Exit),
    Nothing,
}

pub struct Workers {
    previews: Sender<Task>,
    actions: Sender<Task>,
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
        let run = |task: Task| model::Message::Live(task.run());
        Self {
            previews: worker::start(messages, Backlog::RunLatest, run),
            actions: worker::start(messages, Backlog::RunAll, run),
            messages: messages.clone(),
        }
    }

    pub fn send(&self, task: Task) {
        match task {
            Task::Preview(..) => drop(self.previews.send(task)),
            // These take seconds or more, and must hold up nothing else.
            Task::Start(_) | Task::Close(..) => {
                let messages = self.messages.clone();
                thread::spawn(move || messages.send(model::Message::Live(task.run())).is_ok());
            }
            _ => drop(self.actions.send(task)),
        }
    }

    /// Carries out what was asked for just before the dashboard was left. Returns why some of it failed.
    pub fn finish(self, tasks: Vec<Task>, messages: &Receiver<model::Message>) -> Vec<String> {
        let (last, done) = mpsc::channel();
        for task in tasks.into_iter().filter(|task| !matches!(task, Task::Preview(..))).chain([Task::Last(last)]) {
            let _ = self.actions.send(task);
        }
        let _ = done.recv();
        let failure = |message| match message {
            model::Message::Live(message) => message.into_failure(),
            _ => None,
        };
        messages.try_iter().filter_map(failure).collect()
    }
}

impl Message {
    fn into_failure(self) -> Option<String> {
        match self {
            Self::Unsent(_, text, cause) => Some(format!("{cause}\nYou had typed: {text}")),
            Self::Refused(cause) | Self::Notice(Err(cause)) | Self::NotStarted(_, cause) | Self::Closed(Err(cause)) => {
                Some(cause)
            }
            Self::NeedsConsent(_) => Some("not closed, because that needs a further yes".into()),
            _ => None,
        }
    }
}

fn subscribe(messages: &Sender<model::Message>) -> anyhow::Result<()> {
    daemon::follow(&Subscribe { live: true, scope: Scope::WITH_AGENTS }, |update| {
        let message = match update {
            Update::Snapshot(json) => Message::Snapshot(daemon::parse(&json)?),
            Update::Changed(json) => Message::Changed(daemon::parse(&json)?),
            Update::Lost(cause) => Message::Lost(cause),
        };
        messages.send(model::Message::Live(message)).map_err(|_| anyhow::anyhow!("the dashboard has closed"))
    })
}

impl Task {
    fn run(self) -> Message {
        let caller = Caller::default();
        match self {
            Self::Preview(row, subject, width) => {
                let content = if subject == Subject::Diff { read_diff(&row) } else { read_preview(&row, width) };
                Message::Preview(row, subject, content.unwrap_or_else(|error| Content::Failure(error.message)))
            }
            Self::Start(wanted) => match wanted.start() {
                Ok(notes) => {
                    notice(Ok(["started".into()].into_iter().chain(notes).collect::<Vec<String>>().join("; ")))
                }
                Err(cause) => Message::NotStarted(wanted, cause),
            },
            Self::Rename(request) => notice(call(&request).map(|_| "renamed".into())),
            Self::Close(row, request) => close::close(row, request),
            Self::Last(done) => {
                let _ = done.send(());
                Message::Nothing
            }
            Self::Jump(request, form) => jump(&request, form),
            Self::Send(row, text) => {
                let sent =
                    call(&SendMessage { target: row.id.to_string(), text: text.clone(), ..SendMessage::default() });
                match sent.map_err(Into::into).and_then(|receipt| check_delivery(&receipt).map(|()| receipt)) {
                    Ok(receipt) => notice(Ok(receipts::delivery(&receipt).into())),
                    Err(error) => Message::Unsent(row, text, error.to_string()),
                }
            }
            Self::Respond { target, question, response, width } => {
                let done = if response == Response::Cancel { "cancelled" } else { "answered" };
                let send = |mut daemon| response.send(&mut daemon, target.as_str(), &question, Some(width));
                match worker::connect().and_then(send) {
                    Ok(Some(still_open)) => Message::Pressed(still_open),
                    Ok(None) => notice(Ok(done.into())),
                    Err(error) => Message::Refused(error.message),
                }
            }
            Self::Interrupt(id) => {
                notice(call(&Interrupt { target: id.to_string(), caller }).map(|done| receipts::interruption(&done)))
            }
            Self::Mark(id, unread) => {
                let marked = call(&Mark { target: id.to_string(), unread, caller });
                notice(marked.map(|_| if unread { "marked unread" } else { "marked read" }.into()))
            }
            Self::MarkRead(id) => match call(&Mark { target: id.to_string(), unread: false, caller }) {
                Ok(_) => Message::Nothing,
                Err(error) => notice(Err(error)),
            },
            Self::Mute(id, muted) => {
                let done = call(&Mute { target: id.to_string(), muted, caller });
                notice(done.map(|_| if muted { "muted" } else { "no longer muted" }.into()))
            }
        }
    }
}

fn notice(outcome: Result<String, Error>) -> Message {
    Message::Notice(outcome.map_err(|error| error.message))
}

fn read_diff(row: &Instance) -> Result<Content, Error> {
    let max_bytes = Some(PREVIEW_DIFF_BYTES);
    Ok(Content::Diff(call(&GetDiff { target: row.id.to_string(), colour: true, max_bytes, ..GetDiff::default() })?))
}

fn read_preview(row: &Instance, width: u16) -> Result<Content, Error> {
    let target = row.id.to_string();
    let has_link = if row.agent.is_pi() { row.extension_version.is_some() } else { row.offers(Verb::Read) };
    let can_be_asked = has_link && row.status != Status::Unknown && row.reason != Some(Reason::Suspended);
    if row.attention == Some(Attention::Dialog) {
        let question = call(&GetQuestion { target: target.clone(), width: Some(width), ..GetQuestion::default() })?;
        // Of a question that its Pi cannot describe, the pane shows more.
        let is_described =
            |question: &Question| question.kind != QuestionKind::InPane || row.question.is_some() && row.agent.is_pi();
        if let Some(question) = question.filter(|question| is_described(question) || row.tmux.is_none()) {
            return Ok(Content::Question(question));
        }
    } else if can_be_asked {
        let excerpt = call(&ReadChat { target, last: Some(PREVIEW_MESSAGES), ..ReadChat::default() })?;
        return Ok(Content::Chat(excerpt.messages));
    }
    Ok(Content::Pane(call(&Preview { target, plain: false, caller: Caller::default() })?.screen))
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
            _ => notice(Err(error)),
        },
    }
}

/// A pane cannot move to another server.
fn move_sidebar(caller: &Caller, destination: &Location) -> Result<(), pictl_tmux::Error> {
    let is_same_server = caller.from_socket.as_ref() == Some(&destination.socket);
    let width = output::terminal_width(io::stdout()).and_then(|width| width.try_into().ok());
    match caller.from_pane.as_ref().filter(|_| is_same_server).zip(width) {
        Some((own, width)) => {
            Server::new(&destination.socket, TMUX_TIMEOUT).move_to_left_edge(own, &destination.pane, width)
        }
        None => Ok(()),
    }
}
