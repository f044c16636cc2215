//! Any action of any tab, from its key to its end: the lines that it asks for, its calls, and what it came to.
//!
//! The state here does no I/O. It leaves each [`Attempt`] to be [called](call), and is then told the step.

mod attempt;
pub mod call;

use std::time::Instant;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::actions::{Offer, RunAction, Step};
use pictl_view::{Cell, ERROR, MUTED, PLAIN, SUCCESS, WARNING};
use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode};
use ratatui::layout::{Constraint, Layout, Rect};

pub use self::attempt::Attempt;
use super::pager::{self, Pager};
use super::widgets::{Hints, draw_input, hints, line, prompt, wrap};
use crate::answering::KeyGuard;
use crate::terminal::line_editing::{MESSAGE, edit};

/// The least and the most that a list keeps above a warning or a report.
const LIST_HEIGHT: (usize, usize) = (2, 4);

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
    state: State,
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
        self.proceed(Attempt::new(offer, id), notice);
    }

    /// False for a key or a paste that is the open tab's.
    pub fn handle_key(&mut self, event: &Event, now: Instant, notice: &mut Notice) -> bool {
        let key = event.as_key_event();
        let scrolled = key.filter(|_| self.has_page()).and_then(|key| pager::lines_for(&key, self.page_height, true));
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
            _ if code == Some(KeyCode::Esc) => {
                self.report.clear();
                *notice = None;
            }
            State::Entry(mut attempt) if is_final => {
                self.report.clear();
                *notice = None;
                attempt.submit_line();
                self.proceed(attempt, notice);
            }
            State::Entry(mut attempt) => {
                *notice = edit(&mut attempt.input, event, &MESSAGE).err().map(|refusal| Err(refusal.into()));
                self.state = State::Entry(attempt);
            }
            awaiting => self.state = awaiting,
        }
        true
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
            Ok(Step::Done { message, details }) => self.tell(Ok(message?), &details, now),
            Ok(Step::Ask(asking)) if is_awaited || is_free && !asking.asks.iter().any(|ask| ask.is_consent) => {
                self.ask(attempt.asking(asking));
                None
            }
            Ok(Step::Ask(asking)) => {
                let question: Vec<_> = asking.asks.into_iter().flat_map(|ask| ask.warning).collect();
                self.tell(Err(attempt.unasked()), &question, now)
            }
            Err(cause) => {
                let (first, rest) = cause.split_once('\n').unwrap_or((&cause, ""));
                let failure = if is_free { first.into() } else { attempt.failure(first) };
                if is_free {
                    self.ask(attempt.again());
                }
                self.tell(Err(failure), &rest.lines().map(String::from).collect::<Vec<_>>(), now)
            }
        }
    }

    /// The keys for the last line of the screen, if they are not the open tab's.
    pub fn keys(&self) -> Option<Hints> {
        Some(hints(match self.state {
            State::Entry(_) => &[("enter", "go on"), ("esc", "cancel")],
            State::Awaiting(..) => &[("esc", "back")],
            State::Idle if self.has_page() => &[("esc", "back"), ("↑↓", "scroll")],
            State::Idle => return None,
        }))
    }

    /// The hint of the line that is being typed, if `area` has no room for both.
    pub fn cut_hint(&self, area: Rect) -> Option<Cell> {
        let State::Entry(attempt) = &self.state else { return None };
        let ask = attempt.ask()?;
        let hint = Cell::new(&ask.hint, MUTED);
        (prompt(&ask.label, area).width() + hint.width() > area.width.into()).then_some(hint)
    }

    /// Draws in the place of the filter, while it [has the keys](Self::has_keys).
    pub fn draw_input(&self, frame: &mut Frame, area: Rect) {
        match &self.state {
            State::Entry(attempt) if let Some(ask) = attempt.ask() => {
                draw_input(frame, prompt(&ask.label, area), &attempt.input, &ask.hint, area);
            }
            State::Awaiting(_, progress) => frame.render_widget(line(&Cell::new(progress, MUTED)), area),
            _ => {}
        }
    }

    /// Draws the warning or the report, and returns what is left of `area` for the list.
    pub fn draw_page(&mut self, frame: &mut Frame, area: Rect) -> Rect {
        let warning: Vec<_> = self.warning().iter().map(|text| Cell::new(text, WARNING)).collect();
        let cells = if warning.is_empty() { &self.report } else { &warning };
        let lines: Vec<_> = cells.iter().flat_map(|cell| wrap(&line(cell), area.width.into())).collect();
        let list_height = usize::from(area.height).saturating_sub(lines.len() + 1).clamp(LIST_HEIGHT.0, LIST_HEIGHT.1);
        let [list, below] = Layout::vertical([Constraint::Length(list_height as u16), Constraint::Fill(1)]).areas(area);
        self.page_height = pager::below_rule(below).height;
        let page = self.pager.page(lines, self.page_height);
        let more = page.more();
        page.draw(frame, &Cell::default(), &more, below);
        list
    }

    /// Asks for the action's next line, or calls it if it has them all.
    fn proceed(&mut self, attempt: Box<Attempt>, notice: &mut Notice) {
        if attempt.ask().is_some() {
            return self.ask(attempt);
        }
        match attempt.offer.progress.clone() {
            progress if attempt.offer.may_ask => {
                self.state = State::Awaiting(attempt.request.clone(), progress.unwrap_or_default());
            }
            progress => *notice = progress.map(Ok),
        }
        self.calls.push(*attempt);
    }

    /// A warning opens at its end, which is its question.
    fn ask(&mut self, attempt: Box<Attempt>) {
        if attempt.ask().is_some() {
            self.pager = Pager::default();
            self.state = State::Entry(attempt);
        }
    }

    /// One line is a notice. With more it is a report, which stays until it has been seen.
    fn tell(&mut self, outcome: Result<String, String>, details: &[String], now: Instant) -> Notice {
        if details.is_empty() {
            return Some(outcome);
        }
        self.report.push(outcome.map_or_else(|cause| Cell::new(&cause, ERROR), |done| Cell::new(&done, SUCCESS)));
        self.report.extend(details.iter().map(|text| Cell::new(text, PLAIN)));
        self.guard.raise(now, true);
        if self.warning().is_empty() {
            self.pager = Pager { starts_at_top: true, scrolled: 0 };
        }
        None
    }

    fn warning(&self) -> &[String] {
        match &self.state {
            State::Entry(attempt) if let Some(ask) = attempt.ask() => &ask.warning,
            _ => &[],
        }
    }
}
