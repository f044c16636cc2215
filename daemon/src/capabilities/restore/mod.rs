//! Where each restore entry stands, and who may start it. The starting itself is `pictl`'s.

mod closed_panes;
mod elsewhere;
mod entries;
mod moves;
mod review;
mod session_ids;

use std::path::Path;
use std::rc::Rc;

use pictl_agents::sessions::{SessionReader, unreadable_error};
use pictl_agents::{about, pi};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::restore::{
    ForgetEntry, GetEntry, ListRestorable, ReleaseEntry, Restorable, RestoreState, TakeEntry,
};
use pictl_protocol::restore::{Attempt, RestoreEntry};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use pictl_protocol::time::Timestamp;
use tokio::sync::MutexGuard;
use tokio::task::spawn_local;

use self::entries::StoredEntry;
pub use self::entries::remembered_sessions;
pub use self::review::Restorer;
use self::review::Reviewed;
use super::claims::{Claims, held_error};
use super::link::Links;
use crate::blocking::{Disk, blocking, read_paths};
use crate::server::{Call, Router};
use crate::services::Services;
use crate::store::Loaded;

const OPEN_ELSEWHERE: &str = "another machine that shares this home has its session open. \
    If that was this one before a restart, try again in 15 seconds";

pub fn serve(router: &mut Router, services: &Rc<Services>, claims: &Rc<Claims>, links: &Rc<Links>) -> Rc<Restorer> {
    let restorer = Restorer::start(services, claims);
    router.on(&restorer, list);
    router.on(&restorer, get);
    router.on(&restorer, take);
    router.on(&restorer, release);
    router.on(&restorer, forget);
    spawn_local(moves::report_moves(services.live_list.clone(), links.clone()));
    restorer
}

impl Restorer {
    /// The key and the folder of each entry that is yet to be brought back, or is in use on another machine.
    pub async fn folders_needed(&self) -> Result<Vec<(String, String)>, Error> {
        let mut entries = self.review_all(&self.lock.lock().await).await?;
        entries.retain(|found| {
            !matches!(found.state, RestoreState::Live | RestoreState::Closed) && found.stored.has_session()
        });
        Ok(entries.into_iter().map(|Reviewed { stored, .. }| (stored.key, stored.entry.cwd)).collect())
    }

    /// Forgets the entries of instances that were ended on purpose.
    pub async fn forget_entries_of(&self, ids: &[InstanceId]) -> Result<(), Error> {
        self.forget_entries(|entry| ids.contains(&entry.instance)).await
    }

    pub async fn forget_entries(&self, is_unwanted: impl Fn(&RestoreEntry) -> bool) -> Result<(), Error> {
        let lock = self.lock.lock().await;
        // A review that fails is named among the problems.
        let mut entries = self.review_all(&lock).await.unwrap_or_default();
        entries.retain(|found| is_unwanted(&found.stored.entry));
        if !entries.is_empty() {
            blocking(move || entries.iter().try_for_each(|found| found.stored.forget())).await?;
            let _ = self.review_all(&lock).await;
        }
        Ok(())
    }
}

async fn list(restorer: &Rc<Restorer>, _: &Call, _: ListRestorable) -> Result<Vec<Restorable>, Error> {
    let entries = restorer.review_all(&restorer.lock.lock().await).await?;
    let mut listed: Vec<_> =
        read_paths(move |disk| Ok(entries.iter().map(|entry| describe(disk, entry)).collect())).await?;
    // Owners come first, so that their windows find them.
    listed.sort_by_cached_key(|Restorable { entry, .. }| {
        let place =
            entry.tmux.as_ref().map(|at| (at.socket.clone(), at.session.clone(), at.window_index, at.pane_index));
        (!entry.owner, place)
    });
    Ok(listed)
}

async fn get(restorer: &Rc<Restorer>, _: &Call, GetEntry { key }: GetEntry) -> Result<Restorable, Error> {
    let found = find(restorer, &restorer.lock.lock().await, &key).await?;
    describe_one(found).await
}

async fn take(restorer: &Rc<Restorer>, call: &Call, request: TakeEntry) -> Result<Restorable, Error> {
    let TakeEntry { key, for_parent } = request;
    let taker = call.claimant(for_parent)?;
    let lock = restorer.lock.lock().await;
    let Reviewed { mut stored, state } = find(restorer, &lock, &key).await?;
    // A caller asks again if the daemon was restarted before it had answered.
    let is_repeated = stored.note.attempt.is_some_and(|attempt| attempt.pid == taker.pid);
    if state == RestoreState::Pending && !is_repeated {
        return Err(Error::new(ErrorKind::Busy, "an agent is already being started on that session"));
    }
    if state == RestoreState::Elsewhere {
        return Err(Error::new(ErrorKind::Busy, OPEN_ELSEWHERE));
    }
    let RestoreEntry { session_file, agent_dir, .. } = &stored.entry;
    let claims = restorer.claims.lock().await;
    let agent = stored.entry.kind();
    if !about(&agent).claims_session_files {
        // With no claim, the attempt that is noted here keeps a second taker out.
        if state == RestoreState::Live {
            return Err(Error::new(ErrorKind::Busy, format!("another {agent} has that session")));
        }
    } else if let Some(holder) = claims.claim(Path::new(session_file), taker, Some(agent_dir.into())).await? {
        return Err(held_error(holder));
    }
    stored.note.attempt = Some(Attempt { pid: taker.pid, shell: taker.parent, at: Timestamp::now() });
    let taken = describe_one(Reviewed { stored: stored.clone(), state: RestoreState::Pending }).await?;
    blocking(move || stored.save_note()).await?;
    Ok(taken)
}

async fn release(
    restorer: &Rc<Restorer>,
    call: &Call,
    ReleaseEntry { key }: ReleaseEntry,
) -> Result<Restorable, Error> {
    let shell = call.claimant(true)?.pid;
    let lock = restorer.lock.lock().await;
    restorer.claims.release(shell);
    let mut stored = find(restorer, &lock, &key).await?.stored;
    if stored.note.attempt.take_if(|attempt| attempt.pid == shell).is_some() {
        blocking(move || stored.save_note()).await?;
    }
    describe_one(find(restorer, &lock, &key).await?).await
}

async fn forget(restorer: &Rc<Restorer>, _: &Call, ForgetEntry { key }: ForgetEntry) -> Result<Restorable, Error> {
    let lock = restorer.lock.lock().await;
    let found = find(restorer, &lock, &key).await?;
    let stored = found.stored.clone();
    let forgotten = describe_one(found).await?;
    blocking(move || stored.forget()).await?;
    // The entry has gone, whether or not the others can be counted again.
    let _ = restorer.review_all(&lock).await;
    Ok(forgotten)
}

/// The one entry whose key starts with `key`.
async fn find(restorer: &Restorer, lock: &MutexGuard<'_, ()>, key: &str) -> Result<Reviewed, Error> {
    let Loaded { items: mut found, mut unreadable } = restorer.review(lock, key).await?;
    let (kind, count) = match (found.len(), unreadable.pop_last()) {
        _ if key.is_empty() => (ErrorKind::NotFound, "no"),
        (1, _) => return Ok(found.remove(0)),
        (0, Some((_, error))) => return Err(error.into()),
        (0, None) => (ErrorKind::NotFound, "no"),
        _ => (ErrorKind::Ambiguous, "more than one"),
    };
    Err(Error::new(kind, format!("{count} restore entry matches \"{:.80}\"; see: pictl restore --list", sanitize(key))))
}

async fn describe_one(entry: Reviewed) -> Result<Restorable, Error> {
    read_paths(move |disk| Ok(describe(disk, &entry))).await
}

/// The entry's folder is not looked at here: on macOS that would raise a privacy prompt.
fn describe(disk: &Disk, Reviewed { stored, state }: &Reviewed) -> Restorable {
    let StoredEntry { key, entry, note, .. } = stored.clone();
    let path = Path::new(&entry.session_file);
    let elsewhere = (*state == RestoreState::Elsewhere).then(|| OPEN_ELSEWHERE.into());
    let missing = || format!("the session file {} is missing", path.display());
    let obstacle = match about(&entry.kind()).claims_session_files.then(|| pi::Sessions.header(disk, path)) {
        // Only the agent itself can tell whether its file is whole.
        None => (!stored.has_session()).then(missing).or(elsewhere),
        Some(Ok(_)) => elsewhere,
        Some(Err(damage)) => Some(match disk.exists(path) {
            Ok(true) => format!("{} cannot be resumed: {damage}", path.display()),
            Ok(false) => missing(),
            Err(error) => unreadable_error(path, &error).message,
        }),
    };
    Restorable { key, state: *state, obstacle, attempt: note.attempt, entry }
}
