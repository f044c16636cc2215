//! The Saved tab: a search of the saved sessions, from which one is resumed.
//!
//! The state here does no I/O. It asks for that with a [`Job`], and hears back in a [`Message`].

mod input;
mod jobs;
mod preview;
#[cfg(test)]
mod tests;
mod view;

use std::collections::HashMap;
use std::path::Path;

use pictl_protocol::agent::AgentKind;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::instances::{Caller, Jump};
use pictl_protocol::methods::sessions::{ListSessions, SavedSession, SessionDirs, SessionPage};
use ratatui::layout::Rect;
use smart_default::SmartDefault;

pub use self::jobs::{Job, Message, Workers};
use self::preview::SavedPreview;
use super::model::{Effect, Exit};
use crate::caller::folders::{self, Folder, ListedCheckout};
use crate::launch::resume::ResumeRequest;
use crate::screen::list::List;

const PAGE: usize = 100;

#[derive(SmartDefault)]
pub struct SavedTab {
    /// More options for an agent that is resumed in a new pane.
    pub agent_options: Vec<String>,
    dirs: SessionDirs,
    caller: Caller,
    pub list: List<SavedSession>,
    pub all_projects: bool,
    has_more: bool,
    /// The most rows that the list has had, which its height goes by.
    most_rows: usize,
    #[default(PAGE)]
    limit: usize,
    /// The number of the latest request for the list. The answer to any other is dropped.
    list_number: u64,
    /// `None` until git has answered. The list waits for that.
    worktrees: Option<Vec<ListedCheckout>>,
    /// Every folder that git has been asked about, by its path.
    folders: HashMap<String, Folder>,
    preview: Option<SavedPreview>,
    /// Enter came before the rows that it is meant for.
    enter_is_pending: bool,
    /// The agent that is starting in a new pane. Another Enter must not start a second.
    starting: Option<AgentKind>,
    /// What the list has passed over.
    problems: Vec<String>,
    /// Where things were last drawn, for the mouse.
    rows_area: Rect,
    preview_area: Rect,
    jobs: Vec<Job>,
    pub effect: Option<Effect>,
}

impl SavedTab {
    pub fn new(dirs: SessionDirs, caller: Caller) -> Self {
        Self { dirs, caller, ..Self::default() }
    }

    /// The list is read again each time that the tab is opened.
    pub fn open(&mut self) {
        if self.list_number == 0 {
            self.jobs.push(Job::Worktrees(self.dirs.cwd.clone()));
        }
        self.load(false);
    }

    pub fn apply(&mut self, message: Message) {
        match message {
            Message::Worktrees(worktrees) => {
                self.worktrees = Some(worktrees);
                self.load(false);
            }
            Message::Page(number, page) if number == self.list_number => self.show_page(page),
            Message::Page(..) => {}
            Message::Folder(path, folder) => drop(self.folders.insert(path, folder)),
            Message::Preview(request, messages) => {
                if let Some(preview) = self.preview.as_mut().filter(|preview| preview.request == request) {
                    preview.messages = Some(messages);
                }
            }
            Message::Resumed(started) => {
                self.starting = None;
                self.effect = Some(started.map_or_else(|cause| Effect::Notice(Err(cause)), |id| self.jump_to(&id)));
            }
        }
        if std::mem::take(&mut self.enter_is_pending) {
            self.choose();
        }
    }

    /// What has been asked for, and the selected session's preview if that is not the one shown.
    pub fn take_jobs(&mut self) -> Vec<Job> {
        if let Some(session) = self.list.current()
            && self.preview.as_ref().is_none_or(|preview| !preview.is_of(session))
        {
            self.preview = Some(SavedPreview::awaiting(session));
            self.jobs.push(Job::Preview(session.preview()));
        }
        std::mem::take(&mut self.jobs)
    }

    /// Asks for the sessions again; or for a page more of them.
    fn load(&mut self, more: bool) {
        self.limit = if more { self.limit + PAGE } else { PAGE };
        self.has_more = false;
        self.list.loaded = more;
        self.list_number += 1;
        if self.worktrees.is_none() {
            return;
        }
        let request = ListSessions {
            all: self.all_projects,
            words: Some(self.list.filter.value().into()),
            other_cwds: Some(self.related_folders()),
            limit: Some(self.limit),
            dirs: self.dirs.clone(),
            ..ListSessions::default()
        };
        self.jobs.push(Job::List(self.list_number, Box::new(request)));
    }

    fn show_page(&mut self, page: Result<SessionPage, String>) {
        self.has_more = page.as_ref().is_ok_and(|page| page.more);
        self.list.failure = page.as_ref().err().cloned();
        self.problems = page.as_ref().map(|page| page.problems.clone()).unwrap_or_default();
        self.list.loaded = true;
        self.list.replace(page.map(|page| page.sessions).unwrap_or_default(), SavedSession::is);
        self.most_rows = self.most_rows.max(self.list.rows.len());
        for cwd in self.list.rows.iter().filter_map(|session| session.cwd.as_ref()) {
            if !self.folders.contains_key(cwd) {
                self.folders.insert(cwd.clone(), Folder::default());
                self.jobs.push(Job::Folder(cwd.clone()));
            }
        }
    }

    fn related_folders(&self) -> Vec<String> {
        folders::related_folders(&self.dirs.cwd, self.worktrees.as_deref().unwrap_or_default())
    }

    fn folder_of(&self, session: &SavedSession) -> Option<&Folder> {
        self.folders.get(session.cwd.as_ref()?)
    }

    /// Of a worktree whose folder was deleted, the repository still knows the branch.
    fn branch_of(&self, session: &SavedSession) -> Option<&str> {
        let cwd = Path::new(session.cwd.as_ref()?);
        let folder = self.folder_of(session)?;
        if folder.is_gone {
            return self.worktrees.as_ref()?.iter().find(|worktree| worktree.path == cwd)?.branch.as_deref();
        }
        folder.branch_at(session.modified)
    }

    fn choose(&mut self) {
        if self.starting.is_some() {
            return;
        }
        if !self.list.loaded {
            self.enter_is_pending = true;
            return;
        }
        let Some(session) = self.list.current() else { return };
        match (&session.held_by, session.damage) {
            (Some(holder), _) => self.effect = Some(self.jump_to(holder)),
            (None, Some(damage)) => self.effect = Some(Effect::Notice(Err(format!("it cannot be resumed: {damage}")))),
            (None, None) => self.resume(session.clone()),
        }
    }

    /// A popup is in tmux but in no pane. An agent that ran there could not be jumped to, and would end with it.
    fn resume(&mut self, session: SavedSession) {
        let Caller { from_pane: None, from_socket: Some(socket), from_session: Some(tmux_session), .. } =
            self.caller.clone()
        else {
            self.effect = Some(Effect::Exit(Exit::Resume(Box::new(session))));
            return;
        };
        self.starting = Some(session.agent.clone());
        let request = Box::new(ResumeRequest { session, agent_options: self.agent_options.clone() });
        self.jobs.push(Job::ResumeInPane { request, socket, tmux_session });
    }

    fn jump_to(&self, id: &InstanceId) -> Effect {
        Effect::Jump(Jump { target: id.to_string(), caller: self.caller.clone() })
    }
}
