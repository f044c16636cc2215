//! Answering a question with the keyboard, in the dashboard and in `attach`.

mod guard;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::instances::{AnswerQuestion, PressKeys};
use pictl_protocol::question::{AMBIGUOUS, Question, QuestionKind, Reading};
use pictl_protocol::rpc::Error;
pub use pictl_view::question::Response;
use ratatui::crossterm::event::Event;

pub use self::guard::KeyGuard;
use crate::daemon::Daemon;
use crate::person;
use crate::terminal::editor::{Editor, Typed};
use crate::terminal::keys;

/// A question, and what has been typed for it.
pub struct Answering {
    pub question: Question,
    pub editor: Editor,
    /// The last key has asked for the user's own editor.
    pub wants_users_editor: bool,
}

impl Answering {
    pub fn new(question: Question) -> Self {
        let text = question.prefill.as_deref().unwrap_or_default();
        let editor = if question.options.is_empty() { Editor::new(text) } else { Editor::one_line(text) };
        Self { editor, question, wants_users_editor: false }
    }

    /// What has been typed, if that is more than a choice.
    pub fn own_text(&self) -> Option<String> {
        let text = self.editor.text();
        let takes_text = self.question.options.is_empty() || self.question.takes_text;
        (takes_text && !self.question.read(&text).rest.is_empty()).then_some(text)
    }

    /// Returns what to send, if anything, or else why Enter sent nothing.
    ///
    /// `earlier` has the prompts that the arrows bring back.
    pub fn handle(&mut self, event: &Event, earlier: &[String]) -> Result<Option<Response>, &'static str> {
        let key = event.as_key_event().and_then(|key| keys::name(&key)).unwrap_or_default();
        let is_custom = self.question.kind == QuestionKind::Custom;
        let has_options = !self.question.options.is_empty();
        if is_custom && key != "ctrl+x" {
            self.editor = Editor::default();
            let keys = key_names(event, key);
            return Ok((!keys.is_empty()).then_some(Response::Keys(keys)));
        }
        match (self.editor.handle(event, if has_options { &[] } else { earlier }), key.as_str()) {
            (Typed::CtrlXTwice, _) if is_custom => return Ok(Some(Response::Keys(vec!["escape".into()]))),
            (Typed::CtrlXTwice, _) => return Ok(Some(Response::Cancel)),
            (Typed::Submit, _) if self.question.read(&self.editor.text()).is_ambiguous => return Err(AMBIGUOUS),
            (Typed::Submit, _) => {
                let reply =
                    self.question.reply_for(&self.editor.text()).ok_or("type one of the options, or its number")?;
                return Ok(Some(Response::Reply(reply)));
            }
            (Typed::Refused(cause), _) => return Err(cause),
            (Typed::UsersEditor, _) => self.wants_users_editor = true,
            (_, "ctrl+x") => return Err("press ^X again to cancel the question"),
            (_, "up" | "ctrl+p") => self.move_choice(-1),
            (_, "down" | "ctrl+n") => self.move_choice(1),
            _ => {}
        }
        Ok(None)
    }

    /// No option is chosen at first, so that a stray Enter approves nothing, and no arrow reaches `Always`.
    /// Of several, the last one moves, or after a comma a further one.
    fn move_choice(&mut self, step: isize) {
        let options = &self.question.options;
        let Some(last) = options.len().checked_sub(1) else { return };
        let text = self.editor.text();
        let Reading { mut chosen, rest, .. } = self.question.read(&text);
        if self.question.takes_text && !rest.is_empty() {
            return;
        }
        let adds_one = self.question.kind == QuestionKind::Several && text.trim_end().ends_with(',');
        let from = if adds_one { chosen.last().copied() } else { chosen.pop() };
        let first_choice = if step > 0 { 0 } else { last };
        chosen.push(from.map_or(first_choice, |index| index.saturating_add_signed(step).min(last)));
        self.editor.set_text(&self.question.spell(&chosen));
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

/// The names that `instances.press` takes, for an event whose key has this `name`.
fn key_names(event: &Event, name: String) -> Vec<String> {
    if let Event::Paste(text) = event {
        // A pasted line break must not press Enter.
        return text.chars().map(|c| if c.is_control() { ' ' } else { c }.to_string()).collect();
    }
    let is_function_key = name.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
    match name.split_once('+').filter(|_| name != "+") {
        None if name == "space" => vec![" ".into()],
        None if !name.is_empty() && !is_function_key => vec![name],
        Some(("ctrl", letter)) if letter.len() == 1 && letter.contains(char::is_alphabetic) => vec![name],
        Some(("shift", "tab")) => vec![name],
        Some(("shift" | "ctrl", key)) if key.len() > 1 && !key.starts_with('f') && key != "space" => vec![key.into()],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use ratatui::crossterm::event::KeyCode::{self, Char, Down, Enter, Up};

    use super::*;

    #[test]
    fn no_arrow_allows_always() {
        let reply_to = |keys: &[KeyCode]| {
            let options = ["Yes", "No"].map(Into::into).into();
            let mut answering = Answering::new(Question { options, always: Some("ls".into()), ..Question::default() });
            keys.iter().chain(&[Enter]).map(|key| answering.handle(&Event::Key((*key).into()), &[])).last().unwrap()
        };
        for (keys, reply) in [(&[Up][..], "No"), (&[Down, Down, Down], "No"), (&[Char('3')], "Always")] {
            assert_eq!(reply_to(keys), Ok(Some(Response::Reply(reply.into()))), "{keys:?}");
        }
    }
}
