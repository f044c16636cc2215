//! What the keys and the mouse do on the Live tab.

use pictl_protocol::methods::actions::{Offer, Performer};
use pictl_protocol::methods::instances::Jump;
use pictl_protocol::question::QuestionKind;
use pictl_view::question::ANSWER_IN_PANE;
use pictl_view::{actions, list};
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::Input;

use super::preview::Subject;
use super::{Job, LiveTab, Mode};
use crate::answering::{Answering, KeyGuard, Response, key_name};
use crate::dashboard::model::Effect;
use crate::screen::pager::{self, WHEEL_LINES};
use crate::terminal::control;
use crate::terminal::line_editing::{FILTER, edit};

impl LiveTab {
    /// A key or a paste.
    pub fn handle_key(&mut self, event: &Event) {
        self.last_key = self.now;
        let key = event.as_key_event();
        if let Some(lines) = key.and_then(|key| pager::lines_for(&key, self.preview_area.height, false)) {
            return self.scroll(lines);
        }
        if self.is_ignored(key.as_ref()) {
            return;
        }
        self.notice = None;
        if matches!(self.mode, Mode::Filter) && key.is_some_and(|key| self.handle_command_key(&key)) {
            return;
        }
        match &self.mode {
            Mode::Filter => self.type_filter(event),
            _ if key.is_some_and(|key| key.code == KeyCode::Esc) => self.mode = Mode::Filter,
            Mode::Answer(_) => self.type_answer(event),
            Mode::AwaitingQuestion => {}
        }
    }

    pub fn handle_mouse(&mut self, mouse: MouseEvent) {
        self.last_key = self.now;
        let at = Position::new(mouse.column, mouse.row);
        let is_over_preview = self.preview_area.contains(at);
        match mouse.kind {
            MouseEventKind::ScrollUp if is_over_preview => self.scroll(-WHEEL_LINES),
            MouseEventKind::ScrollDown if is_over_preview => self.scroll(WHEEL_LINES),
            _ if !matches!(self.mode, Mode::Filter) => {}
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

    /// Starts on the question that the preview shows, or waits for it to be shown.
    pub(super) fn begin_answer(&mut self) {
        self.show(Subject::Conversation);
        let selected = self.list.current();
        let preview = self.preview.as_ref().filter(|preview| selected.is_some_and(|row| preview.is_of(row)));
        let Some(preview) = preview.filter(|preview| preview.content.is_some()) else {
            self.mode = Mode::AwaitingQuestion;
            return;
        };
        match preview.question().filter(|question| question.kind != QuestionKind::InPane) {
            Some(question) => self.mode = Mode::Answer(Box::new(Answering::new(question.clone()))),
            None => {
                self.mode = Mode::Filter;
                self.notice = Some(Err(ANSWER_IN_PANE.into()));
                self.jump();
            }
        }
    }

    /// Moving and leaving are always allowed. They are a person's way of saying that they have seen the change.
    fn is_ignored(&mut self, key: Option<&KeyEvent>) -> bool {
        let is_at_list = matches!(self.mode, Mode::Filter);
        if self.guard.swallows_key(self.now) {
            let moves = |key: &KeyEvent| matches!(key.code, KeyCode::Up | KeyCode::Down) || control(key) == Some('o');
            return !(is_at_list && key.is_some_and(moves));
        }
        let offer = key.filter(|_| is_at_list && self.guard.is_up(self.now)).and_then(|key| self.offer_for(key));
        let Some(offer) = offer.filter(|offer| offer.is_guarded) else { return false };
        // What follows such a key is an answer, and must not go to the filter.
        self.guard.ignores_typing = offer.action == "answer" || !offer.asking.asks.is_empty();
        self.notice = Some(Err("its question has just changed; look, and press that again".into()));
        true
    }

    /// False for a key that is the filter's.
    fn handle_command_key(&mut self, key: &KeyEvent) -> bool {
        let page = isize::from(self.rows_area.height.max(1).cast_signed());
        match (key.code, control(key)) {
            (KeyCode::Enter, _) => self.jump(),
            (KeyCode::Esc, _) => self.set_filter(Input::default()),
            (KeyCode::Up, _) | (_, Some('p')) => self.move_by(-1),
            (KeyCode::Down, _) | (_, Some('n')) => self.move_by(1),
            (KeyCode::PageUp, _) => self.move_by(-page),
            (KeyCode::PageDown, _) => self.move_by(page),
            (_, Some('o')) => self.select_next_in_need(),
            (_, Some('g')) => {
                self.arrangement.grouped ^= true;
                self.arrange();
            }
            (_, Some('l')) => {
                self.arrangement.order.clear();
                self.arrange();
            }
            (_, Some('d')) if self.subject == Subject::Diff => self.show(Subject::Conversation),
            _ => return self.offer_for(key).map(|offer| self.take(offer)).is_some(),
        }
        true
    }

    pub(super) fn offers(&self) -> Vec<Offer> {
        actions::offers(self.list.current().map(AsRef::as_ref))
    }

    fn offer_for(&self, key: &KeyEvent) -> Option<Offer> {
        // Many people's tmux takes Ctrl+A.
        let is_plus = key.code == KeyCode::Char('+') && self.is_unfiltered();
        let name = if is_plus { "ctrl+a".into() } else { key_name(key)? };
        self.offers().into_iter().find(|offer| offer.key.as_ref() == Some(&name))
    }

    fn take(&mut self, offer: Offer) {
        let id = self.list.current().map(|row| row.id.clone());
        match (&offer.refusal, offer.by, offer.action.as_str()) {
            (Some(refusal), ..) => self.notice = Some(Err(refusal.clone())),
            (_, Performer::FrontEnd, "answer") => self.begin_answer(),
            (_, Performer::FrontEnd, "diff") => self.show(Subject::Diff),
            (_, Performer::FrontEnd, _) => {}
            (.., action) => {
                if action == "mark" {
                    self.kept_unread.clone_from(&id);
                }
                self.effect = Some(Effect::Act(Box::new(offer), id));
            }
        }
    }

    pub(super) fn show(&mut self, subject: Subject) {
        self.subject = subject;
        self.preview.take_if(|preview| preview.subject != subject);
    }

    fn type_filter(&mut self, event: &Event) {
        let mut filter = self.list.filter.clone();
        self.notice = edit(&mut filter, event, &FILTER).err().map(|refusal| Err(refusal.into()));
        self.set_filter(filter);
    }

    fn set_filter(&mut self, filter: Input) {
        let has_changed = filter.value() != self.list.filter.value();
        self.list.filter = filter;
        if has_changed {
            self.guard = KeyGuard::default();
            self.arrangement.order.clear();
            self.list.start_over();
            self.arrange();
        }
    }

    fn type_answer(&mut self, event: &Event) {
        let (Mode::Answer(answering), Some(preview)) = (&mut self.mode, &mut self.preview) else { return };
        let response = match answering.handle(event) {
            Ok(None) => return,
            Ok(Some(response)) => response,
            Err(advice) => {
                self.notice = Some(Err(advice.into()));
                return;
            }
        };
        let is_refusal = response == Response::Cancel || response == Response::Keys(vec!["escape".into()]);
        if !preview.has_shown_end && !is_refusal {
            preview.pager.scroll(self.preview_area.height.saturating_sub(2).max(1).cast_signed().into());
            self.notice = Some(Err("there is more to read first; then press that key again".into()));
            return;
        }
        let is_final = !matches!(response, Response::Keys(_));
        self.jobs.push(Job::Respond {
            target: preview.row.id.clone(),
            question: answering.question.id.clone(),
            response,
            width: self.preview_area.width,
        });
        if is_final {
            self.mode = Mode::Filter;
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

    /// The next row below that needs you, going round from the last to the first.
    fn select_next_in_need(&mut self) {
        let rows = &self.list.rows;
        let mut in_turn = (1..=rows.len()).map(|step| (self.list.selected + step) % rows.len());
        match in_turn.find(|&index| list::needs_you(&rows[index])) {
            Some(index) => self.select(index),
            None => self.notice = Some(Ok("none of these needs you".into())),
        }
    }
}
