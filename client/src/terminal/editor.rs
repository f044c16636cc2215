//! The editor in which every prompt, answer and comment is typed.

use pictl_protocol::methods::MAX_TEXT_BYTES;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::Event;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Clear, Widget};
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::keys;

const TOO_LONG: &str = "not pasted: a message may have 1 MiB; put it in a file, and name the file";

#[derive(Debug)]
pub struct Editor {
    area: Box<TextArea<'static>>,
    /// Otherwise it takes one line, such as a name.
    is_multiline: bool,
    /// While an earlier prompt is shown: how many back that is, and what had been typed.
    recalled: Option<(usize, String)>,
    follows_ctrl_x: bool,
}

/// What a key came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typed {
    Handled,
    Submit,
    /// The caller is to pass the text through [`users_editor::edit`](super::users_editor::edit).
    UsersEditor,
    /// Ctrl+X was pressed twice.
    CtrlXTwice,
    Refused(&'static str),
}

impl Default for Editor {
    fn default() -> Self {
        Self::new("")
    }
}

impl Editor {
    pub fn new(text: &str) -> Self {
        let mut area = TextArea::new(with_plain_line_ends(text).split('\n').map(String::from).collect());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        // The terminal's own cursor is used.
        area.set_cursor_style(Style::new());
        area.set_cursor_line_style(Style::new());
        area.set_selection_style(Style::new().reversed());
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        Self { area: Box::new(area), is_multiline: true, recalled: None, follows_ctrl_x: false }
    }

    pub fn one_line(text: &str) -> Self {
        Self { is_multiline: false, ..Self::new(text) }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.area.is_empty()
    }

    /// Replaces the text, in a way that can be undone.
    pub fn set_text(&mut self, text: &str) {
        self.area.clear();
        self.insert(text);
    }

    /// Takes a key or a paste. Up from the first line goes through `earlier`, of which the last is the newest.
    pub fn handle(&mut self, event: &Event, earlier: &[String]) -> Typed {
        let key = match event {
            Event::Key(key) => key,
            Event::Paste(pasted) if self.text().len() + pasted.len() > MAX_TEXT_BYTES => {
                return Typed::Refused(TOO_LONG);
            }
            Event::Paste(pasted) => {
                self.insert(pasted);
                return Typed::Handled;
            }
            _ => return Typed::Handled,
        };
        let follows_ctrl_x = std::mem::take(&mut self.follows_ctrl_x);
        match keys::name(key).unwrap_or_default().as_str() {
            "enter" => return Typed::Submit,
            "ctrl+g" => return Typed::UsersEditor,
            "ctrl+e" if follows_ctrl_x => return Typed::UsersEditor,
            "ctrl+x" if follows_ctrl_x => return Typed::CtrlXTwice,
            "ctrl+x" => self.follows_ctrl_x = true,
            "ctrl+j" | "alt+enter" | "shift+enter" | "ctrl+enter" if self.is_multiline => self.area.insert_newline(),
            "ctrl+j" | "alt+enter" | "shift+enter" | "ctrl+enter" | "tab" => {}
            "up" | "ctrl+p" => self.move_or_recall(CursorMove::Up, earlier),
            "down" | "ctrl+n" => self.move_or_recall(CursorMove::Down, earlier),
            // These are as in a shell, where the crate has other meanings. A terminal sends Ctrl+_ as Ctrl+7.
            "ctrl+u" => drop(self.area.delete_line_by_head()),
            "ctrl+z" | "ctrl+_" | "ctrl+7" => drop(self.area.undo()),
            "alt+left" => self.area.move_cursor(CursorMove::WordBack),
            "alt+right" => self.area.move_cursor(CursorMove::WordForward),
            _ => {
                if self.area.input(*key) {
                    self.recalled = None;
                }
            }
        }
        Typed::Handled
    }

    /// The lines that the text takes at this width, up to `most`.
    pub fn height(&self, width: u16, most: u16) -> u16 {
        // Wrapping a long paste takes time, and no column holds more than a few bytes.
        let (lines, most) = (self.area.lines(), most.max(1));
        if lines.len() >= most.into()
            || lines.iter().any(|line| line.len() > 4 * usize::from(width) * usize::from(most))
        {
            return most;
        }
        // The crate wraps only for the size that it was last drawn at.
        let area = for_text(Rect::new(0, 0, width, most));
        self.area.render(area, &mut Buffer::empty(area));
        (1..most).find(|&height| self.fits_in(height)).unwrap_or(most)
    }

    /// Shows `hint` while there is no text.
    pub fn draw(&self, frame: &mut Frame, hint: &str, area: Rect) {
        let cursor = self.render(frame.buffer_mut(), hint, area);
        frame.set_cursor_position(cursor);
    }

    /// Returns where the cursor is.
    pub fn render(&self, buffer: &mut Buffer, hint: &str, area: Rect) -> Position {
        if area.is_empty() || self.is_empty() {
            ratatui::text::Span::styled(hint, Style::new().dim()).render(area, buffer);
            return area.as_position();
        }
        self.area.render(for_text(area), buffer);
        let (cursor, (mut top, _)) = (self.area.screen_cursor(), self.area.scroll_offset());
        // The crate stays scrolled when a text has become short enough to show whole.
        if top > 0 && self.fits_in(area.height) {
            let mut from_top = self.area.clone();
            from_top.scroll((-i16::MAX, 0));
            Clear.render(area, buffer);
            from_top.render(for_text(area), buffer);
            top = 0;
        }
        let within = |at: usize, size: u16| at.min(usize::from(size) - 1) as u16;
        let row = within(cursor.row.saturating_sub(top.into()), area.height);
        Position::new(area.x + within(cursor.col, area.width), area.y + row)
    }

    /// Whether the text has no more lines than that, as it was last wrapped.
    fn fits_in(&self, height: u16) -> bool {
        self.area.screen_to_data(usize::from(height) - 1, 0) == self.area.screen_to_data(usize::MAX, 0)
    }

    fn insert(&mut self, text: &str) {
        let text = with_plain_line_ends(text);
        self.area.insert_str(if self.is_multiline { text } else { text.trim_end_matches('\n').replace('\n', " ") });
        self.recalled = None;
    }

    fn move_or_recall(&mut self, direction: CursorMove, earlier: &[String]) {
        let before = self.area.cursor();
        self.area.cancel_selection();
        self.area.move_cursor(direction);
        let shown = self.recalled.as_ref().map_or(0, |(back, _)| *back);
        let back = if direction == CursorMove::Up { (shown + 1).min(earlier.len()) } else { shown.saturating_sub(1) };
        if self.area.cursor() != before || back == shown {
            return;
        }
        let typed = self.recalled.take().map_or_else(|| self.text(), |(_, typed)| typed);
        self.set_text(earlier.get(earlier.len().saturating_sub(back)).unwrap_or(&typed));
        self.recalled = (back > 0).then_some((back, typed));
    }
}

/// The last column is kept for the cursor.
fn for_text(area: Rect) -> Rect {
    Rect { width: area.width.saturating_sub(1).max(1), ..area }
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
