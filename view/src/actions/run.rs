//! The one way in which every action runs.
//!
//! Nothing is kept between calls. An action begins afresh each time, and stops at the first answer that it lacks.

use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::actions::{Answers, Ask, Asking, Offer, Performer, RunAction, Step};
use pictl_protocol::methods::instances::Target;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;

use super::start::CHOICES;
use super::task::OF_A_TASK;
use super::{ACTIONS, blank_row, several};
use crate::Calls;
use crate::consent::{Consent, is_yes};
use crate::list::cells;

/// One call of an action.
pub struct Run<'a> {
    pub daemon: &'a dyn Calls,
    pub row: Arc<Instance>,
    action: &'static str,
    pub answers: Answers,
}

/// Why an action has not come to its end.
pub enum Stop {
    Ask(Vec<Ask>),
    Declined,
    Failed(Error),
}

/// What the action came to, and then any further lines.
pub type Report = Result<Vec<String>, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Runs an action for `performer`, who may not run one that needs more than it has.
pub async fn run(daemon: &dyn Calls, performer: Performer, mut request: RunAction) -> Result<Step, Error> {
    match request.answers.remove(several::MEMBERS) {
        Some(members) => several::run(daemon, performer, &members, request.answers).await,
        None => run_one(daemon, performer, request).await,
    }
}

pub async fn run_one(daemon: &dyn Calls, performer: Performer, request: RunAction) -> Result<Step, Error> {
    let name = format!("\"{:.40}\"", sanitize(&request.action));
    let refuse = |cause: &str| Error::new(ErrorKind::InvalidParams, format!("the action {name} {cause}"));
    let action = ACTIONS.iter().chain(OF_A_TASK).chain([&CHOICES]).find(|action| action.name == request.action);
    let action = action.ok_or_else(|| refuse("does not exist; `views.list` has those of each row"))?;
    let steps = action.run.ok_or_else(|| refuse("is for a front end to carry out"))?;
    if action.by == Performer::Pictl && performer != Performer::Pictl {
        return Err(refuse("needs your environment; give these parameters to `pictl act`"));
    }
    let row = match (&request.id, action.needs_row) {
        (_, false) => Arc::new(blank_row()),
        (Some(id), true) => daemon.row(id).await?,
        (None, true) => return Err(refuse("needs the `id` of a row")),
    };
    let offer = action.offer(&row);
    offer.refusal.map_or(Ok(()), |refusal| Err(Error::new(ErrorKind::Refused, refusal)))?;

    let Asking { mut answers, mut asks } = offer.asking;
    asks.retain(|ask| !ask.is_field && !request.answers.contains_key(&ask.name));
    answers.extend(request.answers);
    let mut run = Run { daemon, row, action: action.name, answers };
    match if asks.is_empty() { steps(&mut run).await } else { Err(Stop::Ask(asks)) } {
        Ok(lines) => {
            let mut lines = sanitized(&lines).into_iter();
            Ok(Step::Done { message: lines.next(), details: lines.collect(), has_failed: false })
        }
        Err(Stop::Ask(asks)) => Ok(Step::Ask(Asking { answers: run.answers, asks })),
        Err(Stop::Declined) => Ok(Step::Done { message: None, details: Vec::new(), has_failed: false }),
        Err(Stop::Failed(error)) => Err(error),
    }
}

impl Run<'_> {
    pub fn target(&self) -> Target {
        (&self.row.id).into()
    }

    /// An answer as it was typed. One that is blank counts as not given.
    pub fn answer(&self, name: &str) -> Option<&str> {
        self.answers.get(name).map(String::as_str).filter(|answer| !answer.trim().is_empty())
    }

    /// Each answer whose name begins with `prefix`, by the rest of that.
    pub fn answers_named(&self, prefix: &str) -> Vec<(String, String)> {
        let typed = self.answers.iter().filter(|(name, _)| !name.ends_with(".shown"));
        typed.filter_map(|(name, answer)| Some((name.strip_prefix(prefix)?.into(), answer.clone()))).collect()
    }

    /// Goes on only if the question that has the action's own name has been answered with a yes.
    pub fn check_chosen(&self) -> Result<(), Stop> {
        if self.answer(self.action).is_some_and(is_yes) { Ok(()) } else { Err(Stop::Declined) }
    }

    /// Keeps `value` for the next call. Returns whether an earlier call kept another.
    pub fn has_changed(&mut self, name: &str, value: String) -> bool {
        self.answers.insert(name.into(), value.clone()).is_some_and(|before| before != value)
    }

    /// Goes on only after a yes. A yes counts for what was shown with it, so if that has changed, it is asked again.
    ///
    /// A yes that came before anything was shown counts for all, as `--force` does.
    pub fn confirm(&mut self, name: &str, consent: Consent) -> Result<(), Stop> {
        let has_changed = self.has_changed(&format!("{name}.shown"), consent.digest());
        match self.answers.get(name) {
            Some(typed) if !is_yes(typed) => Err(Stop::Declined),
            Some(_) if !has_changed => Ok(()),
            _ => {
                self.answers.remove(name);
                let warning = sanitized(&[consent.lines, vec![consent.question]].concat());
                let ask = ask_about(&self.row, self.action, name, "y goes ahead");
                Err(Stop::Ask(vec![Ask { warning, is_consent: true, ..ask }]))
            }
        }
    }
}

pub fn ask(label: &str, name: &str, hint: &str) -> Ask {
    Ask { name: name.into(), label: sanitize(label).into(), hint: sanitize(hint).into(), ..Ask::default() }
}

/// A line to ask for, whose label is `word` and the row's name, such as `close fix-upload`.
pub fn ask_about(row: &Instance, word: &str, name: &str, hint: &str) -> Ask {
    ask(format!("{word} {}", cells::name(row)).trim_end(), name, hint)
}

/// Has the offer first ask whether its action is to be done. The answer has the action's name.
pub fn ask_first(offer: &mut Offer, row: &Instance, hint: &str) {
    let ask = ask_about(row, &offer.action, &offer.action, hint);
    offer.asking.asks.push(Ask { is_consent: true, ..ask });
}

pub fn done(message: impl Into<String>) -> Report {
    Ok(vec![message.into()])
}

fn sanitized(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| sanitize(line).into_owned()).collect()
}
