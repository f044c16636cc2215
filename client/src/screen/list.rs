//! A filtered list, as a tab has one.

use std::collections::HashSet;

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
    /// The ids of the marked rows, whether or not the filter shows them.
    pub marked: HashSet<String>,
}

impl<T> List<T> {
    pub fn current(&self) -> Option<&T> {
        self.rows.get(self.selected)
    }

    pub fn move_by(&mut self, rows: isize) {
        self.selected = self.selected.saturating_add_signed(rows).min(self.rows.len().saturating_sub(1));
    }

    /// Marks the selected row or takes its mark away, and goes on to the next.
    pub fn mark(&mut self, id: impl Fn(&T) -> String) {
        if let Some(id) = self.current().map(id)
            && !self.marked.remove(&id)
        {
            self.marked.insert(id);
        }
        self.move_by(1);
    }

    /// Marks every row that is listed. If they all were marked, then none is.
    pub fn mark_all(&mut self, id: impl Fn(&T) -> String) {
        let before = self.marked.len();
        self.marked.extend(self.rows.iter().map(id));
        if self.marked.len() == before {
            self.marked.clear();
        }
    }

    /// `None` while no row is marked.
    pub fn is_marked(&self, id: &str) -> Option<bool> {
        (!self.marked.is_empty()).then(|| self.marked.contains(id))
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
