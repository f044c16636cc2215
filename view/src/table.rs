//! Aligned columns that give way when the terminal is narrow.

use unicode_width::UnicodeWidthStr;

use crate::{Cell, MUTED, PLAIN};

/// The spaces between two columns.
pub const GAP: usize = 2;

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

pub struct Column {
    pub title: &'static str,
    /// The column is never cut narrower than this; it is left out instead.
    pub min_width: usize,
    /// The lowest is left out first.
    pub importance: u8,
}

impl Column {
    /// A column that is shown whole or not at all.
    pub const fn whole(title: &'static str, importance: u8) -> Self {
        Self { title, min_width: usize::MAX, importance }
    }
}

impl Table {
    /// Each column's width, 0 for one that is empty or left out. With no `room`, nothing is cut.
    pub fn widths(&self, room: Option<usize>) -> Vec<usize> {
        let room = room.unwrap_or(usize::MAX);
        let mut widths: Vec<usize> = (0..self.columns.len()).map(|at| self.natural_width(at).min(room)).collect();

        // First, columns are left out until the rest would fit at their narrowest.
        while total_width(widths.iter().zip(&self.columns).map(|(&width, column)| width.min(column.min_width))) > room {
            let shown = (0..widths.len()).filter(|&at| widths[at] > 0);
            let Some(least_important) = shown.min_by_key(|&at| self.columns[at].importance) else { break };
            widths[least_important] = 0;
        }
        // Then the column with the most to spare is narrowed, one character at a time.
        while total_width(widths.iter().copied()) > room {
            let spare = |&at: &usize| widths[at].saturating_sub(self.columns[at].min_width);
            let Some(widest) = (0..widths.len()).max_by_key(spare) else { break };
            widths[widest] -= 1;
        }
        widths
    }

    /// Whether there are several rows, and a column is the same in all of them.
    pub fn is_uniform(&self, column: usize) -> bool {
        self.rows.len() > 1 && self.rows.iter().all(|row| row[column] == self.rows[0][column])
    }

    /// An empty column takes no room.
    pub fn clear(&mut self, column: usize) {
        for row in &mut self.rows {
            row[column] = Cell::default();
        }
    }

    fn natural_width(&self, at: usize) -> usize {
        match self.rows.iter().map(|row| row[at].width()).max() {
            None | Some(0) => 0,
            Some(widest) => widest.max(self.columns[at].title.width()),
        }
    }

    pub fn titles(&self) -> Vec<Cell> {
        self.columns.iter().map(|column| Cell::new(column.title, MUTED)).collect()
    }

    /// The titles, and then a line for each row.
    pub fn lines(&self, room: Option<usize>) -> Vec<Cell> {
        let widths = self.widths(room);
        [&self.titles()].into_iter().chain(&self.rows).map(|row| line(row, &widths)).collect()
    }
}

/// The width of the columns that are shown, with the gaps between them.
fn total_width(widths: impl Iterator<Item = usize>) -> usize {
    widths.filter(|&width| width > 0).map(|width| width + GAP).sum::<usize>().saturating_sub(GAP)
}

/// A row's cells, cut and padded into one, with no space at the end.
pub fn line(row: &[Cell], widths: &[usize]) -> Cell {
    let mut line = Cell::default();
    // Spaces are added only once something follows them.
    let mut padding = 0;
    for (cell, &width) in row.iter().zip(widths).filter(|(_, width)| **width > 0) {
        let cell = cell.cut_to(width);
        let used = cell.width();
        if used > 0 {
            line = line.and(&" ".repeat(std::mem::take(&mut padding)), PLAIN).join(cell);
        }
        padding += width - used + GAP;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(room: Option<usize>) -> String {
        let flexible = |title, importance| Column { title, min_width: 5, importance };
        let row = |cells: [&str; 4]| cells.map(|text| Cell::new(text, PLAIN)).into();
        let table = Table {
            columns: vec![Column::whole("ID", 9), flexible("NAME", 5), flexible("EMPTY", 4), flexible("MODEL", 1)],
            rows: vec![row(["a1", "日本語のテスト", "", "mock/m1"]), row(["b2", "e\u{301}\x1b[2J", "", ""])],
        };
        table.lines(room).iter().map(|line| line.text() + "\n").collect()
    }

    #[test]
    fn columns_align_by_display_width() {
        assert_eq!(render(None), "ID  NAME            MODEL\na1  日本語のテスト  mock/m1\nb2  e\u{301}\u{fffd}[2J\n");
    }

    #[test]
    fn the_least_important_column_goes_first_and_the_rest_are_cut() {
        assert_eq!(render(Some(12)), "ID  NAME\na1  日本語…\nb2  e\u{301}\u{fffd}[2J\n");
    }

    #[test]
    fn no_line_is_wider_than_any_terminal() {
        for room in 1..40 {
            assert!(render(Some(room)).lines().all(|line| line.width() <= room), "{room}");
        }
    }
}
