//! Who has each session file: a Pi that has it open, or a process that has claimed it and is about to open it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pictl_agents::sessions::{self, SavedFile, damaged_session_error};
use pictl_os::FileId;
use pictl_os::process::Process;
use pictl_protocol::ids::Pid;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::sessions::{Claim, ClaimSession, Holder, ReleaseSession};
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::spawn_local;
use tokio_util::task::AbortOnDropHandle;

use crate::blocking::{Disk, read_paths};
use crate::live_list::LiveList;
use crate::server::{Call, Router};
use crate::sources::fast_resume;
use crate::sources::process_exit::exited;

pub const CLAIM_EXPIRES_AFTER: Duration = Duration::from_secs(30);

/// By file rather than by name, so that a link counts as the file that it leads to.
pub type Holders = HashMap<FileId, Holder>;

pub struct Claims {
    live_list: Rc<LiveList>,
    by_file: RefCell<HashMap<FileId, ActiveClaim>>,
    lock: Mutex<()>,
}

struct ActiveClaim {
    claimant: Process,
    /// The task that ends the claim.
    _expiry: AbortOnDropHandle<()>,
}

/// The right to decide who gets a session. Nobody else has it meanwhile.
pub struct LockedClaims<'a> {
    claims: &'a Rc<Claims>,
    _guard: MutexGuard<'a, ()>,
}

pub fn serve(router: &mut Router, live_list: &Rc<LiveList>) -> Rc<Claims> {
    let claims = Rc::new(Claims { live_list: live_list.clone(), by_file: RefCell::default(), lock: Mutex::new(()) });
    router.on(&claims, claim);
    router.on(&claims, release);
    claims
}

async fn claim(claims: &Rc<Claims>, call: &Call, request: ClaimSession) -> Result<Claim, Error> {
    let path = sessions::absolute(&request.path)?;
    let agent_dir = sessions::agent_dir(request.agent_dir.as_deref())?;
    let locked = claims.lock().await;
    Ok(Claim { holder: locked.claim(&path, call.claimant(request.for_parent)?, Some(agent_dir)).await? })
}

async fn release(claims: &Rc<Claims>, call: &Call, _: ReleaseSession) -> Result<Done, Error> {
    claims.release(call.process()?.pid);
    Ok(Done {})
}

impl Claims {
    pub async fn lock(self: &Rc<Self>) -> LockedClaims<'_> {
        LockedClaims { claims: self, _guard: self.lock.lock().await }
    }

    pub fn release(&self, claimant: Pid) {
        self.by_file.borrow_mut().retain(|_, claim| claim.claimant.pid != claimant);
    }

    /// All holders but the process `except`. `agent_dir` is where pi-fast-resume's records may be.
    pub async fn holders(&self, agent_dir: Option<PathBuf>, except: Option<Pid>) -> Result<Holders, Error> {
        self.live_list.load_changed_records();
        self.live_list.check_complete()?;
        let rows = self.live_list.rows(|row| row.host.is_none());
        let claims: Vec<_> = self.by_file.borrow().iter().map(|(file, claim)| (*file, claim.claimant)).collect();
        read_paths(move |disk| {
            let mut holders = list_holders(disk, &rows, &claims, agent_dir.as_deref());
            holders.retain(|(_, holder)| Some(holder.pid) != except);
            Ok(embedded_holders(disk, &rows, except).into_iter().chain(holders).collect())
        })
        .await
    }

    /// A claim ends when a Pi has the file open, when its claimant exits, or when its time is up.
    async fn expire(self: Rc<Self>, file: FileId, claimant: Process) {
        tokio::select! {
            () = self.until_opened(file) => {}
            () = exited(claimant) => {}
            () = tokio::time::sleep(CLAIM_EXPIRES_AFTER) => {}
        }
        self.by_file.borrow_mut().remove(&file);
    }

    async fn until_opened(&self, file: FileId) {
        let changes = self.live_list.subscribe(|row| row.host.is_none());
        let mut rows = self.live_list.rows(|row| row.host.is_none());
        let mut seen = HashSet::new();
        loop {
            rows.retain(|row| row.session_file.as_ref().is_some_and(|path| seen.insert(path.clone())));
            if !rows.is_empty() {
                let has_it = move |disk: &Disk| Ok(rows.iter().any(|row| session_of(disk, row) == Some(file)));
                if read_paths(has_it).await.unwrap_or(false) {
                    return;
                }
            }
            rows = changes.next().await.updated;
        }
    }
}

impl LockedClaims<'_> {
    /// Claims a valid session for `claimant`. If someone else has it, returns who.
    pub async fn claim(
        &self,
        path: &Path,
        claimant: Process,
        agent_dir: Option<PathBuf>,
    ) -> Result<Option<Holder>, Error> {
        let path = path.to_owned();
        let file = read_paths(move |disk| valid_session(disk, &path)).await?;
        let holder = self.claims.holders(agent_dir, Some(claimant.pid)).await?.remove(&file);
        // A launcher may run Pi as its child. The claim was then made for that child.
        let is_launcher = |holder: &Holder| holder.opening && claimant.ancestors().contains(&holder.pid);
        if let Some(holder) = holder.filter(|holder| !is_launcher(holder)) {
            return Ok(Some(holder));
        }
        let expiry = AbortOnDropHandle::new(spawn_local(self.claims.clone().expire(file, claimant)));
        self.claims.by_file.borrow_mut().insert(file, ActiveClaim { claimant, _expiry: expiry });
        Ok(None)
    }
}

/// The answer to a request for a session that `holder` has.
pub fn held_error(holder: Holder) -> Error {
    let verb = if holder.opening { "is opening" } else { "has" };
    let error = Error::new(ErrorKind::Busy, format!("another agent (pid {}) {verb} that session", holder.pid));
    error.with_details(ErrorDetails { holder: Some(holder), ..ErrorDetails::default() })
}

/// Of several holders of one file, a later one in this list is the surer.
fn list_holders(
    disk: &Disk,
    rows: &[Arc<Instance>],
    claims: &[(FileId, Process)],
    agent_dir: Option<&Path>,
) -> Vec<(FileId, Holder)> {
    let row_of = |pid: Pid| rows.iter().find(|row| row.pid == pid);
    let holder = |pid: Pid, opening| {
        let id = row_of(pid).map_or_else(|| pid.to_string().into(), |row| row.id.clone());
        Holder { id, pid, opening }
    };
    let mut holders = Vec::new();
    for (file, claimant) in claims {
        if claimant.reread().is_some() {
            holders.push((*file, holder(claimant.pid, true)));
        }
    }
    for (pid, path) in agent_dir.map(|folder| fast_resume::open_sessions(disk, folder)).unwrap_or_default() {
        // Where a Pi has both extensions, our own record is the more recent.
        let has_our_record = row_of(pid).is_some_and(|row| row.mode.is_some());
        if !has_our_record && let Some(file) = disk.file_id(&path) {
            holders.push((file, holder(pid, false)));
        }
    }
    for row in rows {
        if let Some(file) = session_of(disk, row) {
            holders.push((file, Holder { id: row.id.clone(), pid: row.pid, opening: false }));
        }
    }
    holders
}

/// A Pi holds the sessions of the agents inside it. It may itself, as `except`, open that of one that has stopped.
fn embedded_holders(disk: &Disk, rows: &[Arc<Instance>], except: Option<Pid>) -> Holders {
    let holders = rows.iter().flat_map(move |row| {
        let agents = row.embedded.iter().filter(move |agent| agent.running || Some(row.pid) != except);
        let files = agents.filter_map(|agent| disk.file_id(Path::new(agent.session_file.as_ref()?)));
        files.map(|file| (file, Holder { id: row.id.clone(), pid: row.pid, opening: false }))
    });
    holders.collect()
}

fn valid_session(disk: &Disk, path: &Path) -> Result<FileId, Error> {
    let file = SavedFile::at(disk, path)?;
    file.header(disk).map_err(|damage| damaged_session_error(path, damage))?;
    Ok(file.id)
}

fn session_of(disk: &Disk, row: &Instance) -> Option<FileId> {
    disk.file_id(Path::new(row.session_file.as_ref()?))
}
