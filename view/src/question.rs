//! A dialog that an agent is blocked on, as lines.

use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::question::{ALWAYS, Question, QuestionKind, Reading};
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
        QuestionKind::Several if question.takes_text => "type numbers, such as 1,3, then any words of your own",
        QuestionKind::Several => "type numbers, such as 1,3",
        _ if question.takes_text => "type an option, its number, or your own answer",
        _ => "type an option or its number, or use ↑ ↓",
    }
}

/// Which agent asks, for a question that is shown through its parent.
pub fn asked_by(child: &Instance) -> String {
    Cell::new(&format!("Asked by its agent {}: {}", child.id.short(), cells::name(child)), PLAIN).cut_to(120).text()
}

/// Who asks, the commands, the question and its options. A custom dialog is drawn without its colours.
pub fn lines(question: &Question) -> Vec<Cell> {
    [context(question), text(question), options(question, &Reading::default())].concat()
}

/// What stands above the question: which agent asks, and the commands.
pub fn context(question: &Question) -> Vec<Cell> {
    asker(question).into_iter().chain(commands(question)).collect()
}

pub fn asker(question: &Question) -> Option<Cell> {
    let (label, name) = question.asked_by.as_ref()?.split_once(": ")?;
    Some(Cell::new(&format!("{label}: "), MUTED).and(name, PLAIN))
}

/// The tool calls that wait on it, unless the question itself quotes them whole.
fn commands(question: &Question) -> Vec<Cell> {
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

/// Marks what Enter would give.
pub fn options(question: &Question, typed: &Reading) -> Vec<Cell> {
    let lines_of = |(index, option): (usize, &String)| {
        let (pointer, style) = if typed.chosen.contains(&index) { ('›', CHOSEN) } else { (' ', PLAIN) };
        let text = format!("{pointer} {}. {}", index + 1, sanitize_lines(option).replace('\n', "\n     "));
        Cell::lines("", &text, style)
    };
    let always = question.always.as_ref().map(|scope| format!("{ALWAYS}: {scope}"));
    let mut lines: Vec<_> = question.options.iter().chain(&always).enumerate().flat_map(lines_of).collect();
    if question.takes_text && !typed.rest.is_empty() {
        lines.push(Cell::new(&format!("› Your own answer: {}", typed.rest), CHOSEN));
    }
    lines
}
