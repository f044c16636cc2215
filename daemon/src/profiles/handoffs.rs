//! Ending a window, and the words in which a model hears of it.

use std::path::Path;

use pictl_protocol::ids::MessageId;
use pictl_protocol::profile::{Author, Ending, Handoff, Ledger, Letter, OpenWindow, VERSION};
use pictl_protocol::rpc::Error;
use pictl_protocol::time::Timestamp;

use super::archive::Archive;
use super::mailbox;
use crate::sources::session_file::{Role, SessionFile};

pub const MOST_TASK_CHARS: usize = 2000;
const MOST_RESULT_CHARS: usize = 4000;
const HANDOFFS_IN_VIEW: usize = 20;
const CHARS_IN_VIEW: usize = 600;

/// Takes a window out of the ledger, and puts its handoff in the mail. One that had no message leaves none.
///
/// The handoff is on the disk first. If the ledger then is not, this is done again, and finds it.
pub fn hand_off(
    archive: &Archive,
    ledger: &mut Ledger,
    id: &MessageId,
    outcome: Ending,
    text: Option<String>,
) -> Result<(), Error> {
    let Some(at) = ledger.windows.iter().position(|open| open.window.id == *id) else { return Ok(()) };
    let handoff = match archive.handoff(id)? {
        Some(written) => Some(written),
        None => write(archive, &ledger.windows[at], outcome, text)?,
    };
    ledger.windows.remove(at);
    mailbox::return_unread(ledger, id);
    if let Some(Handoff { id, outcome, author, .. }) = handoff {
        let unwritten = author == Author::Fallback && archive.transcript(&id).is_some();
        mailbox::post(ledger, Letter { unwritten, ..mailbox::letter(id, None, None, outcome == Ending::Completed) });
    }
    Ok(())
}

fn write(
    archive: &Archive,
    open: &OpenWindow,
    outcome: Ending,
    text: Option<String>,
) -> Result<Option<Handoff>, Error> {
    let OpenWindow { window, conversation, .. } = open;
    let session = conversation.session_file.as_ref().and_then(|file| SessionFile::open(Path::new(file)).ok());
    // The daemon may have been down when the first message came.
    let first_message = || session.as_ref()?.first_message(window.from).ok()?;
    let Some(task) = window.task.clone().or_else(first_message) else { return Ok(None) };
    if let Some(session) = &session {
        archive.keep_transcript(session, open)?;
    }
    let (author, text) = match text.filter(|text| !text.trim().is_empty()) {
        Some(text) => (Author::Window, text),
        None => {
            let result = session.and_then(|session| last_result(&session, window.from));
            (Author::Fallback, fallback(&task, result, archive.transcript(&window.id)))
        }
    };
    let (id, cwd, ended_at) = (window.id.clone(), conversation.cwd.clone(), Timestamp::now());
    let handoff = Handoff { v: VERSION, id, outcome, text, author, task, cwd, agent: window.agent, ended_at };
    archive.save_handoff(&handoff)?;
    Ok(Some(handoff))
}

fn last_result(session: &SessionFile, from: u64) -> Option<String> {
    let mut last = None;
    let _ = session.find_entry(from, MOST_RESULT_CHARS, |entry, said| {
        if entry.role == Role::Assistant && !said.trim().is_empty() {
            last = Some(said);
        }
        None::<()>
    });
    last
}

fn fallback(task: &str, result: Option<String>, transcript: Option<String>) -> String {
    let (result, transcript) = (result.unwrap_or("none".into()), transcript.unwrap_or("none was saved".into()));
    format!("[Fallback: no model wrote this handoff]\nTask: {task}\nLast result: {result}\nTranscript: {transcript}")
}

/// `window 3f2a9c11` or `background agent 3f2a9c11`.
pub fn sender(id: &MessageId, agent: bool) -> String {
    format!("{} {id}", if agent { "background agent" } else { "window" })
}

/// A handoff as the owner's model reads it.
pub fn as_mail(archive: &Archive, id: &MessageId) -> String {
    let Handoff { outcome, text, task, cwd, agent, .. } = match archive.handoff(id) {
        Ok(Some(handoff)) => handoff,
        // The mail behind it must not wait for a file that may never be mended.
        Ok(None) => return format!("[The handoff of window {id} has been deleted]"),
        Err(error) => return format!("[The handoff of window {id} cannot be read: {error}]"),
    };
    let transcript = archive.transcript(id).map(|path| format!("\n\nTranscript: {path}")).unwrap_or_default();
    format!("[Handoff from {}, {outcome}, in {cwd}]\nTask: {task:.200}\n\n{text}{transcript}", sender(id, agent))
}

/// The same text for as long as no handoff changes, so that the provider's prompt cache holds.
pub fn view(archive: &Archive) -> String {
    let line = |handoff: Handoff| {
        let words = handoff.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let task = handoff.task.lines().next().unwrap_or_default();
        format!("- {} ({}; task: {task:.120}): {words:.CHARS_IN_VIEW$}", handoff.id, handoff.outcome)
    };
    archive.handoffs(HANDOFFS_IN_VIEW).into_iter().flatten().rev().map(line).collect::<Vec<_>>().join("\n")
}
