//! An answer's Markdown as styled lines.
//!
//! The text is not built again from what the parser made of it. It is kept line for line, and only marks that are
//! surely marks are hidden or replaced, so nothing that a model said can vanish.

mod table;

use std::collections::BTreeMap;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::{ACCENT, BOLD, Cell, MUTED, PLAIN, Style};

/// A longer text is shown as it is, for its pieces would make each redraw slow.
const MAX_BYTES: usize = 128 * 1024;

/// The lines are not wrapped. A table's columns are lined up only if they then fit in `width`.
pub fn lines(text: &str, width: usize) -> Vec<Cell> {
    if text.len() > MAX_BYTES {
        return Cell::lines("", text, PLAIN);
    }
    let mut page = Page { text, styles: vec![Some(PLAIN); text.len()], ..Page::default() };
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        page.take(event, range);
    }
    let mut lines = Vec::new();
    let mut at = 0;
    for table in &page.tables {
        let start = text[..table.start].rfind('\n').map_or(0, |end| end + 1).max(at);
        lines.extend(page.lines(at..start));
        let end = table.start + text[table.clone()].trim_end().len();
        at = text[end..].find('\n').map_or(text.len(), |rest| end + rest + 1);
        let row = |line| table::cells(text, line).map(|cell| page.cell(cell)).collect();
        lines.extend(table::lines(lines_in(text, start..at).map(row).collect(), width));
    }
    lines.extend(page.lines(at..text.len()));
    lines
}

#[derive(Default)]
struct Page<'a> {
    text: &'a str,
    /// One for each byte. `None` hides it.
    styles: Vec<Option<Style>>,
    /// What is drawn before the byte at each place.
    signs: BTreeMap<usize, &'static str>,
    tables: Vec<Range<usize>>,
    /// In a fenced block: how far its code has come.
    code_end: Option<usize>,
    /// What is nested before these places has been done with what holds it.
    bold_end: usize,
    quote_end: usize,
}

impl Page<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        let source = &self.text[range.clone()];
        let run_of = |marks: &[char]| source.len() - source.trim_start_matches(marks).len();
        let Range { start, end } = range;
        match event {
            Event::Start(Tag::Heading { .. }) => {
                self.paint(range, ACCENT.bold());
                self.bold_end = end;
                let marks = run_of(&['#']);
                if marks > 0 && source[marks..].starts_with(' ') && source.contains(char::is_alphanumeric) {
                    self.hide(start..start + marks + 1);
                }
            }
            Event::Start(Tag::Emphasis) => self.emphasize(range, 1),
            Event::Start(Tag::Strong) => self.emphasize(range, 2),
            Event::Code(_) => {
                self.paint(range.clone(), ACCENT);
                self.hide_ends(range, run_of(&['`']));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                let first_line = start..start + source.find('\n').unwrap_or(source.len());
                self.code_end = Some(first_line.end);
                self.paint(first_line, MUTED);
                self.hide(start..start + run_of(if source.starts_with('`') { &['`'] } else { &['~'] }));
            }
            Event::Text(_) if self.code_end.is_some() => {
                self.signs.extend(lines_in(self.text, range.clone()).map(|line| (line.start, "  ")));
                self.paint(range, ACCENT);
                self.code_end = Some(end);
            }
            Event::End(TagEnd::CodeBlock) => {
                let after_code = self.code_end.take().unwrap_or(end).min(end);
                self.hide(after_code + self.text[after_code..end].trim_end_matches([' ', '`', '~']).len()..end);
            }
            // A plus stays, as it may be a line of a diff.
            Event::Start(Tag::Item) if source.trim_start().starts_with(['-', '*']) => {
                let mark = end - source.trim_start().len();
                if self.text[mark..].lines().next().is_some_and(|line| line.trim().len() > 1) {
                    self.replace(mark..mark + 1, "•");
                }
            }
            Event::Start(Tag::BlockQuote(_)) if start >= self.quote_end => self.quote(range),
            Event::Start(Tag::Link { link_type: LinkType::Inline, .. }) if self.stands_apart(&range) => {
                if let Some(middle) = source.rfind("](").map(|at| start + at) {
                    self.hide(start..start + 1);
                    self.paint(middle..end, MUTED);
                    self.replace(middle..middle + 1, " ");
                }
            }
            Event::Rule => self.replace(start..start + source.trim_end().len(), "────────"),
            Event::Start(Tag::Table(_)) => self.tables.push(range),
            Event::Start(Tag::TableHead) => self.paint(range, BOLD),
            _ => {}
        }
    }

    /// A piece has no italics, so both kinds are bold. Globs and names such as `__init__` are not emphasis.
    fn emphasize(&mut self, range: Range<usize>, mark_length: usize) {
        let source = &self.text[range.clone()];
        let words = &source[mark_length..source.len() - mark_length];
        let is_name = source.starts_with("__") && !words.contains(' ') || words.starts_with(['/', '.', ',']);
        if is_name || words.ends_with('/') && mark_length == 1 || !self.stands_apart(&range) {
            return;
        }
        if range.start >= self.bold_end {
            self.paint(range.clone(), BOLD);
            self.bold_end = range.end;
        }
        self.hide_ends(range, mark_length);
    }

    /// False within a word, a path or a formula. Scripts that have no spaces are not ASCII.
    fn stands_apart(&self, range: &Range<usize>) -> bool {
        let joins = |c: char| c.is_ascii_alphanumeric() || "/_".contains(c);
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        !before.ends_with(|c| joins(c) || ".)]".contains(c))
            && !after.strip_prefix('.').unwrap_or(after).starts_with(joins)
    }

    /// `>=` and `>>>` begin no quote.
    fn quote(&mut self, range: Range<usize>) {
        self.quote_end = range.end;
        for line in lines_in(self.text, range) {
            let mut rest = self.text[line.clone()].trim_start();
            while rest == ">" || rest.starts_with("> ") {
                let mark = line.end - rest.len();
                self.replace(mark..mark + 1, "│");
                rest = rest[1..].trim_start();
            }
        }
    }

    fn paint(&mut self, range: Range<usize>, style: Style) {
        self.styles[range].iter_mut().flatten().for_each(|shown| *shown = style);
    }

    fn hide(&mut self, range: Range<usize>) {
        self.styles[range].fill(None);
    }

    fn hide_ends(&mut self, Range { start, end }: Range<usize>, length: usize) {
        self.hide(start..start + length);
        self.hide(end - length..end);
    }

    fn replace(&mut self, range: Range<usize>, sign: &'static str) {
        self.signs.insert(range.start, sign);
        self.hide(range);
    }

    /// A line that had only marks, as a fence has, is left out.
    fn lines(&self, range: Range<usize>) -> impl Iterator<Item = Cell> {
        lines_in(self.text, range).filter_map(|line| {
            let cell = self.cell(line.clone());
            (self.text[line].trim().is_empty() || !cell.text().trim().is_empty()).then_some(cell)
        })
    }

    fn cell(&self, range: Range<usize>) -> Cell {
        let mut runs: Vec<(String, Style)> = Vec::new();
        let mut add = |text: &str, style| match runs.last_mut() {
            Some((run, its_style)) if *its_style == style => run.push_str(text),
            _ => runs.push((text.into(), style)),
        };
        for (at, character) in self.text[range.clone()].char_indices().map(|(at, c)| (range.start + at, c)) {
            if let Some(sign) = self.signs.get(&at) {
                add(sign, MUTED);
            }
            if let Some(style) = self.styles[at] {
                add(if character == '\t' { "    " } else { &self.text[at..at + character.len_utf8()] }, style);
            }
        }
        runs.iter().fold(Cell::default(), |cell, (run, style)| cell.and(run, *style))
    }
}

/// Where each line is, without its line break.
fn lines_in(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[range.clone()].split_inclusive('\n').scan(range.start, |at, line| {
        let start = std::mem::replace(at, *at + line.len());
        Some(start..start + line.trim_end_matches(['\n', '\r']).len())
    })
}

#[cfg(test)]
mod tests;
