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
                if self.handle_shared_key(key) {
                    return;
                }
                if self.tab == Tab::Saved {
                    self.saved.handle_key(event);
                } else if !self.handle_live_key(key) {
                    self.type_filter(event);
                }
            }
            Event::Paste(_) if self.tab == Tab::Saved => self.saved.handle_key(event),
            Event::Paste(_) => self.type_filter(event),
            Event::Mouse(mouse) if self.reply.is_none() => self.handle_mouse(*mouse),
            _ => {}
        }
    }

    pub(super) fn choose(&mut self) {
        if !self.live.loaded {
            self.enter_is_pending = true;
        } else if let Some(row) = self.live.current() {
            self.tasks.push(Task::Jump(Jump { target: row.id.to_string(), caller: self.caller.clone() }));
        }
    }

    /// False for a key that is the open tab's.
    fn handle_shared_key(&mut self, key: &KeyEvent) -> bool {
        let is_unfiltered = match self.tab {
            Tab::Live => self.live.filter.value().is_empty(),
            Tab::Saved => self.saved.is_unfiltered(),
        };
        match key.code {
            KeyCode::Esc => self.exit = Some(Exit::Quit),
            KeyCode::Tab | KeyCode::BackTab => self.open(if self.tab == Tab::Live { Tab::Saved } else { Tab::Live }),
            KeyCode::Char('?') if is_unfiltered => self.help = true,
            KeyCode::F(1) => self.help = true,
            _ => return false,
        }
        true
    }

    /// False for a key that is the filter's.
    fn handle_live_key(&mut self, key: &KeyEvent) -> bool {
        let page = isize::from(self.regions.rows.height.max(1).cast_signed());
        match (key.code, control(key), self.live.current().cloned()) {
            (KeyCode::Enter, ..) => self.choose(),
            (KeyCode::Up, ..) | (_, Some('p'), _) => self.live.move_by(-1),
            (KeyCode::Down, ..) | (_, Some('n'), _) => self.live.move_by(1),
            (KeyCode::PageUp, ..) => self.live.move_by(-page),
            (KeyCode::PageDown, ..) => self.live.move_by(page),
            (_, Some('r'), Some(row)) => self.reply = Some((row, Input::default())),
            (_, Some('x'), Some(row)) => self.tasks.push(Task::Interrupt(row.id.clone())),
            (_, Some('t'), Some(row)) => self.tasks.push(Task::Mark(row.id.clone(), !row.unread)),
            _ => return false,
        }
        true
    }

    fn type_filter(&mut self, event: &Event) {
        if edit(&mut self.live.filter, event) {
            self.live.start_over();
            self.filter_live();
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
        let mut tabs = [Tab::Live, Tab::Saved].into_iter().zip(self.regions.tabs);
        let tab_under_pointer = tabs.find(|(_, area)| area.contains(at)).map(|(tab, _)| tab);
        match (mouse.kind, tab_under_pointer) {
            (MouseEventKind::Down(MouseButton::Left), _) if self.help => self.help = false,
            (MouseEventKind::Down(MouseButton::Left), Some(tab)) => self.open(tab),
            _ if self.tab == Tab::Saved => self.saved.handle_mouse(mouse),
            (MouseEventKind::ScrollUp, _) => self.live.move_by(-1),
            (MouseEventKind::ScrollDown, _) => self.live.move_by(1),
            (MouseEventKind::Down(MouseButton::Left), _) if self.regions.rows.contains(at) => {
                let was_selected = self.live.click(usize::from(at.y - self.regions.rows.y));
                if was_selected {
                    self.choose();
                }
            }
            _ => {}
        }
    }
}
