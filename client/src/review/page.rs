//! The rows that are on the screen, the cursor in them, and every way to move it.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use super::anchor::Anchor;
use super::comment::Comment;
use super::file::{File, Kind};
use super::rows::{Layout, Row, What};

/// The rows that are kept in sight around the cursor.
const MARGIN: usize = 3;

#[derive(Default)]
pub struct Page {
    pub layout: Layout,
    pub cursor: usize,
    pub top: usize,
    pub height: usize,
    /// The row at which a range was begun.
    pub selected_from: Option<usize>,
    /// The rows of the layout before. For a large diff, getting new memory takes most of a frame.
    pub spare_rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Forward,
    Back,
}

impl Page {
    /// The cursor stays with its line, and that stays where it is on the screen.
    pub fn replace(&mut self, layout: Layout) {
        let old = std::mem::replace(&mut self.layout, layout);
        if old.files.is_empty() {
            return self.open();
        }
        let offset = self.cursor.saturating_sub(self.top);
        self.selected_from = self.selected_from.and_then(|row| self.same_as(&old, row));
        self.cursor = self.same_as(&old, self.cursor).unwrap_or_default().min(self.last());
        // At the very top, what is added above comes into sight.
        self.top = if self.top == 0 { 0 } else { self.cursor.saturating_sub(offset) };
        self.reveal(0);
        self.spare_rows = old.rows;
    }

    /// Goes to the first change that is not folded, and shows what is above it if there is room.
    pub fn open(&mut self) {
        let start = self.layout.sections.iter().find(|section| section.is_open).map_or(0, |section| section.rows.start);
        self.top = if start <= self.height / 2 { 0 } else { start };
        self.cursor = self.find(start, Way::Forward, |row| self.starts_change(row)).unwrap_or(start);
        self.selected_from = None;
        self.reveal(0);
    }

    pub fn file(&self) -> Option<usize> {
        self.layout.rows.get(self.cursor)?.file
    }

    pub fn current(&self) -> Option<&Arc<File>> {
        Some(&self.layout.files[self.file()?])
    }

    pub fn comment(&self) -> Option<&Comment> {
        Some(&self.layout.comments[self.comment_at(self.cursor)?])
    }

    /// The line at the cursor, or else the nearest of its file, those above first.
    pub fn nearest_line(&self) -> Option<usize> {
        let rows = &self.layout.sections[self.file()?].rows;
        let change = || (self.cursor..rows.end).find(|&row| self.starts_change(row));
        let above = (rows.start..=self.cursor).rev().find_map(|row| self.line_at(row));
        above.or_else(|| self.line_at(change()?))
    }

    /// The lines that a comment would be on. They never go beyond one hunk.
    pub fn selection(&self) -> Option<(usize, Range<usize>)> {
        let from = self.selected_from.unwrap_or(self.cursor);
        let (file, first) = (self.layout.rows.get(from)?.file?, self.line_at(from)?);
        let hunk = self.layout.files[file].hunk_around(first);
        let rows = &self.layout.sections[file].rows;
        let end = self.cursor.clamp(rows.start, rows.end - 1);
        let line = |row| self.line_at(row);
        let last = if end < from { (end..=from).find_map(line) } else { (from..=end).rev().find_map(line) };
        let last = last?.clamp(hunk.start, hunk.end - 1);
        Some((file, first.min(last)..first.max(last) + 1))
    }

    /// A range begins only on a line of code.
    pub fn toggle_selection(&mut self) {
        let begins = self.selected_from.is_none() && self.line_at(self.cursor).is_some();
        self.selected_from = begins.then_some(self.cursor);
    }

    pub fn step(&mut self, way: Way) {
        match self.next(way, |row| self.is_stop(row)) {
            Some(row) => self.cursor = row,
            None => self.top = if way == Way::Back { 0 } else { usize::MAX },
        }
        self.reveal(MARGIN);
    }

    /// The cursor moves with the page.
    pub fn turn(&mut self, way: Way) {
        let rows = self.height.saturating_sub(2).max(1).cast_signed() * if way == Way::Back { -1 } else { 1 };
        let row = self.cursor.saturating_add_signed(rows);
        self.top = self.top.saturating_add_signed(rows);
        self.point_at(row);
    }

    /// The cursor moves only to stay in sight.
    pub fn scroll(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows).min(self.lowest_top());
        let sight = self.top + usize::from(self.top > 0)..(self.top + self.height).min(self.layout.rows.len());
        let stops = sight.filter(|&row| self.is_stop(row));
        self.cursor = stops.min_by_key(|row| row.abs_diff(self.cursor)).unwrap_or(self.top);
    }

    /// Goes to that row, or to the nearest that the cursor stops at.
    pub fn point_at(&mut self, row: usize) {
        let row = row.min(self.last());
        let stop = |way| self.find(row, way, |row| self.is_stop(row));
        self.cursor = stop(Way::Forward).or_else(|| stop(Way::Back)).unwrap_or(row);
        self.top = if row == 0 {
            0
        } else if row == self.last() {
            usize::MAX
        } else {
            self.top
        };
        self.reveal(0);
    }

    pub fn go_to_file(&mut self, file: usize) {
        let Some(section) = self.layout.sections.get(file) else { return };
        (self.cursor, self.top) = (section.rows.start, if file == 0 { 0 } else { section.rows.start });
        self.reveal(0);
    }

    pub fn step_by_file(&mut self, way: Way) {
        match (way, self.file()) {
            (Way::Forward, file) => self.go_to_file(file.map_or(0, |file| file + 1)),
            (Way::Back, file) => self.go_to_file(file.unwrap_or_default().saturating_sub(1)),
        }
    }

    /// Each of these returns whether there was one.
    pub fn go_to_change(&mut self, way: Way) -> bool {
        self.jump(self.next(way, |row| self.starts_change(row)))
    }

    pub fn go_to_comment(&mut self, way: Way) -> bool {
        let is_first = |row: usize| self.comment_at(row).is_some() && self.comment_at(row.wrapping_sub(1)).is_none();
        self.jump(self.next_around(way, is_first))
    }

    /// Brings a comment into sight. The cursor stays where it is, unless that is far away.
    pub fn show_comment(&mut self, id: &str) {
        let is_it = |row| self.comment_at(row).is_some_and(|at| self.layout.comments[at].id == id);
        let Some(last) = self.find(self.last(), Way::Back, is_it) else { return };
        let cursor = std::mem::replace(&mut self.cursor, last);
        self.reveal(1);
        if (self.top + 1..self.top + self.height).contains(&cursor) {
            self.cursor = cursor;
        }
    }

    pub fn go_to_match(&mut self, way: Way, pattern: &Regex) -> bool {
        // One look at a whole patch is many times faster than one at each line, and faster still without case.
        let lower = pattern.as_str().is_ascii().then(|| Regex::new(&pattern.as_str().to_lowercase()).ok()).flatten();
        let looks = vec![OnceCell::new(); self.layout.files.len()];
        let may_have_it = |file: usize| {
            let patch = &self.layout.files[file].in_lower_case;
            *looks[file].get_or_init(|| lower.as_ref().is_none_or(|lower| lower.is_match(patch)))
        };
        let has_match = |row: usize| match (&self.layout.rows[row].what, self.layout.rows[row].file) {
            (What::Heading, Some(file)) => pattern.is_match(self.layout.files[file].path()),
            (What::Code { line, part }, Some(file)) if may_have_it(file) => {
                let text = self.layout.files[file].text(*line);
                pattern.find_at(around(text, part), part.start).is_some_and(|found| found.start() < part.end)
            }
            _ => false,
        };
        self.jump(self.next_around(way, has_match))
    }

    /// Scrolls just far enough to show the cursor with `margin` rows around it.
    pub fn reveal(&mut self, margin: usize) {
        let margin = margin.min(self.height.saturating_sub(1) / 2);
        // The first row of the screen has the heading of its file.
        let above =
            if self.line_at(self.cursor).or(self.comment_at(self.cursor)).is_some() { margin.max(1) } else { margin };
        let lowest = self.cursor.saturating_sub(above);
        self.top = self.top.min(self.lowest_top()).max((self.cursor + margin + 1).saturating_sub(self.height));
        self.top = self.top.min(lowest).min(self.lowest_top());
    }

    fn jump(&mut self, row: Option<usize>) -> bool {
        let Some(row) = row else { return false };
        if !(self.top + 1..self.top + self.height * 2 / 3).contains(&row) {
            self.top = row.saturating_sub(self.height / 4);
        }
        self.cursor = row;
        self.reveal(0);
        true
    }

    fn next(&self, way: Way, is_it: impl Fn(usize) -> bool) -> Option<usize> {
        self.find(if way == Way::Back { self.cursor.checked_sub(1)? } else { self.cursor + 1 }, way, is_it)
    }

    fn next_around(&self, way: Way, is_it: impl Fn(usize) -> bool) -> Option<usize> {
        self.next(way, &is_it).or_else(|| self.find(if way == Way::Back { self.last() } else { 0 }, way, is_it))
    }

    fn find(&self, from: usize, way: Way, is_it: impl Fn(usize) -> bool) -> Option<usize> {
        let count = self.layout.rows.len();
        match way {
            Way::Forward => (from..count).find(|&row| is_it(row)),
            Way::Back => (0..count.min(from + 1)).rev().find(|&row| is_it(row)),
        }
    }

    fn last(&self) -> usize {
        self.layout.rows.len().saturating_sub(1)
    }

    fn lowest_top(&self) -> usize {
        self.layout.rows.len().saturating_sub(self.height.max(1))
    }

    fn is_stop(&self, row: usize) -> bool {
        !matches!(self.layout.rows[row].what, What::Said(_) | What::Gap { .. })
    }

    fn line_at(&self, row: usize) -> Option<usize> {
        if let What::Code { line, .. } = self.layout.rows.get(row)?.what { Some(line) } else { None }
    }

    fn comment_at(&self, row: usize) -> Option<usize> {
        if let What::Comment(comment, _) = self.layout.rows.get(row)?.what { Some(comment) } else { None }
    }

    fn starts_change(&self, row: usize) -> bool {
        let (What::Code { line, part }, Some(file)) = (&self.layout.rows[row].what, self.layout.rows[row].file) else {
            return false;
        };
        let lines = &self.layout.files[file].lines;
        part.start == 0 && lines[*line].kind != Kind::Same && (*line == 0 || lines[line - 1].kind == Kind::Same)
    }

    /// The row that has what `row` of an earlier layout had, or else the nearest to that.
    fn same_as(&self, old: &Layout, row: usize) -> Option<usize> {
        let (layout, was) = (&self.layout, old.rows.get(row)?);
        if let What::Comment(comment, _) = was.what {
            let is_same =
                |row| self.comment_at(row).is_some_and(|at| layout.comments[at].id == old.comments[comment].id);
            let is_above = |&row: &usize| matches!(old.rows[row].what, What::Heading | What::Code { .. });
            return self.find(0, Way::Forward, is_same).or_else(|| self.same_as(old, (0..row).rev().find(is_above)?));
        }
        let then = &old.files[was.file?];
        let position = |path: &str| layout.files.iter().position(|file| file.is_called(path));
        let Some(file) = position(then.path()) else {
            let later = old.files[was.file?..].iter().find_map(|file| position(file.path()));
            return Some(layout.sections.get(later.unwrap_or(layout.files.len().checked_sub(1)?))?.rows.start);
        };
        let rows = layout.sections[file].rows.clone();
        let What::Code { line, part } = &was.what else { return Some(rows.start) };
        let now = &layout.files[file];
        let found = || Anchor::at(then, *line..line + 1).find(now).map(|lines| lines.start);
        let line =
            if Arc::ptr_eq(then, now) { Some(*line) } else { found().or_else(|| now.nearest(then.lines[*line].new)) };
        let has_it = |row: &usize| match &layout.rows[*row].what {
            What::Code { line: other, part: there } => Some(*other) == line && there.start <= part.start,
            _ => false,
        };
        Some(rows.clone().rev().find(has_it).unwrap_or(rows.start))
    }
}

/// Enough of a line for a match that begins in `part`, so that a very long one is not searched for each of its rows.
pub fn around<'a>(text: &'a str, part: &Range<usize>) -> &'a str {
    &text[..text.ceil_char_boundary(part.end + 200)]
}
