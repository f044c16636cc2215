//! Ending a window with its handoff.

use std::path::Path;

use pictl_agents::pi::session_file::{Role, SessionFile};
use pictl_protocol::ids::ProfileWindowId;
use pictl_protocol::mail::{MailKind, PendingMail, Recipient};
use pictl_protocol::profile::{Author, Handoff, HandoffOutcome, OpenWindow, ProfileState, VERSION};
use pictl_protocol::rpc::Error;
use pictl_protocol::time::Timestamp;

use super::dir::ProfileDir;
use super::{agents, mailbox, wording};
use crate::blocking::{Disk, change_paths_here, read_paths_here};

const MAX_RESULT_CHARS: usize = 16_000;

/// Takes a window out of the state, and puts its handoff in the mail. A window that had no task leaves none.
///
/// The handoff is written first. If the state then is not, this is done again, and finds the handoff.
pub fn hand_off(
    dir: &ProfileDir,
    state: &mut ProfileState,
    id: &ProfileWindowId,
    outcome: HandoffOutcome,
    text: Option<String>,
) -> Result<(), Error> {
    let Some(at) = state.windows.iter().position(|open| open.window.id == *id) else { return Ok(()) };
    let open = &state.windows[at];
    let parent = agents::parent_of(state, &open.window);
    let is_awaited = open.window.awaited && parent.is_some();
    let to = parent.unwrap_or(Recipient::Owner);
    let mail = match dir.handoff(&id.handoff()) {
        Ok(Some(written)) => Some(as_mail(dir, written, to)),
        Ok(None) => write(dir, open, outcome, text)?.map(|handoff| as_mail(dir, handoff, to)),
        Err(error) if error.is_shortage() => return Err(error.into()),
        // Its reader is told that it cannot be read. An error here would stop every change to the profile.
        Err(_) => Some(PendingMail::new(MailKind::Handoff { id: id.handoff(), to, needs_summary: false }, false)),
    };
    state.windows.remove(at);
    mailbox::return_unread(state, id);
    if let Some(mail) = mail {
        mailbox::post(state, PendingMail { wake: mail.wake || is_awaited, ..mail });
    }
    Ok(())
}

/// Hands off as interrupted each window that `has_ended`.
pub fn interrupt(
    dir: &ProfileDir,
    state: &mut ProfileState,
    has_ended: impl Fn(&OpenWindow) -> bool,
) -> Result<(), Error> {
    let ended: Vec<_> =
        state.windows.iter().filter(|open| has_ended(open)).map(|open| open.window.id.clone()).collect();
    for id in ended {
        hand_off(dir, state, &id, HandoffOutcome::Interrupted, None)?;
    }
    Ok(())
}

fn as_mail(dir: &ProfileDir, handoff: Handoff, to: Recipient) -> PendingMail {
    let needs_summary = handoff.author == Author::Fallback && dir.transcript(&handoff.id).is_some();
    let wake = handoff.outcome == HandoffOutcome::Completed;
    PendingMail::new(MailKind::Handoff { id: handoff.id, to, needs_summary }, wake)
}

fn write(
    dir: &ProfileDir,
    open: &OpenWindow,
    outcome: HandoffOutcome,
    text: Option<String>,
) -> Result<Option<Handoff>, Error> {
    let OpenWindow { window, conversation, .. } = open;
    let id = window.id.handoff();
    let Said { has_message, result, cost } = Said::in_session_of(open)?;
    // The daemon may have been down when the first message came. The file has it unfiltered, so no model may read that.
    let unknown_task = || (has_message || result.is_some()).then(|| wording::UNKNOWN_TASK.into());
    let Some(task) = window.task.clone().or_else(unknown_task) else { return Ok(None) };
    keep_transcript(dir, open)?;
    let (author, text) = match text.filter(|text| !text.trim().is_empty()) {
        Some(text) => (Author::Window, text),
        None => (Author::Fallback, wording::fallback_handoff(&task, result, dir.transcript(&id))),
    };
    let (cwd, agent, work, ended_at) = (conversation.cwd.clone(), window.agent, window.work.clone(), Timestamp::now());
    let handoff = Handoff { v: VERSION, id, outcome, text, author, task, cwd, agent, ended_at, cost, work };
    dir.save_handoff(&handoff)?;
    Ok(Some(handoff))
}

/// What a window's session holds from the window's start on.
#[derive(Default)]
struct Said {
    has_message: bool,
    result: Option<String>,
    cost: Option<f64>,
}

impl Said {
    /// A session that is missing or hangs holds nothing.
    fn in_session_of(open: &OpenWindow) -> Result<Self, Error> {
        let open = open.clone();
        read_paths_here(move |disk| {
            let Some(session) = session_of(disk, &open) else { return Ok(Self::default()) };
            let from = open.window.from;
            let has_message = matches!(session.first_message(from), Ok(Some(_)));
            Ok(Self { has_message, result: last_result(&session, from), cost: session.cost(from).ok() })
        })
    }
}

/// Fails only while the disk is full or descriptors are short. The window then stays open, and loses nothing.
fn keep_transcript(dir: &ProfileDir, open: &OpenWindow) -> Result<(), Error> {
    let (dir, open) = (dir.clone(), open.clone());
    let copy = move |disk: &Disk| {
        let session = session_of(disk, &open);
        Ok(session.and_then(|session| dir.keep_transcript(&session, &open.window).err()))
    };
    let failure = match change_paths_here(copy) {
        Ok(None) => return Ok(()),
        Ok(Some(error)) if error.is_shortage() => return Err(error.into()),
        Ok(Some(error)) => error.into(),
        Err(hang) => hang,
    };
    tracing::warn!("a handoff goes without its transcript: {failure}");
    Ok(())
}

fn session_of(disk: &Disk, open: &OpenWindow) -> Option<SessionFile> {
    SessionFile::open(disk, Path::new(open.conversation.session_file.as_ref()?)).ok()
}

/// The last thing that the model said after `from`.
fn last_result(session: &SessionFile, from: u64) -> Option<String> {
    let mut last = None;
    // If the file cannot be read to its end, what was found until then will do.
    let _ = session.find_entry(from, MAX_RESULT_CHARS + 1, |entry, said| {
        if entry.role == Role::Assistant && !said.trim().is_empty() {
            last = Some(wording::last_result(&said, MAX_RESULT_CHARS, entry.is_cut_off));
        }
        None::<()>
    });
    last
}
