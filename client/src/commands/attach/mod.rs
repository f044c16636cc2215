mod screen;

use std::io;
use std::sync::mpsc::{self, Sender};
use std::thread;

use pictl_protocol::conversation::{ChatUpdate, Question};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::instances::{
    AnswerQuestion, Attach, Chat, Detached, GetQuestion, Interrupt, SendMessage, TakeBack,
};
use pictl_protocol::methods::profiles::ListHandoffs;
use pictl_protocol::rpc::{Error, ErrorKind, Notification};
use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers};

use self::screen::Screen;
use crate::daemon::{self, Daemon};
use crate::terminal::{self, RawMode, control, edit};
use crate::{caller, view};

/// Show a live Pi's conversation, follow it, and send what you type
///
/// Enter sends; while Pi works, that steers it, and Alt+Enter queues a follow-up. Esc interrupts,
/// Alt+Up takes back a queued message, and Ctrl+C or Ctrl+D only detaches.
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
}

/// Whatever the loop has to react to.
enum Input {
    Update(ChatUpdate),
    Key(Event),
    /// From standard input, when that is not a terminal.
    Line(String),
    Ended(Error),
    Detach,
}

impl From<Option<Event>> for Input {
    fn from(event: Option<Event>) -> Self {
        event.map_or(Self::Detach, Self::Key)
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    let target = args.target.join(" ");
    let row = match daemon.call(&Attach { target: target.clone(), after: None, caller: caller::locate(None) }) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            // A background agent that has finished is read, not restarted.
            let handoffs = daemon.call(&ListHandoffs { id: Some(target.clone()), ..ListHandoffs::default() })?;
            let handoff = handoffs.iter().find(|listed| listed.handoff.id.as_str() == target).ok_or(error)?;
            return Ok(view::handoffs::print(handoff)?);
        }
        attached => attached?,
    };
    let (sender, inputs) = mpsc::channel();
    let interactive = terminal::is_interactive();
    let _raw = interactive.then(|| RawMode::enter(false, &sender)).transpose()?;
    if !interactive {
        let sender = sender.clone();
        thread::spawn(move || {
            io::stdin().lines().map_while(Result::ok).all(|line| sender.send(Input::Line(line)).is_ok())
        });
    }
    let id = row.id.clone();
    thread::spawn(move || sender.send(Input::Ended(follow(daemon, &id, &sender))).is_ok());

    let mut screen = Screen::new(interactive);
    for item in inputs {
        let outcome = match item {
            Input::Update(update) => {
                let is_about_dialogs =
                    update.activity.as_ref().is_some_and(|now| now.dialog.is_some() || screen.question.is_some());
                screen.update(update)?;
                if is_about_dialogs { fetch_question(&row.id, &mut screen) } else { Ok(()) }
            }
            Input::Line(text) => send(&row.id, text, false),
            Input::Key(Event::Key(key)) if matches!(control(&key), Some('c' | 'd')) => break,
            Input::Key(event) => handle_key(&row.id, &event, &mut screen),
            Input::Ended(cause) if cause.details().exited == Some(true) => return Ok(screen.remark(&cause.message)?),
            Input::Ended(cause) => return Err(cause.into()),
            Input::Detach => break,
        };
        if let Err(error) = outcome {
            screen.remark(&format!("{error:#}"))?;
        }
        screen.draw_prompt()?;
    }
    Ok(())
}

fn handle_key(id: &InstanceId, event: &Event, screen: &mut Screen) -> anyhow::Result<()> {
    let target = id.to_string();
    let caller = Caller::default();
    match event.as_key_event().map(|key| (key.code, key.modifiers.contains(KeyModifiers::ALT))) {
        Some((KeyCode::Enter | KeyCode::Esc, _)) if screen.question.is_some() => {
            let is_cancelled = event.as_key_event().is_some_and(|key| key.code == KeyCode::Esc);
            answer(id, is_cancelled, screen)?;
        }
        Some((KeyCode::Enter, follow_up)) => {
            // The text stays if it could not be sent.
            send(id, screen.input.value().into(), !follow_up)?;
            screen.input.reset();
        }
        Some((KeyCode::Esc, _)) => {
            screen.remark(&view::receipts::interruption(&Daemon::connect()?.call(&Interrupt { target, caller })?))?;
        }
        Some((KeyCode::Up, true)) => {
            if let Some(taken) = Daemon::connect()?.call(&TakeBack { target, caller })?.taken {
                screen.input = [&taken.text, screen.input.value()].join(" ").trim().into();
            }
        }
        _ => {
            edit(&mut screen.input, event);
        }
    }
    Ok(())
}

fn fetch_question(id: &InstanceId, screen: &mut Screen) -> anyhow::Result<()> {
    Ok(screen.show_question(Daemon::connect()?.call(&GetQuestion { target: id.to_string() })?)?)
}

/// An option is chosen by its number or its whole text, so that no stray line approves anything.
fn answer(id: &InstanceId, is_cancelled: bool, screen: &mut Screen) -> anyhow::Result<()> {
    let Some(Question { id: question, options, .. }) = screen.question.clone() else { return Ok(()) };
    let typed = screen.input.value().trim();
    let is_typed =
        |(number, option): &(usize, &String)| typed.parse() == Ok(*number) || option.eq_ignore_ascii_case(typed);
    let reply = match (1..).zip(&options).find(is_typed) {
        _ if is_cancelled => None,
        Some((_, option)) => Some(option.clone()),
        None if options.is_empty() => Some(typed.into()),
        None => anyhow::bail!("type the number of an option, or Esc to cancel"),
    };
    Daemon::connect()?.call(&AnswerQuestion { target: id.to_string(), question, reply })?;
    screen.input.reset();
    fetch_question(id, screen)
}

fn send(id: &InstanceId, text: String, steer: bool) -> anyhow::Result<()> {
    if !text.trim().is_empty() {
        Daemon::connect()?.call(&SendMessage { target: id.to_string(), text, steer, ..SendMessage::default() })?;
    }
    Ok(())
}

/// Passes on the conversation, across restarts of the daemon, and returns what ended it.
fn follow(mut daemon: Daemon, id: &InstanceId, inputs: &Sender<Input>) -> Error {
    let mut after = None;
    let mut step = || -> Result<(), Error> {
        match daemon.next_notification() {
            Ok(notification) if notification.method == Chat::NAME => {
                let Chat { update, .. } = daemon::parse(&notification.params)?;
                after = Some(update.cursor.clone());
                let _ = inputs.send(Input::Update(update));
            }
            Ok(notification) if notification.method == Detached::NAME => {
                return Err(daemon::parse::<Detached>(&notification.params)?.error);
            }
            Ok(_) => {}
            Err(_) => {
                let again = Attach { target: id.to_string(), after: after.clone(), caller: Caller::default() };
                daemon.call_across_restarts(&again, None)?;
            }
        }
        Ok(())
    };
    loop {
        if let Err(cause) = step() {
            return cause;
        }
    }
}
