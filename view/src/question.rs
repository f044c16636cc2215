//! A dialog that an agent is blocked on, as lines.

use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::question::{Question, QuestionKind};
use pictl_protocol::text::sanitize_lines;

use crate::list::cells;
use crate::{ACCENT, CHOSEN, Cell, MUTED, PLAIN, WARNING};

pub const ANSWER_IN_PANE: &str = "answer in its pane";
pub const KEYS_IGNORED: &str = "those keys were ignored, as the question had just changed; look, and type them again";

/// What is sent to a dialog.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Response {
    Reply(String),
    Cancel,
    /// The keys to press in a custom dialog.
    Keys(Vec<String>),
}

/// Tells one question from another. Another program's record may give no id, but only the time.
pub fn key(row: &Instance) -> Option<String> {
    let question = || row.question.clone().unwrap_or_else(|| row.status_since.unwrap_or_default().0.to_string());
    (row.attention == Some(Attention::Dialog)).then(|| format!("{} {}", row.id, question()))
}

/// How the question is answered, in a few words.
pub fn hint(question: &Question) -> &'static str {
    match question.kind {
        QuestionKind::InPane => ANSWER_IN_PANE,
        QuestionKind::Custom => "your keys go to the dialog",
        QuestionKind::Editor => "type the text; ^J starts a new line",
        _ if question.options.is_empty() => "type your answer",
        _ => "type an option or its number, or use ↑ ↓",
    }
}

/// Which agent asks, for a question that is on its parent's row.
pub fn asker(child: &Instance) -> Cell {
    Cell::new(&format!("Asked by its agent {}: ", child.id.short()), MUTED).and(&cells::name(child), PLAIN).cut_to(120)
}

/// The commands, the question and its options. A custom dialog is drawn without its colours.
pub fn lines(question: &Question) -> Vec<Cell> {
    [commands(question), text(question), options(question, None)].concat()
}

/// The tool calls that wait on it, unless the question itself quotes them whole.
pub fn commands(question: &Question) -> Vec<Cell> {
    let is_quoted = |command: &str| {
        let (_tool, arguments) = command.split_once(": ").unwrap_or_default();
        question.screen.is_none() && question.commands.len() == 1 && question.text.contains(arguments)
    };
    let unquoted = question.commands.iter().filter(|command| !is_quoted(command));
    unquoted.flat_map(|command| Cell::lines("", command, ACCENT)).collect()
}

pub fn text(question: &Question) -> Vec<Cell> {
    let mut lines = Cell::lines("", question.text.trim_matches('\n'), PLAIN);
    if let (Some(title), None) = (lines.first_mut(), &question.screen) {
        *title = Cell::new(question.text.trim_matches('\n').lines().next().unwrap_or_default(), WARNING.bold());
    }
    lines
}

/// `chosen` is the index of the option that Enter would give.
pub fn options(question: &Question, chosen: Option<usize>) -> Vec<Cell> {
    let lines_of = |(index, option): (usize, &String)| {
        let (pointer, style) = if chosen == Some(index) { ('›', CHOSEN) } else { (' ', PLAIN) };
        let text = format!("{pointer} {}. {}", index + 1, sanitize_lines(option).replace('\n', "\n     "));
        Cell::lines("", &text, style)
    };
    question.options.iter().enumerate().flat_map(lines_of).collect()
}
