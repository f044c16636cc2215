//! What the keys and the mouse do on the Tasks tab.

use pictl_protocol::methods::actions::Performer;
use pictl_protocol::methods::instances::Jump;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::TasksTab;
use crate::answering::key_name;
use crate::dashboard::model::Effect;
use crate::screen::pager::{self, WHEEL_LINES};
use crate::terminal::control;
use crate::terminal::line_editing::{FILTER, edit};

impl TasksTab {
    /// A key or a paste.
    pub fn handle_key(&mut self, event: &Event) {
        if event.as_key_event().is_some_and(|key| self.handle_command_key(&key)) {
            return;
        }
        match edit(&mut self.list.filter, event, &FILTER) {
            Ok(true) => {
                self.list.start_over();
                self.arrange();
            }
            Ok(false) => {}
            Err(refusal) => self.effect = Some(Effect::Notice(Err(refusal.into()))),
        }
    }

    pub fn handle_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollUp if self.preview_area.contains(at) => self.pager.scroll(-WHEEL_LINES),
            MouseEventKind::ScrollDown if self.preview_area.contains(at) => self.pager.scroll(WHEEL_LINES),
            MouseEventKind::ScrollUp => self.list.move_by(-1),
            MouseEventKind::ScrollDown => self.list.move_by(1),
            MouseEventKind::Down(MouseButton::Left) if self.rows_area.contains(at) => {
                let was_selected = self.list.click(usize::from(at.y - self.rows_area.y));
                if was_selected {
                    self.take("enter");
                }
            }
            _ => {}
        }
    }

    /// False for a key that is the filter's.
    fn handle_command_key(&mut self, key: &KeyEvent) -> bool {
        let page = isize::from(self.rows_area.height.max(1).cast_signed());
        match (key.code, control(key)) {
            _ if let Some(lines) = pager::lines_for(key, self.preview_area.height, false) => self.pager.scroll(lines),
            (KeyCode::Up, _) | (_, Some('p')) => self.list.move_by(-1),
            (KeyCode::Down, _) | (_, Some('n')) => self.list.move_by(1),
            (KeyCode::PageUp, _) => self.list.move_by(-page),
            (KeyCode::PageDown, _) => self.list.move_by(page),
            (_, Some('d')) if self.shows_diff => self.shows_diff = false,
            _ => return key_name(key).is_some_and(|name| self.take(&name)),
        }
        true
    }

    /// Takes the selected task's offer for `key`, if it has one.
    fn take(&mut self, key: &str) -> bool {
        let Some(row) = self.list.current() else { return false };
        let Some(offer) = row.actions.iter().find(|offer| offer.key.as_deref() == Some(key)) else { return false };
        let jump = |agent: &_| Effect::Jump(Jump { target: ToString::to_string(agent), caller: self.caller.clone() });
        match (&offer.refusal, offer.by, offer.action.as_str()) {
            (Some(refusal), ..) => self.effect = Some(Effect::Notice(Err(refusal.clone()))),
            (_, Performer::FrontEnd, "jump") => self.effect = row.task.instances.first().map(jump),
            (_, Performer::FrontEnd, "diff") => self.shows_diff = true,
            (_, Performer::FrontEnd, _) => {}
            _ => self.effect = Some(Effect::Act(Box::new(offer.clone()), None)),
        }
        true
    }
}
