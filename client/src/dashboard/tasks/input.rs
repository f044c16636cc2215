//! What the keys and the mouse do on the Tasks tab.

use pictl_protocol::config::keys::ListCommand::{self, *};
use pictl_protocol::methods::actions::{Offer, Performer};
use pictl_protocol::methods::instances::Jump;
use pictl_protocol::methods::views::{Marked, TaskRowView};
use pictl_protocol::task::Task;
use pictl_view::actions;
use ratatui::crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::TasksTab;
use crate::dashboard::model::Effect;
use crate::screen::pager::{self, WHEEL_LINES};
use crate::terminal::line_editing::edit;

impl TasksTab {
    pub fn type_filter(&mut self, event: &Event) {
        match edit(&mut self.list.filter, event) {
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
                    self.take(Open);
                }
            }
            _ => {}
        }
    }

    pub fn give(&mut self, command: ListCommand) {
        let page = isize::from(self.rows_area.height.max(1).cast_signed());
        let id = |row: &TaskRowView| row.task.work.id.to_string();
        match command {
            _ if let Some(lines) = pager::lines_of(command, self.preview_area.height, self.is_full_screen) => {
                self.pager.scroll(lines);
            }
            Up => self.list.move_by(-1),
            Down => self.list.move_by(1),
            PageUp => self.list.move_by(-page),
            PageDown => self.list.move_by(page),
            Mark => self.list.mark(id),
            MarkAll => self.list.mark_all(id),
            FullScreen => self.is_full_screen ^= true,
            AnswerStart => {
                self.pager.wanted_line = self.content().map(|content| pager::answer_line(content, self.width))
            }
            _ => self.take(command),
        }
    }

    pub fn offers(&self) -> Vec<Offer> {
        self.list.current().map_or_else(|| actions::offers(None), |row| row.actions.clone())
    }

    pub fn marked(&self) -> Vec<Marked> {
        let marked = self.all.tasks.iter().filter(|task| self.list.marked.contains(task.work.id.as_str()));
        marked
            .map(|task: &Task| Marked { name: task.work.name.clone(), id: None, actions: actions::task_offers(task) })
            .collect()
    }

    fn take(&mut self, command: ListCommand) {
        let Some(offer) = self.offers().into_iter().find(|offer| offer.command == Some(command)) else { return };
        let task = self.list.current().map(|row| &row.task);
        let jump = |agent: &_| Effect::Jump(Jump { target: ToString::to_string(agent), caller: self.caller.clone() });
        self.effect = match (offer.by, command) {
            (Performer::FrontEnd, Open) => task.and_then(|task| task.instances.first()).map(jump),
            (Performer::FrontEnd, Review) => task.map(|task| Effect::Review(task.work.id.to_string())),
            _ => Some(Effect::of(offer, None)),
        };
    }
}
