//! Typing and pasting into a line of text.

use pictl_protocol::methods::MAX_TEXT_BYTES;
use ratatui::crossterm::event::Event;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

/// How long a paste may make a line, and what the user is told of a longer one.
pub struct Limit {
    bytes: usize,
    refusal: &'static str,
}

/// The limit for a message or an answer, which the daemon takes up to the same size.
pub const MESSAGE: Limit = Limit {
    bytes: MAX_TEXT_BYTES,
    refusal: "not pasted: a message may have 1 MiB; put it in a file, and name the file",
};

/// The limit for words to look for, which are matched against every row at every key.
pub const FILTER: Limit = Limit { bytes: 1000, refusal: "not pasted: a filter may have 1,000 bytes" };

/// Applies a key or a paste. Returns whether the text changed, or why the paste was refused.
pub fn edit(line: &mut Input, event: &Event, limit: &Limit) -> Result<bool, &'static str> {
    let Event::Paste(pasted) = event else {
        return Ok(line.handle_event(event).is_some_and(|change| change.value));
    };
    let pasted = pasted.replace("\r\n", "\n").replace('\r', "\n");
    if line.value().len() + pasted.len() > limit.bytes {
        return Err(limit.refusal);
    }
    // `Input` copies the whole line for each character that it inserts, so the line is made anew instead.
    let (before, after) = split_at_cursor(line);
    let cursor = line.cursor() + pasted.chars().count();
    *line = Input::new([before, &pasted, after].concat()).with_cursor(cursor);
    Ok(!pasted.is_empty())
}

pub fn split_at_cursor(line: &Input) -> (&str, &str) {
    let text = line.value();
    text.split_at(text.char_indices().nth(line.cursor()).map_or(text.len(), |(at, _)| at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paste_goes_in_at_the_cursor_with_plain_line_ends() {
        let mut line = Input::new("é😀z".into()).with_cursor(2);
        assert_eq!(edit(&mut line, &Event::Paste("一\r\n二\r".into()), &MESSAGE), Ok(true));
        assert_eq!(split_at_cursor(&line), ("é😀一\n二\n", "z"));
    }

    #[test]
    fn a_paste_up_to_the_limit_is_taken_and_one_past_it_changes_nothing() {
        let mut line = Input::new("a".into());
        let too_long = Event::Paste("b".repeat(MAX_TEXT_BYTES));
        assert_eq!(edit(&mut line, &too_long, &MESSAGE), Err(MESSAGE.refusal));
        assert_eq!(line.value(), "a");

        assert_eq!(edit(&mut line, &Event::Paste("b".repeat(MAX_TEXT_BYTES - 1)), &MESSAGE), Ok(true));
        assert_eq!(line.value().len(), MAX_TEXT_BYTES);
    }
}
