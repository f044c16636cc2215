//! A conversation as lines for a terminal.

use anstyle::Style;
use pictl_protocol::conversation::{ChatMessage, Speaker, ToolCall};
use pictl_protocol::status::Outcome;
use serde_json::Value;

use super::table::Cell;
use super::{BOLD, CYAN, DIM, PLAIN, RED};

const TOOL_LINES: usize = 5;
const CALL_WIDTH: usize = 160;

/// A message, and an empty line after it.
pub fn lines(message: &ChatMessage) -> Vec<Cell> {
    let mut lines = match message.role {
        Speaker::User => prefixed("> ", &message.text, BOLD),
        Speaker::Assistant => prefixed("", &message.text, PLAIN),
        Speaker::Note => prefixed("│ ", &message.text, DIM),
        Speaker::Tool => {
            let style = if message.outcome == Some(Outcome::Error) { RED } else { DIM };
            let mut lines = prefixed("  ", &message.text, style);
            if lines.len() > TOOL_LINES + 1 {
                let hidden = lines.split_off(TOOL_LINES).len();
                lines.push(Cell::new(&format!("  … {hidden} more lines"), DIM));
            }
            lines
        }
    };
    lines.extend(message.calls.iter().map(call));
    lines.extend(failure(message).map(|failure| Cell::new(&format!("[{failure}]"), RED)));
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

pub fn prefixed(prefix: &str, text: &str, style: Style) -> Vec<Cell> {
    text.lines().map(|line| Cell::new(&format!("{prefix}{}", line.replace('\t', "    ")), style)).collect()
}

fn call(call: &ToolCall) -> Cell {
    let gist = ["command", "path", "pattern"].iter().find_map(|key| call.arguments.get(key).and_then(Value::as_str));
    let gist = gist.map_or_else(|| call.arguments.to_string(), String::from);
    Cell::new(&format!("• {} ", call.name), CYAN).and(&gist, PLAIN).cut_to(CALL_WIDTH)
}
