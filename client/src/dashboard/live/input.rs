//! What the keys and the mouse do on the Live tab.

use std::sync::Arc;

use pictl_protocol::config::keys::ListCommand::{self, *};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::actions::{Offer, Performer};
use pictl_protocol::methods::instances::Jump;
use pictl_protocol::methods::views::Marked;
use pictl_view::list::cells;
use pictl_view::{actions, list};
use ratatui::crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::Input;

use super::{Job, LiveTab};
use crate::answering::KeyGuard;
use crate::dashboard::model::Effect;
use crate::screen::pager::{self, WHEEL_LINES};
use crate::terminal::line_editing::edit;

impl LiveTab {
    pub fn give(&mut self, command: ListCommand) {
        let page = isize::from(self.rows_area.height.max(1).cast_signed());
        let id = |row: &Arc<Instance>| row.id.to_string();
        match command {
            _ if let Some(lines) = pager::lines_of(command, self.preview_area.height, self.is_full_screen) => {
                self.scroll(lines);
            }
            Open => self.jump(),
            Up => self.move_by(-1),
            Down => self.move_by(1),
            PageUp => self.move_by(-page),
            PageDown => self.move_by(page),
            Mark => self.list.mark(id),
            MarkAll => self.list.mark_all(id),
            FullScreen => self.is_full_screen ^= true,
            AnswerStart => self.preview.iter_mut().for_each(|preview| preview.go_to_answer(self.preview_area.width)),
            NextInNeed => match self.next_row(list::needs_you) {
                Some(index) => self.select(index),
                None => self.notice = Some(Ok("none of these needs you".into())),
            },
            Group => {
                self.arrangement.grouped ^= true;
                self.arrange();
            }
            Sort => {
                self.arrangement.order.clear();
                self.arrange();
            }
            _ => self.take(command),
        }
    }

    pub fn handle_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let is_over_preview = self.preview_area.contains(at);
        match mouse.kind {
            MouseEventKind::ScrollUp if is_over_preview => self.scroll(-WHEEL_LINES),
            MouseEventKind::ScrollDown if is_over_preview => self.scroll(WHEEL_LINES),
            _ if self.is_answering() => {}
            MouseEventKind::ScrollUp => self.move_by(-1),
            MouseEventKind::ScrollDown => self.move_by(1),
            MouseEventKind::Down(MouseButton::Left) if self.rows_area.contains(at) => {
                match self.rows_by_line.get(usize::from(at.y - self.rows_area.y)) {
                    Some(&Some(index)) if index == self.list.selected => self.jump(),
                    Some(&Some(index)) => self.select(index),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    pub(super) fn jump(&mut self) {
        if !self.list.loaded {
            self.enter_is_pending = true;
        } else if let Some(row) = self.list.current() {
            let request = Jump { target: row.id.to_string(), caller: self.caller.clone() };
            self.jobs.push(Job::Jump(request, self.form));
        }
    }

    pub fn offers(&self) -> Vec<Offer> {
        actions::offers(self.list.current().map(AsRef::as_ref))
    }

    pub fn marked(&self) -> Vec<Marked> {
        let rows = self.arrangement.order.iter().filter(|id| self.list.marked.contains(id.as_str()));
        let marked = |row: &Arc<Instance>| Marked {
            name: cells::name(row),
            id: Some(row.id.clone()),
            actions: actions::offers(Some(row)),
        };
        rows.filter_map(|id| self.live_list.instances.get(id)).map(marked).collect()
    }

    fn take(&mut self, command: ListCommand) {
        let Some(offer) = self.offers().into_iter().find(|offer| offer.command == Some(command)) else { return };
        let id = self.list.current().map(|row| row.id.clone());
        if offer.is_guarded && self.guard.is_up(self.now) {
            // What follows such a key is an answer, and must not go to the filter.
            self.guard.ignores_typing = command == Reply || !offer.asking.asks.is_empty();
            self.notice = Some(Err("its question has just changed; look, and press that again".into()));
            return;
        }
        match (offer.by, command) {
            (Performer::FrontEnd, Reply) if offer.refusal.is_none() => self.begin_answer(),
            (Performer::FrontEnd, Review) if offer.refusal.is_none() => {
                self.effect = id.map(|id| Effect::Review(id.to_string()));
            }
            _ => {
                self.keep_unread_after(command);
                self.effect = Some(Effect::of(offer, id));
            }
        }
    }

    /// The preview would otherwise read the row that has just been marked.
    pub fn keep_unread_after(&mut self, command: ListCommand) {
        if command == ListCommand::Unread {
            self.kept_unread = self.list.current().map(|row| row.id.clone());
        }
    }

    pub fn type_filter(&mut self, event: &Event) {
        let mut filter = self.list.filter.clone();
        self.notice = edit(&mut filter, event).err().map(|refusal| Err(refusal.into()));
        self.set_filter(filter);
    }

    pub fn set_filter(&mut self, filter: Input) {
        let has_changed = filter.value() != self.list.filter.value();
        self.list.filter = filter;
        if has_changed {
            self.guard = KeyGuard::default();
            self.arrangement.order.clear();
            self.list.start_over();
            self.arrange();
        }
    }

    fn scroll(&mut self, lines: isize) {
        if let Some(preview) = &mut self.preview {
            preview.pager.scroll(lines);
        }
    }

    fn move_by(&mut self, rows: isize) {
        self.select(self.list.selected.saturating_add_signed(rows));
    }

    fn select(&mut self, index: usize) {
        let before = self.list.selected;
        self.list.selected = index;
        self.list.move_by(0);
        if self.list.selected != before {
            self.guard = KeyGuard::default();
        }
    }

    /// The next row below that `is_wanted`, going round from the last to the first.
    pub(super) fn next_row(&self, is_wanted: impl Fn(&Instance) -> bool) -> Option<usize> {
        let rows = &self.list.rows;
        (1..=rows.len()).map(|step| (self.list.selected + step) % rows.len()).find(|&index| is_wanted(&rows[index]))
    }
}
