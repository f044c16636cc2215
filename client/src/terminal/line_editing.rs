//! Typing and pasting into a filter.

use ratatui::crossterm::event::Event;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

/// The words are matched against every row at every key.
const MAX_BYTES: usize = 1000;
const TOO_LONG: &str = "not pasted: a filter may have 1,000 bytes";

/// Applies a key or a paste. Returns whether the text changed, or why the paste was refused.
pub fn edit(line: &mut Input, event: &Event) -> Result<bool, &'static str> {
    let Event::Paste(pasted) = event else {
        return Ok(line.handle_event(event).is_some_and(|change| change.value));
    };
    let pasted = pasted.replace("\r\n", "\n").replace('\r', "\n");
    if line.value().len() + pasted.len() > MAX_BYTES {
        return Err(TOO_LONG);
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
        assert_eq!(edit(&mut line, &Event::Paste("一\r\n二\r".into())), Ok(true));
        assert_eq!(split_at_cursor(&line), ("é😀一\n二\n", "z"));
    }

    #[test]
    fn a_paste_up_to_the_limit_is_taken_and_one_past_it_changes_nothing() {
        let mut line = Input::new("a".into());
        let too_long = Event::Paste("b".repeat(MAX_BYTES));
        assert_eq!(edit(&mut line, &too_long), Err(TOO_LONG));
        assert_eq!(line.value(), "a");

        assert_eq!(edit(&mut line, &Event::Paste("b".repeat(MAX_BYTES - 1))), Ok(true));
        assert_eq!(line.value().len(), MAX_BYTES);
    }
}
