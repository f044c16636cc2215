//! What the tabs share: which of them is open, the action under way, and the keys of no tab. It does no I/O.

use std::time::{Duration, Instant};

use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::actions::{Offer, Step};
use pictl_protocol::methods::instances::{Caller, Jump};
use pictl_protocol::methods::sessions::{SavedSession, SessionDirs};
use pictl_protocol::methods::views::HistoryView;
use pictl_protocol::time::Timestamp;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::history::HistoryTab;
use super::live::{self, Form, LiveTab};
use super::saved::{self, SavedTab};
use super::tasks::{self, TasksTab};
use crate::screen::acting::{Acting, Attempt};
use crate::screen::pager::WHEEL_LINES;
use crate::terminal::control;

/// In the order in which the Tab key reaches them.
pub const TABS: [Tab; 4] = [Tab::Live, Tab::Saved, Tab::Tasks, Tab::History];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Live,
    Saved,
    Tasks,
    History,
}

/// What happens once the dashboard has closed.
pub enum Exit {
    Quit,
    Attach(Vec<String>),
    Resume(Box<SavedSession>),
}

/// What a tab needs of the dashboard around it.
pub enum Effect {
    Jump(Jump),
    /// Begins an action, with the row that it is for.
    Act(Box<Offer>, Option<InstanceId>),
    Notice(Result<String, String>),
    Exit(Exit),
}

/// Whatever the model has to react to.
pub enum Message {
    Input(Event),
    Live(live::Message),
    Saved(saved::Message),
    Tasks(tasks::Message),
    History(Result<HistoryView, String>),
    Acted(Box<Attempt>, Result<Step, String>),
    /// A signal has come, or the terminal has gone.
    Quit,
}

impl Message {
    /// Why something that the user asked for was not done.
    pub fn failure(&self) -> Option<String> {
        match self {
            Self::Acted(attempt, Err(cause)) => Some(attempt.failure(cause)),
            Self::Acted(attempt, Ok(Step::Ask(_))) => Some(attempt.unasked()),
            Self::Live(live::Message::Refused(cause) | live::Message::Notice(Err(cause))) => Some(cause.clone()),
            _ => None,
        }
    }
}

impl From<Option<Event>> for Message {
    fn from(event: Option<Event>) -> Self {
        event.map_or(Self::Quit, Self::Input)
    }
}

pub struct Model {
    /// The time that ages are counted to.
    pub now: Timestamp,
    pub tab: Tab,
    pub live: LiveTab,
    pub saved: SavedTab,
    pub tasks: TasksTab,
    pub history: HistoryTab,
    pub acting: Acting,
    pub shows_help: bool,
    /// Where the tabs' titles were last drawn, for the mouse.
    pub tab_areas: [Rect; TABS.len()],
    pub exit: Option<Exit>,
    /// The failures since the last key. They are printed at the exit, since a jump may close the dashboard before they are read.
    pub failures: Vec<String>,
}

impl Model {
    pub fn new(form: Form, tab: Tab, caller: Caller, dirs: SessionDirs) -> Self {
        let mut model = Self {
            now: Timestamp::default(),
            tab,
            live: LiveTab::new(form, caller.clone(), Instant::now()),
            tasks: TasksTab::new(caller.clone()),
            saved: SavedTab::new(dirs, caller),
            history: HistoryTab::default(),
            acting: Acting::default(),
            shows_help: false,
            tab_areas: Default::default(),
            exit: None,
            failures: Vec::new(),
        };
        model.open(tab);
        model
    }

    pub fn apply(&mut self, message: Message) {
        self.failures.extend(message.failure());
        match message {
            Message::Input(event) => self.handle(&event),
            Message::Live(message) => self.apply_live(message),
            Message::Saved(message) => self.saved.apply(message),
            Message::Tasks(message) => self.tasks.apply(message),
            Message::History(content) => self.history.apply(content),
            Message::Acted(attempt, step) => {
                if !matches!(step, Ok(Step::Ask(_))) {
                    self.tasks.outdate();
                    self.history.outdate();
                }
                self.live.notice = self.acting.follow(attempt, step, self.live.is_answering(), self.live.now);
            }
            Message::Quit => self.exit = Some(Exit::Quit),
        }
        for effect in
            [self.live.effect.take(), self.saved.effect.take(), self.tasks.effect.take()].into_iter().flatten()
        {
            match effect {
                Effect::Jump(request) => self.live.jobs.push(live::Job::Jump(request, Form::Dashboard)),
                Effect::Act(offer, id) => self.acting.begin(*offer, id, &mut self.live.notice),
                Effect::Notice(notice) => self.live.notice = Some(notice),
                Effect::Exit(exit) => self.exit = Some(exit),
            }
        }
        // An action takes its turn among the other jobs of its row.
        self.live.jobs.extend(self.acting.calls.drain(..).map(Box::new).map(live::Job::Act));
    }

    /// How long nothing on the screen changes by itself.
    pub fn time_until_redraw(&self) -> Duration {
        match self.tab {
            Tab::Live | Tab::Saved => self.live.time_until_redraw(self.now),
            Tab::Tasks => tasks::REFRESH,
            Tab::History => self.history.refresh_interval(),
        }
    }

    /// A report waits while a question is being answered, because it would hide that.
    pub fn shows_page(&self) -> bool {
        self.acting.has_page() && !self.live.is_answering()
    }

    fn apply_live(&mut self, message: live::Message) {
        if !matches!(message, live::Message::Snapshot(_) | live::Message::Changed(_)) {
            return self.live.apply(message);
        }
        let before = self.live.live_list.sorted();
        self.live.apply(message);
        self.history.outdate();
        if pictl_view::tasks::list::is_outdated(&before, &self.live.live_list.sorted()) {
            self.tasks.outdate();
        }
    }

    fn open(&mut self, tab: Tab) {
        self.tab = tab;
        self.live.hide();
        match tab {
            Tab::Live => {}
            Tab::Saved => self.saved.open(),
            Tab::Tasks => self.tasks.outdate(),
            Tab::History => self.history.outdate(),
        }
    }

    fn handle(&mut self, event: &Event) {
        let now = self.live.now;
        self.tasks.attend(now);
        self.failures.clear();
        match event {
            Event::Key(key) if control(key) == Some('c') => self.exit = Some(Exit::Quit),
            Event::Key(_) if self.shows_help => self.shows_help = false,
            Event::Key(_) | Event::Paste(_)
                if !self.live.is_answering() && self.acting.handle_key(event, now, &mut self.live.notice) => {}
            Event::Key(key) if self.handle_shared_key(key) => {}
            Event::Key(_) | Event::Paste(_) => self.pass_key(event),
            Event::Mouse(mouse) => self.handle_mouse(*mouse),
            _ => {}
        }
    }

    fn pass_key(&mut self, event: &Event) {
        if self.tab != Tab::Live {
            self.live.notice = None;
        }
        match self.tab {
            Tab::Live => self.live.handle_key(event),
            Tab::Saved => self.saved.handle_key(event),
            Tab::Tasks => self.tasks.handle_key(event),
            Tab::History => self.history.handle_key(event),
        }
    }

    /// False for a key that is the open tab's.
    fn handle_shared_key(&mut self, key: &KeyEvent) -> bool {
        let is_dashboard = self.live.form == Form::Dashboard;
        let is_unfiltered = match self.tab {
            Tab::Live if self.live.is_typing() => return false,
            Tab::Live => self.live.is_unfiltered(),
            Tab::Saved => self.saved.is_unfiltered(),
            Tab::Tasks => self.tasks.is_unfiltered(),
            Tab::History => true,
        };
        let after = |steps: usize| TABS[(self.tab as usize + steps) % TABS.len()];
        match key.code {
            KeyCode::Esc if is_dashboard => self.exit = Some(Exit::Quit),
            KeyCode::Tab if is_dashboard => self.open(after(1)),
            KeyCode::BackTab if is_dashboard => self.open(after(TABS.len() - 1)),
            KeyCode::Char('?') if is_unfiltered => self.shows_help = true,
            KeyCode::F(1) => self.shows_help = true,
            _ => return false,
        }
        true
    }

    fn handle_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let mut tabs = TABS.into_iter().zip(self.tab_areas);
        let tab_under_pointer = tabs.find(|(_, area)| area.contains(at)).map(|(tab, _)| tab);
        match (mouse.kind, tab_under_pointer) {
            (MouseEventKind::Down(MouseButton::Left), _) if self.shows_help => self.shows_help = false,
            (MouseEventKind::ScrollUp, _) if self.shows_page() => self.acting.scroll(-WHEEL_LINES),
            (MouseEventKind::ScrollDown, _) if self.shows_page() => self.acting.scroll(WHEEL_LINES),
            _ if self.acting.has_keys() => {}
            (MouseEventKind::Down(MouseButton::Left), Some(tab)) if !self.live.is_typing() => self.open(tab),
            _ => match self.tab {
                Tab::Live => self.live.handle_mouse(mouse),
                Tab::Saved => self.saved.handle_mouse(mouse),
                Tab::Tasks => self.tasks.handle_mouse(mouse),
                Tab::History => self.history.handle_mouse(mouse),
            },
        }
    }
}
