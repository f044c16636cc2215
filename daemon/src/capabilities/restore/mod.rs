//! Where each restore entry stands, and who may start it. The starting itself is `pictl`'s.

mod closed_panes;
mod entries;
mod moves;

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_os::process;
use pictl_protocol::home::Home;
use pictl_protocol::methods::restore::{ForgetEntry, ListRestorable, Restorable, RestoreState, TakeEntry};
use pictl_protocol::restore::{Attempt, RestoreEntry};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use pictl_protocol::time::Timestamp;
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::spawn_local;

use self::entries::StoredEntry;
pub use self::entries::remembered_sessions;
use super::claims::{Claims, Holders, held_error};
use super::link::Links;
use crate::blocking::blocking;
use crate::clock::Moment;
use crate::live_list::LiveList;
use crate::problems::Problems;
use crate::server::{Call, Router};
use crate::sources::session_file::SessionFile;
use crate::sources::tmux_servers::TmuxServers;
use crate::store::StoreError;

/// A pane is closed by leaving its shell, which takes a moment after its Pi has gone.
const SHELL_EXIT_DELAY: Duration = Duration::from_secs(1);

struct Restorer {
    home: Home,
    live_list: Rc<LiveList>,
    tmux: Rc<TmuxServers>,
    problems: Rc<Problems>,
    claims: Rc<Claims>,
    /// Held from reading the notes to writing them.
    lock: Mutex<()>,
}

/// An entry, and where it stands now.
struct Reviewed {
    stored: StoredEntry,
    state: RestoreState,
}

pub fn serve(
    router: &mut Router,
    home: &Home,
    live_list: &Rc<LiveList>,
    tmux: &Rc<TmuxServers>,
    problems: &Rc<Problems>,
    claims: &Rc<Claims>,
    links: &Rc<Links>,
) {
    let restorer = Rc::new(Restorer {
        home: home.clone(),
        live_list: live_list.clone(),
        tmux: tmux.clone(),
        problems: problems.clone(),
        claims: claims.clone(),
        lock: Mutex::new(()),
    });
    router.on(&restorer, list);
    router.on(&restorer, take);
    router.on(&restorer, forget);
    spawn_local(restorer.follow_exits());
    spawn_local(moves::report_moves(live_list.clone(), links.clone()));
}

async fn list(restorer: &Rc<Restorer>, _: &Call, _: ListRestorable) -> Result<Vec<Restorable>, Error> {
    let entries = restorer.review(&restorer.lock.lock().await).await?;
    let mut listed: Vec<_> = blocking(|| entries.into_iter().map(Reviewed::describe).collect()).await;
    // Owners come first, so that their windows find them.
    listed.sort_by_cached_key(|Restorable { entry, .. }| {
        let place =
            entry.tmux.as_ref().map(|at| (at.socket.clone(), at.session.clone(), at.window_index, at.pane_index));
        (!entry.owner, place)
    });
    Ok(listed)
}

async fn take(restorer: &Rc<Restorer>, call: &Call, TakeEntry { key }: TakeEntry) -> Result<Restorable, Error> {
    let taker = call.process()?;
    let lock = restorer.lock.lock().await;
    let Reviewed { mut stored, state } = with_key(restorer.review(&lock).await?, &key)?;
    if state == RestoreState::Pending {
        return Err(Error::new(ErrorKind::Busy, "a Pi is already being started on that session"));
    }
    let RestoreEntry { session_file, agent_dir, .. } = &stored.entry;
    let claims = restorer.claims.lock().await;
    if let Some(holder) = claims.claim(Path::new(session_file), taker, Some(agent_dir.into())).await? {
        return Err(held_error(holder));
    }
    stored.note.attempt = Some(Attempt { pid: taker.pid, shell: taker.parent, at: Timestamp::now() });
    blocking(move || {
        stored.save_note()?;
        Ok(Reviewed { stored, state: RestoreState::Pending }.describe())
    })
    .await
}

async fn forget(restorer: &Rc<Restorer>, _: &Call, ForgetEntry { key }: ForgetEntry) -> Result<Restorable, Error> {
    let lock = restorer.lock.lock().await;
    let found = with_key(restorer.review(&lock).await?, &key)?;
    blocking(move || {
        found.stored.forget()?;
        Ok(found.describe())
    })
    .await
}

impl Restorer {
    /// Reviews the entries after a Pi has gone, and again when its pane would count as closed.
    async fn follow_exits(self: Rc<Self>) {
        let changes = self.live_list.subscribe(|row| row.host.is_none());
        loop {
            let entries = self.review(&self.lock.lock().await).await.unwrap_or_default();
            let now = Moment::now().wall;
            let due =
                entries.into_iter().filter_map(|entry| closed_panes::time_until_closed(&entry.stored.note, now)).min();
            let a_pi_has_gone = async { while changes.next().await.removed.is_empty() {} };
            let _ = tokio::time::timeout(due.unwrap_or(Duration::MAX), a_pi_has_gone).await;
            tokio::time::sleep(SHELL_EXIT_DELAY).await;
        }
    }

    /// Reads the entries, notes which panes have gone, and drops what has expired.
    async fn review(&self, _lock: &MutexGuard<'_, ()>) -> Result<Vec<Reviewed>, Error> {
        // The holders are read first, because a Pi that quits removes its entry before its record.
        let holders = self.claims.holders(None, None).await;
        let (live, ended): (Vec<_>, Vec<_>) =
            self.read_entries().await.into_iter().partition(|stored| self.is_live(stored, &holders));
        self.query_servers_of(&ended).await;

        let now = Moment::now().wall;
        let mut reviewed: Vec<_> =
            live.into_iter().map(|stored| Reviewed { stored, state: RestoreState::Live }).collect();
        for mut stored in ended {
            self.note_if_pane_gone(&mut stored, now).await?;
            let state = state_of_ended(&stored);
            if state == RestoreState::Closed && closed_panes::has_expired(&stored.note, now) {
                stored.forget()?;
            } else {
                reviewed.push(Reviewed { stored, state });
            }
        }
        Ok(reviewed)
    }

    /// An entry that cannot be read is left out, and named among the problems.
    async fn read_entries(&self) -> Vec<StoredEntry> {
        let home = self.home.clone();
        let read = blocking(move || entries::read_all(&home)).await;
        self.problems.set("restore", read.iter().find_map(|entry| entry.as_ref().err()).map(StoreError::problem));
        read.into_iter().flatten().collect()
    }

    fn is_live(&self, stored: &StoredEntry, holders: &Holders) -> bool {
        let holder = stored.session().and_then(|file| holders.get(&file));
        holder.is_some_and(|holder| !holder.opening) || self.live_list.row(&stored.entry.instance).is_some()
    }

    /// Asks the servers that may still tell whether a pane was closed.
    async fn query_servers_of(&self, entries: &[StoredEntry]) {
        let undecided = entries.iter().filter(|stored| stored.note.closed_at.is_none());
        let places = undecided.filter_map(|stored| stored.entry.tmux.as_ref());
        let sockets: BTreeSet<_> =
            places.filter(|at| process::find(at.server_pid).is_some()).map(|at| &at.socket).collect();
        join_all(sockets.into_iter().map(|socket| self.tmux.query(socket))).await;
    }

    async fn note_if_pane_gone(&self, stored: &mut StoredEntry, now: Timestamp) -> Result<(), StoreError> {
        let is_gone = closed_panes::is_pane_gone(&self.tmux, &stored.entry);
        let note = closed_panes::with_pane_gone(&stored.note, now);
        if !is_gone || note == stored.note {
            return Ok(());
        }
        stored.note = note;
        let changed = stored.clone();
        blocking(move || changed.save_note()).await
    }
}

impl Reviewed {
    /// The entry's folder is not looked at here: on macOS that would raise a privacy prompt.
    fn describe(self) -> Restorable {
        let StoredEntry { key, entry, note, .. } = self.stored;
        let path = Path::new(&entry.session_file);
        let obstacle = match SessionFile::header_at(path) {
            Ok(_) => None,
            Err(_) if !path.exists() => Some(format!("the session file {} is missing", path.display())),
            Err(damage) => Some(format!("{} cannot be resumed: {damage}", path.display())),
        };
        Restorable { key, state: self.state, obstacle, attempt: note.attempt, entry }
    }
}

fn state_of_ended(stored: &StoredEntry) -> RestoreState {
    let is_still_running = |attempt: Attempt| process::find(attempt.pid).is_some_and(|pi| pi.predates(attempt.at));
    if stored.note.attempt.is_some_and(is_still_running) {
        RestoreState::Pending
    } else if stored.note.closed_at.is_some() {
        RestoreState::Closed
    } else {
        RestoreState::Interrupted
    }
}

/// The one entry whose key starts with `key`.
fn with_key(mut entries: Vec<Reviewed>, key: &str) -> Result<Reviewed, Error> {
    entries.retain(|entry| !key.is_empty() && entry.stored.key.starts_with(key));
    let (kind, count) = match entries.len() {
        1 => return Ok(entries.remove(0)),
        0 => (ErrorKind::NotFound, "no"),
        _ => (ErrorKind::Ambiguous, "more than one"),
    };
    Err(Error::new(kind, format!("{count} restore entry matches \"{:.80}\"; see: pictl restore --list", sanitize(key))))
}
