//! Lays the files and the comments out as rows, each of which is one line of the screen.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use pictl_view::{BOLD, Cell, ERROR, MUTED, PLAIN, SUCCESS, Style, WARNING, diff_files};

use super::comment::{Comment, Placed};
use super::file::{File, Kind};
use super::glyphs;

/// Of a comment whose lines have gone, so many are shown.
const MAX_QUOTED: usize = 4;
/// With less, a large diff would become millions of rows.
const MIN_CODE_WIDTH: usize = 12;
const MAX_COMMENT_WIDTH: usize = 100;

pub struct Row {
    /// `None` above the first file.
    pub file: Option<usize>,
    pub what: What,
}

pub enum What {
    Heading,
    Code {
        line: usize,
        part: Range<usize>,
    },
    /// The unchanged lines above the hunk of that index.
    Gap {
        hunk: usize,
        skipped: usize,
    },
    /// A line in the comment of that index.
    Comment(usize, Cell),
    /// The cursor passes this by, as it does a gap.
    Said(Cell),
}

/// A file, as it is shown.
pub struct Section {
    pub is_open: bool,
    pub is_seen: bool,
    /// Its heading has no room for more than its counts, so the rest is below that.
    pub is_brief: bool,
    pub rows: Range<usize>,
    pub comments: usize,
    /// The lines that have one.
    pub commented: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct Layout {
    pub files: Vec<Arc<File>>,
    pub sections: Vec<Section>,
    pub comments: Vec<Comment>,
    pub rows: Vec<Row>,
    pub width: usize,
    /// The columns of a line's number.
    pub digits: usize,
}

impl Layout {
    /// `state` says whether a file is open, and whether it has been seen. `rows` is only there for its memory.
    pub fn new(
        files: Vec<Arc<File>>,
        comments: Vec<Comment>,
        notes: &[String],
        state: impl Fn(&File) -> (bool, bool),
        width: usize,
        mut rows: Vec<Row>,
    ) -> Self {
        let highest = files.iter().filter_map(|file| file.lines.last()).map(|line| line.old.max(line.new)).max();
        let digits = highest.unwrap_or_default().to_string().len().max(2);
        let placed: Vec<_> = comments.iter().map(|comment| comment.place_in(&files)).collect();
        rows.clear();
        rows.reserve(files.iter().map(|file| file.lines.len() + file.hunks.len() + 2).sum());
        let mut layout = Self { files, comments, rows, width, digits, sections: Vec::new() };
        notes.iter().for_each(|note| layout.say(None, note, WARNING));
        let mut by_file = HashMap::<_, Vec<_>>::new();
        placed.iter().enumerate().for_each(|(at, placed)| by_file.entry(placed.file).or_default().push((at, placed)));
        by_file.remove(&None).into_iter().flatten().for_each(|(at, placed)| layout.add_comment(at, placed));
        for at in 0..layout.files.len() {
            let state = state(&layout.files[at]);
            layout.add_file(at, state, by_file.remove(&Some(at)).unwrap_or_default());
        }
        layout
    }

    /// The columns before a line of code: a bar, its number and its sign.
    pub fn gutter(&self) -> usize {
        self.digits + 4
    }

    fn add_file(&mut self, at: usize, (is_open, is_seen): (bool, bool), comments: Vec<(usize, &Placed)>) {
        let file = self.files[at].clone();
        let is_open = is_open && !file.lines.is_empty();
        if !self.rows.is_empty()
            && (is_open || self.sections.last().is_none_or(|last| last.is_open || last.comments > 0))
        {
            self.push(at.checked_sub(1), What::Said(Cell::default()));
        }
        let start = self.rows.len();
        self.push(Some(at), What::Heading);
        let columns = || Cell::new(file.path(), PLAIN).join(about(&file, is_seen)).width() + 6;
        let is_brief = *file.heading_columns[usize::from(is_seen)].get_or_init(columns) > self.width;
        if is_brief {
            let counts = diff_files::counts(file.info.added, file.info.removed).text();
            self.say(
                Some(at),
                about(&file, is_seen).text().trim_start_matches(&counts).trim_start_matches(" · "),
                MUTED,
            );
        }

        let line_of = |&(comment, placed): &(usize, &Placed)| {
            let nearest = || file.nearest(self.comments[comment].anchor.as_ref()?.line);
            placed.lines.as_ref().map(|lines| lines.end - 1).or_else(nearest).filter(|_| is_open)
        };
        let mut below: Vec<_> = comments.iter().map(|comment| (line_of(comment), *comment)).collect();
        below.sort_by_key(|(line, _)| *line);
        let mut below = below.into_iter().peekable();
        let mut add_comments = |layout: &mut Self, line: Option<usize>| {
            while let Some((_, (comment, placed))) = below.next_if(|(wanted, _)| *wanted == line) {
                layout.add_comment(comment, placed);
            }
        };
        add_comments(self, None);
        let (room, mut next) = (self.width.saturating_sub(self.gutter()).max(MIN_CODE_WIDTH), 1);
        for (number, hunk) in file.hunks.iter().enumerate().filter(|(_, hunk)| is_open && !hunk.lines.is_empty()) {
            if let skipped @ 1.. = file.lines[hunk.lines.start].new.saturating_sub(next) {
                self.push(Some(at), What::Gap { hunk: number, skipped });
            }
            for line in hunk.lines.clone() {
                // The text itself is seldom looked at, since this is done for every line when a file is folded.
                if file.lines[line].most_columns <= room {
                    self.push(Some(at), What::Code { line, part: 0..file.length(line) });
                } else {
                    glyphs::split(file.text(line), room)
                        .into_iter()
                        .for_each(|part| self.push(Some(at), What::Code { line, part }));
                }
                if !file.lines[line].has_break && file.lines[line].kind != Kind::Same && !is_link(&file, line) {
                    self.push(Some(at), What::Said(self.indent().and("no line break at the end", MUTED)));
                }
                if !comments.is_empty() {
                    add_comments(self, Some(line));
                }
                next = file.lines[line].new + usize::from(file.lines[line].kind != Kind::Removed);
            }
        }
        let commented = comments.iter().filter_map(|(_, placed)| placed.lines.clone()).collect();
        let (rows, comments) = (start..self.rows.len(), comments.len());
        self.sections.push(Section { is_open, is_seen, is_brief, rows, comments, commented });
    }

    fn add_comment(&mut self, at: usize, placed: &Placed) {
        let comment = self.comments[at].clone();
        let indent = if self.width < 60 || placed.file.is_none() { Cell::new(" ", PLAIN) } else { self.indent() };
        let room = self.width.saturating_sub(indent.width() + 5).clamp(1, MAX_COMMENT_WIDTH);
        let lines = comment.numbers(&self.files, placed).map(|numbers| format!("line {numbers}"));
        let place = if placed.file.is_some() { lines } else { comment.place(&self.files, placed) };
        let is_open = placed.file.is_none_or(|file| !self.files[file].lines.is_empty());
        let gone = comment.anchor.as_ref().filter(|_| placed.lines.is_none() && is_open);
        let facts = [place, gone.map(|_| "as it was".into()), comment.queued.as_ref().map(|_| "queued".into())];
        let title =
            ["comment".to_owned()].into_iter().chain(facts.into_iter().flatten()).collect::<Vec<_>>().join(" · ");
        let frame = if comment.queued.is_some() { MUTED } else { WARNING };
        let top = Cell::new(&format!("╭─ {title} "), frame).cut_to(room + 3);
        let top = top.clone().and(&"─".repeat((room + 3).saturating_sub(top.width())), frame).and("╮", frame);

        let quote = gone.iter().flat_map(|anchor| &anchor.quote).take(MAX_QUOTED);
        let quote = quote.flat_map(|line| Cell::lines("", line, MUTED)).map(|line| line.cut_to(room));
        let text = Cell::lines("", &comment.text, PLAIN);
        let text = text.iter().flat_map(|line| wrapped(&line.text(), room, BOLD));
        self.push(placed.file, What::Said(indent.clone().join(top)));
        for line in quote.chain(text).collect::<Vec<_>>() {
            let rest = " ".repeat(room.saturating_sub(line.width()));
            let boxed = indent.clone().and("│ ", frame).join(line).and(&rest, PLAIN).and(" │", frame);
            self.push(placed.file, What::Comment(at, boxed));
        }
        self.push(placed.file, What::Said(indent.and(&format!("╰{}╯", "─".repeat(room + 2)), frame)));
    }

    fn say(&mut self, file: Option<usize>, text: &str, style: Style) {
        let indent = if file.is_some() { "   " } else { " " };
        let lines =
            wrapped(text, self.width.saturating_sub(indent.len()), style).into_iter().filter(|line| !line.is_empty());
        lines.for_each(|line| self.push(file, What::Said(Cell::new(indent, PLAIN).join(line))));
    }

    fn indent(&self) -> Cell {
        Cell::new(&" ".repeat(self.gutter()), PLAIN)
    }

    fn push(&mut self, file: Option<usize>, what: What) {
        self.rows.push(Row { file, what });
    }
}

/// What a file's heading says after its path.
pub fn about(file: &File, is_seen: bool) -> Cell {
    let is_undone = file.info.before.is_none() && file.info.after.is_none();
    let remarks = [
        (is_undone, "no longer differs from the base", ERROR),
        (file.is_crlf, "CRLF", MUTED),
        (is_seen, "seen", SUCCESS),
    ];
    let remarks = remarks.into_iter().filter(|(holds, ..)| *holds).map(|(_, text, style)| Cell::new(text, style));
    Cell::listed([diff_files::summary(&file.info)].into_iter().chain(remarks))
}

/// A link's text never has a line break.
fn is_link(file: &File, line: usize) -> bool {
    let version = if file.lines[line].kind == Kind::Removed { &file.info.before } else { &file.info.after };
    version.as_ref().is_some_and(|version| version.mode == "120000")
}

fn wrapped(text: &str, width: usize, style: Style) -> Vec<Cell> {
    textwrap::wrap(text, width.max(1)).iter().map(|line| Cell::new(line, style)).collect()
}
