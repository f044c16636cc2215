//! What the two tabs share: which of them is open, and the keys that belong to neither. It does no I/O.

use std::time::Instant;

use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::sessions::{SavedSession, SessionDirs};
use pictl_protocol::time::Timestamp;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::live::{self, Form, LiveTab};
use super::saved::{self, SavedTab};
use crate::terminal::control;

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
    Live(live::Message),
    Saved(saved::Message),
    /// A signal has come, or the terminal has gone.
    Quit,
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
    pub shows_help: bool,
    /// Where the tabs' titles were last drawn, for the mouse.
    pub tab_areas: [Rect; 2],
    pub exit: Option<Exit>,
}

impl Model {
    pub fn new(form: Form, tab: Tab, caller: Caller, dirs: SessionDirs) -> Self {
        let mut model = Self {
            now: Timestamp::default(),
            tab,
            live: LiveTab::new(form, caller.clone(), Instant::now()),
            saved: SavedTab::new(dirs, caller),
            shows_help: false,
            tab_areas: [Rect::ZERO; 2],
            exit: None,
        };
        model.open(tab);
        model
    }

    pub fn apply(&mut self, message: Message) {
        match message {
            Message::Input(event) => self.handle(&event),
            Message::Live(message) => self.live.apply(message),
            Message::Saved(message) => self.saved.apply(message),
            Message::Quit => self.exit = Some(Exit::Quit),
        }
        match self.saved.effect.take() {
            Some(saved::Effect::Jump(request)) => self.live.tasks.push(live::Task::Jump(request, Form::Dashboard)),
            Some(saved::Effect::Notice(notice)) => self.live.notice = Some(notice),
            Some(saved::Effect::Exit(exit)) => self.exit = Some(exit),
            None => {}
        }
        self.exit = self.exit.take().or_else(|| self.live.exit.take());
    }

    fn open(&mut self, tab: Tab) {
        self.tab = tab;
        if tab == Tab::Saved {
            self.live.hide();
            self.saved.open();
        }
    }

    fn handle(&mut self, event: &Event) {
        match event {
            Event::Key(key) if control(key) == Some('c') => self.exit = Some(Exit::Quit),
            Event::Key(_) if self.shows_help => self.shows_help = false,
            Event::Key(key) if self.handle_shared_key(key) => {}
            Event::Key(_) | Event::Paste(_) if self.tab == Tab::Live => self.live.handle_key(event),
            Event::Key(_) | Event::Paste(_) => {
                self.live.notice = None;
                self.saved.handle_key(event);
            }
            Event::Mouse(mouse) => self.handle_mouse(*mouse),
            _ => {}
        }
    }

    /// False for a key that is the open tab's.
    fn handle_shared_key(&mut self, key: &KeyEvent) -> bool {
        let is_dashboard = self.live.form == Form::Dashboard;
        let is_unfiltered = match self.tab {
            Tab::Live if self.live.is_typing() => return false,
            Tab::Live => self.live.is_unfiltered(),
            Tab::Saved => self.saved.is_unfiltered(),
        };
        match key.code {
            KeyCode::Esc if is_dashboard => self.exit = Some(Exit::Quit),
            KeyCode::Tab | KeyCode::BackTab if is_dashboard => {
                self.open(if self.tab == Tab::Live { Tab::Saved } else { Tab::Live });
            }
            KeyCode::Char('?') if is_unfiltered => self.shows_help = true,
            KeyCode::F(1) => self.shows_help = true,
            _ => return false,
        }
        true
    }

    fn handle_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let mut tabs = [Tab::Live, Tab::Saved].into_iter().zip(self.tab_areas);
        let tab_under_pointer = tabs.find(|(_, area)| area.contains(at)).map(|(tab, _)| tab);
        match (mouse.kind, tab_under_pointer) {
            (MouseEventKind::Down(MouseButton::Left), _) if self.shows_help => self.shows_help = false,
            (MouseEventKind::Down(MouseButton::Left), Some(tab)) if !self.live.is_typing() => self.open(tab),
            _ if self.tab == Tab::Saved => self.saved.handle_mouse(mouse),
            _ => self.live.handle_mouse(mouse),
        }
    }
}
