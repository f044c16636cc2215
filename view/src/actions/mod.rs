//! All that can be done with a row. An entry in [`ACTIONS`] appears in every front end.

mod close;
mod run;
mod start;
mod talk;
mod task;
#[cfg(test)]
mod tests;

use pictl_agents::about;
use pictl_protocol::agent::Verb;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::actions::{Asking, Offer, Performer};

pub use self::run::run;
use self::run::{Report, Run};
pub use self::start::{StartAgent, StartedAgent};
pub use self::task::{task_help, task_offers};
use crate::Pending;

/// In the order of a dashboard's hints, of which the last are left out first.
const ACTIONS: &[Action] = &[
    Action { verb: Some(Verb::Jump), ..Action::of_front_end("jump", "enter", "jump to it") },
    Action {
        adapt: |offer, row| {
            if row.attention != Some(Attention::Dialog) {
                (offer.key, offer.refusal) = (None, Some("it has no open question".into()));
            }
        },
        ..Action::of_front_end("answer", "ctrl+r", "answer its question, or else send it a prompt")
    },
    talk::SEND,
    start::NEW,
    Action {
        verb: Some(Verb::Diff),
        is_guarded: false,
        ..Action::of_front_end("diff", "ctrl+d", "show or hide its diff")
    },
    close::CLOSE,
    task::LAND,
    task::DISCARD,
    talk::INTERRUPT,
    talk::RENAME,
    talk::MARK,
    talk::MUTE,
    talk::WAIT,
];

struct Action {
    name: &'static str,
    key: Option<&'static str>,
    /// A word or two for a line of hints.
    label: &'static str,
    /// What its key does, for the page of help. It is empty if another action's help says that.
    help: &'static str,
    /// What the row's agent has to be able to do.
    verb: Option<Verb>,
    by: Performer,
    needs_row: bool,
    is_about_task: bool,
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
    const fn new(name: &'static str, key: &'static str, help: &'static str) -> Self {
        Self {
            name,
            key: Some(key),
            label: name,
            help,
            verb: None,
            by: Performer::Daemon,
            needs_row: true,
            is_about_task: false,
            progress: None,
            may_ask: false,
            is_guarded: true,
            adapt: |_, _| {},
            run: None,
        }
    }

    const fn of_front_end(name: &'static str, key: &'static str, help: &'static str) -> Self {
        Self { by: Performer::FrontEnd, ..Self::new(name, key, help) }
    }

    fn offer(&self, row: &Instance) -> Offer {
        let mut offer = Offer {
            action: self.name.into(),
            key: self.key.map(Into::into),
            label: self.label.into(),
            by: self.by,
            refusal: self.verb.and_then(|verb| refusal(row, verb)),
            progress: self.progress.map(Into::into),
            may_ask: self.may_ask,
            is_guarded: self.is_guarded,
            asking: Asking::default(),
        };
        (self.adapt)(&mut offer, row);
        offer
    }
}

/// The actions of `row`, or with `None` those that need no row. No two have the same key.
pub fn offers(row: Option<&Instance>) -> Vec<Offer> {
    let blank = blank_row();
    let is_offered = |action: &&Action| match action.is_about_task {
        true => row.is_some_and(|row| row.work.is_some()),
        false => row.is_some() || !action.needs_row,
    };
    let actions = ACTIONS.iter().filter(is_offered);
    actions.map(|action| action.offer(row.unwrap_or(&blank))).collect()
}

/// Each key, with what it does.
pub fn help() -> impl Iterator<Item = (&'static str, &'static str)> {
    help_for(ACTIONS)
}

fn help_for(actions: &'static [Action]) -> impl Iterator<Item = (&'static str, &'static str)> {
    actions.iter().filter(|action| !action.help.is_empty()).filter_map(|action| Some((action.key?, action.help)))
}

/// Why `verb` does not work on `row`, with the agent's name. `None` if it is offered.
pub fn refusal(row: &Instance, verb: Verb) -> Option<String> {
    if pictl_agents::offers(row, verb) {
        return None;
    }
    let agent = &row.agent;
    let reason = match row.mode {
        Some(_) if verb == Verb::Attach && row.can.contains(&Verb::Read) => {
            "its plugin does not pass on a conversation as it is written; use `pictl read`, or `pictl jump`"
        }
        Some(_) => "what reports its status does not offer that; do it in its pane",
        None if about(agent).has_plugin => "it has not loaded the plugin; `pictl doctor` says why",
        None => "pictl has no plugin for it; do it in its pane",
    };
    Some(format!("{verb} does not work on that {agent}: {reason}"))
}

fn blank_row() -> Instance {
    Instance::unknown("".into(), 0)
}
