//! What a session is listed by.

use std::io;

use super::{Lines, OPENING_LINES, Pace, Role};
use crate::sessions::{Summary, unrecognised};

pub const MAX_NAME_LINE_BYTES: u64 = 64 * 1024;
const MAX_NAME_CHARS: usize = 256;
const PREVIEW_CHARS: usize = 200;
/// Leaves room for white space.
const READ_CHARS: usize = 10 * PREVIEW_CHARS;

impl Lines<'_> {
    /// Returns where the lines begin that `summary` does not know. It is emptied if they have been rewritten.
    pub fn advance_summary(&self, summary: &mut Summary) -> io::Result<u64> {
        let start = self.advance(&mut summary.bookmark)?;
        if start == 0 {
            *summary = Summary { bookmark: summary.bookmark, ..Summary::default() };
        }
        Ok(start)
    }

    /// The start of the first thing that the user said; else of the model's first answer.
    ///
    /// If there is only the agent's own copy of what was said, its lines are no longer those that we know.
    pub fn first_message(&self) -> io::Result<Option<String>> {
        let (mut count, mut has_echo, mut answer) = (0, false, None);
        let prompt = self.find_entry(0, READ_CHARS, Pace::Hurried, |line, said| {
            count += 1;
            has_echo |= line.role == Role::Echo;
            match (line.role, on_one_line(&said, line.has_image)) {
                (Role::User, Some(prompt)) => return Some(Some(prompt)),
                (Role::Assistant, said) if answer.is_none() => answer = said,
                _ => {}
            }
            (count == OPENING_LINES).then_some(None)
        })?;
        match prompt.flatten().or(answer) {
            None if has_echo => Err(unrecognised()),
            first => Ok(first),
        }
    }
}

/// The start of a message. `None` if it has nothing to show.
pub fn on_one_line(text: &str, has_image: bool) -> Option<String> {
    let words: Vec<_> = text.split_whitespace().take(PREVIEW_CHARS).collect();
    let start = (!words.is_empty()).then(|| words.join(" ").chars().take(PREVIEW_CHARS).collect());
    start.or_else(|| has_image.then(|| "[image]".into()))
}

pub fn shorten(name: &str) -> String {
    name.trim().chars().take(MAX_NAME_CHARS).collect()
}
