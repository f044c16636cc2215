//! Profiles: a lease, a durable mailbox and a memory of handoffs.
//!
//! [`keeper`] is the way to a profile's ledger in its [`archive`]. [`seats`] answers the Pis in a
//! profile and this file everyone else, by the rules in [`mailbox`] and [`handoffs`].

mod archive;
mod handoffs;
mod keeper;
mod mailbox;
mod seats;

use std::cmp::Reverse;
use std::path::Path;
use std::rc::Rc;

use pictl_protocol::home::Home;
use pictl_protocol::ids::MessageId;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::link::MAX_TEXT_BYTES;
use pictl_protocol::methods::profiles::{
    Accepted, CreateProfile, FiledHandoff, ListHandoffs, ListProfiles, Profile, RemoveProfile, Tell,
};
use pictl_protocol::profile::Ledger;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::inert;
use pictl_protocol::time::Timestamp;

use self::archive::{Archive, blank_ledger, check_name};
use self::keeper::Keeper;
use crate::fleet::Fleet;
use crate::link::Links;
use crate::server::{Call, Router};
use crate::sources::session_file::{Hit, Query, SessionFile};
use crate::{blocking, sessions};

pub fn serve(router: &mut Router, home: &Home, fleet: &Rc<Fleet>, links: &Rc<Links>) {
    let keeper = Keeper::start(home, fleet, links);
    router.on(&keeper, create);
    router.on(&keeper, list);
    router.on(&keeper, remove);
    router.on(&keeper, tell);
    router.on(&keeper, list_handoffs);
    router.on(&keeper, seats::open);
    router.on(&keeper, seats::sync);
    router.on(&keeper, seats::complete);
    router.on(&keeper, seats::summarise);
    router.on(&keeper, seats::leave);
}

async fn create(keeper: &Rc<Keeper>, _: &Call, CreateProfile { name }: CreateProfile) -> Result<Profile, Error> {
    let (archive, _turn) = (Archive::of(&keeper.home, &name)?, keeper.turn().await);
    if archive.exists() {
        return Err(Error::new(ErrorKind::Refused, format!("there is already a profile {name}")));
    }
    let ledger = blank_ledger(Timestamp::now());
    blocking(move || Ok(archive.save(&ledger).map(|()| describe((archive, ledger)))?)).await
}

async fn list(keeper: &Rc<Keeper>, _: &Call, ListProfiles { name }: ListProfiles) -> Result<Vec<Profile>, Error> {
    Ok(ledgers(keeper, name.as_deref()).await?.into_iter().map(describe).collect())
}

async fn remove(keeper: &Rc<Keeper>, _: &Call, RemoveProfile { name }: RemoveProfile) -> Result<Done, Error> {
    let archive = Archive::of(&keeper.home, &name)?;
    keeper.look(&archive).await?;
    let _turn = keeper.turn().await;
    blocking(move || {
        let obstacle = match archive.load()? {
            Ledger { owner: Some(owner), .. } => format!("a Pi (pid {}) owns it; quit that first", owner.pid),
            Ledger { windows, .. } if !windows.is_empty() => "it has a window open; end that first".into(),
            Ledger { mail, .. } if !mail.is_empty() => {
                format!("it has mail pending; read that with: pictl connect {name}")
            }
            _ => return Ok(archive.remove().map(|()| Done {})?),
        };
        Err(Error::new(ErrorKind::Busy, format!("the profile {name} stays: {obstacle}")))
    })
    .await
}

async fn tell(keeper: &Rc<Keeper>, call: &Call, Tell { profile, to, text, id }: Tell) -> Result<Accepted, Error> {
    check_text(&text)?;
    if text.trim().is_empty() {
        return Err(Error::new(ErrorKind::InvalidParams, "the message is empty"));
    }
    let (id, caller) = (id.unwrap_or_else(MessageId::random), call.process().ok());
    check_name(id.as_str())?;
    let accept = move |_: &Archive, ledger: &mut Ledger| {
        let connected = to.is_some() || seats::is_connected(ledger);
        if mailbox::knows(ledger, &id) {
            return Ok(Accepted { id, connected });
        }
        if let Some(to) = to.as_ref().filter(|to| ledger.windows.iter().all(|open| open.window.id != **to)) {
            return Err(Error::new(
                ErrorKind::NotFound,
                format!("no open window has the id {:.80}", inert(to.as_str())),
            ));
        }
        mailbox::check_room(ledger, &text)?;
        let is_caller = |occupant| caller.is_some_and(|caller| keeper::is(occupant, &caller));
        let from = match ledger.windows.iter().find(|open| is_caller(&open.occupant)) {
            Some(open) => handoffs::sender(&open.window.id, open.window.agent),
            None if ledger.owner.as_ref().is_some_and(is_caller) => "the main agent".into(),
            None => "the user".into(),
        };
        mailbox::post(ledger, mailbox::letter(id.clone(), to, Some(format!("[Message from {from}]\n{text}")), true));
        Ok(Accepted { id, connected })
    };
    keeper.edit(&profile, accept).await
}

async fn list_handoffs(keeper: &Rc<Keeper>, _: &Call, request: ListHandoffs) -> Result<Vec<FiledHandoff>, Error> {
    let ListHandoffs { profile, id, search, limit } = request;
    let ledgers = ledgers(keeper, profile.as_deref()).await?;
    blocking(move || {
        let mut all = Vec::new();
        for (archive, ledger) in &ledgers {
            for handoff in archive.handoffs(usize::MAX) {
                all.push(archive.filed(handoff?, ledger));
            }
        }
        all.retain(|filed| id.as_ref().is_none_or(|start| filed.handoff.id.as_str().starts_with(start)));
        all.sort_by_key(|filed| Reverse(filed.handoff.ended_at));
        let query = sessions::query(search.as_deref())?;
        let found = all
            .into_iter()
            .filter_map(|filed| if let Some(query) = &query { matching(filed, query) } else { Some(filed) });
        Ok(found.take(limit.unwrap_or(usize::MAX)).collect())
    })
    .await
}

fn matching(filed: FiledHandoff, query: &Query) -> Option<FiledHandoff> {
    if query.matches(&filed.handoff.text) || query.matches(&filed.handoff.task) {
        return Some(filed);
    }
    match query.search(&SessionFile::open(Path::new(filed.transcript.as_ref()?)).ok()?, &mut Vec::new()).ok()?? {
        Hit::Said(snippet) => Some(FiledHandoff { snippet: Some(snippet), ..filed }),
        Hit::Name => None,
    }
}

/// Of all profiles, one that cannot be read is left out; it is named among the problems.
async fn ledgers(keeper: &Rc<Keeper>, name: Option<&str>) -> Result<Vec<(Archive, Ledger)>, Error> {
    if let Some(name) = name {
        let archive = Archive::of(&keeper.home, name)?;
        return keeper.look(&archive).await.map(|ledger| vec![(archive, ledger)]);
    }
    let mut all = Vec::new();
    for archive in Archive::all(&keeper.home) {
        all.extend(keeper.look(&archive).await.map(|ledger| (archive, ledger)));
    }
    Ok(all)
}

fn describe((archive, Ledger { owner, main, windows, mail, .. }): (Archive, Ledger)) -> Profile {
    Profile { name: archive.name, owner: owner.map(|owner| owner.instance), main, windows, pending: mail.len() }
}

fn check_text(text: &str) -> Result<(), Error> {
    let too_large = || Error::new(ErrorKind::TooLarge, "the text is over 1 MiB; put it in a file and send the path");
    (text.len() <= MAX_TEXT_BYTES).then_some(()).ok_or_else(too_large)
}
