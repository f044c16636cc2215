//! Where each restore entry stands, and who may start it. The starting itself is `pictl`'s.

mod closing;
mod entries;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;

use futures_util::future::join_all;
use pictl_protocol::home::Home;
use pictl_protocol::instance::Location;
use pictl_protocol::methods::instances::Scope;
use pictl_protocol::methods::restore::{
    Attempt, ForgetEntry, ListRestorable, Moved, Restorable, RestoreEntry, RestoreState, TakeEntry,
};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::inert;
use pictl_protocol::time::Timestamp;
use tokio::sync::{Mutex, MutexGuard};

use self::entries::Stored;
pub use self::entries::remembered_sessions;
use crate::blocking;
use crate::fleet::Fleet;
use crate::link::Links;
use crate::server::{Call, Router};
use crate::sessions::{Claims, refuse_held};
use crate::sources::process;
use crate::sources::session_file::SessionFile;
use crate::store::StoreError;

struct Restorer {
    home: Home,
    fleet: Rc<Fleet>,
    claims: Rc<Claims>,
    /// Held from reading the notes to writing them.
    turn: Mutex<()>,
}

pub fn serve(router: &mut Router, home: &Home, fleet: &Rc<Fleet>, claims: &Rc<Claims>, links: &Rc<Links>) {
    let restorer =
        Rc::new(Restorer { home: home.clone(), fleet: fleet.clone(), claims: claims.clone(), turn: Mutex::new(()) });
    router.on(&restorer, list);
    router.on(&restorer, take);
    router.on(&restorer, forget);
    tokio::task::spawn_local(closing::watch(restorer));
    tokio::task::spawn_local(report_moves(fleet.clone(), links.clone()));
}

/// An entry has one writer, its Pi, which would otherwise learn of a move only when a run ends.
async fn report_moves(fleet: Rc<Fleet>, links: Rc<Links>) {
    let (_, changes) = fleet.subscribe(Scope::default());
    let mut places = HashMap::new();
    loop {
        let change = changes.next().await;
        for id in &change.removed {
            places.remove(id);
        }
        for row in &change.updated {
            let Some(place) = row.tmux.as_ref().map(Location::label) else { continue };
            if places.insert(row.id.clone(), place.clone()).is_some_and(|before| before != place) {
                links.notify(&row.id, &Moved {});
            }
        }
    }
}

async fn list(restorer: &Rc<Restorer>, _: &Call, _: ListRestorable) -> Result<Vec<Restorable>, Error> {
    let entries = restorer.review(&restorer.turn.lock().await).await?;
    let mut listed: Vec<_> = blocking(|| Ok(entries.into_iter().map(describe).collect())).await?;
    listed.sort_by_cached_key(|Restorable { entry, .. }| {
        let place =
            entry.tmux.as_ref().map(|at| (at.socket.clone(), at.session.clone(), at.window_index, at.pane_index));
        (!entry.owner, place)
    });
    Ok(listed)
}

async fn take(restorer: &Rc<Restorer>, call: &Call, TakeEntry { key }: TakeEntry) -> Result<Restorable, Error> {
    let (taker, turn) = (call.process()?, restorer.turn.lock().await);
    let (mut stored, state) = choose(restorer.review(&turn).await?, &key)?;
    if state == RestoreState::Pending {
        return Err(Error::new(ErrorKind::Busy, "a Pi is already being started on that session"));
    }
    let RestoreEntry { session_file, agent_dir, .. } = &stored.entry;
    let claims = restorer.claims.turn().await;
    if let Some(holder) = claims.claim(Path::new(session_file), taker, Some(agent_dir.into())).await? {
        return Err(refuse_held(&holder));
    }
    stored.note.attempt = Some(Attempt { pid: taker.pid, shell: taker.parent, at: Timestamp::now() });
    blocking(move || Ok(stored.save_note().map(|()| describe((stored, RestoreState::Pending)))?)).await
}

async fn forget(restorer: &Rc<Restorer>, _: &Call, ForgetEntry { key }: ForgetEntry) -> Result<Restorable, Error> {
    let turn = restorer.turn.lock().await;
    let found = choose(restorer.review(&turn).await?, &key)?;
    blocking(|| Ok(found.0.forget().map(|()| describe(found))?)).await
}

impl Restorer {
    /// Reads the entries, notes which panes have gone, and drops what has expired.
    async fn review(&self, _: &MutexGuard<'_, ()>) -> Result<Vec<(Stored, RestoreState)>, Error> {
        // Holders first: a Pi that quits removes its entry before its record.
        let holders = self.claims.holders(None, None).await?;
        let home = self.home.clone();
        let read = blocking(move || Ok(entries::read_all(&home))).await?;
        self.fleet.report("restore", read.iter().find_map(|read| read.as_ref().err()).map(StoreError::problem));
        let is_live = |stored: &Stored| {
            let is_open = stored.session().and_then(|file| holders.get(&file)).is_some_and(|holder| !holder.opening);
            is_open || self.fleet.row(&stored.entry.instance).is_some()
        };
        let (live, ended): (Vec<_>, Vec<_>) = read.into_iter().flatten().partition(is_live);

        let undecided = ended.iter().filter(|stored| stored.note.closed_at.is_none());
        let places = undecided.filter_map(|stored| stored.entry.tmux.as_ref());
        let sockets: BTreeSet<_> =
            places.filter(|at| process::find(at.server_pid).is_some()).map(|at| &at.socket).collect();
        join_all(sockets.into_iter().map(|socket| self.fleet.ask(socket))).await;

        let mut reviewed: Vec<_> = live.into_iter().map(|stored| (stored, RestoreState::Live)).collect();
        let now = Timestamp::now();
        for mut stored in ended {
            if stored.entry.tmux.as_ref().is_some_and(|place| closing::is_pane_gone(&self.fleet, place)) {
                let note = closing::advance(&stored.note, now);
                if std::mem::replace(&mut stored.note, note) != stored.note {
                    stored = blocking(|| Ok(stored.save_note().map(|()| stored)?)).await?;
                }
            }
            let is_starting = |tried: Attempt| process::find(tried.pid).is_some_and(|pi| pi.predates(tried.at));
            match stored.note.closed_at {
                _ if stored.note.attempt.is_some_and(is_starting) => reviewed.push((stored, RestoreState::Pending)),
                Some(closed_at) if now.since(closed_at) > closing::KEPT_FOR => stored.forget()?,
                Some(_) => reviewed.push((stored, RestoreState::Closed)),
                None => reviewed.push((stored, RestoreState::Interrupted)),
            }
        }
        Ok(reviewed)
    }
}

fn choose(mut entries: Vec<(Stored, RestoreState)>, key: &str) -> Result<(Stored, RestoreState), Error> {
    entries.retain(|(stored, _)| !key.is_empty() && stored.key.starts_with(key));
    let (kind, count) = match entries.len() {
        1 => return Ok(entries.remove(0)),
        0 => (ErrorKind::NotFound, "no"),
        _ => (ErrorKind::Ambiguous, "more than one"),
    };
    Err(Error::new(kind, format!("{count} restore entry matches \"{:.80}\"; see: pictl restore --list", inert(key))))
}

/// The entry's folder is not looked at here: on macOS that would raise a privacy prompt.
fn describe((Stored { key, entry, note, .. }, state): (Stored, RestoreState)) -> Restorable {
    let path = Path::new(&entry.session_file);
    let obstacle = match SessionFile::header_at(path) {
        Ok(_) => None,
        Err(_) if !path.exists() => Some(format!("the session file {} is missing", path.display())),
        Err(flaw) => Some(format!("{} cannot be resumed: {flaw}", path.display())),
    };
    Restorable { key, state, obstacle, attempt: note.attempt, entry }
}
