//! Asking tmux servers, one short-lived command at a time. A control-mode client would be
//! seen by the user's hooks, attach counts and `switch-client`.

mod listing;

use std::cell::RefCell;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;
use std::time::Duration;

use pictl_protocol::ids::Pid;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::{inert, tmux_argument};
use tokio::net::UnixStream;

#[cfg(test)]
pub use self::listing::Pane;
pub use self::listing::{Client, Listing};
use super::process;
use super::subprocess::{self, Failure};

/// What a hung server costs.
const DEADLINE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TmuxError {
    #[error("is not running")]
    NotRunning,
    #[error("has lost its socket; to have it made again, run: kill -USR1 {0}")]
    SocketDeleted(Pid),
    #[error("cannot be asked: tmux is not on the daemon's PATH; install it, then run: pictl daemon restart")]
    NotInstalled,
    #[error("gave no answer within {DEADLINE:?}; it may be stopped, or be another version than the tmux on PATH")]
    Timeout,
    #[error("is another version than the tmux on PATH ({0}); restart it, or put its version first on PATH")]
    Mismatch(String),
    #[error("gave an answer that cannot be read; pictl needs tmux 3.2 or later")]
    Unreadable,
    #[error("failed: {0}")]
    Failed(String),
}

/// The way to the server on one socket.
pub struct Tmux {
    pub socket: String,
    /// The server's own binary, once the one on PATH has proved unable to talk to it.
    own_binary: RefCell<Option<PathBuf>>,
}

/// The sockets of `tmux` and `tmux -L`, whether or not their servers still run.
pub fn default_sockets() -> Vec<String> {
    let named = std::env::var_os("TMUX_TMPDIR").filter(|value| !value.is_empty());
    let folder =
        PathBuf::from(named.unwrap_or("/tmp".into())).join(format!("tmux-{}", rustix::process::getuid().as_raw()));
    // tmux puts the real path in `$TMUX`.
    let entries = folder.canonicalize().and_then(std::fs::read_dir).into_iter().flatten().flatten();
    let sockets = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket()));
    sockets.filter_map(|entry| entry.path().into_os_string().into_string().ok()).collect()
}

impl Tmux {
    pub fn new(socket: &str) -> Self {
        Self { socket: socket.into(), own_binary: RefCell::default() }
    }

    /// The server's sessions, panes and clients.
    pub async fn list(&self) -> Result<Listing, TmuxError> {
        match self.run(&listing::QUERY.each_ref().map(|command| command.each_ref().map(String::as_str))).await {
            Ok(answer) => Listing::parse(&answer).ok_or(TmuxError::Unreadable),
            // A server that has no session, under `exit-empty off`.
            Err(TmuxError::Failed(cause)) if cause == "no current target" => Err(TmuxError::NotRunning),
            Err(error) => Err(error),
        }
    }

    /// The people attached. Costs the server the same however many panes it has.
    pub async fn clients(&self) -> Result<Vec<Client>, TmuxError> {
        let [.., clients] = &*listing::QUERY;
        let answer = self.run(&[clients.each_ref().map(String::as_str)]).await?;
        Listing::parse_clients(&answer).ok_or(TmuxError::Unreadable)
    }

    /// Runs commands in one call; the first to fail ends it. tmux still expands the formats in them.
    pub async fn run<'a>(&self, commands: &[impl AsRef<[&'a str]>]) -> Result<String, TmuxError> {
        let first_try = self.run_once(commands).await;
        if !matches!(first_try, Err(TmuxError::NotInstalled | TmuxError::Mismatch(_) | TmuxError::Failed(_))) {
            return first_try;
        }
        let server = self.probe().await?;
        if matches!(first_try, Err(TmuxError::Failed(_))) {
            return first_try;
        }
        let is_tmux = |&pid: &Pid| process::find(pid).is_some_and(|found| found.program == process::Program::Tmux);
        self.own_binary.replace(server.filter(is_tmux).and_then(process::executable));
        self.run_once(commands).await
    }

    /// Whether anyone listens, and who. Spares a process for each socket that outlived its server.
    pub async fn probe(&self) -> Result<Option<Pid>, TmuxError> {
        match UnixStream::connect(&self.socket).await.and_then(|stream| stream.peer_cred()) {
            Ok(peer) if peer.uid() != rustix::process::geteuid().as_raw() => {
                Err(TmuxError::Failed("it belongs to another user".into()))
            }
            Ok(peer) => Ok(peer.pid().and_then(|pid| pid.try_into().ok())),
            Err(error) => Err(match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => TmuxError::NotRunning,
                io::ErrorKind::WouldBlock => TmuxError::Timeout,
                _ => TmuxError::Failed(error.to_string()),
            }),
        }
    }

    /// The start of a command line that reaches this server.
    pub fn argv(&self) -> [String; 3] {
        let own_binary = self.own_binary.borrow();
        let program = own_binary.as_ref().map_or("tmux".into(), |path| path.to_string_lossy().into_owned());
        [program, "-S".into(), self.socket.clone()]
    }

    pub fn problem(&self, error: &TmuxError) -> Problem {
        let kind = match error {
            TmuxError::Timeout => ProblemKind::Timeout,
            TmuxError::NotInstalled => ProblemKind::Missing,
            TmuxError::Unreadable => ProblemKind::Broken,
            _ => ProblemKind::Failed,
        };
        let message = inert(&format!("the tmux server at {} {error}", self.socket)).into_owned();
        Problem { source: Source::Tmux, kind, message }
    }

    /// The answer to a request that tmux made fail.
    pub fn refusal(&self, error: &TmuxError) -> Error {
        Error::new(ErrorKind::Tmux, self.problem(error).message)
    }

    async fn run_once<'a>(&self, commands: &[impl AsRef<[&'a str]>]) -> Result<String, TmuxError> {
        let [program, address @ ..] = self.argv();
        let mut tmux = tokio::process::Command::new(program);
        // Without -u, a daemon that has no locale gets `_` for every tab and non-ASCII letter.
        tmux.args(address).arg("-u").env_remove("TMUX").env_remove("TMUX_PANE");
        for command in commands {
            tmux.args(command.as_ref().iter().map(|argument| tmux_argument(argument).into_owned())).arg(";");
        }
        subprocess::run(&mut tmux, &[], DEADLINE).await.map_err(|failure| match failure {
            Failure::Timeout(_) => TmuxError::Timeout,
            Failure::Spawn(error) if error.kind() == io::ErrorKind::NotFound => TmuxError::NotInstalled,
            Failure::Exit(cause)
                if cause.contains("server exited unexpectedly") || cause.contains("version mismatch") =>
            {
                TmuxError::Mismatch(cause)
            }
            other => TmuxError::Failed(other.to_string()),
        })
    }
}
