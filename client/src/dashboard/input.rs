//! What the keys and the mouse do.

use pictl_protocol::methods::instances::Jump;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::Input;

use super::model::{Exit, Model, Tab};
use super::tasks::Task;
use crate::terminal::{control, edit};

pub const HELP: [(&str, &str); 10] = [
    ("type", "filter the live Pis, or search the saved sessions"),
    ("↑ ↓ ^P ^N", "move; so do PgUp, PgDn, the wheel and a click"),
    ("enter", "jump or resume; so does a click on the selected row"),
    ("tab", "switch between live Pis and saved sessions"),
    ("^R", "reply; enter sends it, esc drops it"),
    ("^X", "interrupt"),
    ("^T", "mark as read or unread"),
    ("^G", "saved sessions of this folder, or of all"),
    ("?", "this help"),
    ("esc ^C", "close"),
];

impl Model {
    pub(super) fn handle(&mut self, event: &Event) {
        match event {
            Event::Key(key) if control(key) == Some('c') => self.exit = Some(Exit::Quit),
            Event::Key(_) if self.help => self.help = false,
            Event::Key(_) | Event::Paste(_) if self.reply.is_some() => self.type_reply(event),
            Event::Key(key) => {
                self.notice = None;
                if !self.handle_command_key(key) {
                    self.type_filter(event);
                }
            }
            Event::Paste(_) => self.type_filter(event),
            Event::Mouse(mouse) if self.reply.is_none() => self.handle_mouse(*mouse),
            _ => {}
        }
    }

    pub(super) fn choose(&mut self) {
        match self.tab {
            Tab::Live if self.live.loaded => self.choose_live(),
            Tab::Saved if self.saved.loaded => self.choose_saved(),
            _ => self.enter_is_pending = true,
        }
    }

    fn choose_live(&mut self) {
        if let Some(row) = self.live.current() {
            self.jump_to(row.id.to_string());
        }
    }

    fn choose_saved(&mut self) {
        let Some(session) = self.saved.current() else { return };
        match (&session.held_by, session.flaw) {
            (Some(holder), _) => self.jump_to(holder.to_string()),
            (None, Some(damage)) => self.notice = Some(Err(format!("it cannot be resumed: {damage}"))),
            (None, None) => self.exit = Some(Exit::Resume(Box::new(session.clone()))),
        }
    }

    fn jump_to(&mut self, target: String) {
        self.tasks.push(Task::Jump(Jump { target, caller: self.caller.clone() }));
    }

    /// False for a key that is the filter's.
    fn handle_command_key(&mut self, key: &KeyEvent) -> bool {
        let page = isize::from(self.regions.rows.height.max(1).cast_signed());
        let row = self.live.current().filter(|_| self.tab == Tab::Live).cloned();
        let is_unfiltered = self.filter().value().is_empty();
        match (key.code, control(key), row) {
            (KeyCode::Esc, ..) => self.exit = Some(Exit::Quit),
            (KeyCode::Enter, ..) => self.choose(),
            (KeyCode::Tab | KeyCode::BackTab, ..) => {
                self.open(if self.tab == Tab::Live { Tab::Saved } else { Tab::Live })
            }
            (KeyCode::Up, ..) | (_, Some('p'), _) => self.move_by(-1),
            (KeyCode::Down, ..) | (_, Some('n'), _) => self.move_by(1),
            (KeyCode::PageUp, ..) => self.move_by(-page),
            (KeyCode::PageDown, ..) => self.move_by(page),
            (KeyCode::Char('?'), ..) if is_unfiltered => self.help = true,
            (KeyCode::F(1), ..) => self.help = true,
            (_, Some('r'), Some(row)) => self.reply = Some((row, Input::default())),
            (_, Some('x'), Some(row)) => self.tasks.push(Task::Interrupt(row.id.clone())),
            (_, Some('t'), Some(row)) => self.tasks.push(Task::Mark(row.id.clone(), !row.unread)),
            (_, Some('g'), _) if self.tab == Tab::Saved => {
                self.all_projects = !self.all_projects;
                self.load_saved(false);
            }
            _ => return false,
        }
        true
    }

    fn type_filter(&mut self, event: &Event) {
        if !edit(self.filter(), event) {
            return;
        }
        if self.tab == Tab::Live {
            self.live.start_over();
            self.filter_live();
        } else {
            // The old rows stay on the screen until the answer comes, but the selection does not.
            self.saved.selected = usize::MAX;
            self.load_saved(false);
        }
    }

    fn type_reply(&mut self, event: &Event) {
        let Some((row, mut text)) = self.reply.take() else { return };
        match event.as_key_event().map(|key| key.code) {
            Some(KeyCode::Esc) => {}
            Some(KeyCode::Enter) if text.value().trim().is_empty() => {}
            Some(KeyCode::Enter) => self.tasks.push(Task::Send(row, text.value().into())),
            _ => {
                edit(&mut text, event);
                self.reply = Some((row, text));
            }
        }
    }

    fn handle_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollUp => self.move_by(-1),
            MouseEventKind::ScrollDown => self.move_by(1),
            MouseEventKind::Down(MouseButton::Left) if self.help => self.help = false,
            MouseEventKind::Down(MouseButton::Left) if self.regions.rows.contains(at) => {
                let line = usize::from(at.y - self.regions.rows.y);
                let was_selected = match self.tab {
                    Tab::Live => self.live.click(line),
                    Tab::Saved => self.saved.click(line),
                };
                if was_selected {
                    self.choose();
                }
            }
            MouseEventKind::Down(MouseButton::Left) => {
                let mut tabs = [Tab::Live, Tab::Saved].into_iter().zip(self.regions.tabs);
                if let Some((tab, _)) = tabs.find(|(_, area)| area.contains(at)) {
                    self.open(tab);
                }
            }
            _ => {}
        }
    }

    fn move_by(&mut self, rows: isize) {
        match self.tab {
            Tab::Live => self.live.move_by(rows),
            Tab::Saved => self.saved.move_by(rows),
        }
        if self.tab == Tab::Saved && self.more_saved && self.saved.selected + 1 == self.saved.rows.len() {
            self.load_saved(true);
        }
    }

    pub(super) fn filter(&mut self) -> &mut Input {
        match self.tab {
            Tab::Live => &mut self.live.filter,
            Tab::Saved => &mut self.saved.filter,
        }
    }
}
