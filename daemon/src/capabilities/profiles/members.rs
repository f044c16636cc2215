//! The rules for a profile's members: the lease, the windows, and sending and fetching mail.
//!
//! Each function is one edit of a profile's state, and blocks.

use std::collections::HashSet;

use pictl_os::process::Process;
use pictl_protocol::ids::{MessageId, ProfileWindowId};
use pictl_protocol::mail::{MailKind, PendingMail, Recipient};
use pictl_protocol::methods::membership::{
    Connect, Mail, MainAccess, OpenProfile, OpenedProfile, SummariseHandoff, SyncProfile, SyncedProfile,
};
use pictl_protocol::methods::profiles::{Accepted, ListedHandoff};
use pictl_protocol::profile::{Author, HandoffOutcome, MemberProcess, OpenWindow, ProfileState};
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_protocol::text::{sanitize, shortened};

use super::dir::{ProfileDir, check_name};
use super::editor::{is_process, member_process};
use super::sender::Origin;
use super::{handoffs, mailbox, wording};
use crate::store::StoreError;

const MAX_TASK_CHARS: usize = 2000;
/// Keeps an answer, escaped, within a line on the socket. The rest comes with the next sync.
const MAX_BATCH_BYTES: usize = 64 * 1024;

/// Gives the caller the lease, or allows it to be a window.
pub fn open(
    dir: &ProfileDir,
    state: &mut ProfileState,
    caller: Process,
    request: OpenProfile,
) -> Result<OpenedProfile, Error> {
    let caller = member_process(request.instance, caller);
    let other_owner = state.owner.as_ref().filter(|owner| **owner != caller);
    let is_on_main = request.headless.is_none() && state.main.as_ref() == Some(&request.conversation);
    let is_owner = match (other_owner, request.connect) {
        (_, Connect::Rejoin) => false,
        // A Pi that resumes the main conversation takes the lease from a headless run.
        (Some(_), Connect::Auto | Connect::Off) if is_on_main && !takes_mail(state) => true,
        (Some(owner), Connect::Off) => return Err(busy_error(dir, owner)),
        (Some(_), Connect::Auto | Connect::Join) => false,
        (None, Connect::Auto | Connect::Off) => true,
        (None, Connect::Join) => {
            let message = format!("no Pi has the profile {0} open; start one with: pictl connect {0}", dir.name);
            return Err(Error::new(ErrorKind::Refused, message));
        }
    };
    if is_owner {
        state.owner = Some(caller.clone());
    }
    if let Some(window) = request.headless {
        register_window(dir, state, OpenWindow { window, conversation: request.conversation, member: caller })?;
    }
    Ok(OpenedProfile { owner: is_owner, main: state.main.clone() })
}

/// Notes how the caller stands, and returns its mail.
pub fn sync(
    dir: &ProfileDir,
    state: &mut ProfileState,
    caller: Process,
    request: SyncProfile,
    view_tokens: u32,
) -> Result<SyncedProfile, Error> {
    let SyncProfile { instance, window, conversation, have, .. } = request;
    let caller = member_process(instance, caller);
    let owner = state.owner.as_ref() == Some(&caller);
    let reader = Recipient::from(window.as_ref().map(|window| window.id.clone()));
    let session_file = conversation.session_file.clone();
    match window {
        Some(window) => register_window(dir, state, OpenWindow { window, conversation, member: caller })?,
        None if owner => state.main = Some(conversation),
        None => return Err(Error::new(ErrorKind::Refused, "this Pi does not own that profile")),
    }
    let unwritten = next_to_summarise(dir, state, &reader)?;
    // With no session file, mail could never be known to have arrived.
    let mut offered = session_file.map(|file| mailbox::offer(state, &reader, &file)).unwrap_or_default();
    let have: HashSet<_> = have.into_iter().collect();
    offered.retain(|mail| !have.contains(&mail.id()));
    let mail = first_batch(dir, &offered)?;
    let wakes_later = mailbox::wakes_later(state, &reader);
    Ok(SyncedProfile {
        connected: takes_mail(state),
        mail,
        unwritten,
        wakes_later,
        view: wording::latest_handoffs(dir)?,
        owner,
        main: MainAccess {
            session_file: state.main.as_ref().and_then(|main| main.session_file.clone()),
            view_tokens,
            providers: state.providers.clone(),
        },
    })
}

/// Accepts a message. One whose id has been accepted before is not added again.
pub fn tell(
    state: &mut ProfileState,
    origin: &Origin,
    id: MessageId,
    to: Recipient,
    text: &str,
) -> Result<Accepted, Error> {
    let accepted = Accepted { id: id.clone(), connected: to != Recipient::Owner || takes_mail(state) };
    // A reader tells mail apart by its id alone, so this message would take the place of that window's handoff.
    if window_with_id(state, &id.as_str().into()).is_some() {
        return Err(Error::new(ErrorKind::InvalidParams, "a window has this id; give the message a random one"));
    }
    if mailbox::has_id(state, &(&id).into()) {
        return Ok(accepted);
    }
    if let Recipient::Window(window) = &to
        && window_with_id(state, window).is_none()
    {
        return Err(Error::new(
            ErrorKind::NotFound,
            format!("no open window has the id {:.80}", sanitize(window.as_str())),
        ));
    }
    mailbox::check_room(state, text)?;
    let sender = origin.sender(state);
    mailbox::post(state, PendingMail::new(MailKind::Message { id, to, text: wording::message(&sender, text) }, true));
    Ok(accepted)
}

/// Ends the caller's window as completed.
pub fn complete(
    dir: &ProfileDir,
    state: &mut ProfileState,
    caller: Process,
    window: &ProfileWindowId,
    text: Option<String>,
) -> Result<(), Error> {
    if window_with_id(state, window).is_some_and(|open| !is_process(&open.member, &caller)) {
        return Err(Error::new(ErrorKind::Refused, "that window is another Pi's"));
    }
    // A headless run gives up its lease too. With no window left, it would pass for an owner that takes mail.
    state.owner.take_if(|owner| is_process(owner, &caller));
    handoffs::hand_off(dir, state, window, HandoffOutcome::Completed, text)
}

/// Lets a handoff that waited for its reader's summary be delivered. Without `text`, its fallback stands.
pub fn summarise(
    dir: &ProfileDir,
    state: &mut ProfileState,
    caller: Process,
    request: SummariseHandoff,
) -> Result<(), Error> {
    let to = match state.windows.iter().find(|open| is_process(&open.member, &caller)) {
        Some(open) => Recipient::Window(open.window.id.clone()),
        None if is_owner(state, &caller) => Recipient::Owner,
        None => return Err(Error::new(ErrorKind::Refused, "only its reader writes to a handoff")),
    };
    let waiting = MailKind::Handoff { id: request.id.clone(), to: to.clone(), needs_summary: true };
    let Some(mail) = state.mail.iter_mut().find(|mail| mail.kind == waiting) else { return Ok(()) };
    mail.kind = MailKind::Handoff { id: request.id.clone(), to, needs_summary: false };
    let Some(mut handoff) = dir.readable_handoff(&request.id)? else { return Ok(()) };
    if let Some(text) = request.text {
        (handoff.text, handoff.author) = (text, Author::Owner);
    }
    handoff.cost = handoff.cost.map(|cost| cost + request.cost.unwrap_or_default());
    if let Some(work) = &mut handoff.work {
        work.state = request.state.unwrap_or_default();
    }
    Ok(dir.save_handoff(&handoff)?)
}

/// Gives up the caller's lease, and hands off its window as interrupted.
pub fn leave(dir: &ProfileDir, state: &mut ProfileState, caller: Process) -> Result<(), Error> {
    state.owner.take_if(|owner| is_process(owner, &caller));
    handoffs::interrupt(dir, state, |open| is_process(&open.member, &caller))
}

/// Whether there is an owner that takes mail. A headless run may have the lease, but is a window, and takes none.
fn takes_mail(state: &ProfileState) -> bool {
    state.owner.as_ref().is_some_and(|owner| state.windows.iter().all(|open| open.member != *owner))
}

fn is_owner(state: &ProfileState, caller: &Process) -> bool {
    state.owner.as_ref().is_some_and(|owner| is_process(owner, caller))
}

fn window_with_id<'a>(state: &'a ProfileState, id: &ProfileWindowId) -> Option<&'a OpenWindow> {
    state.windows.iter().find(|open| open.window.id == *id)
}

fn busy_error(dir: &ProfileDir, owner: &MemberProcess) -> Error {
    let message = format!("the profile {} is open in another Pi (pid {})", dir.name, owner.pid);
    Error::new(ErrorKind::Busy, message).with_details(ErrorDetails { joinable: Some(true), ..ErrorDetails::default() })
}

/// Adds a window, or updates it. A process is one window at a time, so any other of its windows is handed off.
fn register_window(dir: &ProfileDir, state: &mut ProfileState, mut new: OpenWindow) -> Result<(), Error> {
    let id = new.window.id.clone();
    check_name(id.as_str())?;
    handoffs::interrupt(dir, state, |open| open.member == new.member && open.window.id != id)?;
    let had_task = match window_with_id(state, &id) {
        Some(known) if known.member != new.member => {
            return Err(Error::new(ErrorKind::Refused, "that window is another Pi's"));
        }
        Some(known) => known.window.task.is_some(),
        // It has been handed off, and its Pi only wants the latest handoffs.
        None if dir.handoff(&id.handoff())?.is_some() => return Ok(()),
        // Its handoff would be taken for that message, and dropped.
        None if mailbox::has_id(state, &(&id.handoff()).into()) => {
            return Err(Error::new(ErrorKind::Refused, "a message has this id; give the window a random one"));
        }
        None => false,
    };
    new.window.task = new.window.task.map(|task| shortened(&task, MAX_TASK_CHARS));
    // The owner hears of a window once it has a task. It started an agent itself, and needs no telling.
    if !had_task
        && !new.window.agent
        && let Some(task) = &new.window.task
    {
        let text = wording::window_started(&id, &new.conversation.cwd, task);
        let notice = MailKind::Message { id: format!("{id}-start").into(), to: Recipient::Owner, text };
        mailbox::post(state, PendingMail::new(notice, false));
    }
    match state.windows.iter_mut().find(|open| open.window.id == id) {
        Some(known) => *known = new,
        None => state.windows.push(new),
    }
    Ok(())
}

fn first_batch(dir: &ProfileDir, offered: &[&PendingMail]) -> Result<Vec<Mail>, StoreError> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    for mail in offered {
        if bytes >= MAX_BATCH_BYTES {
            break;
        }
        let text = wording::mail_text(dir, &mail.kind)?;
        bytes += text.len();
        // Mail that was stored with no time is older than any restore.
        let queued_at = mail.queued_at.unwrap_or_default();
        batch.push(Mail { id: mail.id(), text, wake: mail.wake, queued_at });
    }
    Ok(batch)
}

/// The first handoff that waits for a summary. One that cannot be read stops waiting, and lets the mail behind it pass.
fn next_to_summarise(
    dir: &ProfileDir,
    state: &mut ProfileState,
    reader: &Recipient,
) -> Result<Option<ListedHandoff>, StoreError> {
    for mail in state.mail.iter_mut().filter(|mail| mail.reader() == reader) {
        let MailKind::Handoff { id, needs_summary: needs_summary @ true, .. } = &mut mail.kind else { continue };
        match dir.readable_handoff(id)? {
            Some(handoff) => return Ok(Some(dir.listed(handoff, state))),
            None => *needs_summary = false,
        }
    }
    Ok(None)
}
