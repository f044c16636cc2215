//! Running commands on one server.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pictl_os::login;
use pictl_os::process::{self, Process, Program};
use pictl_os::subprocess::{self, Failure};
use pictl_protocol::ids::Pid;

use crate::{Cause, Error, quote};

pub(crate) const ON_PATH: &str = "tmux";

/// Changes nothing, and succeeds on any server that can be talked to.
const HARMLESS: &[&str] = &["list-sessions", "-F", "#{session_id}"];

/// The way to the server on one socket, whether or not it is running.
#[derive(Debug)]
pub struct Server {
    socket: String,
    timeout: Duration,
    /// The server whose own binary is run, once the tmux on PATH has proved unable to talk to it.
    uses_binary_of: Mutex<Option<Process>>,
    /// Held between asking who named a window and naming it.
    pub(crate) naming_lock: Mutex<()>,
}

impl Server {
    /// `timeout` is how long one command may take.
    pub fn new(socket: &str, timeout: Duration) -> Self {
        Self { socket: socket.into(), timeout, uses_binary_of: Mutex::default(), naming_lock: Mutex::default() }
    }

    pub fn socket(&self) -> &str {
        &self.socket
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.timeout
    }

    /// The server's process. This starts no program, so it is a cheap way to pass over a dead socket.
    pub fn probe(&self) -> Result<Pid, Error> {
        let cause = match pictl_os::socket::listener(Path::new(&self.socket)) {
            Ok(listener) if listener.is_our_user => return Ok(listener.pid),
            Ok(_) => Cause::Failed("it belongs to another user".into()),
            Err(error) => match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => Cause::NotRunning,
                io::ErrorKind::WouldBlock => Cause::Timeout(self.timeout),
                _ => Cause::Failed(error.to_string()),
            },
        };
        Err(self.error(cause))
    }

    /// Runs commands in one call, and returns what they print. The first to fail ends the call.
    ///
    /// tmux still expands the formats in an argument: see [`quote::literal`].
    pub(crate) fn run(&self, commands: &[&[&str]]) -> Result<String, Error> {
        let program = self.program();
        let cause = match self.run_with(&program, commands) {
            Ok(output) => return Ok(output),
            Err(cause @ Cause::Timeout(_)) => return Err(self.error(cause)),
            Err(cause) => cause,
        };
        let server_pid = self.probe()?;
        if !self.cannot_talk(&program, &cause) {
            return Err(self.error(cause));
        }
        let Some(own_binary) = self.own_binary() else {
            return Err(self.error(match cause {
                Cause::Failed(words) => Cause::OtherVersion(words),
                other => other,
            }));
        };
        *lock(&self.uses_binary_of) = process::find(server_pid);
        self.run_with(&own_binary, commands).map_err(|cause| self.error(cause))
    }

    /// Like [`run`](Self::run), for commands that start the server if it is not running.
    pub(crate) fn run_or_start(&self, commands: &[&[&str]]) -> Result<String, Error> {
        if self.probe().is_ok() {
            return self.run(commands);
        }
        // The server hands its variables to every pane that it will ever have.
        let mut tmux = Command::new(ON_PATH);
        tmux.env_clear().envs(login::variables());
        self.run_as(tmux, commands).map_err(|cause| self.error(cause))
    }

    /// True of a server that runs on with no session, under `exit-empty off`.
    pub(crate) fn is_empty(&self) -> bool {
        self.run(&[HARMLESS]).is_ok_and(|sessions| sessions.is_empty())
    }

    pub(crate) fn error(&self, cause: Cause) -> Error {
        Error { socket: self.socket.clone(), cause }
    }

    /// Tells a command that the server refused from a `program` that cannot reach the server at all,
    /// as happens after tmux has been upgraded under a running server.
    fn cannot_talk(&self, program: &Path, cause: &Cause) -> bool {
        let works_alone = || subprocess::run(Command::new(program).arg("-V"), &[], self.timeout).is_ok();
        *cause == Cause::NotInstalled || self.run_with(program, &[HARMLESS]).is_err() && works_alone()
    }

    /// The file that the server was started from, if it can still be run and the server answers it.
    pub(crate) fn own_binary(&self) -> Option<PathBuf> {
        let server = process::find(self.probe().ok()?).filter(|server| server.program == Program::Tmux)?;
        process::executable(server.pid).filter(|binary| self.run_with(binary, &[HARMLESS]).is_ok())
    }

    fn run_with(&self, program: &Path, commands: &[&[&str]]) -> Result<String, Cause> {
        self.run_as(Command::new(program), commands)
    }

    fn run_as(&self, mut tmux: Command, commands: &[&[&str]]) -> Result<String, Cause> {
        // Without -u, a caller that has no locale gets `_` for every tab and non-ASCII letter.
        tmux.args(["-S", &self.socket, "-u"]);
        // These would choose a default target.
        tmux.env_remove("TMUX").env_remove("TMUX_PANE");
        for command in commands {
            tmux.args(command.iter().map(|word| quote::argument(word).into_owned())).arg(";");
        }
        subprocess::run(&mut tmux, &[], self.timeout).map_err(|failure| match failure {
            Failure::Timeout(timeout) => Cause::Timeout(timeout),
            failure if failure.is_not_installed() => Cause::NotInstalled,
            failure => Cause::Failed(failure.to_string()),
        })
    }

    /// The process is read again, because its pid may have gone to another program since.
    fn program(&self) -> PathBuf {
        let server = lock(&self.uses_binary_of).and_then(|server| server.reread());
        server.and_then(|server| process::executable(server.pid)).unwrap_or_else(|| ON_PATH.into())
    }
}

/// No lock here guards anything that a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
