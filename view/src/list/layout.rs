//! Lays the rows out in columns that fit.

use std::ops::Range;
use std::sync::Arc;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::profile::Membership;
use pictl_protocol::time::Timestamp;

use super::{cells, nesting};
use crate::table::{self, Column, GAP, Table};
use crate::words::dollars;
use crate::{BOLD, Cell, MUTED, PLAIN, tasks};

/// Long enough that an id is seldom also a pid or a word.
pub const SHORT_ID: usize = 6;
/// In fewer columns than this, a row takes two lines.
const MIN_ONE_LINE_WIDTH: usize = 56;
/// No task or detail is cut shorter than this to make room for an extra column.
const COMFORTABLE_WIDTH: usize = 48;
/// Enough for `uncommitted`.
const MIN_WORK_WIDTH: usize = 11;

/// On a screen, the columns fit this many rows at a time. So a long list is quick, and they keep still as it scrolls.
const ROWS_LAID_OUT_TOGETHER: usize = 100;

const TASK_COLUMN: usize = 2;
const DETAIL_COLUMN: usize = 3;
const WORK_COLUMN: usize = 5;
/// The columns from here on only add to what a row says.
const FIRST_EXTRA_COLUMN: usize = 7;
const PANE_COLUMN: usize = 10;

/// How a list is shown.
pub struct ListStyle {
    /// The rows that the reader is typing in, which get a star.
    pub own: Vec<InstanceId>,
    pub now: Timestamp,
    /// A list on a screen is chosen from with a cursor, and needs none.
    pub shows_ids: bool,
    pub shows_cost: bool,
    /// The rows are under their repositories' names, so they do not repeat them.
    pub is_grouped: bool,
    /// With `None`, nothing is cut.
    pub room: Option<usize>,
}

/// One line of a list.
pub struct ListLine {
    /// The index of the row that it shows. A group's heading has none.
    pub row: Option<usize>,
    pub text: Cell,
}

impl ListStyle {
    /// If the style is grouped, `rows` must be sorted by repository. A row that follows its parent is indented.
    pub fn lines(&self, rows: &[Arc<Instance>]) -> Vec<ListLine> {
        self.lines_among(rows, &self.row_of_each_line(rows), 0..usize::MAX)
    }

    /// A group's heading has none.
    pub fn row_of_each_line(&self, rows: &[Arc<Instance>]) -> Vec<Option<usize>> {
        let mut lines = Vec::new();
        let mut group = None;
        for (index, (row, depth)) in rows.iter().zip(nesting::depths(rows)).enumerate() {
            if self.is_grouped && depth == 0 {
                let repository = Some(cells::repository(row));
                lines.extend((group != repository).then_some(None));
                group = repository;
            }
            lines.extend(std::iter::repeat_n(Some(index), if self.narrow_room().is_some() { 2 } else { 1 }));
        }
        lines
    }

    /// The `wanted` ones of `all`, which is what [`row_of_each_line`](Self::row_of_each_line) has given.
    pub fn lines_among(&self, rows: &[Arc<Instance>], all: &[Option<usize>], wanted: Range<usize>) -> Vec<ListLine> {
        let wanted = wanted.start..wanted.end.min(all.len());
        if wanted.is_empty() {
            return Vec::new();
        }
        let row_from = |line: usize| all.iter().skip(line).flatten().next().copied().unwrap_or(rows.len());
        let first = row_from(wanted.start) / ROWS_LAID_OUT_TOGETHER * ROWS_LAID_OUT_TOGETHER;
        let end = (row_from(wanted.end - 1) + 1).next_multiple_of(ROWS_LAID_OUT_TOGETHER).min(rows.len());
        let (nearby, depths) = (&rows[first..end], &nesting::depths(rows)[first..end]);
        let texts: Vec<Vec<Cell>> = match self.narrow_room() {
            Some(room) => self.two_lines_each(nearby, depths, room),
            None => self.one_line_each(nearby, depths).into_iter().map(|line| vec![line]).collect(),
        };
        let text_of = |line: usize| match all[line] {
            Some(row) => texts[row - first][usize::from(line > 0 && all[line - 1] == Some(row))].clone(),
            None => Cell::new(&cells::repository(&rows[row_from(line)]), BOLD).cut_to(self.room.unwrap_or(usize::MAX)),
        };
        wanted.map(|line| ListLine { row: all[line], text: text_of(line) }).collect()
    }

    /// The room, if it is so little that a row takes two lines.
    fn narrow_room(&self) -> Option<usize> {
        self.room.filter(|&room| room < MIN_ONE_LINE_WIDTH)
    }

    pub(super) fn one_line_each(&self, rows: &[Arc<Instance>], depths: &[usize]) -> Vec<Cell> {
        let mut table = Table { columns: self.columns(rows), rows: self.cells(rows, depths) };
        let is_whole = |table: &Table| table.widths(self.room) == table.widths(None);
        if !is_whole(&table) {
            table.clear(PANE_COLUMN);
        }
        // A column that is the same in every row tells them apart least, so it goes before anything is cut.
        for column in (FIRST_EXTRA_COLUMN..table.columns.len()).rev() {
            if !is_whole(&table) && table.is_uniform(column) {
                table.clear(column);
            }
        }
        for column in (FIRST_EXTRA_COLUMN..table.columns.len()).rev() {
            if !self.is_comfortable(&table) {
                table.clear(column);
            }
        }
        for shorter in [tasks::headline, tasks::gist] {
            if !self.is_comfortable(&table) {
                table.rows.iter_mut().zip(rows).for_each(|(cells, row)| cells[WORK_COLUMN] = cells::work(row, shorter));
            }
        }
        let widths = table.widths(self.room);
        for ((cells, row), &depth) in table.rows.iter_mut().zip(rows).zip(depths) {
            cells[TASK_COLUMN] = self.task(row, depth, widths[TASK_COLUMN]);
        }
        table.rows.iter().map(|cells| table::line(cells, &widths)).collect()
    }

    fn is_comfortable(&self, table: &Table) -> bool {
        let mut widths = table.widths(self.room).into_iter().zip(table.widths(None));
        widths.all(|(given, wanted)| given >= wanted.min(COMFORTABLE_WIDTH))
    }

    /// The task and its changes, and below them the detail and where the work stands.
    fn two_lines_each(&self, rows: &[Arc<Instance>], depths: &[usize], room: usize) -> Vec<Vec<Cell>> {
        let lay_out = |((row, &depth), cells): ((&Arc<Instance>, &usize), Vec<Cell>)| {
            let state = cells[0].clone().and(" ", PLAIN);
            let indent = state.width();
            let first = state.join(self.task(row, depth, room.saturating_sub(indent)));
            let lead =
                if self.shows_ids { cells[1].clone().and(" ", PLAIN) } else { Cell::new(&" ".repeat(indent), PLAIN) };
            let mut second = lead.join(cells[DETAIL_COLUMN].clone());
            let work = cells::work(row, tasks::gist);
            // A question needs the room more.
            if !work.is_empty() && row.attention != Some(Attention::Dialog) {
                second = second.cut_to(room.saturating_sub(work.width() + GAP).max(room / 2));
            }
            vec![
                with_at_end(first, Cell::listed([cells::changes(row), self.cost(row)]), room),
                with_at_end(second, work, room),
            ]
        };
        rows.iter().zip(depths).zip(self.cells(rows, depths)).map(lay_out).collect()
    }

    fn columns(&self, rows: &[Arc<Instance>]) -> Vec<Column> {
        // The task and the detail each keep their share of the line, whatever else has to go.
        let room = self.room.unwrap_or(usize::MAX);
        let has_work = rows.iter().any(|row| !cells::work(row, tasks::gist).is_empty());
        let share = if has_work { room / 4 } else { room / 10 * 3 };
        vec![
            Column::whole("", 9),
            Column::whole("", 6),
            Column { title: "", min_width: share, importance: 8 },
            Column { title: "", min_width: share, importance: 7 },
            Column::whole("", 5),
            Column { title: "", min_width: MIN_WORK_WIDTH, importance: 6 },
            Column::whole("", 7),
            Column::whole("", 4),
            Column::whole("", 3),
            Column::whole("", 1),
            Column::whole("", 0),
        ]
    }

    fn cells(&self, rows: &[Arc<Instance>], depths: &[usize]) -> Vec<Vec<Cell>> {
        let cells = |((row, &depth), id): ((&Arc<Instance>, &usize), &str)| {
            vec![
                cells::mark_and_age(row, self.now),
                Cell::new(if self.shows_ids { id } else { "" }, MUTED),
                self.task(row, depth, usize::MAX),
                cells::detail(row, self.now),
                cells::changes(row),
                cells::work(row, tasks::standing),
                self.cost(row),
                Cell::new(&row.profile.as_ref().map(Membership::label).unwrap_or_default(), MUTED),
                cells::place(row),
                Cell::new(row.model.as_deref().unwrap_or_default(), MUTED),
                cells::pane(row),
            ]
        };
        rows.iter().zip(depths).zip(short_ids(rows)).map(cells).collect()
    }

    pub(super) fn cost(&self, row: &Instance) -> Cell {
        Cell::new(&dollars(row.cost.filter(|_| self.shows_cost)).unwrap_or_default(), PLAIN)
    }

    fn task(&self, row: &Instance, depth: usize, max_width: usize) -> Cell {
        let own = Cell::new(if self.own.contains(&row.id) { " *" } else { "" }, BOLD);
        let indent = nesting::indent(depth);
        let room = max_width.saturating_sub(indent.width() + own.width());
        indent.join(cells::task(row, !self.is_grouped && depth == 0, room)).join(own)
    }
}

/// Puts `end` at the right edge, if there is room for it.
fn with_at_end(line: Cell, end: Cell, room: usize) -> Cell {
    match room.checked_sub(line.width() + end.width()) {
        Some(gap) if gap >= GAP && !end.is_empty() => line.and(&" ".repeat(gap), PLAIN).join(end),
        _ => line.cut_to(room),
    }
}

/// For each row, a start of its id that no other row's has.
pub fn short_ids(rows: &[Arc<Instance>]) -> Vec<&str> {
    let mut sorted: Vec<&str> = rows.iter().map(|row| row.id.as_str()).collect();
    sorted.sort_unstable();
    let shorten = |row: &Instance| {
        let id = row.id.as_str();
        let at = sorted.partition_point(|other| *other < id);
        let shared = |other: &&str| id.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        // In sorted order, the ids that share most with this one are next to it.
        let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| sorted.get(at?));
        let host = row.host.as_ref().map_or(0, |host| host.len() + 1);
        id.ceil_char_boundary(neighbours.map(|other| shared(other) + 1).fold(host + SHORT_ID, usize::max))
    };
    rows.iter().map(|row| &row.id.as_str()[..shorten(row)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_shown_at_the_length_that_tells_it_apart() {
        let rows =
            ["abcdef01", "0123456789", "abcdef0233", "ab", "ééééé"].map(|id| Arc::new(Instance::unknown(id.into(), 1)));
        assert_eq!(short_ids(&rows), ["abcdef01", "012345", "abcdef02", "ab", "ééé"]);
    }
}
