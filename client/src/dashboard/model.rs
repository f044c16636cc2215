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
use pictl_protocol::methods::sessions::{SavedSession, SessionDirs};
use pictl_protocol::status::Status;
use pictl_protocol::time::Timestamp;
use ratatui::crossterm::event::Event;
use ratatui::layout::Rect;
use ratatui::text::Text;
use tui_input::Input;

use super::list::List;
use super::saved::{self, SavedTab};
use super::tasks::Task;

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
    Saved(saved::Message),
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
    pub saved: SavedTab,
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
    /// The row whose preview was last asked for, and when.
    previewed: Option<(Arc<Instance>, Instant)>,
    matcher: Matcher,
}

impl Model {
    pub fn new(tab: Tab, caller: Caller, dirs: SessionDirs) -> Self {
        let mut model = Self {
            now: Timestamp::default(),
            tab,
            saved: SavedTab::new(dirs, caller.clone()),
            caller,
            live_list: LiveListCopy::default(),
            live: List::default(),
            reply: None,
            preview: None,
            notice: None,
            help: false,
            regions: Regions::default(),
            exit: None,
            enter_is_pending: false,
            tasks: Vec::new(),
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
            Message::Saved(message) => self.saved.apply(message),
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
        match self.saved.take_outcome() {
            Some(saved::Outcome::Jump(request)) => self.tasks.push(Task::Jump(request)),
            Some(saved::Outcome::Notice(notice)) => self.notice = Some(notice),
            Some(saved::Outcome::Exit(exit)) => self.exit = Some(exit),
            None => {}
        }
    }

    pub fn open(&mut self, tab: Tab) {
        self.tab = tab;
        if tab == Tab::Saved {
            self.saved.open();
        }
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
        self.tasks.extend(self.saved.take_tasks().into_iter().map(Task::Saved));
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
