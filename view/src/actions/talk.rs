//! The actions that lose no file: a prompt, an interruption, a name, the marks, and waiting.

use pictl_protocol::agent::Verb;
use pictl_protocol::filter::StatusPattern;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::actions::{Ask, Offer};
use pictl_protocol::methods::instances::{Interrupt, Mark, Mute, Rename, SendMessage, WaitUntil};
use pictl_protocol::status::{Reason, Status};

use super::run::{Report, Run, Stop, ask_about, ask_first, done};
use super::{Action, Command};
use crate::list::cells;
use crate::{question, receipts};

pub const GO_ON: &str = "Continue from where you stopped.";

pub const SEND: Action = Action {
    label: "reply",
    verb: Some(Verb::Send),
    adapt: |offer, row| {
        // While there is a question, the key answers it.
        offer.command.take_if(|_| row.attention == Some(Attention::Dialog));
        know(offer, "question", &question::key(row).unwrap_or_default());
        offer.draft = Some(draft_name(row.work.as_ref().map_or(row.id.as_str(), |work| work.id.as_str())));
        offer.asking.asks.push(ask_for_prompt(row));
    },
    run: Some(|run| Box::pin(send(run))),
    ..Action::new("send", Command::Reply)
};

pub const SLASH_COMMAND: Action = Action {
    label: "slash command",
    verb: Some(Verb::Send),
    adapt: |offer, row| {
        let ask = ask_about(row, "run in", "text", "a slash command or a template");
        offer.asking.asks.push(Ask { text: "/".into(), is_multiline: true, ..ask });
    },
    run: Some(|run| Box::pin(slash_command(run))),
    ..Action::new("slash_command", Command::SlashCommand)
};

pub const CONTINUE: Action = Action {
    verb: Some(Verb::Send),
    adapt: |offer, row| {
        let is_busy = row.status == Status::Running || row.is_asking();
        offer.refusal = offer.refusal.take().or(is_busy.then(|| "it has not stopped".into()));
        know(offer, "text", GO_ON);
    },
    run: Some(|run| Box::pin(send(run))),
    ..Action::new("continue", Command::Continue)
};

pub const INTERRUPT: Action = Action {
    adapt: |offer, row| ask_first(offer, row, "y stops its run, and drops its queued prompts"),
    verb: Some(Verb::Interrupt),
    run: Some(|run| Box::pin(interrupt(run))),
    ..Action::new("interrupt", Command::Interrupt)
};

pub const RENAME: Action = Action {
    is_guarded: false,
    verb: Some(Verb::Rename),
    adapt: |offer, row| {
        let text = row.name.clone().unwrap_or_default();
        offer.asking.asks.push(Ask { text, ..ask_about(row, "rename", "name", "its new name") });
    },
    run: Some(|run| Box::pin(rename(run))),
    ..Action::new("rename", Command::Rename)
};

pub const MARK: Action = Action {
    is_guarded: false,
    adapt: |offer, row| toggle(offer, !row.unread, ["mark unread", "mark read"]),
    run: Some(|run| Box::pin(mark(run))),
    ..Action::new("mark", Command::Unread)
};

pub const MUTE: Action = Action {
    is_guarded: false,
    adapt: |offer, row| toggle(offer, !row.muted, ["mute", "unmute"]),
    run: Some(|run| Box::pin(mute(run))),
    ..Action::new("mute", Command::Mute)
};

/// Waiting has no key, because a dashboard shows the row all the time.
pub const WAIT: Action = Action {
    command: None,
    verb: Some(Verb::Wait),
    run: Some(|run| Box::pin(wait(run))),
    ..Action::new("wait", Command::Open)
};

fn know(offer: &mut Offer, name: &str, value: &str) {
    offer.asking.answers.insert(name.into(), value.into());
}

/// A switch goes to the opposite of what the person saw, whatever it is by then.
fn toggle(offer: &mut Offer, turns_on: bool, [on, off]: [&str; 2]) {
    offer.label = if turns_on { on } else { off }.into();
    know(offer, "on", if turns_on { "y" } else { "" });
}

fn ask_for_prompt(row: &Instance) -> Ask {
    Ask { is_multiline: true, ..ask_about(row, "to", "text", "a prompt") }
}

/// A task's draft is the same from its row and from the list of tasks.
pub fn draft_name(id: &str) -> String {
    format!("send {id}")
}

async fn send(run: &mut Run<'_>) -> Report {
    let text = run.answer("text").ok_or(Stop::Declined)?.to_owned();
    // A `yes` may have been meant for a question that has opened meanwhile.
    if run.row.is_asking() && run.has_changed("question", question::key(&run.row).unwrap_or_default()) {
        let warning = vec!["It asks a question now. Enter queues this as a prompt; to answer, press Esc first.".into()];
        return Err(Stop::Ask(vec![Ask { text, warning, ..ask_for_prompt(&run.row) }]));
    }
    deliver(run, SendMessage { target: run.target(), text, ..SendMessage::default() }).await
}

async fn slash_command(run: &mut Run<'_>) -> Report {
    let text = run.answer("text").ok_or(Stop::Declined)?.to_owned();
    deliver(run, SendMessage { target: run.target(), text, command: true, ..SendMessage::default() }).await
}

pub async fn deliver(run: &Run<'_>, message: SendMessage) -> Report {
    let receipt = run.daemon.call(message).await?;
    receipts::check_delivery(&receipt)?;
    done(receipts::delivery(&receipt))
}

async fn interrupt(run: &mut Run<'_>) -> Report {
    run.check_chosen()?;
    Ok(receipts::interruption(&run.daemon.call(Interrupt { target: run.target() }).await?))
}

async fn rename(run: &mut Run<'_>) -> Report {
    let name = run.answer("name").ok_or(Stop::Declined)?.into();
    run.daemon.call(Rename { target: run.target(), name }).await?;
    done("renamed")
}

async fn mark(run: &mut Run<'_>) -> Report {
    let unread = run.answer("on").is_some();
    run.daemon.call(Mark { target: run.target(), unread }).await?;
    done(if unread { "marked unread" } else { "marked read" })
}

async fn mute(run: &mut Run<'_>) -> Report {
    let muted = run.answer("on").is_some();
    run.daemon.call(Mute { target: run.target(), muted }).await?;
    done(if muted { "muted" } else { "no longer muted" })
}

async fn wait(run: &mut Run<'_>) -> Report {
    let until = vec![StatusPattern::Idle, StatusPattern::Is(Status::Waiting, Some(Reason::Dialog))];
    let row = run.daemon.call(WaitUntil { target: run.target(), until, ..WaitUntil::default() }).await?;
    let now = row.status_since.unwrap_or_default();
    let cells = [cells::mark(&row), cells::task(&row, true, usize::MAX), cells::detail(&row, now)];
    done(cells.map(|cell| cell.text()).join("  "))
}
