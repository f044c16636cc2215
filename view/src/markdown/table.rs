//! A Markdown table's rows, lined up.

use std::ops::Range;

use crate::{Cell, MUTED, PLAIN};

const BAR: &str = " │ ";

/// Where the cells of a row are. The parser would drop those beyond the heading's last.
pub fn cells(text: &str, line: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let source = &text[line.clone()];
    let bars = source.match_indices('|').map(|(at, _)| at).filter(|at| !source[..*at].ends_with('\\'));
    let mut start = 0;
    bars.chain([source.len()]).filter_map(move |end| {
        let (cell, is_outer) = (&source[start..end], start == 0 || end == source.len());
        let words = line.start + end - cell.trim_start().len();
        start = end + 1;
        (!is_outer || !cell.trim().is_empty()).then(|| words..words + cell.trim().len())
    })
}

/// The second of `rows` is the rule under the heading.
pub fn lines(mut rows: Vec<Vec<Cell>>, width: usize) -> Vec<Cell> {
    // The parser also takes a lone carriage return for the end of a line.
    let is_rule = |row: &Vec<Cell>| row.iter().all(|cell| cell.text().chars().all(|c| "-:│ ".contains(c)));
    if rows.get(1).is_some_and(is_rule) {
        rows.remove(1);
    }
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or_default()];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = cell.width().max(widths[column]);
    }
    let rule = widths.iter().map(|width| "─".repeat(*width)).collect::<Vec<_>>().join("─┼─");
    // Padding would only scatter a row that has to be wrapped.
    let fits = rule.chars().count() <= width;
    let line = |row: Vec<Cell>| {
        let last = row.len().saturating_sub(1);
        row.into_iter().enumerate().fold(Cell::default(), |line, (column, cell)| {
            let padding = " ".repeat(if fits { widths[column] - cell.width() } else { 0 });
            if column == last { line.join(cell) } else { line.join(cell).and(&padding, PLAIN).and(BAR, MUTED) }
        })
    };
    let mut lines: Vec<_> = rows.into_iter().map(line).collect();
    lines.insert(lines.len().min(1), Cell::new(&if fits { rule } else { "─".repeat(width) }, MUTED));
    lines
}
