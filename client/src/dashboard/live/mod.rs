//! The Live tab, which is also the whole of the sidebar: the live agents, and a preview of one.
//!
//! The state here does no I/O. It asks for that with a [`Job`], and hears back in a [`Message`].

mod answer;
mod input;
mod jobs;
mod preview;
#[cfg(test)]
mod tests;
mod view;

use std::sync::Arc;
use std::time::{Duration, Instant};

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::live_list::LiveListCopy;
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::views::{Arrangement, PreviewView};
use pictl_protocol::time::Timestamp;
use pictl_view::{TIMING, question};
use ratatui::layout::Rect;
use smart_default::SmartDefault;

pub use self::jobs::{Job, Message, Workers};
use self::preview::RowPreview;
use super::model::Effect;
use crate::answering::{Answering, KeyGuard};
use crate::screen::acting::Notice;
use crate::screen::list::List;

const READ_AFTER: Duration = Duration::from_millis(TIMING.read_after_ms);
const ATTENDED_FOR: Duration = Duration::from_millis(TIMING.attended_for_ms);

/// Where the list is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The dashboard has a preview, and closes after a jump.
    Dashboard,
    /// The sidebar stays open. If it `follows`, its pane moves to the window of each jump.
    Sidebar { follows: bool },
}

/// What the keys are for.
enum Mode {
    Filter,
    /// An answer is wanted, and the question has yet to be read.
    AwaitingQuestion,
    /// The selected row's question.
    Answer(Box<Answering>),
}

#[derive(SmartDefault)]
pub struct LiveTab {
    #[default(Form::Dashboard)]
    pub form: Form,
    pub live_list: LiveListCopy,
    pub notice: Notice,
    pub effect: Option<Effect>,
    pub is_full_screen: bool,
    /// Answers that have been typed, for the editor to bring back.
    pub typed: Vec<String>,
    pub caller: Caller,
    pub list: List<Arc<Instance>>,
    shows_cost: bool,
    arrangement: Arrangement,
    #[default(Mode::Filter)]
    mode: Mode,
    /// The text of an answer that was left, for when its question is taken up again.
    left_answer: Option<Box<Answering>>,
    /// The id of the part that follows the one just answered. It is taken up as soon as it is shown.
    next_part: Option<String>,
    preview: Option<RowPreview>,
    guard: KeyGuard,
    #[default(Instant::now())]
    pub now: Instant,
    #[default(Instant::now())]
    last_key: Instant,
    /// The user has marked this row unread, so its preview does not read it.
    kept_unread: Option<InstanceId>,
    /// Enter came before the rows that it is meant for.
    enter_is_pending: bool,
    /// Where things were last drawn, and the row on each line of the list.
    rows_area: Rect,
    rows_by_line: Vec<Option<usize>>,
    preview_area: Rect,
    pub jobs: Vec<Job>,
}

impl LiveTab {
    pub fn new(form: Form, caller: Caller, now: Instant) -> Self {
        let arrangement = Arrangement { grouped: form != Form::Dashboard, ..Arrangement::default() };
        Self { form, caller, arrangement, now, last_key: now, ..Self::default() }
    }

    /// Everything else here goes by the time that was last given to this.
    pub fn set_time(&mut self, now: Instant) {
        self.now = now;
    }

    /// Someone has pressed a key.
    pub fn attend(&mut self) {
        self.last_key = self.now;
    }

    pub fn is_attended(&self) -> bool {
        self.now - self.last_key < ATTENDED_FOR
    }

    pub fn is_answering(&self) -> bool {
        !matches!(self.mode, Mode::Filter)
    }

    /// The tab is no longer on the screen.
    pub fn hide(&mut self) {
        self.preview = None;
        self.preview_area = Rect::ZERO;
    }

    pub fn apply(&mut self, message: Message) {
        match message {
            Message::Snapshot(snapshot) => self.change_rows(None, |rows| *rows = snapshot.into()),
            Message::Changed(change) => self.change_rows(None, |rows| rows.apply(change)),
            Message::ShowsCost(shows_cost) => self.shows_cost = shows_cost,
            Message::Lost(cause) => self.change_rows(Some(cause), |rows| *rows = LiveListCopy::default()),
            Message::Preview(row, content) => self.show_preview(&row, *content),
            Message::Pressed(question) => {
                if let Some(row) = self.list.current().cloned().filter(|_| self.is_at(&question)) {
                    self.show_preview(&row, pictl_view::preview::of_question(*question));
                }
            }
            Message::Answered(id, done) => self.on_answered(&id, done),
            Message::Refused(cause) => {
                self.on_question_changed();
                self.notice = Some(Err(cause));
            }
            Message::Notice(notice) => self.notice = Some(notice),
            Message::Exit(exit) => self.effect = Some(Effect::Exit(exit)),
            Message::Nothing => {}
        }
        if std::mem::take(&mut self.enter_is_pending) {
            self.jump();
        }
    }

    /// What has been asked for, a preview if the one shown may be out of date, and the mark of one that was read.
    pub fn take_jobs(&mut self) -> Vec<Job> {
        self.refresh_preview();
        if self.time_until_read() == Some(Duration::ZERO)
            && let Some(preview) = &mut self.preview
        {
            preview.shown_since = None;
            self.jobs.push(Job::MarkRead(preview.row.id.clone()));
        }
        std::mem::take(&mut self.jobs)
    }

    /// How long nothing on the screen changes by itself.
    pub fn time_until_redraw(&self, now: Timestamp) -> Duration {
        let on_screen = self.rows_by_line.iter().flatten().filter_map(|&index| self.list.rows.get(index));
        let tick = Duration::from_millis(pictl_view::list::refresh_ms(on_screen, now));
        let refresh = self.preview.as_ref().map(RowPreview::refresh_interval);
        [refresh, self.time_until_read()].into_iter().flatten().fold(tick, Duration::min)
    }

    fn change_rows(&mut self, failure: Option<String>, change: impl FnOnce(&mut LiveListCopy)) {
        let before = self.list.current().map(|row| question::key(row));
        change(&mut self.live_list);
        self.list.marked.retain(|id| self.live_list.instances.contains_key(&InstanceId::from(id.as_str())));
        self.list.failure = failure;
        self.list.loaded = true;
        self.arrange();
        let after = self.list.current().map(|row| question::key(row));
        if before.is_some_and(|before| before != after.flatten()) {
            self.on_question_changed();
        }
    }

    fn arrange(&mut self) {
        self.arrangement.filter = self.list.filter.value().into();
        self.arrangement.selected = self.list.current().map(|row| row.id.clone());
        let rows = pictl_view::list::arrange(self.live_list.sorted(), &mut self.arrangement);
        self.list.replace(rows, |a, b| a.id == b.id);
    }

    fn refresh_preview(&mut self) {
        let Some(row) = self.list.current().filter(|_| !self.preview_area.is_empty()) else {
            self.preview = None;
            return;
        };
        self.kept_unread.take_if(|id| *id != row.id);
        self.preview.take_if(|preview| !preview.is_of(row));
        let preview = self.preview.get_or_insert_with(|| RowPreview::awaiting(row));
        if preview.request(row, self.preview_area.width, self.now) {
            self.jobs.push(Job::Preview(row.clone(), self.preview_area.width));
        }
    }

    fn show_preview(&mut self, row: &Instance, content: PreviewView) {
        let is_selected = self.list.current().is_some_and(|selected| question::key(selected) == question::key(row));
        let Some(preview) = self.preview.as_mut().filter(|preview| is_selected && preview.is_of(row)) else { return };
        // The agent may have moved on to another question before its row has.
        let is_another_question = preview.show(content, row.unread, self.now);
        let is_next_part = preview.question().is_some_and(|shown| self.next_part.as_ref() == Some(&shown.id));
        if is_another_question {
            self.on_question_changed();
        }
        if matches!(self.mode, Mode::AwaitingQuestion) || is_next_part && !self.is_answering() {
            self.notice.take_if(|_| is_next_part);
            self.begin_answer();
            self.guard.raise(self.now, true);
        }
    }

    /// `None` if the preview is not on its way to being read.
    fn time_until_read(&self) -> Option<Duration> {
        let preview = self.preview.as_ref().filter(|preview| preview.row.unread && preview.question().is_none())?;
        let shown_for = self.now - preview.shown_since?;
        (self.is_attended() && self.kept_unread.is_none()).then(|| READ_AFTER.saturating_sub(shown_for))
    }
}
