//! What the keys and the mouse do in the Saved tab.

use pictl_protocol::config::keys::ListCommand::{self, *};
use ratatui::crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{Effect, SavedTab};
use crate::screen::pager::WHEEL_LINES;
use crate::terminal::line_editing::edit;

impl SavedTab {
    pub fn type_filter(&mut self, event: &Event) {
        match edit(&mut self.list.filter, event) {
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

    pub fn give(&mut self, command: ListCommand) {
        let page = isize::from(self.rows_area.height.max(1).cast_signed());
        match command {
            Open => self.choose(),
            ScrollUp => self.scroll_preview_back(1),
            ScrollDown => self.scroll_preview_back(-1),
            Up => self.move_by(-1),
            Down => self.move_by(1),
            PageUp => self.move_by(-page),
            PageDown => self.move_by(page),
            Group => {
                self.all_projects = !self.all_projects;
                self.load(false);
            }
            _ => {}
        }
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
