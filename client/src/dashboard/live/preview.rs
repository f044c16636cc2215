//! What is shown of the selected Pi: its question, the end of its conversation, its pane, or its diff.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ansi_to_tui::IntoText;
use pictl_protocol::conversation::ChatMessage;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::instances::Diff;
use pictl_protocol::question::{Question, QuestionKind};
use pictl_protocol::status::Status;
use pictl_protocol::time::Timestamp;
use ratatui::text::Line;

use crate::answering::Answering;
use crate::dashboard::widgets::{line, wrap};
use crate::output::table::Cell;
use crate::output::{self, DIM, PLAIN, YELLOW};

/// Neither a pane's output nor a custom dialog's drawing raises an event, so they are read again.
const BUSY_INTERVAL: Duration = Duration::from_secs(1);
const IDLE_INTERVAL: Duration = Duration::from_secs(5);

/// Which of its two previews the user has chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Conversation,
    Diff,
}

pub enum Content {
    Question(Question),
    Chat(Vec<ChatMessage>),
    /// With its colours.
    Pane(String),
    Diff(Diff),
    Failure(String),
}

pub struct Preview {
    /// As it was when its content was last asked for.
    pub row: Arc<Instance>,
    pub subject: Subject,
    pub content: Option<Content>,
    /// Since when it has shown an unread result.
    pub shown_since: Option<Instant>,
    /// Whether its last line has been on the screen.
    pub has_shown_end: bool,
    /// The width that was last asked for, and when.
    requested: Option<(u16, Instant)>,
    /// How far it has been scrolled from where it starts: the first line of a question or a diff, or else the last.
    scrolled: usize,
}

/// The part of a preview that is on the screen.
pub struct Page {
    pub lines: Vec<Line<'static>>,
    pub above: usize,
    pub below: usize,
}

/// Tells one question from another. Another program's record may give no id, but only the time.
pub fn question_key(row: &Instance) -> Option<(InstanceId, Option<String>, Option<Timestamp>)> {
    let opened_at = row.status_since.filter(|_| row.question.is_none());
    (row.attention == Some(Attention::Dialog)).then(|| (row.id.clone(), row.question.clone(), opened_at))
}

impl Preview {
    pub fn awaiting(row: &Arc<Instance>, subject: Subject) -> Self {
        Self {
            row: row.clone(),
            subject,
            content: None,
            shown_since: None,
            has_shown_end: false,
            requested: None,
            scrolled: 0,
        }
    }

    pub fn is_of(&self, row: &Instance) -> bool {
        self.row.id == row.id && question_key(&self.row) == question_key(row)
    }

    pub fn question(&self) -> Option<&Question> {
        match &self.content {
            Some(Content::Question(question)) => Some(question),
            _ => None,
        }
    }

    pub fn refresh_interval(&self) -> Duration {
        let draws_itself = self.question().is_some_and(|question| question.screen.is_some());
        let is_streaming = self.subject == Subject::Conversation && self.row.status == Status::Running;
        if draws_itself || is_streaming { BUSY_INTERVAL } else { IDLE_INTERVAL }
    }

    /// Returns whether the content is due to be read, and if so notes that it has been asked for.
    pub fn request(&mut self, row: &Arc<Instance>, width: u16, now: Instant) -> bool {
        let is_fresh = |(asked_width, at)| asked_width == width && now < at + self.refresh_interval();
        // A diff costs several runs of git, so not every change of the row brings one.
        let is_unchanged =
            if self.subject == Subject::Diff { self.row.changes == row.changes } else { self.row == *row };
        if is_unchanged && self.requested.is_some_and(is_fresh) {
            return false;
        }
        if self.row.last_run != row.last_run && self.subject == Subject::Conversation {
            self.shown_since = None;
            self.scrolled = 0;
        }
        self.row = row.clone();
        self.requested = Some((width, now));
        true
    }

    /// Returns whether it takes the place of a question that is not the same one.
    pub fn show(&mut self, content: Content, is_unread: bool, now: Instant) -> bool {
        let shows_result = is_unread && matches!(content, Content::Chat(_) | Content::Pane(_));
        self.shown_since = shows_result.then(|| self.shown_since.unwrap_or(now));
        let Some(Content::Question(before)) = self.content.replace(content) else { return false };
        // A custom dialog may have turned to another page.
        self.has_shown_end &= self.question() == Some(&before);
        let is_another = self.question().is_none_or(|question| !question.is_same_dialog(&before));
        if is_another {
            self.scrolled = 0;
        }
        is_another
    }

    /// Negative goes up.
    pub fn scroll(&mut self, lines: isize) {
        let away_from_start = if self.starts_at_top() { lines } else { -lines };
        self.scrolled = self.scrolled.saturating_add_signed(away_from_start);
    }

    /// Every line, wrapped.
    pub fn lines(&self, width: usize, answering: Option<&Answering>) -> Vec<Line<'static>> {
        let lines = match &self.content {
            None => Vec::new(),
            Some(Content::Question(question)) => question_lines(question, answering),
            Some(Content::Chat(messages)) if messages.is_empty() => {
                vec![line(&Cell::new("Nothing has been said yet.", DIM))]
            }
            Some(Content::Chat(messages)) => {
                to_lines(&messages.iter().flat_map(output::chat::lines).collect::<Vec<_>>())
            }
            Some(Content::Pane(screen)) => from_ansi(screen),
            Some(Content::Diff(diff)) => diff_lines(diff),
            Some(Content::Failure(cause)) => vec![line(&Cell::new(cause, DIM))],
        };
        without_spare_blank_lines(lines).iter().flat_map(|line| wrap(line, width)).collect()
    }

    /// Scrolling stops here at either end, because only the width tells how many lines there are.
    pub fn page(&mut self, mut lines: Vec<Line<'static>>, height: usize) -> Page {
        let hidden = lines.len().saturating_sub(height);
        self.scrolled = self.scrolled.min(hidden);
        let above = if self.starts_at_top() { self.scrolled } else { hidden - self.scrolled };
        let below = hidden - above;
        self.has_shown_end |= self.content.is_some() && below == 0;
        Page { lines: lines.drain(above..).take(height).collect(), above, below }
    }

    fn starts_at_top(&self) -> bool {
        self.subject == Subject::Diff || self.question().is_some()
    }
}

fn diff_lines(diff: &Diff) -> Vec<Line<'static>> {
    let mut lines: Vec<_> = diff.notes.iter().map(|note| line(&Cell::new(note, YELLOW))).collect();
    if diff.text.is_empty() && !diff.truncated {
        lines.push(line(&Cell::new("It has changed nothing.", DIM)));
    }
    lines.extend(from_ansi(&diff.text.replace('\t', "    ")));
    lines.extend(diff.truncated.then(|| line(&Cell::new("The diff is cut here. `pictl diff` has it all.", YELLOW))));
    lines
}

fn question_lines(question: &Question, answering: Option<&Answering>) -> Vec<Line<'static>> {
    let mut lines = to_lines(&output::question::commands(question));
    match &question.screen {
        Some(screen) => lines.extend(without_spare_blank_lines(from_ansi(screen))),
        None => lines.extend(to_lines(&output::question::text(question))),
    }
    lines.extend(to_lines(&output::question::options(question, answering.and_then(Answering::chosen))));
    if question.kind == QuestionKind::Editor {
        let text = answering.map_or(question.prefill.as_deref().unwrap_or_default(), |typed| typed.input.value());
        lines.extend(to_lines(&output::chat::prefixed("│ ", text, PLAIN)));
    }
    lines
}

fn to_lines(cells: &[Cell]) -> Vec<Line<'static>> {
    cells.iter().map(line).collect()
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
