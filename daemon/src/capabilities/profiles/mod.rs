//! Profiles. A profile is a named main conversation with a lease, a durable mailbox and its handoffs.
//!
//! This file has the `profiles.*` methods, and [`member_methods`] those for the Pis in a profile.
//! Both change a profile through the [`store`], by the rules in [`members`], [`mailbox`] and [`handoffs`].

mod agents;
mod arrivals;
mod completing;
mod dir;
mod editor;
mod handoffs;
mod mailbox;
mod member_methods;
mod members;
mod sender;
mod store;
#[cfg(test)]
mod tests;
mod wording;

use std::cmp::Reverse;
use std::path::Path;
use std::rc::Rc;

use pictl_agents::pi::session_file::SessionFile;
use pictl_agents::sessions::{Hit, Query};
use pictl_protocol::ids::MessageId;
use pictl_protocol::methods::membership::ProfileChanged;
use pictl_protocol::methods::profiles::{
    Accepted, AskAgain, CreateProfile, ListHandoffs, ListProfiles, ListedHandoff, Profile, RemoveProfile, Tell,
};
use pictl_protocol::methods::{Done, check_text};
use pictl_protocol::profile::ProfileState;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::time::Timestamp;

use self::dir::{ProfileDir, check_name};
use self::sender::Origin;
use self::store::ProfileStore;
use super::forwarding;
use super::link::Links;
use crate::blocking::{Disk, read_paths};
use crate::live_list::TextMatch;
use crate::server::{Call, Router};
use crate::services::Services;

/// For the methods that need more than the store.
struct Profiles {
    store: Rc<ProfileStore>,
    services: Rc<Services>,
    links: Rc<Links>,
}

pub fn serve(router: &mut Router, services: &Rc<Services>, links: &Rc<Links>) {
    let (to_members, live_list) = (links.clone(), services.live_list.clone());
    let notify_member = move |member: &_| to_members.notify(member, &ProfileChanged {});
    let show_tasks = move |profile: &_, tasks| live_list.apply_tasks(profile, tasks);
    let store = ProfileStore::start(&services.home, &services.problems, notify_member, show_tasks);
    let profiles = Rc::new(Profiles { store: store.clone(), services: services.clone(), links: links.clone() });
    router.on(&store, create);
    router.on(&store, list);
    router.on(&store, remove);
    router.on(&store, tell);
    router.on(&store, ask_again);
    forwarding::on(router, services, &profiles, TextMatch::WholeName, completing::complete);
    router.on(&store, list_handoffs);
    router.on(&store, member_methods::open);
    router.on(&profiles, member_methods::sync);
    router.on(&store, member_methods::complete);
    router.on(&store, member_methods::summarise);
    router.on(&store, member_methods::share);
    router.on(&store, member_methods::leave);
}

async fn create(store: &Rc<ProfileStore>, _: &Call, CreateProfile { name }: CreateProfile) -> Result<Profile, Error> {
    let create = |dir: &ProfileDir| {
        if dir.stored()?.is_some() {
            return Err(Error::new(ErrorKind::Refused, format!("there is already a profile {}", dir.name)));
        }
        let state = ProfileState::new(Timestamp::now());
        dir.save(&state)?;
        Ok(describe(dir, state))
    };
    store.with_lock(&name, create).await
}

async fn list(store: &Rc<ProfileStore>, _: &Call, ListProfiles { name }: ListProfiles) -> Result<Vec<Profile>, Error> {
    let profiles = read_profiles(store, name.as_deref()).await?;
    Ok(profiles.into_iter().map(|(dir, state)| describe(&dir, state)).collect())
}

async fn remove(store: &Rc<ProfileStore>, _: &Call, RemoveProfile { name }: RemoveProfile) -> Result<Done, Error> {
    // This first ends the leases and windows of the members that have exited.
    store.read(&ProfileDir::of(&store.home, &name)?).await?;
    let remove = |dir: &ProfileDir| {
        if let Some(obstacle) = why_in_use(&dir.name, &dir.load()?) {
            return Err(Error::new(ErrorKind::Busy, format!("the profile {} stays: {obstacle}", dir.name)));
        }
        dir.remove()?;
        Ok(Done {})
    };
    store.with_lock(&name, remove).await
}

async fn tell(store: &Rc<ProfileStore>, call: &Call, request: Tell) -> Result<Accepted, Error> {
    let Tell { profile, to, text, id, from } = request;
    check_text("message", &text)?;
    let id = id.unwrap_or_else(MessageId::random);
    check_name(id.as_str())?;
    from.as_ref().map(|pi| check_name(pi.as_str())).transpose()?;
    let origin = Origin::new(call.process().ok(), from);
    let accept = move |_: &ProfileDir, state: &mut ProfileState| {
        let to = to.map(|id| agents::window_named(state, id)).transpose()?;
        members::tell(state, &origin, id, to.into(), &text)
    };
    store.edit(&profile, accept).await
}

async fn ask_again(store: &Rc<ProfileStore>, _: &Call, AskAgain { name }: AskAgain) -> Result<Done, Error> {
    store.edit(&name, |_, state| Ok(std::mem::take(&mut state.providers))).await?;
    Ok(Done {})
}

async fn list_handoffs(
    store: &Rc<ProfileStore>,
    call: &Call,
    request: ListHandoffs,
) -> Result<Vec<ListedHandoff>, Error> {
    let profiles = read_profiles(store, request.profile.as_deref()).await?;
    let mut all = Vec::new();
    for (profile, (dir, _)) in profiles.iter().enumerate() {
        let own = store.handoffs(dir.clone(), request.id.clone().unwrap_or_default()).await?;
        all.extend(own.into_iter().map(|(ended_at, id)| (ended_at, profile, id)));
    }
    all.sort_by_key(|(ended_at, ..)| Reverse(*ended_at));
    let search = read_paths(move |disk| {
        let query = Query::from_request(request.search.as_deref())?;
        let found = all.iter().map(|(_, profile, id)| {
            let (dir, state) = &profiles[*profile];
            let listed = dir.readable_handoff(id)?.map(|handoff| dir.listed(handoff, state));
            Ok(match &query {
                Some(query) => listed.and_then(|listed| search_handoff(disk, listed, query)),
                None => listed,
            })
        });
        found.filter_map(Result::transpose).take(request.limit.unwrap_or(usize::MAX)).collect()
    });
    // Only the search is cancelled, because reading a profile may end its windows.
    call.unless_abandoned(search).await
}

/// The handoff, if it or its transcript matches.
fn search_handoff(disk: &Disk, listed: ListedHandoff, query: &Query) -> Option<ListedHandoff> {
    if query.matches(&listed.handoff.text) || query.matches(&listed.handoff.task) {
        return Some(listed);
    }
    let transcript = SessionFile::open(disk, Path::new(listed.transcript.as_ref()?)).ok()?;
    match transcript.search(query, &mut Vec::new()) {
        Ok(Some(Hit::Said(snippet))) => Some(ListedHandoff { snippet: Some(snippet), ..listed }),
        _ => None,
    }
}

/// The named profile, or all. Among all, one that cannot be read is left out, and named among the problems.
async fn read_profiles(store: &Rc<ProfileStore>, name: Option<&str>) -> Result<Vec<(ProfileDir, ProfileState)>, Error> {
    let Some(name) = name else { return Ok(store.read_all().await?) };
    let dir = ProfileDir::of(&store.home, name)?;
    let state = store.read(&dir).await?.ok_or_else(|| dir.not_found())?;
    Ok(vec![(dir, state)])
}

fn describe(dir: &ProfileDir, ProfileState { owner, main, windows, mail, .. }: ProfileState) -> Profile {
    Profile { name: dir.name.clone(), owner: owner.map(|owner| owner.instance), main, windows, pending: mail.len() }
}

fn why_in_use(name: &str, state: &ProfileState) -> Option<String> {
    if let Some(owner) = &state.owner {
        Some(format!("a Pi (pid {}) owns it; quit that first", owner.pid))
    } else if !state.windows.is_empty() {
        Some("it has a window open; end that first".into())
    } else if !state.mail.is_empty() {
        Some(format!("it has mail pending; read that with: pictl connect {name}"))
    } else {
        None
    }
}
