//! Answering the selected row's question, and keeping keys from a question that they were not meant for.

use pictl_protocol::config::keys::ListCommand::{self, *};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::question::{Question, QuestionKind};
use pictl_view::question::{self, ANSWER_IN_PANE, KEYS_IGNORED};
use ratatui::crossterm::event::{Event, KeyCode};

use super::{Job, LiveTab, Mode};
use crate::answering::{Answering, Response};
use crate::terminal::editor::Editor;

impl LiveTab {
    /// True for a key or a paste that is part of an answer, or that the guard drops. `command` is what it would give.
    pub fn takes_key(&mut self, event: &Event, command: Option<ListCommand>, earlier: &[String]) -> bool {
        if matches!(command, Some(ScrollUp | ScrollDown | PageUp | PageDown)) {
            return false;
        }
        let is_esc = event.as_key_event().is_some_and(|key| key.code == KeyCode::Esc);
        // Moving is a person's way of saying that they have seen the change.
        let moves = !self.is_answering() && matches!(command, Some(Up | Down | NextInNeed));
        if self.guard.swallows_key(self.now) && !moves || matches!(self.mode, Mode::AwaitingQuestion) && !is_esc {
            self.notice = Some(Err(KEYS_IGNORED.into()));
        } else if !self.is_answering() {
            self.next_part = None;
            return false;
        } else if is_esc {
            self.next_part = None;
            self.notice = None;
            self.stop_answering();
        } else {
            self.notice = None;
            self.type_answer(event, earlier);
        }
        true
    }

    /// The answer's editor, if the user has asked for their own.
    pub fn take_wish_for_users_editor(&mut self) -> Option<&mut Editor> {
        let Mode::Answer(answering) = &mut self.mode else { return None };
        std::mem::take(&mut answering.wants_users_editor).then_some(&mut answering.editor)
    }

    /// Starts on the question that the preview shows, or waits for it to be shown.
    pub(super) fn begin_answer(&mut self) {
        let selected = self.list.current();
        let preview = self.preview.as_ref().filter(|preview| selected.is_some_and(|row| preview.is_of(row)));
        let Some(preview) = preview.filter(|preview| preview.content.is_some()) else {
            self.mode = Mode::AwaitingQuestion;
            return;
        };
        let Some(question) = preview.question().filter(|question| question.kind != QuestionKind::InPane) else {
            self.mode = Mode::Filter;
            self.notice = Some(Err(ANSWER_IN_PANE.into()));
            return self.jump();
        };
        let left = self.left_answer.take_if(|left| left.question.is_same_dialog(question));
        self.mode = Mode::Answer(left.unwrap_or_else(|| Box::new(Answering::new(question.clone()))));
    }

    pub(super) fn on_question_changed(&mut self) {
        let was_answering = self.is_answering();
        if was_answering {
            self.stop_answering();
            self.notice = Some(Err("that question has closed".into()));
        }
        self.guard.raise(self.now, was_answering);
    }

    /// Goes on to the next question, unless the user has gone somewhere already.
    pub(super) fn on_answered(&mut self, id: &InstanceId, done: &str) {
        if self.next_part.is_some() {
            return;
        }
        let is_there = self.list.current().is_some_and(|row| row.id == *id);
        let was_in_dialog = is_there && self.answering().is_some_and(|open| open.question.kind == QuestionKind::Custom);
        let is_free = was_in_dialog || is_there && !self.is_answering();
        let next = self.next_row(|row| row.id != *id && !row.muted && question::key(row).is_some());
        self.notice = Some(Ok(done.into()));
        if let Some(next) = next.filter(|_| is_free) {
            (self.mode, self.list.selected) = (Mode::Filter, next);
            self.guard.raise(self.now, was_in_dialog);
            self.notice = Some(Ok(format!("{done}; here is the next question")));
        }
    }

    pub(super) fn answering(&self) -> Option<&Answering> {
        if let Mode::Answer(answering) = &self.mode { Some(answering) } else { None }
    }

    pub(super) fn is_at(&self, question: &Question) -> bool {
        self.answering().is_some_and(|answering| answering.question.is_same_dialog(question))
    }

    /// Text is kept, and a choice is not, so that no later Enter gives it.
    fn stop_answering(&mut self) {
        if let Mode::Answer(answering) = std::mem::replace(&mut self.mode, Mode::Filter)
            && let Some(text) = answering.own_text()
        {
            self.typed.push(text);
            self.left_answer = Some(answering);
        }
    }

    fn type_answer(&mut self, event: &Event, earlier: &[String]) {
        let (Mode::Answer(answering), Some(preview)) = (&mut self.mode, &mut self.preview) else { return };
        let response = match answering.handle(event, earlier) {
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
        self.next_part = answering.question.next_part.clone().filter(|_| !is_refusal);
        if self.next_part.is_some() {
            self.guard.raise(self.now, true);
        }
        self.jobs.push(Job::Respond {
            target: preview.row.id.clone(),
            question: answering.question.id.clone(),
            response,
            width: self.preview_area.width,
        });
        if is_final {
            self.stop_answering();
        }
    }
}
