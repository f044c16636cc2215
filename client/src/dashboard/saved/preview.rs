//! The end of the selected session's conversation.

use pictl_protocol::conversation::Speaker;
use pictl_protocol::methods::sessions::{PreviewSession, SavedMessage, SavedSession};
use pictl_protocol::text::sanitize_lines;
use pictl_protocol::time::Timestamp;
use pictl_view::{BOLD, Cell, MUTED, markdown};
use ratatui::text::Line;
use textwrap::Options;

use crate::screen::widgets::{line, wrap};

pub struct SavedPreview {
    pub request: PreviewSession,
    modified: Timestamp,
    /// `None` until the daemon has answered.
    pub messages: Option<Result<Vec<SavedMessage>, String>>,
    /// How many lines are below the last one shown.
    pub scrolled_back: usize,
}

impl SavedPreview {
    pub fn awaiting(session: &SavedSession) -> Self {
        Self { request: session.preview(), modified: session.modified, messages: None, scrolled_back: 0 }
    }

    pub fn is_of(&self, session: &SavedSession) -> bool {
        self.request == session.preview() && self.modified == session.modified
    }

    /// Negative goes towards the end.
    pub fn scroll_back(&mut self, lines: isize) {
        self.scrolled_back = self.scrolled_back.saturating_add_signed(lines);
    }

    /// The lines in view. Scrolling stops here at the first line, because only the width tells how many there are.
    pub fn visible_lines(&mut self, width: usize, height: usize) -> Vec<Line<'static>> {
        let remark = |text: &str| vec![line(&Cell::new(text, MUTED))];
        let messages = match &self.messages {
            None => return Vec::new(),
            Some(Err(cause)) => return remark(&format!("No preview: {cause}")),
            Some(Ok(messages)) if messages.is_empty() => return remark("Nothing has been said in it."),
            Some(Ok(messages)) => messages,
        };
        // An empty line comes between two messages.
        let from_the_end = messages.iter().rev().flat_map(|message| {
            let lines = lines_of(message, width).into_iter().rev();
            [Line::default()].into_iter().chain(lines)
        });
        let lines: Vec<_> = from_the_end.skip(1).take(height.saturating_add(self.scrolled_back)).collect();
        self.scrolled_back = lines.len().saturating_sub(height);
        lines.into_iter().skip(self.scrolled_back).rev().collect()
    }
}

fn lines_of(message: &SavedMessage, width: usize) -> Vec<Line<'static>> {
    if message.role != Speaker::User {
        return markdown::lines(&message.text, width).iter().flat_map(|cell| wrap(&line(cell), width)).collect();
    }
    let text = sanitize_lines(&message.text).replace('\t', "    ");
    let options = Options::new(width).initial_indent("> ").subsequent_indent("  ");
    textwrap::wrap(&text, options).iter().map(|text| line(&Cell::new(text, BOLD))).collect()
}
