//! A conversation as lines.

use pictl_protocol::conversation::{Activity, ChatMessage, Speaker, ToolCall};
use pictl_protocol::status::Outcome;
use serde_json::Value;

use crate::{ACCENT, BOLD, Cell, ERROR, MUTED, PLAIN, WARNING, markdown};

const TOOL_LINES: usize = 5;
const CALL_WIDTH: usize = 160;

/// A message as it was written, and an empty line after it.
pub fn lines(message: &ChatMessage) -> Vec<Cell> {
    with_ending(message, text(message))
}

/// As [`lines`], with the model's Markdown rendered for `width` columns.
pub fn rendered(message: &ChatMessage, width: usize) -> Vec<Cell> {
    let is_markdown = message.role == Speaker::Assistant;
    with_ending(message, if is_markdown { markdown::lines(&message.text, width) } else { text(message) })
}

fn text(message: &ChatMessage) -> Vec<Cell> {
    match message.role {
        Speaker::User => Cell::lines("> ", &message.text, BOLD),
        Speaker::Assistant => Cell::lines("", &message.text, PLAIN),
        Speaker::Note => Cell::lines("│ ", &message.text, MUTED),
        Speaker::Tool => {
            let style = if message.outcome == Some(Outcome::Error) { ERROR } else { MUTED };
            let mut lines = Cell::lines("  ", &message.text, style);
            if lines.len() > TOOL_LINES + 1 {
                let hidden = lines.split_off(TOOL_LINES).len();
                lines.push(Cell::new(&format!("  … {hidden} more lines"), MUTED));
            }
            lines
        }
    }
}

fn with_ending(message: &ChatMessage, mut lines: Vec<Cell>) -> Vec<Cell> {
    lines.extend(message.calls.iter().map(call));
    lines.extend(failure(message).map(|failure| Cell::new(&format!("[{failure}]"), ERROR)));
    lines.extend(message.calls.is_empty().then(Cell::default));
    lines
}

/// Why an answer is not a whole one.
pub fn failure(message: &ChatMessage) -> Option<String> {
    match message.outcome.filter(|_| message.role == Speaker::Assistant)? {
        Outcome::Completed => message.truncated.then(|| "was cut off".into()),
        Outcome::Aborted => Some("was interrupted".into()),
        Outcome::Error | Outcome::Other => Some(format!("failed: {}", message.error.as_deref().unwrap_or("no reply"))),
    }
}

/// What the agent is doing, with the keys of `pictl attach` that work meanwhile.
pub fn state(activity: &Activity) -> Cell {
    match &activity.dialog {
        Some(dialog) => {
            let title = dialog.title.as_deref().unwrap_or("a dialog is open");
            Cell::new(&format!("waiting for an answer to a dialog: {title}"), WARNING)
        }
        None if activity.working => {
            Cell::new("working", ACCENT).and(" · enter steers · esc interrupts · ^D detaches", MUTED)
        }
        None => Cell::new("ready · enter sends · ^D detaches", MUTED),
    }
}

fn call(call: &ToolCall) -> Cell {
    let gist = ["command", "path", "pattern"].iter().find_map(|key| call.arguments.get(key).and_then(Value::as_str));
    let gist = gist.map_or_else(|| call.arguments.to_string(), String::from);
    Cell::new(&format!("• {} ", call.name), ACCENT).and(&gist, PLAIN).cut_to(CALL_WIDTH)
}
