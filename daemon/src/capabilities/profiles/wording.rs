//! The words in which a model reads its mail and its profile's handoffs.

use pictl_protocol::ids::{HandoffId, ProfileWindowId};
use pictl_protocol::mail::MailKind;
use pictl_protocol::profile::Handoff;
use pictl_protocol::text::shortened;
use pictl_view::handoffs;

use super::dir::ProfileDir;
use super::sender::Sender;
use crate::store::StoreError;

/// Stands for the task of a window that did work, but could not say on what.
pub const UNKNOWN_TASK: &str = "[not recorded]";
const HANDOFFS_IN_PROMPT: usize = 20;
const CHARS_IN_PROMPT: usize = 600;

/// The text that some mail has in its reader's session.
pub fn mail_text(dir: &ProfileDir, kind: &MailKind) -> Result<String, StoreError> {
    match kind {
        MailKind::Message { text, .. } => Ok(text.clone()),
        MailKind::Handoff { id, .. } => handoff_text(dir, id),
    }
}

pub fn message(sender: &Sender, text: &str) -> String {
    let from = match sender {
        Sender::User => "the user".into(),
        Sender::Owner => "the main agent".into(),
        Sender::Window(id) => format!("window {id}"),
        Sender::Agent(id) => format!("background agent {id}"),
        Sender::Outsider(id) => format!("agent {:.8}, which is not in this profile", id.as_str()),
    };
    format!("[Message from {from}]\n{text}")
}

pub fn window_started(id: &ProfileWindowId, cwd: &str, task: &str) -> String {
    format!("[Window {id} has started in {cwd}]\n{task}")
}

/// `is_cut_off` says that the model could not finish it.
pub fn last_result(said: &str, max_chars: usize, is_cut_off: bool) -> String {
    if said.chars().nth(max_chars).is_some() {
        format!("{said:.max_chars$}\n[Cut off here: the transcript has the rest.]")
    } else if is_cut_off {
        format!("{said}\n[Cut off here: the model reached its output limit.]")
    } else {
        said.into()
    }
}

pub fn fallback_handoff(task: &str, result: Option<String>, transcript: Option<String>) -> String {
    let result = result.unwrap_or("none".into());
    let transcript = transcript.unwrap_or("none was saved".into());
    format!("[Fallback: no model wrote this handoff]\nTask: {task}\nLast result: {result}\nTranscript: {transcript}")
}

/// The latest handoffs, for the system prompt.
pub fn latest_handoffs(dir: &ProfileDir) -> Result<String, StoreError> {
    let line = |handoff: Handoff| {
        let on_one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let task = shortened(&on_one_line(&handoff.task), 120);
        let text = shortened(&on_one_line(&handoff.text), CHARS_IN_PROMPT);
        format!("- {} ({}; task: {task}): {text}", handoff.id, handoff.outcome)
    };
    let oldest_first = dir.handoffs(HANDOFFS_IN_PROMPT, |_, handoff| Some(line(handoff)))?.items.into_iter().rev();
    Ok(oldest_first.collect::<Vec<_>>().join("\n"))
}

fn handoff_text(dir: &ProfileDir, id: &HandoffId) -> Result<String, StoreError> {
    let handoff = match dir.handoff(id) {
        Ok(Some(handoff)) => handoff,
        Err(error) if error.is_shortage() => return Err(error),
        // The mail behind it must not wait for a file that may never be repaired.
        Ok(None) => return Ok(format!("[The handoff of window {id} has been deleted]")),
        Err(error) => return Ok(format!("[The handoff of window {id} cannot be read: {error}]")),
    };
    let facts: String = handoffs::facts(&handoff).iter().map(|(name, fact)| format!("\n{name}: {fact}")).collect();
    let Handoff { outcome, text, task, cwd, agent, .. } = handoff;
    let from = if agent { "background agent" } else { "window" };
    let transcript = dir.transcript(id).map(|path| format!("\n\nTranscript: {path}")).unwrap_or_default();
    let task = shortened(&task, 200);
    Ok(format!("[Handoff from {from} {id}, {outcome}, in {cwd}]\nTask: {task}{facts}\n\n{text}{transcript}"))
}
