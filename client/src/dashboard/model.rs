//! What the dashboard shows. It does no I/O.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use pictl_protocol::filter::{matches_words, search_text};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::live_list::LiveListCopy;
use pictl_protocol::methods::instances::{Caller, Changed, Snapshot};
use pictl_protocol::methods::sessions::{ListSessions, SavedSession, SessionDirs, SessionPage};
use pictl_protocol::status::Status;
use pictl_protocol::time::Timestamp;
use ratatui::crossterm::event::Event;
use ratatui::layout::Rect;
use ratatui::text::Text;
use tui_input::Input;

use super::tasks::Task;

const SAVED_PAGE: usize = 100;
/// tmux has no event for a pane's output, so the pane that is shown is read again: often while its Pi works.
const BUSY_PREVIEW_INTERVAL: Duration = Duration::from_millis(500);
const IDLE_PREVIEW_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Live,
    Saved,
}

/// What happens once the dashboard has closed.
pub enum Exit {
    Quit,
    Attach(Vec<String>),
    Resume(Box<SavedSession>),
}

/// Whatever the model has to react to.
pub enum Message {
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

impl From<Option<Event>> for Message {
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
    /// The time that ages are counted to.
    pub now: Timestamp,
    pub tab: Tab,
    pub caller: Caller,
    pub live_list: LiveListCopy,
    pub live: List<Arc<Instance>>,
    pub saved: List<SavedSession>,
    pub all_projects: bool,
    pub more_saved: bool,
    /// Whom a reply is being typed to. It stays theirs whatever the list does.
    pub reply: Option<(Arc<Instance>, Input)>,
    pub preview: Option<(InstanceId, Result<Text<'static>, String>)>,
    /// What the last action came to.
    pub notice: Option<Result<String, String>>,
    pub help: bool,
    pub regions: Regions,
    pub exit: Option<Exit>,
    /// Enter came before the rows that it is meant for.
    pub(super) enter_is_pending: bool,
    pub(super) tasks: Vec<Task>,
    dirs: SessionDirs,
    saved_limit: usize,
    /// The row whose preview was last asked for, and when.
    previewed: Option<(Arc<Instance>, Instant)>,
    matcher: Matcher,
}

impl Model {
    pub fn new(tab: Tab, caller: Caller, dirs: SessionDirs) -> Self {
        let mut model = Self {
            now: Timestamp::default(),
            tab,
            caller,
            live_list: LiveListCopy::default(),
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
            enter_is_pending: false,
            tasks: Vec::new(),
            dirs,
            saved_limit: SAVED_PAGE,
            previewed: None,
            matcher: Matcher::default(),
        };
        model.open(tab);
        model
    }

    pub fn apply(&mut self, message: Message) {
        match message {
            Message::Input(event) => self.handle(&event),
            Message::Snapshot(snapshot) => self.set_live_list(snapshot.into(), None),
            Message::Lost(cause) => self.set_live_list(LiveListCopy::default(), Some(cause)),
            Message::Changed(change) => {
                self.live_list.apply(change);
                self.filter_live();
            }
            Message::Preview(id, screen) => self.preview = Some((id, screen)),
            // More has been typed since, and its answer is on the way.
            Message::Saved(search, _) if search != self.saved.filter.value() => {}
            Message::Saved(_, page) => {
                self.more_saved = page.as_ref().is_ok_and(|page| page.more);
                self.saved.failure = page.as_ref().err().cloned();
                self.saved.loaded = true;
                self.saved.replace(page.map(|page| page.sessions).unwrap_or_default(), |a, b| a.path == b.path);
            }
            Message::Notice(notice) => self.notice = Some(notice),
            Message::Unsent(row, text, cause) => {
                self.reply.get_or_insert((row, text.into()));
                self.notice = Some(Err(cause));
            }
            Message::Exit(exit) => self.exit = Some(exit),
        }
        if std::mem::take(&mut self.enter_is_pending) {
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
        self.more_saved = false;
        self.saved.loaded = more;
        self.tasks.push(Task::Saved(ListSessions {
            shelf: self.dirs.clone(),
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
        let mut rows = self.live_list.sorted();
        if !text.trim().is_empty() {
            let mut buffer = Vec::new();
            let mut score = |row: Arc<Instance>| match matches_words(&row, text) {
                true => Some((u32::MAX, row)),
                false => Some((pattern.score(Utf32Str::new(&search_text(&row), &mut buffer), &mut self.matcher)?, row)),
            };
            let mut scored: Vec<_> = rows.into_iter().filter_map(&mut score).collect();
            scored.sort_by_key(|(score, _)| Reverse(*score));
            rows = scored.into_iter().map(|(_, row)| row).collect();
        }
        self.live.replace(rows, |a, b| a.id == b.id);
    }

    /// What has been asked for, and a preview if the one shown may be out of date.
    pub fn take_tasks(&mut self, now: Instant) -> Vec<Task> {
        if let Some((row, every)) = self.wanted_preview()
            && self.previewed.as_ref().is_none_or(|(was, at)| *was != row || now >= *at + every)
        {
            self.tasks.push(Task::Preview(row.id.clone()));
            self.previewed = Some((row, now));
        }
        std::mem::take(&mut self.tasks)
    }

    /// How long nothing on the screen changes by itself.
    pub fn time_until_redraw(&self) -> Duration {
        let on_screen = self.live.rows.iter().skip(self.live.scrolled).take(self.regions.rows.height.into());
        let ages = on_screen.filter_map(|row| Some(self.now.since(row.status_since?)));
        let tick = Duration::from_secs(if ages.min().is_some_and(|age| age.as_secs() < 60) { 1 } else { 20 });
        self.wanted_preview().map_or(tick, |(_, every)| every.min(tick))
    }

    /// The row to preview, and how often.
    fn wanted_preview(&self) -> Option<(Arc<Instance>, Duration)> {
        let is_shown = self.tab == Tab::Live && !self.regions.preview.is_empty();
        let row = self.live.current().filter(|row| is_shown && row.tmux.is_some())?;
        // A record changes a moment before its screen does.
        let has_just_changed = row.status_since.is_some_and(|since| self.now.since(since).as_secs() < 2);
        Some((
            row.clone(),
            if row.status == Status::Running || has_just_changed {
                BUSY_PREVIEW_INTERVAL
            } else {
                IDLE_PREVIEW_INTERVAL
            },
        ))
    }

    fn set_live_list(&mut self, live_list: LiveListCopy, failure: Option<String>) {
        self.live_list = live_list;
        self.live.failure = failure;
        self.live.loaded = true;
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

    /// Selects the row on that line of the screen. Returns whether it was selected already.
    pub fn click(&mut self, line: usize) -> bool {
        let clicked = self.scrolled + line;
        if clicked >= self.rows.len() {
            return false;
        }
        let was_selected = self.selected == clicked;
        self.selected = clicked;
        was_selected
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
