//! The Tasks tab: every task, with or without an agent, and a preview of one.
//!
//! The state here does no I/O. It asks for that with a [`Job`], and hears back in a [`Message`].

mod input;
#[cfg(test)]
mod tests;
mod view;

use std::time::{Duration, Instant};

use pictl_protocol::ids::TaskId;
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::tasks::TaskList;
use pictl_protocol::methods::views::{GetTaskPreviewView, PreviewView, TaskRowView};
use pictl_protocol::problem::Problem;
use pictl_view::tasks::list::{self, REFRESH_MS};
use pictl_view::{Cell, preview};
use ratatui::layout::Rect;
use smart_default::SmartDefault;

use super::model::Effect;
use crate::screen::list::List;
use crate::screen::pager::Pager;
use crate::screen::worker::call;

pub const REFRESH: Duration = Duration::from_millis(REFRESH_MS);

#[derive(Debug)]
pub enum Job {
    List,
    Preview(Box<GetTaskPreviewView>),
}

pub enum Message {
    Listed(Result<TaskList, String>),
    Preview(TaskId, Box<PreviewView>),
}

#[derive(SmartDefault)]
pub struct TasksTab {
    pub effect: Option<Effect>,
    pub is_full_screen: bool,
    caller: Caller,
    /// The daemon's last answer, which each key filters anew.
    all: TaskList,
    pub list: List<TaskRowView>,
    titles: Cell,
    empty: String,
    /// When the list was last asked for; `None` if it is known to be out of date.
    requested: Option<Instant>,
    /// One listing at a time, however slow git is.
    is_listing: bool,
    /// Which preview was last asked for, and the answer once it has come.
    preview: Option<(TaskId, Option<PreviewView>)>,
    is_preview_outdated: bool,
    pager: Pager,
    /// Where things were last drawn.
    width: u16,
    /// Of that, what a row may take.
    room: usize,
    rows_area: Rect,
    preview_area: Rect,
}

impl TasksTab {
    pub fn new(caller: Caller) -> Self {
        Self { caller, ..Self::default() }
    }

    /// The tab has been opened, an action has ended, or a row's work has changed.
    pub fn outdate(&mut self) {
        self.requested = None;
    }

    pub fn problems(&self) -> &[Problem] {
        &self.all.problems
    }

    pub fn apply(&mut self, message: Message) {
        match message {
            Message::Listed(listed) => {
                self.list.failure = listed.as_ref().err().cloned();
                self.all = listed.unwrap_or_default();
                self.list.marked.retain(|id| self.all.tasks.iter().any(|task| task.work.id.as_str() == id));
                (self.list.loaded, self.is_listing, self.is_preview_outdated) = (true, false, true);
                self.arrange();
            }
            Message::Preview(id, content) => {
                if let Some((_, shown)) = self.preview.as_mut().filter(|(wanted, _)| *wanted == id) {
                    self.pager.starts_at_top = content.starts_at_top;
                    *shown = Some(*content);
                }
            }
        }
    }

    /// The list if it is due, and the selected task's preview if that is not the one shown. Only for an open tab.
    pub fn take_jobs(&mut self, now: Instant, is_attended: bool) -> Vec<Job> {
        let mut jobs = Vec::new();
        let is_due = |at: Instant| now >= at + REFRESH && is_attended;
        if !self.is_listing && self.requested.is_none_or(is_due) {
            (self.requested, self.is_listing) = (Some(now), true);
            jobs.push(Job::List);
        }
        let Some(row) = self.list.current().filter(|_| !self.preview_area.is_empty()) else { return jobs };
        let wanted = row.task.work.id.clone();
        let is_another = self.preview.as_ref().is_none_or(|(shown, _)| *shown != wanted);
        if is_another {
            (self.preview, self.pager) = (Some((wanted, None)), Pager::default());
        }
        if std::mem::take(&mut self.is_preview_outdated) || is_another {
            jobs.push(Job::Preview(Box::new(GetTaskPreviewView { task: row.task.clone(), diff: false })));
        }
        jobs
    }

    /// The selected task's preview, once it has come.
    fn content(&self) -> Option<&PreviewView> {
        let (id, content) = self.preview.as_ref()?;
        content.as_ref().filter(|_| self.list.current().is_some_and(|row| row.task.work.id == *id))
    }

    fn arrange(&mut self) {
        let view = list::view(self.all.clone(), self.list.filter.value(), Some(self.room));
        (self.titles, self.empty) = (Cell::from(&view.titles), view.empty);
        self.list.replace(view.rows, |a, b| a.task.work.id == b.task.work.id);
    }
}

impl Job {
    pub fn run(self) -> Message {
        match self {
            Self::List => Message::Listed(call(&list::ALL).map_err(|error| error.message)),
            Self::Preview(request) => {
                let content = call(&*request).unwrap_or_else(|error| preview::of_failure(&error.message));
                Message::Preview(request.task.work.id, Box::new(content))
            }
        }
    }
}
