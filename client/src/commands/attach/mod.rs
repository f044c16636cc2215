mod screen;

use std::sync::mpsc::{self, Sender};
use std::{io, thread};

use anyhow::ensure;
use pictl_protocol::conversation::ChatUpdate;
use pictl_protocol::ids::{InstanceId, MIN_ID_PREFIX};
use pictl_protocol::methods::instances::{Attach, Chat, Detached, GetQuestion, Interrupt, Jump, SendMessage, TakeBack};
use pictl_protocol::methods::profiles::ListHandoffs;
use pictl_protocol::question::QuestionKind;
use pictl_protocol::rpc::{Error, ErrorKind, Notification};
use pictl_view::question::ANSWER_IN_PANE;
use pictl_view::receipts;
use pictl_view::receipts::check_delivery;
use ratatui::crossterm::event::{Event, KeyCode};

use self::screen::Screen;
use crate::answering::Response;
use crate::daemon::deadline::OnSilence;
use crate::daemon::{self, Daemon};
use crate::terminal::editor::{Editor, Typed};
use crate::terminal::keys;
use crate::terminal::{self, RawMode, control, users_editor};
use crate::{caller, input, output};

/// Show a live agent's conversation, follow it, and send what you type
///
/// Enter sends; while it works, that steers it, and Alt+Enter queues a follow-up. Ctrl+J begins a
/// new line, and Ctrl+G opens $EDITOR. Esc interrupts, Alt+Up takes back a queued message, and
/// Ctrl+C, or Ctrl+D with nothing typed, only detaches. While it asks a
/// question, what you type answers it.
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
    let row = match daemon.call(&Attach { target: caller::target(&target), after: None }) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            // A background agent that has finished is read, not restarted.
            let handoffs = daemon.call(&ListHandoffs { id: Some(target.clone()), ..ListHandoffs::default() })?;
            let handoff =
                handoffs.first().filter(|_| handoffs.len() == 1 && target.len() >= MIN_ID_PREFIX).ok_or(error)?;
            return Ok(output::handoffs::print(handoff)?);
        }
        attached => attached?,
    };
    let (sender, inputs) = mpsc::channel();
    let interactive = terminal::is_interactive();
    let raw = interactive.then(|| RawMode::enter(false, &sender)).transpose()?;
    // Its lines are read only once it is known whether a question is open.
    let mut line_sender = (!interactive).then(|| sender.clone());
    let id = row.id.clone();
    thread::spawn(move || sender.send(Input::Ended(follow(daemon, &id, &sender))).is_ok());

    let mut screen = Screen::new(interactive);
    for item in inputs {
        let outcome = match item {
            Input::Update(update) => {
                let is_about_dialogs =
                    update.activity.as_ref().is_some_and(|now| now.dialog.is_some() || screen.answering.is_some());
                if let Some(sender) = line_sender.take_if(|_| update.activity.is_some()) {
                    thread::spawn(move || read_lines(&sender));
                }
                screen.update(update)?;
                if is_about_dialogs { fetch_question(&row.id, &mut screen) } else { Ok(()) }
            }
            Input::Line(text) => send_line(&row.id, text, &mut screen),
            Input::Key(event) if raw.as_ref().is_some_and(|raw| raw.is_outdated(&event)) => Ok(()),
            Input::Key(Event::Key(key)) if control(&key) == Some('c') => break,
            Input::Key(Event::Key(key)) if control(&key) == Some('d') && screen.editor_in_use().is_empty() => break,
            Input::Key(Event::Resize(..)) => Ok(()),
            Input::Key(_) if screen.ignores_key() => Ok(()),
            Input::Key(event) if screen.answering.is_some() => handle_answer_key(&row.id, &event, &mut screen),
            Input::Key(event) => handle_key(&row.id, &event, &mut screen),
            Input::Ended(cause) if cause.details().exited == Some(true) => return Ok(screen.remark(&cause.message)?),
            Input::Ended(cause) => return Err(cause.into()),
            Input::Detach => break,
        };
        let wanted = raw.as_ref().filter(|_| std::mem::take(&mut screen.wants_users_editor));
        if let Err(error) = wanted.map_or(outcome, |raw| run_users_editor(raw, &mut screen)) {
            screen.remark(&format!("{error:#}"))?;
        }
        screen.draw_prompt()?;
    }
    Ok(())
}

fn run_users_editor(raw: &RawMode, screen: &mut Screen) -> anyhow::Result<()> {
    screen.print(&[])?;
    let editor = screen.editor_in_use();
    let text = raw.lend(|| users_editor::edit(&editor.text()))??;
    editor.set_text(&text);
    Ok(())
}

fn read_lines(inputs: &Sender<Input>) {
    for line in io::stdin().lines() {
        let input = match line {
            Ok(line) => Input::Line(input::without_byte_order_mark(&line).into()),
            Err(error) => Input::Ended(Error::new(ErrorKind::Refused, format!("cannot read standard input: {error}"))),
        };
        if inputs.send(input).is_err() {
            return;
        }
    }
}

fn handle_key(id: &InstanceId, event: &Event, screen: &mut Screen) -> anyhow::Result<()> {
    let target = id.into();
    match event.as_key_event().and_then(|key| keys::name(&key)).unwrap_or_default().as_str() {
        "enter" | "alt+enter" if screen.is_at_dialog() => {
            // The question could not be read before. What has been typed may be its answer, and so is no prompt.
            fetch_question(id, screen)?;
            ensure!(screen.answering.is_some(), "not sent, because a dialog is open; {ANSWER_IN_PANE}");
        }
        key @ ("enter" | "alt+enter") => {
            // The text stays if it could not be sent.
            send(id, screen.editor.text(), key == "enter", screen)?;
            let sent = std::mem::take(&mut screen.editor);
            screen.earlier.extend((!sent.is_empty()).then(|| sent.text()));
        }
        "escape" | "alt+escape" => {
            let lines = receipts::interruption(&Daemon::connect()?.call(&Interrupt { target })?);
            lines.iter().try_for_each(|line| screen.remark(line))?;
        }
        "alt+up" => {
            if let Some(taken) = Daemon::connect()?.call(&TakeBack { target })?.taken {
                screen.editor = Editor::new([taken.text, screen.editor.text()].join(" ").trim());
            }
        }
        _ => match screen.editor.handle(event, &screen.earlier) {
            Typed::Refused(cause) => anyhow::bail!(cause),
            typed => screen.wants_users_editor = typed == Typed::UsersEditor,
        },
    }
    Ok(())
}

fn fetch_question(id: &InstanceId, screen: &mut Screen) -> anyhow::Result<()> {
    let request = GetQuestion { target: id.into(), width: screen.question_width(), ..GetQuestion::default() };
    let question = Daemon::connect()?.call(&request)?;
    // A child's question leaves this Pi free to take prompts.
    Ok(screen.show_question(question.filter(|question| question.instance == *id))?)
}

fn handle_answer_key(id: &InstanceId, event: &Event, screen: &mut Screen) -> anyhow::Result<()> {
    let width = screen.question_width();
    let Some(answering) = &mut screen.answering else { return Ok(()) };
    let code = event.as_key_event().map(|key| key.code);
    let response = match (answering.question.kind, code) {
        (QuestionKind::InPane, Some(KeyCode::Enter)) => {
            Daemon::connect()?.call(&Jump { target: id.to_string(), caller: caller::locate(None) })?;
            None
        }
        (QuestionKind::InPane, _) => None,
        (kind, Some(KeyCode::Esc)) if kind != QuestionKind::Custom => Some(Response::Cancel),
        _ => answering.handle(event, &screen.earlier).map_err(anyhow::Error::msg)?,
    };
    screen.wants_users_editor = std::mem::take(&mut answering.wants_users_editor);
    let Some(response) = response else { return Ok(()) };
    let was_a_key = matches!(response, Response::Keys(_));
    let still_open = crate::answering::send(response, &mut Daemon::connect()?, id, &answering.question.id, width);
    // Someone else's key may have changed the dialog.
    let still_open = still_open.or_else(|refusal| fetch_question(id, screen).and(Err(refusal.into())))?;
    if still_open.is_some() {
        return Ok(screen.show_question(still_open)?);
    }
    screen.close_answered_question(was_a_key);
    fetch_question(id, screen)
}

/// A line from a pipe names no question, so it answers none. Nor may a `yes` for one become a prompt.
fn send_line(id: &InstanceId, text: String, screen: &mut Screen) -> anyhow::Result<()> {
    ensure!(
        !screen.is_at_dialog(),
        "not sent, because a question is open; answer it with: pictl answer {}",
        id.short()
    );
    send(id, text, false, screen)
}

fn send(id: &InstanceId, text: String, steer: bool, screen: &mut Screen) -> anyhow::Result<()> {
    if !text.trim().is_empty() {
        let request = SendMessage { target: id.into(), text, steer, ..SendMessage::default() };
        let receipt = Daemon::connect()?.call(&request)?;
        check_delivery(&receipt)?;
        if receipt.looks_like_command {
            screen.remark(receipts::SENT_AS_TEXT)?;
        }
    }
    Ok(())
}

/// Passes on the conversation, across restarts of the daemon, and returns what ended it.
fn follow(mut daemon: Daemon, id: &InstanceId, inputs: &Sender<Input>) -> Error {
    let mut after = None;
    let mut step = || -> Result<(), Error> {
        match daemon.next_notification(OnSilence::Wait) {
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
                let again = Attach { target: id.into(), after: after.clone() };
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
