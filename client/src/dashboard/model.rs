//! What the tabs share: which of them is open, the action under way, and the menu. It does no I/O.

use std::time::{Duration, Instant};

use pictl_protocol::config::Config;
use pictl_protocol::config::keys::ListCommand;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::actions::{Ask, Offer, Step};
use pictl_protocol::methods::dashboard::LeftBehind;
use pictl_protocol::methods::instances::{Caller, Jump};
use pictl_protocol::methods::sessions::{SavedSession, SessionDirs};
use pictl_protocol::methods::views::{HistoryView, Marked};
use pictl_protocol::time::Timestamp;
use pictl_view::actions::{MEMBERS, unseen_failure};
use pictl_view::keys::{self, Keymap};
use pictl_view::notification::UNSEEN_FAILURE;
use ratatui::crossterm::event::Event;
use ratatui::layout::Rect;

use super::history::HistoryTab;
use super::live::{self, Form, LiveTab};
use super::saved::{self, SavedTab};
use super::tasks::{self, TasksTab};
use crate::screen::acting::{Acting, Attempt};
use crate::screen::menu::Menu;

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
    /// Opens the review of the row or the task that has this id.
    Review(String),
    Notice(Result<String, String>),
    Exit(Exit),
}

impl Effect {
    /// Begins the action, or says why it does not work.
    pub fn of(offer: Offer, id: Option<InstanceId>) -> Self {
        offer.refusal.clone().map_or_else(|| Self::Act(Box::new(offer), id), |refusal| Self::Notice(Err(refusal)))
    }
}

/// Whatever the model has to react to.
pub enum Message {
    Input(Event),
    Live(live::Message),
    Saved(saved::Message),
    Tasks(tasks::Message),
    History(Result<HistoryView, String>),
    Acted(Box<Attempt>, Result<Step, String>),
    /// The fields of a form, with their choices.
    Choices(Vec<Ask>),
    LeftBehind(LeftBehind),
    /// A signal has come, or the terminal has gone.
    Quit,
}

impl Message {
    /// Why something that the user asked for was not done.
    pub fn failure(&self) -> Option<String> {
        match self {
            Self::Acted(attempt, Err(cause)) => Some(attempt.failure(cause)),
            Self::Acted(attempt, step) => unseen_failure(&attempt.request, step).map(|cause| attempt.failure(&cause)),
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
    pub keymap: Keymap<ListCommand>,
    pub menu: Option<Menu<ListCommand>>,
    /// What an earlier dashboard began has failed just now.
    pub wants_left_behind: bool,
    /// The target of a review that is to have the terminal.
    pub wanted_review: Option<String>,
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
            keymap: keys::list::keymap(&Config::default()),
            menu: None,
            wants_left_behind: false,
            wanted_review: None,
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
                if attempt.request.answers.contains_key(MEMBERS)
                    && matches!(step, Ok(Step::Done { message: Some(_), .. }))
                {
                    self.unmark();
                }
                self.live.notice = self.acting.follow(attempt, step, self.live.is_answering(), self.live.now);
            }
            Message::Choices(asks) => self.acting.show_choices(asks),
            Message::LeftBehind(left) => self.inherit(left),
            Message::Quit => self.exit = Some(Exit::Quit),
        }
        for effect in
            [self.live.effect.take(), self.saved.effect.take(), self.tasks.effect.take()].into_iter().flatten()
        {
            self.carry_out(effect);
        }
        self.live.typed.drain(..).for_each(|text| self.acting.drafts.remember(&text));
        // An action takes its turn among the other jobs of its row.
        self.live.jobs.extend(self.acting.calls.drain(..).map(Box::new).map(live::Job::Act));
    }

    pub fn inherit(&mut self, LeftBehind { drafts, failures }: LeftBehind) {
        self.acting.drafts.inherited = drafts;
        if !failures.is_empty() {
            let told = format!("After you had left the dashboard:\n{}", failures.join("\n"));
            self.live.notice = self.acting.tell_failure(&told, self.live.now);
        }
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
        let outdates_tasks = match &message {
            live::Message::Snapshot(_) => true,
            live::Message::Changed(change) => pictl_view::tasks::list::is_outdated(&self.live.live_list, change),
            _ => return self.live.apply(message),
        };
        self.live.apply(message);
        let has_failure = self.live.live_list.problems.iter().any(|problem| problem.message == UNSEEN_FAILURE);
        self.wants_left_behind = has_failure && self.live.is_attended();
        self.history.outdate();
        if outdates_tasks {
            self.tasks.outdate();
        }
    }

    pub(super) fn open(&mut self, tab: Tab) {
        self.tab = tab;
        self.live.hide();
        match tab {
            Tab::Live => {}
            Tab::Saved => self.saved.open(),
            Tab::Tasks => self.tasks.outdate(),
            Tab::History => self.history.outdate(),
        }
    }

    pub(super) fn is_full_screen(&self) -> bool {
        match self.tab {
            Tab::Live => self.live.is_full_screen,
            Tab::Tasks => self.tasks.is_full_screen,
            Tab::Saved | Tab::History => false,
        }
    }

    /// The open tab's.
    pub(super) fn marked(&self) -> Vec<Marked> {
        match self.tab {
            Tab::Live => self.live.marked(),
            Tab::Tasks => self.tasks.marked(),
            Tab::Saved | Tab::History => Vec::new(),
        }
    }

    pub(super) fn unmark(&mut self) {
        self.live.list.marked.clear();
        self.tasks.list.marked.clear();
    }

    pub(super) fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Jump(request) => self.live.jobs.push(live::Job::Jump(request, Form::Dashboard)),
            Effect::Act(offer, id) => self.acting.begin(*offer, id, &mut self.live.notice),
            Effect::Review(target) => self.wanted_review = Some(target),
            Effect::Notice(notice) => self.live.notice = Some(notice),
            Effect::Exit(exit) => self.exit = Some(exit),
        }
    }
}
