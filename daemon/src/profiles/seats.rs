//! The lease, the windows and the fetching of mail.

use std::rc::Rc;

use pictl_protocol::methods::Done;
use pictl_protocol::methods::seats::{
    CompleteWindow, Connect, LeaveSeat, Mail, OpenSeat, Seated, Summarise, SyncSeat, Synced,
};
use pictl_protocol::profile::{Author, Conversation, Ending, Handoff, Ledger, Letter, Occupant, OpenWindow, Window};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::archive::{Archive, check_name};
use super::handoffs::{self, MOST_TASK_CHARS};
use super::keeper::{self, Keeper};
use super::{check_text, mailbox};
use crate::server::Call;

/// Keeps an answer, escaped, within a line on the socket. The rest comes with the next sync.
const MOST_MAIL_BYTES: usize = 64 * 1024;

pub async fn open(keeper: &Rc<Keeper>, call: &Call, request: OpenSeat) -> Result<Seated, Error> {
    let OpenSeat { profile, instance, connect, headless, conversation } = request;
    let caller = keeper::occupant(instance, call.process()?);
    let seat = move |archive: &Archive, ledger: &mut Ledger| {
        let busy = |owner: &Occupant, joinable| {
            let how = if joinable { "" } else { ", a headless run that cannot be joined" };
            let message = format!("the profile {} is open in another Pi (pid {}){how}", archive.name, owner.pid);
            Err(Error::new(ErrorKind::Busy, message).with("joinable", joinable))
        };
        let owner = match (ledger.owner.as_ref().filter(|owner| **owner != caller), connect) {
            (_, Connect::Rejoin) => false,
            (Some(owner), _) if !is_connected(ledger) => return busy(owner, false),
            (Some(owner), Connect::Off) => return busy(owner, true),
            (Some(_), _) => false,
            (None, Connect::Join) => {
                let message =
                    format!("no Pi has the profile {0} open; start one with: pictl connect {0}", archive.name);
                return Err(Error::new(ErrorKind::Refused, message));
            }
            (None, _) => true,
        };
        if owner {
            ledger.owner = Some(caller.clone());
        }
        if let Some(window) = headless {
            register(archive, ledger, caller, window, conversation)?;
        }
        Ok(Seated { owner, main: ledger.main.clone() })
    };
    keeper.edit(&profile, seat).await
}

pub async fn sync(keeper: &Rc<Keeper>, call: &Call, request: SyncSeat) -> Result<Synced, Error> {
    let SyncSeat { profile, instance, window, conversation, have } = request;
    let caller = keeper::occupant(instance, call.process()?);
    let exchange = move |archive: &Archive, ledger: &mut Ledger| {
        let (reader, file) = (window.as_ref().map(|window| window.id.clone()), conversation.session_file.clone());
        match window {
            Some(window) => register(archive, ledger, caller, window, conversation)?,
            None if ledger.owner == Some(caller) => ledger.main = Some(conversation),
            None => return Err(Error::new(ErrorKind::Refused, "this Pi does not own that profile")),
        }
        // With no session file, a message could never be known to have arrived.
        let offered = file.map(|file| mailbox::offer(ledger, reader.as_ref(), &file)).unwrap_or_default();
        let mail = first_batch(archive, offered.into_iter().filter(|letter| !have.contains(&letter.id)));
        let waiting =
            ledger.mail.iter().find(|letter| letter.unwritten && reader.is_none()).map(|letter| letter.id.clone());
        let unwritten = waiting.and_then(|id| archive.handoff(&id).ok()?).map(|handoff| archive.filed(handoff, ledger));
        Ok(Synced { connected: is_connected(ledger), mail, unwritten, view: handoffs::view(archive) })
    };
    keeper.edit(&profile, exchange).await
}

pub async fn complete(keeper: &Rc<Keeper>, call: &Call, request: CompleteWindow) -> Result<Done, Error> {
    let (CompleteWindow { profile, window, text }, caller) = (request, call.process()?);
    text.as_deref().map_or(Ok(()), check_text)?;
    let end = move |archive: &Archive, ledger: &mut Ledger| {
        if ledger.windows.iter().any(|open| open.window.id == window && !keeper::is(&open.occupant, &caller)) {
            return Err(Error::new(ErrorKind::Refused, "that window is another Pi's"));
        }
        // A headless owner must not be taken for one that accepts joins once it is no window.
        ledger.owner.take_if(|owner| keeper::is(owner, &caller));
        handoffs::hand_off(archive, ledger, &window, Ending::Completed, text).map(|()| Done {})
    };
    keeper.edit(&profile, end).await
}

pub async fn summarise(keeper: &Rc<Keeper>, call: &Call, request: Summarise) -> Result<Done, Error> {
    let (Summarise { profile, id, text }, caller) = (request, call.process()?);
    text.as_deref().map_or(Ok(()), check_text)?;
    let write = move |archive: &Archive, ledger: &mut Ledger| {
        if !ledger.owner.as_ref().is_some_and(|owner| keeper::is(owner, &caller)) {
            return Err(Error::new(ErrorKind::Refused, "only the owner writes to a profile's handoffs"));
        }
        if let Some(letter) = ledger.mail.iter_mut().find(|letter| letter.id == id && letter.unwritten) {
            letter.unwritten = false;
            if let Some((text, fallback)) = text.zip(archive.handoff(&id)?) {
                archive.save_handoff(&Handoff { text, author: Author::Owner, ..fallback })?;
            }
        }
        Ok(Done {})
    };
    keeper.edit(&profile, write).await
}

pub async fn leave(keeper: &Rc<Keeper>, call: &Call, LeaveSeat { profile }: LeaveSeat) -> Result<Done, Error> {
    let caller = call.process()?;
    let go = move |archive: &Archive, ledger: &mut Ledger| {
        ledger.owner.take_if(|owner| keeper::is(owner, &caller));
        keeper::interrupt(archive, ledger, |open| keeper::is(&open.occupant, &caller)).map(|()| Done {})
    };
    keeper.edit(&profile, go).await
}

/// Whether there is an owner that takes mail: a headless one is a window too, and takes none.
pub fn is_connected(ledger: &Ledger) -> bool {
    ledger.owner.as_ref().is_some_and(|owner| ledger.windows.iter().all(|open| open.occupant != *owner))
}

fn register(
    archive: &Archive,
    ledger: &mut Ledger,
    occupant: Occupant,
    mut window: Window,
    conversation: Conversation,
) -> Result<(), Error> {
    check_name(window.id.as_str())?;
    keeper::interrupt(archive, ledger, |open| open.occupant == occupant && open.window.id != window.id)?;
    let known = ledger.windows.iter().position(|open| open.window.id == window.id);
    match known.map(|at| &ledger.windows[at]) {
        Some(open) if open.occupant != occupant => {
            return Err(Error::new(ErrorKind::Refused, "that window is another Pi's"));
        }
        // It has been handed off, and its Pi only wants the view.
        None if archive.handoff(&window.id)?.is_some() => return Ok(()),
        _ => {}
    }
    window.task = window.task.map(|task| task.chars().take(MOST_TASK_CHARS).collect());
    let was_silent = known.is_none_or(|at| ledger.windows[at].window.task.is_none());
    // The owner started an agent itself, and needs no telling.
    if let Some(task) = window.task.as_ref().filter(|_| was_silent && !window.agent) {
        let text = format!("[Window {} has started in {}]\n{task}", window.id, conversation.cwd);
        mailbox::post(ledger, mailbox::letter(format!("{}-start", window.id).as_str().into(), None, Some(text), false));
    }
    let open = OpenWindow { window, conversation, occupant };
    match known {
        Some(at) => ledger.windows[at] = open,
        None => ledger.windows.push(open),
    }
    Ok(())
}

fn first_batch<'a>(archive: &Archive, letters: impl Iterator<Item = &'a Letter>) -> Vec<Mail> {
    let mut bytes = 0;
    let as_mail = |Letter { id, text, wake, .. }: &Letter| {
        let text = (bytes < MOST_MAIL_BYTES).then(|| text.clone().unwrap_or_else(|| handoffs::as_mail(archive, id)))?;
        bytes += text.len();
        Some(Mail { id: id.clone(), text, wake: *wake })
    };
    letters.map_while(as_mail).collect()
}
