//! Who has each session file: a Pi that has it open, or a process that is about to open it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::ids::Pid;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Scope;
use pictl_protocol::methods::sessions::Holder;
use pictl_protocol::rpc::{Error, ErrorKind};
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::{AbortHandle, spawn_local};

use super::listing::refuse_flawed;
use super::shelf::Listed;
use crate::blocking;
use crate::fleet::Fleet;
use crate::sources::fast_resume;
use crate::sources::process::{self, Process};
use crate::sources::session_file::SessionFile;
use crate::startup::FileId;

const CLAIM_LASTS: Duration = Duration::from_secs(30);

/// By file rather than by name, so that a link is the file that it leads to.
pub type Holders = HashMap<FileId, Holder>;

pub struct Claims {
    fleet: Rc<Fleet>,
    /// With the task that ends each.
    claims: RefCell<HashMap<FileId, (Process, AbortHandle)>>,
    turn: Mutex<()>,
}

/// The right to decide who gets a session. Nobody else has it meanwhile.
pub struct Turn<'a> {
    claims: &'a Rc<Claims>,
    _held: MutexGuard<'a, ()>,
}

impl Claims {
    pub fn new(fleet: &Rc<Fleet>) -> Rc<Self> {
        Rc::new(Self { fleet: fleet.clone(), claims: RefCell::default(), turn: Mutex::new(()) })
    }

    /// All holders but the process `except`. `agent_dir` is where pi-fast-resume's records may be.
    pub async fn holders(&self, agent_dir: Option<PathBuf>, except: Option<Pid>) -> Result<Holders, Error> {
        self.fleet.scan_registry();
        let rows = self.fleet.snapshot(|row| row.host.is_none()).instances;
        let claims: Vec<_> = self.claims.borrow().iter().map(|(file, (claimant, _))| (*file, *claimant)).collect();
        blocking(move || {
            let holder = |pid: Pid, opening| {
                let id = rows.iter().find(|row| row.pid == pid).map(|row| row.id.clone());
                Holder { id: id.unwrap_or_else(|| pid.to_string().as_str().into()), pid, opening }
            };
            let claimed = claims.into_iter().filter(|(_, claimant)| claimant.again().is_some());
            let claimed = claimed.map(|(file, claimant)| (file, holder(claimant.pid, true)));
            // Where a Pi has both extensions, our own record is the more recent.
            let theirs = agent_dir.iter().flat_map(|folder| fast_resume::open_sessions(folder));
            let theirs = theirs.filter(|(pid, _)| !rows.iter().any(|row| row.pid == *pid && row.mode.is_some()));
            let theirs = theirs.filter_map(|(pid, path)| Some((FileId::at(&path)?, holder(pid, false))));
            let ours = rows.iter().filter_map(|row| {
                Some((session_of(row)?, Holder { id: row.id.clone(), pid: row.pid, opening: false }))
            });
            Ok(claimed.chain(theirs).chain(ours).filter(|(_, holder)| Some(holder.pid) != except).collect())
        })
        .await
    }

    pub async fn turn(self: &Rc<Self>) -> Turn<'_> {
        Turn { claims: self, _held: self.turn.lock().await }
    }

    pub fn release(&self, pid: Pid) {
        self.claims
            .borrow_mut()
            .extract_if(|_, (claimant, _)| claimant.pid == pid)
            .for_each(|(_, (_, end))| end.abort());
    }

    async fn await_end(&self, file: FileId, claimant: Process) {
        let opened = async {
            let (snapshot, changes) = self.fleet.subscribe(Scope::LOCAL);
            let mut rows = snapshot.instances;
            while !rows.iter().any(|row| session_of(row) == Some(file)) {
                rows = changes.next().await.updated;
            }
        };
        tokio::select! {
            () = opened => {}
            () = process::exited(claimant) => {}
            () = tokio::time::sleep(CLAIM_LASTS) => {}
        }
    }
}

impl Turn<'_> {
    /// Claims a sound session for `claimant`, or says who has it.
    pub async fn claim(
        &self,
        path: &Path,
        claimant: Process,
        agent_dir: Option<PathBuf>,
    ) -> Result<Option<Holder>, Error> {
        let path = path.to_owned();
        let check = move || {
            let file = Listed::at(&path)?.file;
            SessionFile::header_at(&path).map(|_| file).map_err(|flaw| refuse_flawed(&path, flaw))
        };
        let file = blocking(check).await?;
        if let Some(holder) = self.claims.holders(agent_dir, Some(claimant.pid)).await?.remove(&file) {
            return Ok(Some(holder));
        }
        let claims = self.claims.clone();
        let end = spawn_local(async move {
            claims.await_end(file, claimant).await;
            claims.claims.borrow_mut().remove(&file);
        });
        self.claims.claims.borrow_mut().insert(file, (claimant, end.abort_handle())).inspect(|(_, old)| old.abort());
        Ok(None)
    }
}

pub fn refuse_held(holder: &Holder) -> Error {
    let verb = if holder.opening { "is opening" } else { "has" };
    Error::new(ErrorKind::Busy, format!("another Pi (pid {}) {verb} that session", holder.pid)).with("holder", holder)
}

fn session_of(row: &Instance) -> Option<FileId> {
    FileId::at(Path::new(row.session_file.as_ref()?))
}
