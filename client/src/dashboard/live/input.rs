//! What the keys and the mouse do on the Live tab.

use pictl_protocol::agent::Verb;
use pictl_protocol::instance::Attention;
use pictl_protocol::methods::instances::Jump;
use pictl_protocol::question::QuestionKind;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::Input;

use super::entry::{Entry, Next, Purpose};
use super::preview::{Subject, question_key};
use super::tasks::NewPi;
use super::{LiveTab, Mode, Task};
use crate::answering::{Answering, Response, TYPING_PAUSE};
use crate::output::question::ANSWER_IN_PANE;
use crate::terminal::control;
use crate::terminal::line_editing::{FILTER, Limit, MESSAGE, edit};

const WHEEL_LINES: isize = 3;

impl LiveTab {
    /// A key or a paste.
    pub fn handle_key(&mut self, event: &Event) {
        self.last_key = self.now;
        let key = event.as_key_event();
        if key.is_some_and(|key| self.scroll_by_key(&key)) || self.is_ignored(key.as_ref()) {
            return;
        }
        self.notice = None;
        if matches!(self.mode, Mode::Filter) && key.is_some_and(|key| self.handle_command_key(&key)) {
            return;
        }
        match &self.mode {
            Mode::Filter => self.type_filter(event),
            _ if key.is_some_and(|key| key.code == KeyCode::Esc) => self.mode = Mode::Filter,
            Mode::Prompt(..) => self.type_prompt(event),
            Mode::Answer(_) => self.type_answer(event),
            Mode::Entry(_) => self.type_entry(event),
            Mode::AwaitingQuestion | Mode::Closing => {}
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
            self.tasks.push(Task::Jump(request, self.form));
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
        let Some(guard) = self.guard.as_mut().filter(|guard| self.now < guard.until) else { return false };
        let letter = key.and_then(control);
        let code = key.map(|key| key.code);
        if guard.ignores_typing {
            guard.until = guard.until.max(self.now + TYPING_PAUSE);
            let is_moving = matches!(code, Some(KeyCode::Up | KeyCode::Down)) || letter == Some('o');
            return !(is_moving && matches!(self.mode, Mode::Filter));
        }
        let is_action = code == Some(KeyCode::Enter) || matches!(letter, Some('r' | 'x'));
        if !is_action || !matches!(self.mode, Mode::Filter) {
            return false;
        }
        // What follows a Ctrl+R is an answer, and must not go to the filter.
        guard.ignores_typing = letter == Some('r');
        self.notice = Some(Err("its question has just changed; look, and press that again".into()));
        true
    }

    fn scroll_by_key(&mut self, key: &KeyEvent) -> bool {
        let half_page = isize::from((self.preview_area.height / 2).max(1).cast_signed());
        match key.code {
            KeyCode::Up if key.modifiers.contains(KeyModifiers::SHIFT) => self.scroll(-half_page),
            KeyCode::Down if key.modifiers.contains(KeyModifiers::SHIFT) => self.scroll(half_page),
            KeyCode::PageUp if !self.preview_area.is_empty() => self.scroll(-2 * half_page),
            KeyCode::PageDown if !self.preview_area.is_empty() => self.scroll(2 * half_page),
            _ => return false,
        }
        true
    }

    /// False for a key that is the filter's.
    fn handle_command_key(&mut self, key: &KeyEvent) -> bool {
        let page = isize::from(self.rows_area.height.max(1).cast_signed());
        if let Some(refusal) = self.refusal_of(control(key)) {
            self.notice = Some(Err(refusal));
            return true;
        }
        match (key.code, control(key), self.list.current().cloned()) {
            (KeyCode::Enter, ..) => self.jump(),
            (KeyCode::Esc, ..) => self.set_filter(Input::default()),
            (KeyCode::Up, ..) | (_, Some('p'), _) => self.move_by(-1),
            (KeyCode::Down, ..) | (_, Some('n'), _) => self.move_by(1),
            (KeyCode::PageUp, ..) => self.move_by(-page),
            (KeyCode::PageDown, ..) => self.move_by(page),
            (_, Some('o'), _) => self.select_next_in_need(),
            (_, Some('g'), _) => {
                self.is_grouped = !self.is_grouped;
                self.arrange();
            }
            (_, Some('l'), _) => {
                self.places.clear();
                self.arrange();
            }
            (_, Some('r'), Some(row)) if row.attention == Some(Attention::Dialog) => self.begin_answer(),
            (_, Some('r'), Some(row)) => self.mode = Mode::Prompt(row, Input::default()),
            (_, Some('a'), row) => self.ask(Purpose::FirstPrompt(NewPi::beside(row.as_deref()))),
            (KeyCode::Char('+'), None, row) if self.is_unfiltered() => {
                self.ask(Purpose::FirstPrompt(NewPi::beside(row.as_deref())));
            }
            (_, Some('d'), _) if self.subject == Subject::Diff => self.show(Subject::Conversation),
            (_, Some('d'), _) => self.show(Subject::Diff),
            (_, Some('e'), Some(row)) => self.ask(Purpose::Name(row)),
            (_, Some('q'), Some(row)) => self.ask(Purpose::Close(row)),
            (_, Some('x'), Some(row)) => self.tasks.push(Task::Interrupt(row.id.clone())),
            (_, Some('s'), Some(row)) => self.tasks.push(Task::Mute(row.id.clone(), !row.muted)),
            (_, Some('t'), Some(row)) => {
                self.kept_unread = Some(row.id.clone());
                self.tasks.push(Task::Mark(row.id.clone(), !row.unread));
            }
            _ => return false,
        }
        true
    }

    /// Why Ctrl and `letter` do nothing on the selected row.
    pub(super) fn refusal_of(&self, letter: Option<char>) -> Option<String> {
        let row = self.list.current()?;
        let verb = match letter? {
            // A question that cannot be answered from here leads to its pane.
            'r' if row.attention != Some(Attention::Dialog) => Verb::Send,
            'd' if self.subject != Subject::Diff => Verb::Diff,
            'e' => Verb::Rename,
            'q' => Verb::Close,
            'x' => Verb::Interrupt,
            _ => return None,
        };
        row.refusal(verb)
    }

    fn show(&mut self, subject: Subject) {
        self.subject = subject;
        self.preview.take_if(|preview| preview.subject != subject);
    }

    fn ask(&mut self, purpose: Purpose) {
        self.show(Subject::Conversation);
        self.mode = Mode::Entry(Entry::new(purpose));
    }

    fn type_entry(&mut self, event: &Event) {
        let Mode::Entry(mut entry) = std::mem::replace(&mut self.mode, Mode::Filter) else { return };
        if event.as_key_event().is_none_or(|key| key.code != KeyCode::Enter) {
            self.notice = edit_or_refuse(&mut entry.input, event, &MESSAGE);
            self.mode = Mode::Entry(entry);
            return;
        }
        match entry.submit() {
            Next::Ask(next) => self.mode = Mode::Entry(next),
            Next::Run(task) => {
                match task {
                    Task::Start(_) => self.notice = Some(Ok("starting…".into())),
                    Task::Close(..) => self.mode = Mode::Closing,
                    _ => {}
                }
                self.tasks.push(task);
            }
            Next::Nothing => {}
        }
    }

    fn type_filter(&mut self, event: &Event) {
        let mut filter = self.list.filter.clone();
        self.notice = edit_or_refuse(&mut filter, event, &FILTER);
        self.set_filter(filter);
    }

    fn set_filter(&mut self, filter: Input) {
        let has_changed = filter.value() != self.list.filter.value();
        self.list.filter = filter;
        if has_changed {
            self.guard = None;
            self.places.clear();
            self.list.start_over();
            self.arrange();
        }
    }

    fn type_prompt(&mut self, event: &Event) {
        let Mode::Prompt(row, text) = &mut self.mode else { return };
        if event.as_key_event().is_none_or(|key| key.code != KeyCode::Enter) {
            self.notice = edit_or_refuse(text, event, &MESSAGE);
            return;
        }
        let asking_now = self.live_list.instances.get(&row.id).filter(|now| now.is_asking());
        if let Some(asking) = asking_now.filter(|now| question_key(now) != question_key(row)) {
            *row = asking.clone();
            self.notice =
                Some(Err("it asks a question now; enter queues this as a prompt, or esc and ^R answers".into()));
            return;
        }
        if !text.value().trim().is_empty() {
            self.tasks.push(Task::Send(row.clone(), text.value().into()));
        }
        self.mode = Mode::Filter;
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
            preview.scroll(self.preview_area.height.saturating_sub(2).max(1).cast_signed().into());
            self.notice = Some(Err("there is more to read first; then press that key again".into()));
            return;
        }
        let is_final = !matches!(response, Response::Keys(_));
        self.tasks.push(Task::Respond {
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
            preview.scroll(lines);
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
            self.guard = None;
        }
    }

    /// The next row below that needs you, going round from the last to the first.
    fn select_next_in_need(&mut self) {
        let rows = &self.list.rows;
        let mut in_turn = (1..=rows.len()).map(|step| (self.list.selected + step) % rows.len());
        match in_turn.find(|&index| rows[index].attention.is_some() && !rows[index].muted) {
            Some(index) => self.select(index),
            None => self.notice = Some(Ok("none of these needs you".into())),
        }
    }
}

/// Returns the notice to show, if the paste was refused.
fn edit_or_refuse(line: &mut Input, event: &Event, limit: &Limit) -> Option<Result<String, String>> {
    edit(line, event, limit).err().map(|refusal| Err(refusal.into()))
}
