//! Asks the sources that raise no events: every tmux server, and the process table.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use pictl_protocol::ids::{InstanceId, Pid};
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::record::Mode;
use tokio::sync::Mutex;
use tokio::task::{spawn_blocking, spawn_local};

use super::facts::{Account, Member, Server};
use super::{Fleet, State, join};
use crate::sources::process::{self, Process, Program, Table};
use crate::sources::tmux::{self, Listing, Tmux, TmuxError};

/// A list or a jump is given answers no older than this.
pub const FRESH_FOR: Duration = Duration::from_secs(2);

/// A server that has already cost its deadline is waited for only this long.
const PATIENCE_WHEN_HUNG: Duration = Duration::from_millis(100);

/// One socket, and how asking it has gone.
pub struct Line {
    tmux: Rc<Tmux>,
    /// Held while a question is out, so that answers are applied in order.
    asking: Mutex<()>,
    hung: Cell<bool>,
}

impl Fleet {
    /// Brings the list up to date for someone who is about to look at it.
    pub async fn refresh(self: &Rc<Self>) {
        self.scan_registry();
        let fresh_since = Instant::now().checked_sub(FRESH_FOR);
        let outdated_at = self.state.borrow().outdated_at;
        self.survey(fresh_since.max(outdated_at)).await;
        // Lets attention see what the scan found, and take its hold.
        tokio::task::yield_now().await;
        drop(self.hold_lists().await);
    }

    /// Catches up with `live/`: an event may still be on its way for a record that a caller knows to be written.
    pub fn scan_registry(self: &Rc<Self>) {
        self.change(|state| state.scan_registry(false));
    }

    /// Asks everything, unless a survey that began after `since` has done so.
    pub async fn survey(self: &Rc<Self>, since: Option<Instant>) {
        let fleet = self.clone();
        let work = async move {
            let mut began = fleet.surveyed.lock().await;
            if began.is_some() && *began >= since {
                return;
            }
            *began = Some(Instant::now());
            let table = spawn_blocking(Table::read);
            join_all(fleet.open_lines().into_iter().map(|line| fleet.ask_patiently(line))).await;
            let table = table.await.unwrap_or_else(|error| Err(error.into()));
            fleet.change(|state| state.take_census(table));
        };
        // A task of its own, so that a caller who leaves does not cut it short for the others.
        let _ = spawn_local(work).await;
    }

    /// Asks one server now. Its answer is then among the facts.
    pub async fn ask(self: &Rc<Self>, socket: &str) -> Result<(), TmuxError> {
        let line = self.line(socket);
        let _asking = line.asking.lock().await;
        let answered_before = self.state.borrow().facts.servers.contains_key(socket);
        let answer = async {
            if !answered_before {
                line.tmux.probe().await?;
            }
            line.tmux.list().await
        };
        let answer = answer.await;
        line.hung.set(answer == Err(TmuxError::Timeout));
        self.change(|state| state.hear(&line.tmux, answer))
    }

    /// The way to the server on `socket`.
    pub fn tmux(&self, socket: &str) -> Rc<Tmux> {
        self.line(socket).tmux.clone()
    }

    fn line(&self, socket: &str) -> Rc<Line> {
        let open =
            || Rc::new(Line { tmux: Rc::new(Tmux::new(socket)), asking: Mutex::new(()), hung: Cell::new(false) });
        self.lines.borrow_mut().entry(socket.into()).or_insert_with(open).clone()
    }

    /// The default sockets and those that records name. All others are forgotten.
    fn open_lines(self: &Rc<Self>) -> Vec<Rc<Line>> {
        let defaults = tmux::default_sockets();
        let sockets: BTreeSet<String> = self.change(|state| {
            let members = state.facts.members.values();
            let claimed = members.filter_map(|member| Some(&member.record()?.tmux.as_ref()?.socket));
            // One that still answers is kept for its Pis that have no extension.
            let answering = state.facts.servers.iter().filter(|(_, server)| !server.stale).map(|(socket, _)| socket);
            let sockets: BTreeSet<&String> = claimed.chain(answering).chain(&defaults).collect();
            let sockets: BTreeSet<String> = sockets.into_iter().cloned().collect();
            for (socket, _) in self.lines.borrow_mut().extract_if(|socket, _| !sockets.contains(socket)) {
                state.set_server(&socket, None, None);
            }
            sockets
        });
        sockets.iter().map(|socket| self.line(socket)).collect()
    }

    async fn ask_patiently(self: &Rc<Self>, line: Rc<Line>) {
        if !line.hung.get() {
            let _ = self.ask(&line.tmux.socket).await;
        } else if line.asking.try_lock().is_ok() {
            let fleet = self.clone();
            let retry = spawn_local(async move { fleet.ask(&line.tmux.socket).await });
            let _ = tokio::time::timeout(PATIENCE_WHEN_HUNG, retry).await;
        }
    }
}

impl State {
    fn hear(&mut self, tmux: &Tmux, answer: Result<Listing, TmuxError>) -> Result<(), TmuxError> {
        let socket = &tmux.socket;
        let error = match answer {
            Ok(listing) => {
                self.set_server(socket, Some(Server { listing, stale: false }), None);
                return Ok(());
            }
            Err(TmuxError::NotRunning) => {
                self.orphaned_server(socket).map_or(TmuxError::NotRunning, TmuxError::SocketDeleted)
            }
            Err(error) => error,
        };
        if error == TmuxError::NotRunning {
            self.set_server(socket, None, None);
        } else {
            let last_known = self.facts.servers.get(socket).map(|server| Server { stale: true, ..server.clone() });
            self.set_server(socket, last_known, Some(tmux.problem(&error)));
        }
        Err(error)
    }

    /// A server that runs on, with Pis in it, though its socket file is gone.
    fn orphaned_server(&self, socket: &str) -> Option<Pid> {
        let claims = self.facts.members.values().filter_map(|member| member.record()?.tmux.as_ref());
        let mut servers = claims.filter(|claim| claim.socket == socket).filter_map(|claim| claim.server_pid);
        let runs = |&pid: &Pid| process::find(pid).is_some_and(|server| server.program == Program::Tmux);
        servers.find(runs).filter(|_| !std::path::Path::new(socket).exists())
    }

    fn set_server(&mut self, socket: &str, server: Option<Server>, problem: Option<Problem>) {
        let shape = |server: &Server| (server.stale, server.listing.server_pid);
        let before = self.facts.servers.remove(socket);
        // Clients come, go and type all the time, and no row depends on them.
        let moved = match (&before, &server) {
            (Some(old), Some(new)) => {
                shape(old) != shape(new)
                    || old.listing.panes != new.listing.panes
                    || old.listing.session_names != new.listing.session_names
            }
            (old, new) => old.is_some() || new.is_some(),
        };
        self.reshaped |= moved;
        self.facts.servers.extend(server.map(|server| (socket.into(), server)));
        self.feed.report(&format!("tmux/{socket}"), problem);
    }

    /// Notes who is suspended, and finds the Pis that have no record.
    fn take_census(&mut self, table: std::io::Result<Table>) {
        let problem = table.as_ref().err().map(|error| Problem {
            source: Source::Processes,
            kind: ProblemKind::Failed,
            message: format!("cannot read the process table ({error}), so Pis without the extension are not listed"),
        });
        self.feed.report("processes", problem);
        if let Ok(table) = table {
            for member in self.facts.members.values_mut() {
                if table.get(member.process.pid).is_some_and(|seen| seen.suspended != member.process.suspended) {
                    member.process = member.process.again().unwrap_or(member.process);
                    self.reshaped = true;
                }
            }
            self.replace_silent_members(self.silent_pis(&table));
        }
        self.look_at_heartbeats(true);
    }

    /// Those under a pane or under another Pi.
    fn silent_pis(&self, table: &Table) -> HashMap<InstanceId, (Process, Vec<Pid>)> {
        let reporting = || self.facts.members.values().filter(|member| member.record().is_some());
        let reporters: HashSet<Pid> = reporting().map(|member| member.process.pid).collect();
        // What has an interactive Pi below it is a launcher, such as a version manager's shim.
        let interactive = reporting().filter(|member| member.record().is_some_and(|record| record.mode == Mode::Tui));
        let launchers: HashSet<Pid> = interactive.flat_map(|member| member.ancestors.iter().copied()).collect();
        let panes = join::panes_by_pid(&self.facts);

        let known = |pid| reporters.contains(&pid) || launchers.contains(&pid) || self.leaving.contains_key(&pid);
        let has_a_place = |(pi, ancestors): &(Process, Vec<Pid>)| {
            ancestors.iter().chain([&pi.pid]).any(|pid| panes.contains_key(pid) || reporters.contains(pid))
        };
        let found = table.pis_except(known).map(|pi| (pi, table.ancestors(&pi))).filter(has_a_place);
        found.map(|found| (derived_id(&found.0), found)).collect()
    }

    fn replace_silent_members(&mut self, mut found: HashMap<InstanceId, (Process, Vec<Pid>)>) {
        let silent = self.facts.members.iter().filter(|(_, member)| member.record().is_none());
        let gone: Vec<InstanceId> =
            silent.filter(|(id, _)| found.remove(id).is_none()).map(|(id, _)| id.clone()).collect();
        gone.iter().for_each(|id| self.dismiss(id));
        for (id, (process, ancestors)) in found.into_iter().filter(|(_, (process, _))| process.again().is_some()) {
            let cwd = process::cwd(process.pid).map(|cwd| cwd.to_string_lossy().into_owned());
            let account = Account::Silent { cwd, started_at: process.started_at() };
            self.admit(id, Member { process, ancestors, account });
        }
    }
}

/// The same for every daemon that meets this process, and varied from its first digit.
pub(super) fn derived_id(process: &Process) -> InstanceId {
    let mixed = (process.birth << 24 ^ u64::from(process.pid)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    format!("{mixed:016x}").as_str().into()
}
