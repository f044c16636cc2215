//! What became of a message, an interruption or unsent text, in a few words.

use pictl_protocol::methods::instances::{Delivery, Interrupted, Obstacle, Receipt, UnsentText};
use pictl_protocol::rpc::{Error, ErrorKind};

use crate::words::count;

/// For a prompt that looks like a slash command.
pub const SENT_AS_TEXT: &str = "the prompt went as text; `pictl send --command` runs a slash command";

/// All that a sender is told in one line.
pub fn delivery(receipt: &Receipt) -> String {
    let failure = receipt.answer.as_ref().and_then(|answer| answer.error.as_ref());
    let failure = failure.map(|error| format!(", and failed: {error}")).unwrap_or_default();
    let hint = if receipt.looks_like_command { format!("; {SENT_AS_TEXT}") } else { String::new() };
    format!("{}{failure}{hint}", stage(receipt))
}

pub fn stage(receipt: &Receipt) -> &'static str {
    match (receipt.stage.delivery, receipt.stage.behind) {
        (Delivery::Queued, Some(Obstacle::Dialog)) => "queued until a dialog is answered",
        (Delivery::Queued, Some(Obstacle::Compaction)) => "queued until the compaction ends",
        (Delivery::Queued, Some(Obstacle::Run)) => "queued behind the present work",
        (Delivery::Queued, None) => "queued; the agent has not started on it yet",
        (Delivery::Delivered | Delivery::Answered, _) => "delivered",
        (Delivery::Withdrawn, _) => "withdrawn before it was delivered",
        (Delivery::Unconfirmed, _) => "given to the agent, which did not start on it, but may still; look at its pane",
    }
}

/// Fails if the message was not taken.
pub fn check_delivery(receipt: &Receipt) -> Result<(), Error> {
    let has_failed = matches!(receipt.stage.delivery, Delivery::Withdrawn | Delivery::Unconfirmed);
    if has_failed { Err(Error::new(ErrorKind::Refused, format!("the message was {}", stage(receipt)))) } else { Ok(()) }
}

/// A line, and then any text that it has dropped.
pub fn interruption(done: &Interrupted) -> Vec<String> {
    let effect = match (done.was_working, done.behind) {
        (false, Some(Obstacle::Dialog)) => "nothing was running, but a dialog is open",
        (false, _) => "nothing was running",
        (true, None) => "interrupted",
        (true, Some(Obstacle::Dialog)) => "told to stop; it will once its dialog is answered",
        (true, Some(_)) => "told to stop; it has not stopped yet",
    };
    let summary = match done.withdrawn {
        _ if !done.dropped.is_empty() => format!("{effect}; dropped {}", unsent(&done.dropped)),
        0 => effect.into(),
        kept if done.editor_pending => {
            format!("{effect}; withdrew {}, which its editor has yet to take", count(kept.into(), "queued message"))
        }
        moved => format!("{effect}; moved {} to its editor", count(moved.into(), "queued message")),
    };
    [vec![summary], quoted(&done.dropped)].concat()
}

/// Such as `2 queued prompts and an unsent draft`.
pub fn unsent(texts: &[UnsentText]) -> String {
    let prompts = texts.iter().filter(|unsent| !unsent.is_draft).count();
    let queued = (prompts > 0).then(|| count(prompts as u64, "queued prompt"));
    let draft = (prompts < texts.len()).then(|| "an unsent draft".to_owned());
    Vec::from_iter(queued.into_iter().chain(draft)).join(" and ")
}

/// Each text begins with a `>`, and its other lines are indented.
pub fn quoted(texts: &[UnsentText]) -> Vec<String> {
    let quote = |UnsentText { text, .. }: &UnsentText| format!("> {}", text.replace('\n', "\n  "));
    texts.iter().flat_map(|unsent| Vec::from_iter(quote(unsent).lines().map(String::from))).collect()
}
