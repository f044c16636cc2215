//! The tmux servers that the daemon knows of, and what each last said.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_os::process::{self, Program};
use pictl_protocol::ids::Pid;
use pictl_tmux::{Cause, Error, Listing, Server, environment};
use tokio::sync::{Mutex, Notify};
use tokio::task::spawn_local;

use crate::blocking::{Disk, blocking, read_paths};
use crate::problems::Problems;

/// What a hung server costs.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(2);

/// A server that has already cost that much is waited for only this long.
const HUNG_SERVER_WAIT: Duration = Duration::from_millis(100);

/// The sockets that records name, each with the server pids that those records give.
pub type ClaimedSockets = BTreeMap<String, Vec<Pid>>;

/// A server's latest listing.
#[derive(Clone, Debug)]
pub struct LastAnswer {
    pub listing: Rc<Listing>,
    /// The server has failed to answer since.
    pub stale: bool,
}

pub struct TmuxServers {
    problems: Rc<Problems>,
    by_socket: RefCell<BTreeMap<String, Rc<TmuxServer>>>,
    answered: Notify,
}

struct TmuxServer {
    server: Arc<Server>,
    /// Held while a listing is asked for, so that an older one never replaces a newer.
    query_lock: Mutex<()>,
    last_answer: RefCell<Option<LastAnswer>>,
    timed_out: Cell<bool>,
    claimed_pids: RefCell<Vec<Pid>>,
}

impl TmuxServers {
    pub fn new(problems: &Rc<Problems>) -> Rc<Self> {
        Rc::new(Self { problems: problems.clone(), by_socket: RefCell::default(), answered: Notify::new() })
    }

    /// Runs a command of the tmux crate on the server at `socket`, off the daemon's thread.
    pub async fn run<T: Send + 'static>(&self, socket: &str, command: impl FnOnce(&Server) -> T + Send + 'static) -> T {
        let server = self.get(socket).server.clone();
        blocking(move || command(&server)).await
    }

    /// The last answer of each server that is running or may be, by socket.
    pub fn last_answers(&self) -> BTreeMap<String, LastAnswer> {
        let answer = |(socket, server): (&String, &Rc<TmuxServer>)| Some((socket.clone(), server.last_answer()?));
        self.by_socket.borrow().iter().filter_map(answer).collect()
    }

    /// The listing of each server that is answering, by socket.
    pub fn listings(&self) -> BTreeMap<String, Rc<Listing>> {
        let fresh = self.last_answers().into_iter().filter(|(_, answer)| !answer.stale);
        fresh.map(|(socket, answer)| (socket, answer.listing)).collect()
    }

    /// Waits until some server has been asked again. It is for one listener only.
    pub async fn answered(&self) {
        self.answered.notified().await;
    }

    /// Asks one server for its listing now.
    pub async fn query(&self, socket: &str) -> Result<Rc<Listing>, Error> {
        let server = self.get(socket);
        let _lock = server.query_lock.lock().await;
        let answer = server.list().await;
        server.remember(&answer);
        // A socket that was forgotten meanwhile must not leave a problem that nothing would clear.
        if self.by_socket.borrow().contains_key(socket) {
            let failure = answer.as_ref().err().filter(|error| error.cause != Cause::NotRunning);
            self.problems.set(&problem_subject(socket), failure.map(Error::problem));
        }
        self.answered.notify_one();
        answer
    }

    /// Asks the servers in tmux's own folder, the `claimed` ones, and any other that still answers.
    pub async fn query_all(self: &Rc<Self>, mut claimed: ClaimedSockets) {
        // A server that no record names may still have Pis without the extension.
        for socket in sockets_in_default_folder().await.into_iter().chain(self.listings().into_keys()) {
            claimed.entry(socket).or_default();
        }
        for (socket, _) in self.by_socket.borrow_mut().extract_if(.., |socket, _| !claimed.contains_key(socket)) {
            self.problems.set(&problem_subject(&socket), None);
        }
        let queries = claimed.into_iter().map(async |(socket, pids)| {
            self.get(&socket).claimed_pids.replace(pids);
            self.query_without_stalling(socket).await;
        });
        join_all(queries).await;
    }

    /// A failure is left among the problems. A hung server goes on being asked in the background.
    async fn query_without_stalling(self: &Rc<Self>, socket: String) {
        let server = self.get(&socket);
        if !server.timed_out.get() {
            let _ = self.query(&socket).await;
            return;
        }
        let is_being_asked = server.query_lock.try_lock().is_err();
        if !is_being_asked {
            let servers = self.clone();
            let retry = spawn_local(async move { servers.query(&socket).await });
            let _ = tokio::time::timeout(HUNG_SERVER_WAIT, retry).await;
        }
    }

    fn get(&self, socket: &str) -> Rc<TmuxServer> {
        self.by_socket.borrow_mut().entry(socket.into()).or_insert_with(|| Rc::new(TmuxServer::new(socket))).clone()
    }
}

impl TmuxServer {
    fn new(socket: &str) -> Self {
        Self {
            server: Arc::new(Server::new(socket, COMMAND_TIMEOUT)),
            query_lock: Mutex::new(()),
            last_answer: RefCell::default(),
            timed_out: Cell::new(false),
            claimed_pids: RefCell::default(),
        }
    }

    fn last_answer(&self) -> Option<LastAnswer> {
        self.last_answer.borrow().clone()
    }

    async fn list(&self) -> Result<Rc<Listing>, Error> {
        let server = self.server.clone();
        let is_new = self.last_answer().is_none();
        let pids = self.claimed_pids.borrow().clone();
        let asked =
            read_paths(move |disk| Ok(list(disk, &server, is_new).map_err(|error| explain(disk, error, &pids))));
        match asked.await {
            Ok(answer) => answer.map(Rc::new),
            Err(error) => Err(Error { socket: self.server.socket().into(), cause: Cause::Failed(error.message) }),
        }
    }

    fn remember(&self, answer: &Result<Rc<Listing>, Error>) {
        self.timed_out.set(matches!(answer, Err(Error { cause: Cause::Timeout(_), .. })));
        self.last_answer.replace(match answer {
            Ok(listing) => Some(LastAnswer { listing: listing.clone(), stale: false }),
            Err(Error { cause: Cause::NotRunning, .. }) => None,
            Err(_) => self.last_answer().map(|last| LastAnswer { stale: true, ..last }),
        });
    }
}

/// A folder that cannot be read has none.
#[expect(clippy::disallowed_methods, reason = "the call goes through the disk")]
async fn sockets_in_default_folder() -> Vec<String> {
    let list = |disk: &Disk| disk.call(&environment::default_folder(), || Ok(environment::sockets_in_default_folder()));
    read_paths(move |disk| Ok(list(disk).unwrap_or_default())).await.unwrap_or_default()
}

/// `is_new` says that the server has never answered. Most such sockets have outlived their server.
#[expect(clippy::disallowed_methods, reason = "the call goes through the disk")]
fn list(disk: &Disk, server: &Server, is_new: bool) -> Result<Listing, Error> {
    let socket = Path::new(server.socket());
    let hung = |error: io::Error| Error { socket: server.socket().into(), cause: Cause::Failed(error.to_string()) };
    if let Err(error) = disk.metadata(socket)
        && error.kind() == io::ErrorKind::TimedOut
    {
        return Err(hung(error));
    }
    if is_new {
        // This costs no process.
        disk.call(socket, || Ok(server.probe())).map_err(hung)??;
    }
    server.list()
}

/// Tells a server that has ended from one that runs on, with its agents, but cannot be reached.
fn explain(disk: &Disk, error: Error, claimed_pids: &[Pid]) -> Error {
    if error.cause != Cause::NotRunning {
        return error;
    }
    let mut claimed = claimed_pids.iter().copied().filter_map(process::find);
    let Some(server) = claimed.find(|process| process.program == Program::Tmux) else { return error };
    if !disk.exists(Path::new(&error.socket)).unwrap_or(true) {
        return Error { cause: Cause::SocketDeleted(server.pid), ..error };
    }
    // macOS refuses a connection once too many are waiting, just as it does when nobody listens.
    if server.suspended || cfg!(target_os = "macos") {
        return Error { cause: Cause::Failed("it runs, but takes no connections; it may be stopped".into()), ..error };
    }
    error
}

fn problem_subject(socket: &str) -> String {
    format!("tmux/{socket}")
}
