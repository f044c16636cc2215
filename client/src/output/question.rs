//! A question as lines for a terminal.

use pictl_protocol::question::Question;
use pictl_protocol::text::sanitize_lines;

use super::chat::prefixed;
use super::table::Cell;
use super::{BOLD, CYAN, PLAIN, YELLOW};

pub const ANSWER_IN_PANE: &str = "answer in its pane";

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
    unquoted.flat_map(|command| prefixed("", command, CYAN)).collect()
}

pub fn text(question: &Question) -> Vec<Cell> {
    let mut lines = prefixed("", question.text.trim_matches('\n'), PLAIN);
    if let (Some(title), None) = (lines.first_mut(), &question.screen) {
        *title = Cell::new(question.text.trim_matches('\n').lines().next().unwrap_or_default(), YELLOW.bold());
    }
    lines
}

/// `chosen` is the index of the option that Enter would give.
pub fn options(question: &Question, chosen: Option<usize>) -> Vec<Cell> {
    let lines_of = |(index, option): (usize, &String)| {
        let (pointer, style) = if chosen == Some(index) { ('›', BOLD.invert()) } else { (' ', PLAIN) };
        let text = format!("{pointer} {}. {}", index + 1, sanitize_lines(option).replace('\n', "\n     "));
        prefixed("", &text, style)
    };
    question.options.iter().enumerate().flat_map(lines_of).collect()
}
