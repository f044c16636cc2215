//! The one way to change a profile: read its ledger, bring it up to date, edit it, write it, tell its Pis.
//!
//! Nothing is kept in memory, so a daemon that was killed has nothing to recover.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use pictl_protocol::home::Home;
use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::methods::seats::SeatsChanged;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::profile::{Ending, Ledger, Occupant, OpenWindow};
use pictl_protocol::rpc::{Error, ErrorKind};
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::spawn_local;

use super::archive::{Archive, has_landed};
use super::{handoffs, mailbox};
use crate::blocking;
use crate::fleet::Fleet;
use crate::link::Links;
use crate::sources::process::{self, Process};

pub struct Keeper {
    pub home: Home,
    fleet: Rc<Fleet>,
    links: Rc<Links>,
    /// First come, first served, which keeps each sender's messages in order.
    turn: Mutex<()>,
    /// The processes whose end is awaited, and in which profile.
    watched: RefCell<HashSet<(String, Pid)>>,
}

impl Keeper {
    pub fn start(home: &Home, fleet: &Rc<Fleet>, links: &Rc<Links>) -> Rc<Self> {
        let (turn, watched) = Default::default();
        let keeper = Rc::new(Self { home: home.clone(), fleet: fleet.clone(), links: links.clone(), turn, watched });
        for archive in Archive::all(home) {
            let keeper = keeper.clone();
            spawn_local(async move { keeper.look(&archive).await });
        }
        keeper
    }

    pub async fn turn(&self) -> MutexGuard<'_, ()> {
        self.turn.lock().await
    }

    /// Answers only when the change is on the disk.
    pub async fn edit<T: Send + 'static>(
        self: &Rc<Self>,
        name: &str,
        change: impl FnOnce(&Archive, &mut Ledger) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (archive, _turn) = (Archive::of(&self.home, name)?, self.turn().await);
        let work = move || {
            let before = archive.load()?;
            let mut ledger = before.clone();
            catch_up(&archive, &mut ledger)?;
            let answer = change(&archive, &mut ledger)?;
            let has_changed = ledger != before;
            if has_changed {
                archive.save(&ledger)?;
            }
            Ok((answer, occupants(&ledger), has_changed))
        };
        let (answer, occupants, has_changed) = blocking(work).await?;
        for occupant in &occupants {
            self.watch(name, occupant);
            if has_changed {
                self.links.notify(&occupant.instance, &SeatsChanged {});
            }
        }
        Ok(answer)
    }

    /// The ledger, up to date if the disk allows. What stands in the way is named among the problems.
    pub async fn look(self: &Rc<Self>, archive: &Archive) -> Result<Ledger, Error> {
        let looked = self.edit(&archive.name, |_, ledger| Ok(ledger.clone())).await;
        let failure = looked.as_ref().err().filter(|error| error.kind() == ErrorKind::Storage);
        let problem = failure.map(|error| Problem {
            source: Source::State,
            kind: ProblemKind::Failed,
            message: error.message.clone(),
        });
        self.fleet.report(&format!("profiles/{}", archive.name), problem);
        looked.or_else(|_| archive.load())
    }

    fn watch(self: &Rc<Self>, name: &str, occupant: &Occupant) {
        let key = (name.to_owned(), occupant.pid);
        if !self.watched.borrow_mut().insert(key.clone()) {
            return;
        }
        let (keeper, process) = (self.clone(), process_of(occupant));
        spawn_local(async move {
            if let Some(process) = process {
                process::exited(process).await;
            }
            keeper.watched.borrow_mut().remove(&key);
            keeper.look(&Archive::of(&keeper.home, &key.0)?).await
        });
    }
}

pub fn occupant(instance: InstanceId, process: Process) -> Occupant {
    Occupant { instance, pid: process.pid, birth: process.birth, boot_id: process::boot_id() }
}

pub fn is(occupant: &Occupant, process: &Process) -> bool {
    (occupant.pid, occupant.birth) == (process.pid, process.birth)
}

/// Hands off as interrupted each window that `has_ended`.
pub fn interrupt(archive: &Archive, ledger: &mut Ledger, has_ended: impl Fn(&OpenWindow) -> bool) -> Result<(), Error> {
    let ended: Vec<_> =
        ledger.windows.iter().filter(|open| has_ended(open)).map(|open| open.window.id.clone()).collect();
    ended.iter().try_for_each(|id| handoffs::hand_off(archive, ledger, id, Ending::Interrupted, None))
}

/// Only the kernel's word ends a lease or a window: never a late heartbeat, or a lost connection.
fn catch_up(archive: &Archive, ledger: &mut Ledger) -> Result<(), Error> {
    // The dead are named before the mail is looked for, so that none of them can land a message in between.
    let dead: Vec<Occupant> = occupants(ledger).into_iter().filter(|one| process_of(one).is_none()).collect();
    mailbox::confirm(ledger, has_landed);
    ledger.owner.take_if(|owner| dead.contains(owner));
    interrupt(archive, ledger, |open| dead.contains(&open.occupant))
}

fn occupants(ledger: &Ledger) -> Vec<Occupant> {
    ledger.owner.iter().chain(ledger.windows.iter().map(|open| &open.occupant)).cloned().collect()
}

fn process_of(occupant: &Occupant) -> Option<Process> {
    process::find(occupant.pid).filter(|process| is(occupant, process) && occupant.boot_id == process::boot_id())
}
