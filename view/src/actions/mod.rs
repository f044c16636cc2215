//! All that can be done with a row. An entry in [`ACTIONS`] appears in every front end.

mod branch_name;
mod close;
mod complete;
mod run;
mod several;
mod start;
mod talk;
mod task;
#[cfg(test)]
mod tests;

use pictl_agents::about;
use pictl_protocol::agent::Verb;
use pictl_protocol::config::keys::ListCommand as Command;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::actions::{Answers, Asking, Offer, Performer, RunAction, Step};
use pictl_protocol::status::Status;

pub use self::complete::window_to_complete;
pub use self::run::run;
use self::run::{Report, Run};
pub use self::several::{MEMBERS, offers_for_several};
pub use self::start::{
    CHOICES_ACTION, GetStartChoices, StartAgent, StartChoices, StartPlace, StartedAgent, suggest_branch,
};
pub use self::task::task_offers;
use crate::Pending;

/// In the order of a dashboard's hints, of which the last are left out first.
const ACTIONS: &[Action] = &[
    Action { verb: Some(Verb::Jump), ..Action::of_front_end("jump", Command::Open) },
    Action {
        adapt: |offer, row| {
            if row.attention != Some(Attention::Dialog) {
                (offer.command, offer.refusal) = (None, Some("it has no open question".into()));
            }
        },
        ..Action::of_front_end("answer", Command::Reply)
    },
    talk::SEND,
    start::NEW,
    Action { verb: Some(Verb::Diff), ..REVIEW },
    task::LAND,
    complete::COMPLETE,
    close::CLOSE,
    task::DISCARD,
    talk::INTERRUPT,
    talk::CONTINUE,
    talk::SLASH_COMMAND,
    start::RETRY,
    talk::RENAME,
    talk::MARK,
    talk::MUTE,
    talk::WAIT,
];

const REVIEW: Action = Action { label: "review", is_guarded: false, ..Action::of_front_end("diff", Command::Review) };

struct Action {
    name: &'static str,
    command: Option<Command>,
    /// A word or two for a line of hints.
    label: &'static str,
    /// What the row's agent has to be able to do.
    verb: Option<Verb>,
    by: Performer,
    /// Its request has a row's `id`. Any other action has all that it needs in its answers.
    needs_row: bool,
    is_about_row: bool,
    /// Whether a row is offered it at all.
    is_for: fn(&Instance) -> bool,
    progress: Option<&'static str>,
    /// An action that asks for a consent while it runs has to set this.
    may_ask: bool,
    /// Only an action that a late key does no harm with may clear this.
    is_guarded: bool,
    /// Fits the offer to one row: what is asked first, and what the person saw.
    adapt: fn(&mut Offer, &Instance),
    run: Option<for<'a> fn(&'a mut Run<'_>) -> Pending<'a, Report>>,
}

impl Action {
    const fn new(name: &'static str, command: Command) -> Self {
        Self {
            name,
            command: Some(command),
            label: name,
            verb: None,
            by: Performer::Daemon,
            needs_row: true,
            is_about_row: false,
            is_for: |_| true,
            progress: None,
            may_ask: false,
            is_guarded: true,
            adapt: |_, _| {},
            run: None,
        }
    }

    const fn of_front_end(name: &'static str, command: Command) -> Self {
        Self { by: Performer::FrontEnd, ..Self::new(name, command) }
    }

    fn offer(&self, row: &Instance) -> Offer {
        let mut offer = Offer {
            action: self.name.into(),
            command: self.command,
            label: self.label.into(),
            by: self.by,
            refusal: self.verb.and_then(|verb| refusal(row, verb)),
            progress: self.progress.map(Into::into),
            may_ask: self.may_ask,
            is_guarded: self.is_guarded,
            draft: None,
            asking: Asking::default(),
        };
        (self.adapt)(&mut offer, row);
        offer
    }
}

/// The actions of `row`, or with `None` those that need no row. No two have the same command.
pub fn offers(row: Option<&Instance>) -> Vec<Offer> {
    let blank = blank_row();
    let is_offered = |action: &&Action| match row {
        Some(row) => (action.is_for)(row),
        None => (action.is_for)(&blank) && !action.needs_row && !action.is_about_row,
    };
    let actions = ACTIONS.iter().filter(is_offered);
    actions.map(|action| action.offer(row.unwrap_or(&blank))).collect()
}

/// What to say of a call that has not done all that was asked, if nobody could see its `step` or answer it.
pub fn unseen_failure(request: &RunAction, step: &Result<Step, String>) -> Option<String> {
    let is_start = request.answers.contains_key("prompt");
    let what = if is_start { "the start" } else { &request.action };
    match step {
        Err(cause) => Some(format!("{what} failed: {cause}")),
        Ok(Step::Done { message, details, has_failed: true }) => {
            Some(format!("{what}: {}\n{}", message.as_deref().unwrap_or_default(), details.join("\n")))
        }
        // A landing may ask after it has moved the base, so the question's own lines say what is done.
        Ok(Step::Ask(Asking { asks, .. })) if asks.iter().any(|ask| !ask.warning.is_empty()) => {
            let question: Vec<_> = asks.iter().flat_map(|ask| ask.warning.clone()).collect();
            Some(format!("{what} has stopped, because it has a further question\n{}", question.join("\n")))
        }
        Ok(_) => None,
    }
}

/// A failure, with the text that would otherwise be lost.
pub fn with_typed(failure: &str, typed: Option<&str>) -> String {
    typed.filter(|text| !text.is_empty()).map_or(failure.into(), |text| format!("{failure}\nYou had typed: {text}"))
}

/// The name and the text of the draft that a failed call leaves, if its front end has gone.
pub fn draft_of(request: &RunAction, own_folder: &str) -> Option<(String, Answers)> {
    let is_start = [start::NEW.name, start::RETRY.name].contains(&request.action.as_str());
    let text = || Some(Answers::from([("text".into(), request.answers.get("text")?.clone())]));
    match request.answers.get("task") {
        _ if is_start => Some((start::NEW.name.into(), start::draft_of_start(&request.answers, own_folder))),
        _ if request.answers.contains_key(several::MEMBERS) => Some((several::MEMBERS.into(), text()?)),
        task => Some((talk::draft_name(task?), text()?)),
    }
}

/// Why `verb` does not work on `row`, with the agent's name. `None` if it is offered.
pub fn refusal(row: &Instance, verb: Verb) -> Option<String> {
    if pictl_agents::offers(row, verb) {
        return None;
    }
    let agent = &row.agent;
    let reason = match row.mode {
        Some(_) if row.status == Status::Unknown && row.detail.is_some() => row.detail.as_deref()?,
        Some(_) if verb == Verb::Attach && row.can.contains(&Verb::Read) => {
            "its plugin does not pass on a conversation as it is written; use `pictl read`, or `pictl jump`"
        }
        Some(_) => "what reports its status does not offer that; do it in its pane",
        None if about(agent).watched_server.is_some() => "its conversation is not known; `pictl doctor` says why",
        None if about(agent).has_plugin => "it has not loaded the plugin; `pictl doctor` says why",
        None => "pictl has no plugin for it; do it in its pane",
    };
    Some(format!("{verb} does not work on that {agent}: {reason}"))
}

fn blank_row() -> Instance {
    Instance::unknown("".into(), 0)
}
