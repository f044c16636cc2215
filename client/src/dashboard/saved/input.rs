//! What the keys and the mouse do in the Saved tab.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{Effect, SavedTab};
use crate::screen::pager::WHEEL_LINES;
use crate::terminal::control;
use crate::terminal::line_editing::{FILTER, edit};

impl SavedTab {
    /// Takes a key or a paste.
    pub fn handle_key(&mut self, event: &Event) {
        if event.as_key_event().is_some_and(|key| self.handle_command_key(&key)) {
            return;
        }
        match edit(&mut self.list.filter, event, &FILTER) {
            Ok(true) => {
                // The old rows stay on the screen until the answer comes, but the selection does not.
                self.list.selected = usize::MAX;
                self.load(false);
            }
            Ok(false) => {}
            Err(refusal) => self.effect = Some(Effect::Notice(Err(refusal.into()))),
        }
    }

    pub fn handle_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollUp if self.preview_area.contains(at) => self.scroll_preview_back(WHEEL_LINES),
            MouseEventKind::ScrollDown if self.preview_area.contains(at) => self.scroll_preview_back(-WHEEL_LINES),
            MouseEventKind::ScrollUp => self.move_by(-1),
            MouseEventKind::ScrollDown => self.move_by(1),
            MouseEventKind::Down(MouseButton::Left) if self.rows_area.contains(at) => {
                let was_selected = self.list.click(usize::from(at.y - self.rows_area.y));
                if was_selected {
                    self.choose();
                }
            }
            _ => {}
        }
    }

    /// False for a key that is the search's.
    fn handle_command_key(&mut self, key: &KeyEvent) -> bool {
        let page = isize::from(self.rows_area.height.max(1).cast_signed());
        let has_shift = key.modifiers.contains(KeyModifiers::SHIFT);
        match (key.code, control(key)) {
            (KeyCode::Enter, _) => self.choose(),
            (KeyCode::Up, _) if has_shift => self.scroll_preview_back(1),
            (KeyCode::Down, _) if has_shift => self.scroll_preview_back(-1),
            (KeyCode::Up, _) | (_, Some('p')) => self.move_by(-1),
            (KeyCode::Down, _) | (_, Some('n')) => self.move_by(1),
            (KeyCode::PageUp, _) => self.move_by(-page),
            (KeyCode::PageDown, _) => self.move_by(page),
            (_, Some('g')) => {
                self.all_projects = !self.all_projects;
                self.load(false);
            }
            _ => return false,
        }
        true
    }

    fn scroll_preview_back(&mut self, lines: isize) {
        if let Some(preview) = &mut self.preview {
            preview.scroll_back(lines);
        }
    }

    fn move_by(&mut self, rows: isize) {
        self.list.move_by(rows);
        if self.has_more && self.list.selected + 1 == self.list.rows.len() {
            self.load(true);
        }
    }
}
