//! One file of the diff, line by line.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};

use pictl_protocol::methods::instances::DiffFile;
use ratatui::style::Style;

use super::glyphs;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Same,
    Added,
    Removed,
}

pub struct Line {
    pub kind: Kind,
    /// Its number in the base. For an added line, that of the next line there.
    pub old: usize,
    /// Its number in the file as it is now. For a removed line, that of the next line there.
    pub new: usize,
    pub most_columns: usize,
    /// Only a file's last line may lack its line break.
    pub has_break: bool,
    bytes: Range<usize>,
}

pub struct Hunk {
    pub lines: Range<usize>,
    /// The function that it is in, as git guesses it.
    pub heading: String,
}

/// For each line, the parts that have a style.
pub type Marks<T> = Vec<Vec<(Range<usize>, T)>>;

#[derive(Default)]
pub struct File {
    pub info: DiffFile,
    pub lines: Vec<Line>,
    pub hunks: Vec<Hunk>,
    /// The whole patch, for a search. It is made as the file is read, so that no key waits for it.
    pub in_lower_case: String,
    /// Every line ends so. Then the heading says that, and no line does.
    pub is_crlf: bool,
    /// Another thread fills these once the file has been on the screen.
    pub words: OnceLock<Marks<()>>,
    pub colours: OnceLock<Marks<Style>>,
    /// The width of its whole heading, without and with the mark that it has been seen.
    pub heading_columns: [OnceLock<usize>; 2],
    /// Which of its ends have been on the screen.
    shown: AtomicU8,
}

#[derive(Clone, Copy)]
pub enum End {
    First = 1,
    Last = 2,
}

impl Kind {
    pub fn sign(self) -> char {
        match self {
            Self::Same => ' ',
            Self::Added => '+',
            Self::Removed => '-',
        }
    }
}

impl File {
    pub fn new(info: DiffFile) -> Self {
        let patch = info.hunks.as_deref().unwrap_or_default();
        let (mut lines, mut hunks) = (Vec::<Line>::new(), Vec::<Hunk>::new());
        let (mut old, mut new, mut end) = (1, 1, 0);
        for text in patch.split_inclusive('\n') {
            let start = end;
            end += text.len();
            let kind = match text.as_bytes()[0] {
                b' ' => Kind::Same,
                b'+' => Kind::Added,
                b'-' => Kind::Removed,
                b'@' => {
                    let mut words = text.trim_end().splitn(5, ' ').skip(1);
                    (old, new) = (first_number(words.next()), first_number(words.next()));
                    let heading = words.nth(1).unwrap_or_default().into();
                    hunks.push(Hunk { lines: lines.len()..lines.len(), heading });
                    continue;
                }
                // The line before has no line break.
                _ => {
                    if let Some(line) = lines.last_mut().filter(|line| line.has_break) {
                        (line.bytes.end, line.has_break) = (line.bytes.end - 1, false);
                    }
                    continue;
                }
            };
            let Some(hunk) = hunks.last_mut() else { continue };
            let most_columns = glyphs::most_columns(text[1..].trim_end_matches('\n'));
            lines.push(Line { kind, old, new, most_columns, has_break: text.ends_with('\n'), bytes: start + 1..end });
            hunk.lines.end = lines.len();
            old += usize::from(kind != Kind::Added);
            new += usize::from(kind != Kind::Removed);
        }
        let mut ended =
            lines.iter().map(|line| &patch[line.bytes.clone()]).filter(|text| text.ends_with('\n')).peekable();
        let is_crlf = ended.peek().is_some() && ended.all(|text| text.ends_with("\r\n"));
        Self { in_lower_case: patch.to_lowercase(), info, lines, hunks, is_crlf, ..Self::default() }
    }

    pub fn path(&self) -> &str {
        &self.info.path
    }

    /// Whether the file has this path, or had it in the base.
    pub fn is_called(&self, path: &str) -> bool {
        self.info.path == path || self.info.old_path.as_deref() == Some(path)
    }

    /// With its line break, if it has one.
    pub fn raw(&self, line: usize) -> &str {
        &self.info.hunks.as_deref().unwrap_or_default()[self.lines[line].bytes.clone()]
    }

    pub fn text(&self, line: usize) -> &str {
        &self.raw(line)[..self.length(line)]
    }

    /// The bytes of its text.
    pub fn length(&self, line: usize) -> usize {
        let Line { bytes, has_break, .. } = &self.lines[line];
        bytes.len() - if *has_break { 1 + usize::from(self.is_crlf) } else { 0 }
    }

    /// The lines of the hunk that has `line`.
    pub fn hunk_around(&self, line: usize) -> Range<usize> {
        self.hunks[self.hunks.partition_point(|hunk| hunk.lines.end <= line)].lines.clone()
    }

    /// Each run of added and removed lines.
    pub fn changes(&self) -> impl Iterator<Item = Range<usize>> {
        self.hunks.iter().flat_map(|hunk| {
            let mut end = hunk.lines.start;
            let runs = self.lines[hunk.lines.clone()].chunk_by(|a, b| (a.kind == Kind::Same) == (b.kind == Kind::Same));
            runs.filter_map(move |run| {
                end += run.len();
                (run[0].kind != Kind::Same).then(|| end - run.len()..end)
            })
        })
    }

    /// The line that is nearest to this number in the file as it is now.
    pub fn nearest(&self, number: usize) -> Option<usize> {
        let distance = |&at: &usize| (self.lines[at].new.abs_diff(number), self.lines[at].kind == Kind::Removed);
        (0..self.lines.len()).min_by_key(distance)
    }

    pub fn note_shown(&self, end: End) {
        self.shown.fetch_or(end as u8, Ordering::Relaxed);
    }

    pub fn was_read(&self) -> bool {
        self.shown.load(Ordering::Relaxed) == End::First as u8 | End::Last as u8
    }
}

/// Of a range such as `-12,3`. An empty one names the line before it.
fn first_number(range: Option<&str>) -> usize {
    let range = range.and_then(|range| range.get(1..)).unwrap_or_default();
    let (first, count) = range.split_once(',').unwrap_or((range, "1"));
    first.parse::<u32>().unwrap_or(1) as usize + usize::from(count == "0")
}

#[cfg(test)]
impl File {
    /// The file `a.rs`, with `context` lines around each change.
    pub fn between(old: &str, new: &str, context: usize) -> Self {
        use pictl_protocol::methods::instances::FileVersion;
        let version = |text: &str| Some(FileVersion { mode: "100644".into(), id: text.into() });
        let hunks = Some(similar::TextDiff::from_lines(old, new).unified_diff().context_radius(context).to_string());
        Self::new(DiffFile {
            path: "a.rs".into(),
            before: version(old),
            after: version(new),
            hunks,
            ..Default::default()
        })
    }
}
