//! The end of a conversation, read backwards so that a long session costs no more than a short one.

use std::io;

use pictl_protocol::conversation::Speaker;
use pictl_protocol::methods::sessions::SavedMessage;

use super::{Lines, Pace, Reader, Role, SessionLine};

pub const MAX_MESSAGES: usize = 30;
const MAX_LINES: usize = 5000;
/// No line is begun that ends further than this from the end of the file.
const MAX_DISTANCE_BYTES: u64 = 64 * 1024 * 1024;

impl Lines<'_> {
    /// What was last said, oldest first. The last entry decides which branch counts.
    pub fn last_messages(&self, max_bytes: usize) -> io::Result<Vec<SavedMessage>> {
        let size = self.source.size()?;
        let mut messages = Vec::new();
        let mut end = size;
        // Where the parent is not known, the line before counts as the parent.
        let mut parent = None;
        for _ in 0..MAX_LINES {
            if end == 0 || messages.len() == MAX_MESSAGES || size - end > MAX_DISTANCE_BYTES {
                break;
            }
            end = self.line_start(end - 1)?;
            let (entry, text) = self.entry_with_end_of_text(end, max_bytes)?;
            if parent.is_some() && entry.id != parent {
                continue;
            }
            parent = entry.parent;
            messages.extend(message(entry, &text));
        }
        messages.reverse();
        Ok(messages)
    }

    fn entry_with_end_of_text(&self, start: u64, max_bytes: usize) -> io::Result<(SessionLine, String)> {
        let mut text = String::new();
        let mut is_cut = false;
        let mut buffer = [0; 8 * 1024];
        let entry = self.format.read(&mut Reader::new(self.source, start, &mut buffer), Pace::Whole, &mut |piece| {
            text += piece;
            let excess = text.ceil_char_boundary(text.len().saturating_sub(max_bytes));
            is_cut |= excess > 0;
            text.drain(..excess);
        })?;
        if is_cut {
            text.insert(0, '…');
        }
        Ok((entry.unwrap_or_default(), text))
    }
}

fn message(entry: SessionLine, text: &str) -> Option<SavedMessage> {
    let role = match entry.role {
        Role::User => Speaker::User,
        Role::Assistant => Speaker::Assistant,
        _ => return None,
    };
    let text = match text.trim() {
        "" if entry.has_image => "[image]",
        text => text,
    };
    (entry.whole && !text.is_empty()).then(|| SavedMessage { role, text: text.into() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pi::session_file::SessionFile;

    const MAX_TEXT_BYTES: usize = 8 * 1024;

    fn line(id: &str, parent: &str, role: &str, text: &str) -> String {
        format!(r#"{{"id":"{id}","parentId":"{parent}","message":{{"role":"{role}","content":"{text}"}}}}"#)
    }

    fn texts(lines: &[String]) -> Vec<String> {
        SessionFile::with_content(lines.join("\n"))
            .lines()
            .last_messages(MAX_TEXT_BYTES)
            .unwrap()
            .into_iter()
            .map(|message| message.text)
            .collect()
    }

    #[test]
    fn tool_output_an_abandoned_branch_and_a_cut_line_are_left_out() {
        let lines = [
            line("1", "0", "user", "question"),
            line("2", "1", "assistant", "abandoned"),
            line("3", "1", "toolResult", "output"),
            line("4", "3", "assistant", "answer"),
            line("5", "4", "user", "cut off").replace("\"}}", ""),
        ];
        assert_eq!(texts(&lines), ["question", "answer"]);
    }

    #[test]
    fn only_the_end_of_a_long_session_or_text_is_kept() {
        let numbered = |n: usize| line(&(n + 1).to_string(), &n.to_string(), "user", &format!("message {n}"));
        let mut lines: Vec<_> = (0..100).map(numbered).collect();
        lines.push(line("101", "100", "assistant", &("日".repeat(100_000) + " the end")));

        let texts = texts(&lines);

        assert_eq!((texts.len(), texts[0].as_str()), (MAX_MESSAGES, "message 71"));
        let long = texts.last().unwrap();
        assert!(long.starts_with("…日") && long.ends_with("the end") && long.len() <= MAX_TEXT_BYTES + '…'.len_utf8());
    }
}
