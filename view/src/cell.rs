//! One line of styled text.

use std::fmt;

use anstyle::AnsiColor;
use pictl_protocol::styled::{Piece, TextRole};
use pictl_protocol::text::sanitize;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Style = Style::of(TextRole::Plain);
pub const BOLD: Style = PLAIN.bold();
pub const MUTED: Style = Style::of(TextRole::Muted);
pub const ACCENT: Style = Style::of(TextRole::Accent);
pub const SUCCESS: Style = Style::of(TextRole::Success);
pub const WARNING: Style = Style::of(TextRole::Warning);
pub const ERROR: Style = Style::of(TextRole::Error);
pub const STOPPED: Style = Style::of(TextRole::Stopped);
pub const CHOSEN: Style = Style::of(TextRole::Chosen).bold();

/// In a format, `{style}` begins it on a terminal, and `{style:#}` ends it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style {
    role: TextRole,
    is_bold: bool,
}

/// Styled pieces of one line, each sanitized as it is added.
#[derive(Clone, Default, PartialEq)]
pub struct Cell(Vec<Piece>);

impl Style {
    const fn of(role: TextRole) -> Self {
        Self { role, is_bold: false }
    }

    pub const fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    /// A terminal draws it in its own colours, which its theme has made readable.
    pub fn on_terminal(self) -> anstyle::Style {
        let plain = anstyle::Style::new();
        let style = match self.role {
            TextRole::Plain => plain,
            TextRole::Muted => plain.dimmed(),
            TextRole::Chosen => plain.invert(),
            TextRole::Accent => AnsiColor::Cyan.on_default(),
            TextRole::Success => AnsiColor::Green.on_default(),
            TextRole::Warning => AnsiColor::Yellow.on_default(),
            TextRole::Error => AnsiColor::Red.on_default(),
            TextRole::Stopped => AnsiColor::Magenta.on_default(),
        };
        if self.is_bold { style.bold() } else { style }
    }
}

impl fmt::Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.on_terminal().fmt(f)
    }
}

impl Cell {
    pub fn new(text: &str, style: Style) -> Self {
        Self::default().and(text, style)
    }

    /// A cell for each line of `text`, after `prefix`.
    pub fn lines(prefix: &str, text: &str, style: Style) -> Vec<Self> {
        text.lines().map(|line| Self::new(&format!("{prefix}{}", line.replace('\t', "    ")), style)).collect()
    }

    /// Those of `parts` that say something, with a dot between each two.
    pub fn listed(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = parts.into_iter().filter(|part| !part.is_empty());
        parts.reduce(|list, part| list.and(" · ", MUTED).join(part)).unwrap_or_default()
    }

    pub fn and(mut self, text: &str, style: Style) -> Self {
        if !text.is_empty() {
            self.0.push(Piece { text: sanitize(text).into_owned(), role: style.role, bold: style.is_bold });
        }
        self
    }

    pub fn join(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn pieces(&self) -> impl Iterator<Item = (&str, Style)> {
        self.0.iter().map(|piece| (piece.text.as_str(), Style { role: piece.role, is_bold: piece.bold }))
    }

    pub fn text(&self) -> String {
        self.pieces().map(|(text, _)| text).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn width(&self) -> usize {
        self.pieces().map(|(text, _)| text.width()).sum()
    }

    /// No wider than `width`, with an ellipsis if anything was cut.
    pub fn cut_to(&self, width: usize) -> Self {
        if self.width() <= width {
            return self.clone();
        }
        // The ellipsis takes one column.
        let mut used = 1;
        let mut fits = |grapheme: &&str| {
            used += grapheme.width();
            used <= width
        };
        let keep = |cut: Self, (text, style): (&str, Style)| {
            cut.and(&text.graphemes(true).take_while(&mut fits).collect::<String>(), style)
        };
        self.pieces().fold(Self::default(), keep).and(if width > 0 { "…" } else { "" }, MUTED)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().try_for_each(|(text, style)| write!(f, "{style}{text}{style:#}"))
    }
}

impl From<Cell> for Vec<Piece> {
    fn from(cell: Cell) -> Self {
        cell.0
    }
}

impl From<&Vec<Piece>> for Cell {
    fn from(pieces: &Vec<Piece>) -> Self {
        Self(pieces.clone())
    }
}
