//! Aligned columns that give way when the terminal is narrow.

use std::fmt;
use std::io::{self, Write};

use anstyle::Style;
use pictl_protocol::text::sanitize;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::DIM;

/// The spaces between two columns.
pub const GAP: usize = 2;

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

pub struct Column {
    pub title: &'static str,
    /// It is never cut narrower than this; it is left out instead.
    pub min_width: usize,
    /// The lowest is left out first.
    pub importance: u8,
}

/// Styled pieces of one line, each sanitized as it is added.
#[derive(Clone, Default, PartialEq)]
pub struct Cell(Vec<(String, Style)>);

impl Column {
    /// One that is shown whole or not at all.
    pub const fn whole(title: &'static str, importance: u8) -> Self {
        Self { title, min_width: usize::MAX, importance }
    }
}

impl Cell {
    pub fn new(text: &str, style: Style) -> Self {
        Self::default().and(text, style)
    }

    pub fn and(mut self, text: &str, style: Style) -> Self {
        self.0.push((sanitize(text).into_owned(), style));
        self
    }

    pub fn join(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn pieces(&self) -> impl Iterator<Item = (&str, Style)> {
        self.0.iter().map(|(text, style)| (text.as_str(), *style))
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(text, _)| text.width()).sum()
    }

    /// No wider than `width`, with an ellipsis if anything was cut.
    pub fn cut_to(&self, width: usize) -> Self {
        if self.width() <= width {
            return self.clone();
        }
        let mut cut = Self::default();
        // The ellipsis takes one column.
        let mut used = 1;
        for (text, style) in &self.0 {
            let fits = |grapheme: &&str| {
                used += grapheme.width();
                used <= width
            };
            cut.0.push((text.graphemes(true).take_while(fits).collect(), *style));
        }
        cut.and(if width > 0 { "…" } else { "" }, DIM)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(text, style)| write!(f, "{style}{text}{style:#}"))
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
        self.columns.iter().map(|column| Cell::new(column.title, DIM)).collect()
    }

    pub fn print(&self) -> io::Result<()> {
        self.write(&mut anstream::stdout(), super::terminal_width(io::stdout()))
    }

    pub fn write(&self, output: &mut impl Write, room: Option<usize>) -> io::Result<()> {
        let widths = self.widths(room);
        let lines = [&self.titles()]
            .into_iter()
            .chain(&self.rows)
            .map(|row| format!("{}\n", line(row, &widths)))
            .collect::<String>();
        output.write_all(lines.as_bytes())
    }
}

/// Of the columns that are shown, with the gaps between them.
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
            line.0.push((" ".repeat(std::mem::take(&mut padding)), Style::new()));
            line.0.extend(cell.0);
        }
        padding += width - used + GAP;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::PLAIN;

    fn render(room: Option<usize>) -> String {
        let flexible = |title, importance| Column { title, min_width: 5, importance };
        let row = |cells: [&str; 4]| cells.map(|text| Cell::new(text, PLAIN)).into();
        let table = Table {
            columns: vec![Column::whole("ID", 9), flexible("NAME", 5), flexible("EMPTY", 4), flexible("MODEL", 1)],
            rows: vec![row(["a1", "日本語のテスト", "", "mock/m1"]), row(["b2", "e\u{301}\x1b[2J", "", ""])],
        };
        let mut output = anstream::StripStream::new(Vec::new());
        table.write(&mut output, room).unwrap();
        String::from_utf8(output.into_inner()).unwrap()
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
