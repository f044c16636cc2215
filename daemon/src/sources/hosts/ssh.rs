//! The ssh process that carries a host's connection.

use std::cell::RefCell;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use pictl_os::ssh;
use pictl_protocol::config::Host;
use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;
use tokio::process::{Child, ChildStderr, Command};
use tokio::task::spawn_local;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::blocking::blocking;
use crate::server::{self, Connection, Router};

const MAX_OUTPUT_BYTES: usize = 4096;
/// How long ssh gets to say why, after its connection has closed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
/// The exit status of a shell that has not found its command.
const NOT_FOUND: i32 = 127;

/// `pictl proxy` on a host. It is ended when this is dropped.
pub struct Proxy {
    /// Leads to the host's daemon.
    pub connection: Rc<Connection>,
    ssh: Child,
    output: Rc<Output>,
    stderr_reader: AbortOnDropHandle<()>,
}

/// The end of what ssh and the host's shell have printed.
#[derive(Default)]
struct Output(RefCell<Vec<u8>>);

impl Proxy {
    /// The notifications of the host's daemon go to `router`.
    pub async fn start(name: &str, host: &Host, router: Router) -> anyhow::Result<Self> {
        let (name, host) = (name.to_owned(), host.clone());
        let command = blocking(move || ssh::batch_command(&name, &host, &["proxy"])).await;
        let mut command = Command::from(command.context("cannot run ssh")?);
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let theirs = OwnedFd::from(theirs);
        command.stdin(theirs.try_clone()?).stdout(theirs).stderr(Stdio::piped()).kill_on_drop(true);
        let mut ssh = command.spawn().context("cannot run ssh")?;

        let output = Rc::new(Output::default());
        let stderr = ssh.stderr.take().context("ssh has no stderr")?;
        let stderr_reader = AbortOnDropHandle::new(spawn_local(output.clone().read(stderr)));
        let shell_output = output.clone();
        let on_text = move |line: &str| shell_output.add(format!("{line}\n").as_bytes());
        let connection = server::follow_daemon(UnixStream::from_std(ours)?, router, on_text);
        Ok(Self { connection, ssh, output, stderr_reader })
    }

    /// A greeting does not explain a failure that comes hours later.
    pub fn forget_output(&self) {
        self.output.0.borrow_mut().clear();
    }

    /// Why the host was lost, in ssh's own words where it has any. `failure` is what this side saw of it.
    pub async fn explain(mut self, name: &str, failure: anyhow::Error) -> anyhow::Error {
        // A request that only found the connection closed knows less than ssh does.
        if !self.connection.is_closed() {
            return match self.output.last_words() {
                Some(words) => anyhow!("{failure:#}; ssh said: {words}"),
                None => failure,
            };
        }
        // A proxy command may keep stderr open after ssh has gone.
        let exit = async { tokio::join!(self.ssh.wait(), &mut self.stderr_reader) };
        let _ = timeout(EXIT_TIMEOUT, exit).await;
        let status = self.ssh.try_wait().ok().flatten();
        match (self.output.last_words(), status.filter(|status| !status.success())) {
            (Some(words), Some(status)) if status.code() == Some(NOT_FOUND) => {
                anyhow!("{words}; install pictl there, or set hosts.{name}.pictl in config.toml")
            }
            (Some(words), _) => anyhow!(words),
            (None, Some(status)) => anyhow!("ssh ended with {status}"),
            (None, None) => failure,
        }
    }
}

impl Output {
    /// All of it is read, because a full pipe would block ssh.
    async fn read(self: Rc<Self>, mut stderr: ChildStderr) {
        let mut buffer = vec![0; MAX_OUTPUT_BYTES];
        while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
            self.add(&buffer[..length]);
        }
    }

    fn add(&self, bytes: &[u8]) {
        let mut kept = self.0.borrow_mut();
        kept.extend(&bytes[bytes.len().saturating_sub(MAX_OUTPUT_BYTES)..]);
        let excess = kept.len().saturating_sub(MAX_OUTPUT_BYTES);
        kept.drain(..excess);
    }

    fn last_words(&self) -> Option<String> {
        ssh::last_words(&String::from_utf8_lossy(&self.0.borrow()))
    }
}
