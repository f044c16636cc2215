//! Lines that may not fit: how far they are scrolled, and the rule above them that says how many are hidden.

use pictl_protocol::config::keys::ListCommand;
use pictl_protocol::methods::views::PreviewView;
use pictl_view::{Cell, MUTED, PLAIN};
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Borders, Padding, Paragraph};

use super::widgets::{line, panel, wrap_item};

pub const WHEEL_LINES: isize = 3;

#[derive(Default)]
pub struct Pager {
    /// Otherwise it starts at the last line.
    pub starts_at_top: bool,
    /// How far it has been scrolled from where it starts.
    pub scrolled: usize,
    /// The line that the next page is to begin with.
    pub wanted_line: Option<usize>,
}

/// The part that is on the screen.
#[derive(Default)]
pub struct Page {
    pub lines: Vec<Line<'static>>,
    pub above: usize,
    pub below: usize,
}

impl Pager {
    pub fn from_top() -> Self {
        Self { starts_at_top: true, ..Self::default() }
    }

    /// Negative goes up.
    pub fn scroll(&mut self, lines: isize) {
        self.scrolled = self.scrolled.saturating_add_signed(if self.starts_at_top { lines } else { -lines });
    }

    /// Scrolling stops here at either end, because only the width tells how many lines there are.
    pub fn page(&mut self, mut lines: Vec<Line<'static>>, height: u16) -> Page {
        let hidden = lines.len().saturating_sub(height.into());
        if let Some(line) = self.wanted_line.take() {
            self.scrolled = if self.starts_at_top { line } else { hidden.saturating_sub(line) };
        }
        self.scrolled = self.scrolled.min(hidden);
        let above = if self.starts_at_top { self.scrolled } else { hidden - self.scrolled };
        Page { lines: lines.drain(above..).take(height.into()).collect(), above, below: hidden - above }
    }
}

impl Page {
    /// Such as ` ↓ 4 more`.
    pub fn more(&self) -> Cell {
        match (self.above, self.below) {
            (0, 0) => Cell::default(),
            (above, 0) => Cell::new(&format!(" ↑ {above} more"), MUTED),
            (_, below) => Cell::new(&format!(" ↓ {below} more"), MUTED),
        }
    }

    /// The rule takes the first line of `area`, with `title` at its left and `note` at its right.
    pub fn draw(self, frame: &mut Frame, title: &Cell, note: &Cell, area: Rect) {
        let title = title.cut_to(usize::from(area.width).saturating_sub(note.width() + 2));
        let title = if title.is_empty() { title } else { title.and(" ", PLAIN) };
        let rule = panel().borders(Borders::TOP).padding(Padding::ZERO);
        let rule = rule.title(line(&title)).title(line(note).right_aligned());
        frame.render_widget(Paragraph::new(self.lines).block(rule), area);
    }
}

/// Where the lines go, if a page is drawn in `area`.
pub fn below_rule(area: Rect) -> Rect {
    Rect { y: area.y + area.height.min(1), height: area.height.saturating_sub(1), ..area }
}

/// How far `key` scrolls a page of this height. The plain arrows count only if no list wants them.
pub fn lines_for(key: &KeyEvent, height: u16, has_arrows: bool) -> Option<isize> {
    let half_page = isize::from((height / 2).max(1).cast_signed());
    match key.code {
        KeyCode::Up if key.modifiers.contains(KeyModifiers::SHIFT) => Some(-half_page),
        KeyCode::Down if key.modifiers.contains(KeyModifiers::SHIFT) => Some(half_page),
        KeyCode::Up if has_arrows => Some(-1),
        KeyCode::Down if has_arrows => Some(1),
        KeyCode::PageUp if height > 0 => Some(-2 * half_page),
        KeyCode::PageDown if height > 0 => Some(2 * half_page),
        _ => None,
    }
}

/// As [`lines_for`], for a dashboard's command.
pub fn lines_of(command: ListCommand, height: u16, has_arrows: bool) -> Option<isize> {
    let key = match command {
        ListCommand::Up => KeyCode::Up.into(),
        ListCommand::Down => KeyCode::Down.into(),
        ListCommand::ScrollUp => KeyEvent::new(KeyCode::Up, KeyModifiers::SHIFT),
        ListCommand::ScrollDown => KeyEvent::new(KeyCode::Down, KeyModifiers::SHIFT),
        ListCommand::PageUp => KeyCode::PageUp.into(),
        ListCommand::PageDown => KeyCode::PageDown.into(),
        _ => return None,
    };
    lines_for(&key, height, has_arrows)
}

/// The line at which the last answer begins, once `content` has been wrapped.
pub fn answer_line(content: &PreviewView, width: u16) -> usize {
    let before = content.lines.iter().take(content.answer_line.unwrap_or(0));
    before.map(|pieces| wrap_item(&line(&pieces.into()), width.into()).len()).sum()
}
