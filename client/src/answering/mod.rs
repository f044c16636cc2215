//! Answering a question with the keyboard, in the dashboard and in `attach`.

mod guard;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::instances::{AnswerQuestion, PressKeys};
use pictl_protocol::question::{Question, QuestionKind};
use pictl_protocol::rpc::Error;
pub use pictl_view::question::Response;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::{Input, InputRequest};

pub use self::guard::KeyGuard;
use crate::daemon::Daemon;
use crate::person;
use crate::terminal::control;
use crate::terminal::line_editing;

/// A question, and what has been typed for it.
pub struct Answering {
    pub question: Question,
    pub input: Input,
}

impl Answering {
    pub fn new(question: Question) -> Self {
        Self { input: question.prefill.clone().unwrap_or_default().into(), question }
    }

    /// The index of the option that has been typed. None is chosen at first, so that a stray Enter approves nothing.
    pub fn chosen(&self) -> Option<usize> {
        let reply = self.question.reply_for(self.input.value())?;
        self.question.options.iter().position(|option| *option == reply)
    }

    /// Returns what to send, if anything, or else why Enter sent nothing.
    pub fn handle(&mut self, event: &Event) -> Result<Option<Response>, &'static str> {
        let key = event.as_key_event();
        let letter = key.as_ref().and_then(control);
        if self.question.kind == QuestionKind::Custom {
            let keys = if letter == Some('x') { vec!["escape".into()] } else { key_names(event) };
            return Ok((!keys.is_empty()).then_some(Response::Keys(keys)));
        }
        match (key.map(|key| key.code), letter) {
            (_, Some('x')) => return Ok(Some(Response::Cancel)),
            (Some(KeyCode::Enter), _) => {
                let reply =
                    self.question.reply_for(self.input.value()).ok_or("type one of the options, or its number")?;
                return Ok(Some(Response::Reply(reply)));
            }
            (Some(KeyCode::Up), _) | (_, Some('p')) => self.move_choice(-1),
            (Some(KeyCode::Down), _) | (_, Some('n')) => self.move_choice(1),
            (_, Some('j')) if self.question.kind == QuestionKind::Editor => {
                self.input.handle(InputRequest::InsertChar('\n'));
            }
            _ => {
                line_editing::edit(&mut self.input, event, &line_editing::MESSAGE)?;
            }
        }
        Ok(None)
    }

    fn move_choice(&mut self, step: isize) {
        let options = &self.question.options;
        let Some(last) = options.len().checked_sub(1) else { return };
        let first_choice = if step > 0 { 0 } else { last };
        let index = self.chosen().map_or(first_choice, |index| index.saturating_add_signed(step).min(last));
        self.input = options[index].as_str().into();
    }
}

/// Sends `response` to the question `id` of `target`. Returns the dialog as it then is, if it is still open.
pub fn send(
    response: Response,
    daemon: &mut Daemon,
    target: &InstanceId,
    id: &str,
    width: Option<u16>,
) -> Result<Option<Question>, Error> {
    person::refuse_agents(daemon)?;
    let target = target.into();
    let question = id.to_owned();
    // Within one process, the keys are one person's. A command sends only once.
    let sender = Some(format!("pictl {}", std::process::id()));
    let reply = match response {
        Response::Keys(keys) => {
            return daemon.call(&PressKeys { target, question, keys, sender, width });
        }
        Response::Reply(reply) => Some(reply),
        Response::Cancel => None,
    };
    daemon.call(&AnswerQuestion { target, question, reply })?;
    Ok(None)
}

/// The names that `instances.press` takes.
fn key_names(event: &Event) -> Vec<String> {
    match event {
        Event::Key(key) => Vec::from_iter(key_name(key)),
        // A pasted line break must not press Enter.
        Event::Paste(text) => text.chars().map(|c| if c.is_control() { ' ' } else { c }.to_string()).collect(),
        _ => Vec::new(),
    }
}

pub fn key_name(key: &KeyEvent) -> Option<String> {
    if let Some(letter) = control(key) {
        return letter.is_ascii_alphabetic().then(|| format!("ctrl+{letter}"));
    }
    let name = match key.code {
        _ if key.modifiers.contains(KeyModifiers::ALT) => return None,
        KeyCode::Char(character) => return Some(character.into()),
        KeyCode::Enter => "enter",
        KeyCode::Esc => "escape",
        KeyCode::Tab => "tab",
        KeyCode::BackTab => "shift+tab",
        KeyCode::Backspace => "backspace",
        KeyCode::Delete => "delete",
        KeyCode::Up => "up",
        KeyCode::Down => "down",
        KeyCode::Left => "left",
        KeyCode::Right => "right",
        KeyCode::Home => "home",
        KeyCode::End => "end",
        KeyCode::PageUp => "pageup",
        KeyCode::PageDown => "pagedown",
        _ => return None,
    };
    Some(name.into())
}
