//! What the dashboard shows. It does no I/O.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use pictl_protocol::filter::{mentions, searchable};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Caller, Changed, Snapshot};
use pictl_protocol::methods::sessions::{ListSessions, SavedSession, SessionPage, Shelf};
use pictl_protocol::roster::Roster;
use pictl_protocol::status::Status;
use pictl_protocol::time::Timestamp;
use ratatui::crossterm::event::Event;
use ratatui::layout::Rect;
use ratatui::text::Text;
use tui_input::Input;

use super::tasks::Task;

const SAVED_PAGE: usize = 100;
/// tmux has no event for a pane's output, so the pane that is shown is read again: often while its Pi works.
const BUSY_PREVIEW: Duration = Duration::from_millis(500);
const IDLE_PREVIEW: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Live,
    Saved,
}

pub enum Exit {
    Quit,
    Attach(Vec<String>),
    Resume(Box<SavedSession>),
}

pub enum News {
    Input(Event),
    Snapshot(Snapshot),
    Changed(Changed),
    Lost(String),
    Preview(InstanceId, Result<Text<'static>, String>),
    /// With the search that it answers.
    Saved(String, Result<SessionPage, String>),
    Notice(Result<String, String>),
    /// A reply that failed, and why.
    Unsent(Arc<Instance>, String, String),
    Exit(Exit),
}

impl From<Option<Event>> for News {
    fn from(event: Option<Event>) -> Self {
        event.map_or(Self::Exit(Exit::Quit), Self::Input)
    }
}

/// A filtered list, and the place in it.
pub struct List<T> {
    pub filter: Input,
    pub rows: Vec<T>,
    pub selected: usize,
    /// The first row on the screen.
    pub scrolled: usize,
    /// Why there are no rows, if that is a failure.
    pub failure: Option<String>,
    pub loaded: bool,
}

/// Where things were last drawn, for the mouse.
#[derive(Default)]
pub struct Regions {
    pub tabs: [Rect; 2],
    pub rows: Rect,
    pub preview: Rect,
}

pub struct Model {
    pub tab: Tab,
    pub caller: Caller,
    pub roster: Roster,
    pub live: List<Arc<Instance>>,
    pub saved: List<SavedSession>,
    pub all_projects: bool,
    pub more_saved: bool,
    /// Whom a reply is being typed to. It stays theirs whatever the list does.
    pub reply: Option<(Arc<Instance>, Input)>,
    pub preview: Option<(InstanceId, Result<Text<'static>, String>)>,
    pub notice: Option<Result<String, String>>,
    pub help: bool,
    pub regions: Regions,
    pub exit: Option<Exit>,
    /// Enter came before the rows that it is meant for.
    pub(super) choice_waits: bool,
    pub(super) tasks: Vec<Task>,
    shelf: Shelf,
    saved_limit: usize,
    previewed: Option<(Arc<Instance>, Instant)>,
    matcher: Matcher,
}

impl Model {
    pub fn new(tab: Tab, caller: Caller, shelf: Shelf) -> Self {
        let mut model = Self {
            tab,
            caller,
            roster: Roster::default(),
            live: List::default(),
            saved: List::default(),
            all_projects: false,
            more_saved: false,
            reply: None,
            preview: None,
            notice: None,
            help: false,
            regions: Regions::default(),
            exit: None,
            choice_waits: false,
            tasks: Vec::new(),
            shelf,
            saved_limit: SAVED_PAGE,
            previewed: None,
            matcher: Matcher::default(),
        };
        model.open(tab);
        model
    }

    pub fn apply(&mut self, news: News) {
        match news {
            News::Input(event) => self.handle(&event),
            News::Snapshot(snapshot) => self.set_roster(snapshot.into(), None),
            News::Lost(cause) => self.set_roster(Roster::default(), Some(cause)),
            News::Changed(change) => {
                self.roster.apply(change);
                self.filter_live();
            }
            News::Preview(id, screen) => self.preview = Some((id, screen)),
            News::Saved(search, _) if search != self.saved.filter.value() => {}
            News::Saved(_, page) => {
                self.more_saved = page.as_ref().is_ok_and(|page| page.more);
                (self.saved.failure, self.saved.loaded) = (page.as_ref().err().cloned(), true);
                self.saved.replace(page.map(|page| page.sessions).unwrap_or_default(), |a, b| a.path == b.path);
            }
            News::Notice(notice) => self.notice = Some(notice),
            News::Unsent(row, text, cause) => {
                self.reply.get_or_insert((row, text.into()));
                self.notice = Some(Err(cause));
            }
            News::Exit(exit) => self.exit = Some(exit),
        }
        if std::mem::take(&mut self.choice_waits) {
            self.choose();
        }
    }

    pub fn open(&mut self, tab: Tab) {
        self.tab = tab;
        if tab == Tab::Saved {
            self.load_saved(false);
        }
    }

    /// Asks for the saved sessions again; or for a page more of them.
    pub fn load_saved(&mut self, more: bool) {
        self.saved_limit = if more { self.saved_limit + SAVED_PAGE } else { SAVED_PAGE };
        (self.more_saved, self.saved.loaded) = (false, more);
        self.tasks.push(Task::Saved(ListSessions {
            shelf: self.shelf.clone(),
            all: self.all_projects,
            search: Some(self.saved.filter.value().into()),
            since: None,
            limit: Some(self.saved_limit),
        }));
    }

    /// Rows that have the words themselves come first, by urgency; then the near ones, nearest first.
    pub fn filter_live(&mut self) {
        let text = self.live.filter.value();
        let pattern = Pattern::parse(text, CaseMatching::Ignore, Normalization::Smart);
        let mut rows = self.roster.sorted();
        if !text.trim().is_empty() {
            let mut buffer = Vec::new();
            let mut score = |row: Arc<Instance>| match mentions(&row, text) {
                true => Some((u32::MAX, row)),
                false => Some((pattern.score(Utf32Str::new(&searchable(&row), &mut buffer), &mut self.matcher)?, row)),
            };
            let mut scored: Vec<_> = rows.into_iter().filter_map(&mut score).collect();
            scored.sort_by_key(|(score, _)| Reverse(*score));
            rows = scored.into_iter().map(|(_, row)| row).collect();
        }
        self.live.replace(rows, |a, b| a.id == b.id);
    }

    /// What has been asked for, and a preview if the one shown may be out of date.
    pub fn take_tasks(&mut self, now: Instant) -> Vec<Task> {
        if let Some((row, every)) = self.preview_pace()
            && self.previewed.as_ref().is_none_or(|(was, at)| *was != row || now >= *at + every)
        {
            self.tasks.push(Task::Preview(row.id.clone()));
            self.previewed = Some((row, now));
        }
        std::mem::take(&mut self.tasks)
    }

    /// How long nothing on the screen changes by itself.
    pub fn rest(&self) -> Duration {
        let on_screen = self.live.rows.iter().skip(self.live.scrolled).take(self.regions.rows.height.into());
        let ages = on_screen.filter_map(|row| Some(Timestamp::now().since(row.status_since?)));
        let tick = Duration::from_secs(if ages.min().is_some_and(|age| age.as_secs() < 60) { 1 } else { 20 });
        self.preview_pace().map_or(tick, |(_, every)| every.min(tick))
    }

    fn preview_pace(&self) -> Option<(Arc<Instance>, Duration)> {
        let is_shown = self.tab == Tab::Live && !self.regions.preview.is_empty();
        let row = self.live.current().filter(|row| is_shown && row.tmux.is_some())?;
        // A record changes a moment before its screen does.
        let has_just_changed = row.status_since.is_some_and(|since| Timestamp::now().since(since).as_secs() < 2);
        Some((row.clone(), if row.status == Status::Running || has_just_changed { BUSY_PREVIEW } else { IDLE_PREVIEW }))
    }

    fn set_roster(&mut self, roster: Roster, failure: Option<String>) {
        (self.roster, self.live.failure, self.live.loaded) = (roster, failure, true);
        self.filter_live();
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { filter: Input::default(), rows: Vec::new(), selected: 0, scrolled: 0, failure: None, loaded: false }
    }
}

impl<T> List<T> {
    pub fn current(&self) -> Option<&T> {
        self.rows.get(self.selected)
    }

    pub fn move_by(&mut self, rows: isize) {
        self.selected = self.selected.saturating_add_signed(rows).min(self.rows.len().saturating_sub(1));
    }

    /// After the filter has changed, the best match is the one to select.
    pub fn start_over(&mut self) {
        self.rows.clear();
        self.selected = 0;
    }

    /// The selection stays on its row, wherever that has gone.
    fn replace(&mut self, rows: Vec<T>, is_same: impl Fn(&T, &T) -> bool) {
        let moved = self.current().and_then(|was| rows.iter().position(|row| is_same(row, was)));
        self.selected = moved.unwrap_or(if self.current().is_some() { self.selected } else { 0 });
        self.rows = rows;
        self.move_by(0);
    }
}
