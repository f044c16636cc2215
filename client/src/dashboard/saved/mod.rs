//! The Saved tab: a search of the saved sessions, from which one is resumed.
//!
//! The state here does no I/O. It asks for that with a [`Task`], and hears back in a [`Message`].

mod input;
mod tasks;
#[cfg(test)]
mod tests;
mod view;

use pictl_protocol::methods::instances::{Caller, Jump};
use pictl_protocol::methods::sessions::{ListSessions, SavedSession, SessionDirs};

pub use self::tasks::{Message, Task, Workers};
use super::list::List;
use super::model::Exit;

const PAGE: usize = 100;

/// What the tab needs of the dashboard around it.
pub enum Outcome {
    Jump(Jump),
    Notice(Result<String, String>),
    Exit(Exit),
}

pub struct SavedTab {
    dirs: SessionDirs,
    caller: Caller,
    list: List<SavedSession>,
    all_projects: bool,
    has_more: bool,
    limit: usize,
    /// Enter came before the rows that it is meant for.
    enter_is_pending: bool,
    /// Where the rows were last drawn, for the mouse.
    rows_area: ratatui::layout::Rect,
    tasks: Vec<Task>,
    outcome: Option<Outcome>,
}

impl SavedTab {
    pub fn new(dirs: SessionDirs, caller: Caller) -> Self {
        Self {
            dirs,
            caller,
            list: List::default(),
            all_projects: false,
            has_more: false,
            limit: PAGE,
            enter_is_pending: false,
            rows_area: ratatui::layout::Rect::ZERO,
            tasks: Vec::new(),
            outcome: None,
        }
    }

    /// The list is read again each time that the tab is opened.
    pub fn open(&mut self) {
        self.load(false);
    }

    pub fn apply(&mut self, message: Message) {
        match message {
            // More has been typed since, and its answer is on the way.
            Message::Page(search, _) if search != self.list.filter.value() => {}
            Message::Page(_, page) => {
                self.has_more = page.as_ref().is_ok_and(|page| page.more);
                self.list.failure = page.as_ref().err().cloned();
                self.list.loaded = true;
                self.list.replace(page.map(|page| page.sessions).unwrap_or_default(), |a, b| a.path == b.path);
            }
        }
        if std::mem::take(&mut self.enter_is_pending) {
            self.choose();
        }
    }

    pub fn is_unfiltered(&self) -> bool {
        self.list.filter.value().is_empty()
    }

    pub fn take_tasks(&mut self) -> Vec<Task> {
        std::mem::take(&mut self.tasks)
    }

    pub fn take_outcome(&mut self) -> Option<Outcome> {
        self.outcome.take()
    }

    /// Asks for the sessions again; or for a page more of them.
    fn load(&mut self, more: bool) {
        self.limit = if more { self.limit + PAGE } else { PAGE };
        self.has_more = false;
        self.list.loaded = more;
        self.tasks.push(Task::List(ListSessions {
            shelf: self.dirs.clone(),
            all: self.all_projects,
            search: Some(self.list.filter.value().into()),
            since: None,
            limit: Some(self.limit),
        }));
    }

    fn choose(&mut self) {
        if !self.list.loaded {
            self.enter_is_pending = true;
            return;
        }
        let Some(session) = self.list.current() else { return };
        self.outcome = Some(match (&session.held_by, session.flaw) {
            (Some(holder), _) => Outcome::Jump(Jump { target: holder.to_string(), caller: self.caller.clone() }),
            (None, Some(damage)) => Outcome::Notice(Err(format!("it cannot be resumed: {damage}"))),
            (None, None) => Outcome::Exit(Exit::Resume(Box::new(session.clone()))),
        });
    }
}
