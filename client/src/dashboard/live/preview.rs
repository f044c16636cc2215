//! The preview under the list: when it is read again, how far it is scrolled, and its lines.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ansi_to_tui::IntoText;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::views::PreviewView;
use pictl_protocol::question::{Question, QuestionKind};
use pictl_view::preview::IDLE_REFRESH_MS;
use pictl_view::{Cell, PLAIN, question};
use ratatui::text::Line;

use crate::answering::Answering;
use crate::screen::pager::{self, Page, Pager};
use crate::screen::widgets::{line, wrap, wrap_item};

#[derive(Default)]
pub struct RowPreview {
    /// The row as it was when its content was last asked for.
    pub row: Arc<Instance>,
    pub content: Option<PreviewView>,
    /// Since when it has shown an unread result.
    pub shown_since: Option<Instant>,
    /// Whether its last line has been on the screen.
    pub has_shown_end: bool,
    /// The width that was last asked for, and when.
    requested: Option<(u16, Instant)>,
    pub pager: Pager,
}

impl RowPreview {
    pub fn awaiting(row: &Arc<Instance>) -> Self {
        Self { row: row.clone(), ..Self::default() }
    }

    pub fn is_of(&self, row: &Instance) -> bool {
        self.row.id == row.id && question::key(&self.row) == question::key(row)
    }

    pub fn question(&self) -> Option<&Question> {
        self.content.as_ref()?.question.as_ref()
    }

    pub fn refresh_interval(&self) -> Duration {
        Duration::from_millis(self.content.as_ref().map_or(IDLE_REFRESH_MS, |content| content.refresh_ms))
    }

    /// Returns whether the content is due to be read, and if so notes that it has been asked for.
    pub fn request(&mut self, row: &Arc<Instance>, width: u16, now: Instant) -> bool {
        let is_fresh = |(asked_width, at)| asked_width == width && now < at + self.refresh_interval();
        if self.row == *row && self.requested.is_some_and(is_fresh) {
            return false;
        }
        if self.row.last_run != row.last_run {
            self.shown_since = None;
            self.pager.scrolled = 0;
        }
        self.row = row.clone();
        self.requested = Some((width, now));
        true
    }

    /// Returns whether the content takes the place of a question that is not the same one.
    pub fn show(&mut self, content: PreviewView, is_unread: bool, now: Instant) -> bool {
        let shows_result = is_unread && content.shows_result;
        self.shown_since = shows_result.then(|| self.shown_since.unwrap_or(now));
        self.pager.starts_at_top = content.starts_at_top;
        let Some(before) = self.content.replace(content).and_then(|before| before.question) else { return false };
        // A custom dialog may have turned to another page.
        self.has_shown_end &= self.question() == Some(&before);
        let is_another = self.question().is_none_or(|question| !question.is_same_dialog(&before));
        if is_another {
            self.pager.scrolled = 0;
        }
        is_another
    }

    /// Every line, wrapped.
    pub fn lines(&self, width: usize, answering: Option<&Answering>) -> Vec<Line<'static>> {
        let Some(content) = &self.content else { return Vec::new() };
        let mut lines: Vec<_> = content.lines.iter().map(|pieces| line(&pieces.into())).collect();
        lines.extend(content.screen.iter().flat_map(|screen| without_spare_blank_lines(from_ansi(screen))));
        lines.extend(content.question.iter().flat_map(|question| choices(question, answering)).map(|cell| line(&cell)));
        // What is to be approved gains no spaces.
        let wrap = if content.question.is_some() || content.screen.is_some() { wrap } else { wrap_item };
        lines.iter().flat_map(|line| wrap(line, width)).collect()
    }

    pub fn go_to_answer(&mut self, width: u16) {
        self.pager.wanted_line = self.content.as_ref().map(|content| pager::answer_line(content, width));
    }

    pub fn page(&mut self, lines: Vec<Line<'static>>, height: u16) -> Page {
        let page = self.pager.page(lines, height);
        self.has_shown_end |= self.content.is_some() && page.below == 0;
        page
    }
}

/// The options, or the text that an editor begins with.
fn choices(question: &Question, answering: Option<&Answering>) -> Vec<Cell> {
    if question.kind != QuestionKind::Editor {
        let typed = answering.map(|answering| answering.editor.text());
        return question::options(question, &typed.as_ref().map(|typed| question.read(typed)).unwrap_or_default());
    }
    // The editor may have room for only a part of it.
    let draft = answering.map_or(question.prefill.clone().unwrap_or_default(), |typed| typed.editor.text());
    Cell::lines("│ ", &draft, PLAIN)
}

fn from_ansi(screen: &str) -> Vec<Line<'static>> {
    let mut lines = screen.into_text().unwrap_or_default().lines;
    let is_plain = std::env::var_os("NO_COLOR").is_some_and(|set| !set.is_empty());
    for span in lines.iter_mut().filter(|_| is_plain).flat_map(|line| &mut line.spans) {
        span.style = span.style.add_modifier.into();
    }
    lines
}

/// No empty line at either end, and no two in a row.
fn without_spare_blank_lines(mut lines: Vec<Line<'static>>) -> Vec<Line<'static>> {
    let is_blank = |line: &Line| line.spans.iter().all(|span| span.content.trim().is_empty());
    lines.dedup_by(|a, b| is_blank(a) && is_blank(b));
    lines.pop_if(|line| is_blank(line));
    lines.into_iter().skip_while(is_blank).collect()
}
