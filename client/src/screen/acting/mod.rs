//! Any action of any tab, from its key to its end: the lines that it asks for, its calls, and what it came to.
//!
//! The state here does no I/O. It leaves each [`Attempt`] to be [called](call), and is then told the step.

mod attempt;
pub mod call;
mod drafts;
mod form;

use std::time::Instant;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::actions::{Answers, Ask, Offer, RunAction, Step};
use pictl_view::{Cell, ERROR, MUTED, PLAIN, SUCCESS, WARNING, actions};
use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode};
use ratatui::layout::{Constraint, Layout, Rect};

pub use self::attempt::Attempt;
use self::drafts::Drafts;
use super::Screen;
use super::pager::{self, Pager};
use super::widgets::{Hints, hints, line, wrap};
use crate::answering::KeyGuard;
use crate::terminal::editor::Typed;

/// The least that a list keeps above a warning or a report.
const MIN_LIST_HEIGHT: usize = 2;

/// What the last action came to.
pub type Notice = Option<Result<String, String>>;

#[derive(Default)]
enum State {
    #[default]
    Idle,
    /// A line for an action, which stays with its row whatever the list does.
    Entry(Box<Attempt>),
    /// This call is under way, and may yet ask for a consent.
    Awaiting(RunAction, String),
}

#[derive(Default)]
pub struct Acting {
    pub calls: Vec<Attempt>,
    pub drafts: Drafts,
    state: State,
    wants_users_editor: bool,
    /// An outcome of several lines, such as the end of a failed check's output.
    report: Vec<Cell>,
    /// Keeps a key that was typed before a report could be seen from closing it.
    guard: KeyGuard,
    pager: Pager,
    page_height: u16,
}

impl Acting {
    /// Whether it wants every key.
    pub fn has_keys(&self) -> bool {
        !matches!(self.state, State::Idle)
    }

    /// Whether it has a warning or a report to show below the list.
    pub fn has_page(&self) -> bool {
        !self.warning().is_empty() || !self.report.is_empty()
    }

    pub fn begin(&mut self, offer: Offer, id: Option<InstanceId>, notice: &mut Notice) {
        self.report.clear();
        let draft = offer.draft.as_ref().and_then(|name| self.drafts.get(name));
        let attempt = Attempt::new(offer, id, draft);
        if attempt.form.first().is_some() { self.ask(attempt) } else { self.call(attempt, notice) }
    }

    /// False for a key or a paste that is the open tab's.
    pub fn handle_key(&mut self, event: &Event, now: Instant, notice: &mut Notice) -> bool {
        let key = event.as_key_event();
        let has_arrows = self.entry().is_none_or(|attempt| attempt.form.first().is_some_and(|ask| ask.is_consent));
        let scrolled =
            key.filter(|_| self.has_page()).and_then(|key| pager::lines_for(&key, self.page_height, has_arrows));
        if let Some(lines) = scrolled {
            self.scroll(lines);
            return true;
        }
        let code = key.map(|key| key.code);
        let is_final = matches!(code, Some(KeyCode::Esc | KeyCode::Enter));
        match std::mem::take(&mut self.state) {
            State::Idle if self.report.is_empty() || !is_final && self.guard.swallows_key(now) => return false,
            State::Idle => {
                self.report.clear();
                return is_final;
            }
            state if code == Some(KeyCode::Esc) => {
                self.report.clear();
                *notice = None;
                if let State::Entry(attempt) = state {
                    self.drafts.keep(&attempt);
                    *notice = attempt.offer.draft.as_ref().and(attempt.typed()).map(|_| Ok("the draft is kept".into()));
                }
            }
            State::Entry(mut attempt) => {
                *notice = None;
                match attempt.form.handle(event, &self.drafts.earlier) {
                    Typed::Submit => {
                        self.report.clear();
                        self.call(attempt, notice);
                        return true;
                    }
                    Typed::UsersEditor => self.wants_users_editor = true,
                    Typed::Refused(cause) => *notice = Some(Err(cause.into())),
                    Typed::Handled | Typed::CtrlXTwice => {}
                }
                self.state = State::Entry(attempt);
            }
            awaiting => self.state = awaiting,
        }
        true
    }

    /// Runs the user's editor, if the last key has asked for it.
    pub fn edit_if_wanted(&mut self, screen: &mut Screen, notice: &mut Notice) {
        if let (true, State::Entry(attempt)) = (std::mem::take(&mut self.wants_users_editor), &mut self.state) {
            *notice = attempt.form.edit(|editor| screen.edit(editor)).err().map(Err);
        }
    }

    /// The answers so far, if the open form's [choices](call::choices) are due.
    pub fn take_wish_for_choices(&mut self) -> Option<Answers> {
        let State::Entry(attempt) = &mut self.state else { return None };
        let answers = || attempt.request.answers.clone().into_iter().chain(attempt.form.answers()).collect();
        let answers = attempt.form.wants_choices.then(answers);
        attempt.form.wants_choices = false;
        answers
    }

    pub fn show_choices(&mut self, described: Vec<Ask>) {
        if let State::Entry(attempt) = &mut self.state {
            attempt.form.take_choices(described);
        }
    }

    /// The screen is closing, so what is being typed becomes a draft.
    pub fn leave(&mut self) {
        if let State::Entry(attempt) = std::mem::take(&mut self.state) {
            self.drafts.keep(&attempt);
        }
    }

    /// Shows a failure of any length.
    pub fn tell_failure(&mut self, cause: &str, now: Instant) -> Notice {
        let mut lines = cause.lines().map(String::from);
        self.tell(Err(lines.next().unwrap_or_default()), &lines.collect::<Vec<_>>(), now)
    }

    pub fn scroll(&mut self, lines: isize) {
        self.pager.scroll(lines);
    }

    /// A question opens only where the keys are free for it, and a consent only where it is awaited.
    pub fn follow(
        &mut self,
        attempt: Box<Attempt>,
        step: Result<Step, String>,
        is_answering: bool,
        now: Instant,
    ) -> Notice {
        let is_awaited = matches!(&self.state, State::Awaiting(request, _) if *request == attempt.request);
        if is_awaited {
            self.state = State::Idle;
        }
        let is_free = !self.has_keys() && !is_answering;
        match step {
            Ok(Step::Done { message, details, has_failed }) => {
                if has_failed {
                    self.drafts.keep(&attempt);
                }
                self.tell(if has_failed { Err(message?) } else { Ok(message?) }, &details, now)
            }
            Ok(Step::Ask(asking)) if is_awaited || is_free && !asking.asks.iter().any(|ask| ask.is_consent) => {
                self.ask(attempt.asking(asking));
                None
            }
            Ok(Step::Ask(_)) => {
                self.drafts.keep(&attempt);
                self.tell_failure(&actions::unseen_failure(&attempt.request, &step)?, now)
            }
            Err(cause) if attempt.typed().is_none() => self.tell_failure(&cause, now),
            Err(cause) if is_free => {
                self.ask(attempt);
                self.tell_failure(&cause, now)
            }
            Err(cause) => {
                self.drafts.keep(&attempt);
                self.tell_failure(&attempt.failure(&cause), now)
            }
        }
    }

    /// The keys for the last line of the screen, if they are not the open tab's.
    pub fn keys(&self) -> Option<Hints> {
        Some(hints(match &self.state {
            State::Entry(attempt) if attempt.form.is_on_field() => {
                &[("enter", "start"), ("↑↓", "choose"), ("tab", "next"), ("esc", "back")]
            }
            State::Entry(attempt) if attempt.form.has_fields() => &[
                ("enter", "start"),
                ("tab", "fields"),
                ("esc", "back"),
                ("^J", "new line"),
                ("^G", "$EDITOR"),
                ("↑", "earlier"),
            ],
            State::Entry(attempt) if attempt.form.first().is_some_and(|ask| ask.is_multiline) => {
                &[("enter", "send"), ("esc", "back"), ("^J", "new line"), ("^G", "$EDITOR"), ("↑", "earlier")]
            }
            State::Entry(_) => &[("enter", "go on"), ("esc", "cancel")],
            State::Awaiting(..) => &[("esc", "back")],
            State::Idle if self.has_page() => &[("esc", "back"), ("↑↓", "scroll")],
            State::Idle => return None,
        }))
    }

    /// The hint of the line that is being typed, if `area` has no room for both.
    pub fn cut_hint(&self, area: Rect) -> Option<Cell> {
        self.entry()?.form.cut_hint(area)
    }

    /// How many lines of the screen's `area` [`Self::draw_input`] needs.
    pub fn input_height(&self, area: Rect) -> u16 {
        self.entry().map_or(1, |attempt| attempt.form.height(area))
    }

    /// Draws in the place of the filter, while it [has the keys](Self::has_keys).
    pub fn draw_input(&self, frame: &mut Frame, area: Rect) {
        match &self.state {
            State::Entry(attempt) => attempt.form.draw(frame, area),
            State::Awaiting(_, progress) => frame.render_widget(line(&Cell::new(progress, MUTED)), area),
            State::Idle => {}
        }
    }

    /// Draws the warning or the report, and returns what is left of `area` for the list.
    pub fn draw_page(&mut self, frame: &mut Frame, area: Rect) -> Rect {
        let warning: Vec<_> = self.warning().iter().map(|text| Cell::new(text, WARNING)).collect();
        let cells = if warning.is_empty() { &self.report } else { &warning };
        let lines: Vec<_> = cells.iter().flat_map(|cell| wrap(&line(cell), area.width.into())).collect();
        let height = usize::from(area.height);
        let list_height = height.saturating_sub(lines.len() + 1).min(height / 2).max(MIN_LIST_HEIGHT);
        let [list, below] = Layout::vertical([Constraint::Length(list_height as u16), Constraint::Fill(1)]).areas(area);
        self.page_height = pager::below_rule(below).height;
        let page = self.pager.page(lines, self.page_height);
        let more = page.more();
        page.draw(frame, &Cell::default(), &more, below);
        list
    }

    fn entry(&self) -> Option<&Attempt> {
        if let State::Entry(attempt) = &self.state { Some(attempt) } else { None }
    }

    fn call(&mut self, mut attempt: Box<Attempt>, notice: &mut Notice) {
        attempt.request.answers.extend(attempt.form.answers());
        self.drafts.spend(&attempt);
        match attempt.offer.progress.clone() {
            progress if attempt.may_ask() => {
                self.state = State::Awaiting(attempt.request.clone(), progress.unwrap_or_default());
            }
            progress => *notice = progress.map(Ok),
        }
        self.calls.push(*attempt);
    }

    /// A warning opens at its end, which is its question.
    fn ask(&mut self, attempt: Box<Attempt>) {
        if attempt.form.first().is_some() {
            self.pager = Pager::default();
            self.state = State::Entry(attempt);
        }
    }

    /// One line is a notice. With more it is a report, which stays until it has been seen.
    pub fn tell(&mut self, outcome: Result<String, String>, details: &[String], now: Instant) -> Notice {
        if details.is_empty() {
            return Some(outcome);
        }
        self.report.push(outcome.map_or_else(|cause| Cell::new(&cause, ERROR), |done| Cell::new(&done, SUCCESS)));
        self.report.extend(details.iter().map(|text| Cell::new(text, PLAIN)));
        self.guard.raise(now, true);
        if self.warning().is_empty() {
            self.pager = Pager::from_top();
        }
        None
    }

    fn warning(&self) -> &[String] {
        self.entry().and_then(|attempt| attempt.form.first()).map_or(&[], |ask| &ask.warning)
    }
}
