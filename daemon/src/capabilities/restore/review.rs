//! Works out where each entry stands, and tells everyone how many agents were cut off.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_os::process;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::restore::RestoreState;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::record::STALE_AFTER;
use pictl_protocol::restore::Attempt;
use pictl_protocol::rpc::Error;
use pictl_protocol::time::Timestamp;
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::spawn_local;

use super::entries::{self, StoredEntry};
use super::session_ids::SessionId;
use super::{closed_panes, elsewhere};
use crate::blocking::{blocking, read_paths};
use crate::capabilities::claims::Claims;
use crate::clock::Moment;
use crate::services::Services;
use crate::store::{Loaded, StoreError};

/// A pane is closed by leaving its shell, which takes a moment after its agent has gone.
const SHELL_EXIT_DELAY: Duration = Duration::from_secs(1);
/// A list waits no longer than this for the count, because tmux or a disk may hang.
const COUNT_TIMEOUT: Duration = Duration::from_millis(500);
/// A problem's subject is this and the key of an entry that cannot be read. With no key, a review has failed.
const SUBJECT: &str = "restore/";

/// Each agent of this machine, with the session that it has open.
type OpenSessions = HashSet<(InstanceId, Option<String>, Option<SessionId>)>;

pub struct Restorer {
    services: Rc<Services>,
    pub(super) claims: Rc<Claims>,
    /// Held from reading the notes to writing them.
    pub(super) lock: Mutex<()>,
    /// What was open at the last review of all entries.
    reviewed_with: RefCell<Option<OpenSessions>>,
    /// A version of the live list that is known to have just those sessions. Comparing them takes a third of a list.
    current_at: Cell<Option<u64>>,
    interrupted: Cell<u32>,
    /// A list has already waited in vain for the review that is under way.
    is_slow: Cell<bool>,
    /// A note could not be written, or an expired entry deleted, since the last review of all began.
    failed_write: Cell<Option<StoreError>>,
}

/// An entry, and where it stands now.
pub struct Reviewed {
    pub stored: StoredEntry,
    pub state: RestoreState,
}

impl Restorer {
    pub(super) fn start(services: &Rc<Services>, claims: &Rc<Claims>) -> Rc<Self> {
        let restorer = Rc::new(Self {
            services: services.clone(),
            claims: claims.clone(),
            lock: Mutex::new(()),
            reviewed_with: RefCell::default(),
            current_at: Cell::new(None),
            interrupted: Cell::new(0),
            is_slow: Cell::new(false),
            failed_write: Cell::new(None),
        });
        spawn_local(restorer.clone().follow_agents());
        spawn_local(restorer.clone().recheck_problems());
        restorer
    }

    /// How many agents `pictl restore` would bring back. The problems change whenever this does.
    pub fn interrupted(&self) -> u32 {
        self.interrupted.get()
    }

    /// Brings that count up to date, for someone who is about to look at it.
    pub async fn refresh(self: &Rc<Self>) {
        if !self.is_outdated() || self.is_slow.get() {
            return;
        }
        let restorer = self.clone();
        let review = spawn_local(async move {
            let lock = restorer.lock.lock().await;
            if restorer.is_outdated() {
                let _ = restorer.review_all(&lock).await;
            }
            restorer.is_slow.set(false);
        });
        self.is_slow.set(tokio::time::timeout(COUNT_TIMEOUT, review).await.is_err());
    }

    /// Reads the entries, notes which panes have gone, and drops what has expired.
    pub(super) async fn review_all(&self, lock: &MutexGuard<'_, ()>) -> Result<Vec<Reviewed>, Error> {
        let open = self.open_sessions();
        let ended_marks = self.services.live_list.ended_marks();
        self.failed_write.set(None);
        let name_failure = |error: &Error| {
            self.services.problems.set(SUBJECT, Some(Problem::new(Source::State, ProblemKind::Failed, error)))
        };
        let loaded = self.review(lock, "").await.inspect_err(name_failure)?;
        let mut problems = loaded.problems();
        problems.extend(self.failed_write.take().map(|error| (String::new(), error.problem())));
        self.services.problems.set_all(SUBJECT, problems);
        let reviewed = loaded.items;
        self.count_interrupted(&reviewed);
        // A mark is kept for as long as an entry may bring its agent back, and an unreadable one may bring back any.
        if loaded.unreadable.is_empty() {
            let restorable: HashSet<_> = reviewed.iter().map(|entry| &entry.stored.entry.instance).collect();
            self.services.live_list.forget_ended_marks(ended_marks.iter().filter(|id| !restorable.contains(id)));
        }
        self.reviewed_with.replace(Some(open));
        self.current_at.set(None);
        Ok(reviewed)
    }

    /// Reviews the entries whose keys start with `key`. Also returns why the others of them cannot be read.
    pub(super) async fn review(&self, _lock: &MutexGuard<'_, ()>, key: &str) -> Result<Loaded<Reviewed>, Error> {
        // The holders are read first, because an agent that quits removes its entry before its record.
        let holders = self.claims.holders(None, None).await?;
        let home = self.services.home.clone();
        let key = key.to_owned();
        let mut reviewed = Vec::new();
        let mut ended = Vec::new();
        let Loaded { items, unreadable } = read_paths(move |disk| Ok(entries::read(disk, &home, &key)?)).await?;
        for stored in items {
            let holder = stored.session.and_then(|file| holders.get(&file)).filter(|holder| !holder.opening);
            let other_holder = || SessionId::of_entry(&stored.entry)?.holder(&self.services.live_list);
            let holder = holder.map(|holder| holder.id.clone()).or_else(other_holder);
            if let Some(holder) = &holder {
                self.hand_over_marks(&stored, holder);
            }
            if holder.is_some() || self.services.live_list.row(&stored.entry.instance).is_some() {
                reviewed.push(Reviewed { stored, state: RestoreState::Live });
            } else {
                ended.push(stored);
            }
        }
        if !ended.is_empty() {
            reviewed.extend(self.review_ended(ended).await?);
        }
        Ok(Loaded { items: reviewed, unreadable })
    }

    async fn review_ended(&self, ended: Vec<StoredEntry>) -> Result<Vec<Reviewed>, Error> {
        self.query_servers_of(&ended).await;
        let now = Moment::now().wall;
        let home = self.services.home.clone();
        let open_elsewhere = read_paths(move |disk| Ok(elsewhere::open_sessions(disk, &home, now))).await?;
        let mut reviewed = Vec::new();
        for mut stored in ended {
            if open_elsewhere.has(&stored) {
                reviewed.push(Reviewed { stored, state: RestoreState::Elsewhere });
                continue;
            }
            self.note_if_pane_gone(&mut stored, now).await;
            let state = state_of_ended(&stored);
            if state == RestoreState::Closed && closed_panes::has_expired(&stored.note, now) {
                self.write(move || stored.forget()).await;
            } else {
                reviewed.push(Reviewed { stored, state });
            }
        }
        Ok(reviewed)
    }

    /// A full disk must not hide the entries, so a failure is only noted.
    async fn write(&self, work: impl FnOnce() -> Result<(), StoreError> + Send + 'static) {
        if let Err(error) = blocking(work).await {
            self.failed_write.set(Some(error));
        }
    }

    /// Reviews the entries again after a failure, and when an unreadable one has been repaired or moved away.
    async fn recheck_problems(self: Rc<Self>) {
        loop {
            let keys = self.services.problems.due_for_recheck(SUBJECT).await;
            let home = self.services.home.clone();
            let is_as_before =
                read_paths(move |disk| Ok(keys.iter().all(|key| entries::is_unreadable(disk, &home, key))));
            if !is_as_before.await.unwrap_or(false) {
                let _ = self.review_all(&self.lock.lock().await).await;
            }
        }
    }

    /// Reviews the entries when an agent has gone or may have come back, and when time alone may change one.
    async fn follow_agents(self: Rc<Self>) {
        let changes = self.services.live_list.subscribe(|row| row.host.is_none());
        loop {
            let entries = self.review_all(&self.lock.lock().await).await.unwrap_or_default();
            let now = Moment::now().wall;
            let due = entries.iter().filter_map(|entry| entry.may_change_in(now)).min();
            let may_come_back = entries.iter().any(|entry| entry.state != RestoreState::Live);
            let have_changed =
                async { while changes.next().await.removed.is_empty() && !(may_come_back && self.is_outdated()) {} };
            let _ = tokio::time::timeout(due.unwrap_or(Duration::MAX), have_changed).await;
            tokio::time::sleep(SHELL_EXIT_DELAY).await;
        }
    }

    fn open_sessions(&self) -> OpenSessions {
        let rows = self.services.live_list.rows(|row| row.host.is_none() && row.parent.is_none());
        rows.iter().map(|row| (row.id.clone(), row.session_file.clone(), SessionId::of_row(row))).collect()
    }

    fn is_outdated(&self) -> bool {
        let version = Some(self.services.live_list.version());
        if self.current_at.get() != version && self.reviewed_with.borrow().as_ref() == Some(&self.open_sessions()) {
            self.current_at.set(version);
        }
        self.current_at.get() != version
    }

    fn count_interrupted(&self, entries: &[Reviewed]) {
        let counts = |Reviewed { stored, state }: &&Reviewed| {
            let can_come_back = stored.has_session() && !stored.entry.is_restored_by_its_multiplexer();
            // Whoever has just closed a pane needs no reminder of it.
            *state == RestoreState::Interrupted
                && can_come_back
                && !closed_panes::is_pane_gone(&self.services.tmux, &stored.entry)
        };
        let count = entries.iter().filter(counts).count() as u32;
        self.interrupted.set(count);
        let message = format!("{count} cut off; run: pictl restore");
        let problem = Problem::new(Source::State, ProblemKind::Interrupted, message);
        self.services.problems.set("interrupted", (count > 0).then_some(problem));
    }

    /// The agent that has an entry's session now takes the marks of the one that had it before.
    fn hand_over_marks(&self, stored: &StoredEntry, holder: &InstanceId) {
        let earlier = std::iter::once(&stored.entry.instance).chain(&stored.entry.restored_from);
        for id in earlier {
            self.services.live_list.inherit_marks(holder, id);
        }
    }

    /// Asks the servers that may still tell whether a pane was closed.
    async fn query_servers_of(&self, entries: &[StoredEntry]) {
        let undecided = entries.iter().filter(|stored| stored.note.closed_at.is_none());
        let running = undecided.filter(|stored| closed_panes::is_server_running(&stored.entry));
        let sockets: BTreeSet<_> = running.filter_map(|stored| Some(&stored.entry.tmux.as_ref()?.socket)).collect();
        join_all(sockets.into_iter().map(|socket| self.services.tmux.query(socket))).await;
    }

    async fn note_if_pane_gone(&self, stored: &mut StoredEntry, now: Timestamp) {
        let note = closed_panes::with_pane_gone(&stored.note, now);
        if note == stored.note || !closed_panes::is_pane_gone(&self.services.tmux, &stored.entry) {
            return;
        }
        stored.note = note;
        let changed = stored.clone();
        self.write(move || changed.save_note()).await;
    }
}

impl Reviewed {
    /// How soon its state may change with no agent of this machine coming or going.
    fn may_change_in(&self, now: Timestamp) -> Option<Duration> {
        match self.state {
            RestoreState::Pending | RestoreState::Elsewhere => Some(STALE_AFTER),
            _ => closed_panes::time_until_closed(&self.stored.note, now),
        }
    }
}

fn state_of_ended(stored: &StoredEntry) -> RestoreState {
    let is_still_running =
        |attempt: Attempt| process::find(attempt.pid).is_some_and(|agent| agent.predates(attempt.at));
    if stored.note.attempt.is_some_and(is_still_running) {
        RestoreState::Pending
    } else if stored.note.closed_at.is_some() {
        RestoreState::Closed
    } else {
        RestoreState::Interrupted
    }
}
