//! A filtered list, as a tab has one.

use smart_default::SmartDefault;
use tui_input::Input;

/// A filtered list, and the place in it.
#[derive(SmartDefault)]
pub struct List<T> {
    pub filter: Input,
    pub rows: Vec<T>,
    pub selected: usize,
    /// The first row on the screen.
    pub scrolled: usize,
    /// Why there are no rows, if that is a failure.
    pub failure: Option<String>,
    pub loaded: bool,
}

impl<T> List<T> {
    pub fn current(&self) -> Option<&T> {
        self.rows.get(self.selected)
    }

    pub fn move_by(&mut self, rows: isize) {
        self.selected = self.selected.saturating_add_signed(rows).min(self.rows.len().saturating_sub(1));
    }

    /// Selects the row on that line of the screen. Returns whether it was selected already.
    pub fn click(&mut self, line: usize) -> bool {
        let clicked = self.scrolled + line;
        if clicked >= self.rows.len() {
            return false;
        }
        let was_selected = self.selected == clicked;
        self.selected = clicked;
        was_selected
    }

    /// After the filter has changed, the best match is the one to select.
    pub fn start_over(&mut self) {
        self.rows.clear();
        self.selected = 0;
    }

    /// The selection stays on its row, wherever that has gone.
    pub fn replace(&mut self, rows: Vec<T>, is_same: impl Fn(&T, &T) -> bool) {
        let moved = self.current().and_then(|was| rows.iter().position(|row| is_same(row, was)));
        self.selected = moved.unwrap_or(if self.current().is_some() { self.selected } else { 0 });
        self.rows = rows;
        self.move_by(0);
    }
}
