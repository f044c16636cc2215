//! The socket file, which comes back if it is deleted.

#![expect(clippy::disallowed_methods, reason = "these paths are in the home")]

use std::cell::Cell;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use listenfd::ListenFd;
use pictl_protocol::home::Home;
use tokio::net::{UnixListener, UnixStream};
use tokio::time::{Instant, sleep_until};

use pictl_os::FileId;

const ACCEPT_AGAIN_AFTER: Duration = Duration::from_millis(250);

pub struct Listener {
    socket: UnixListener,
    path: PathBuf,
    /// The file that leads to `socket`.
    bound: Option<FileId>,
    /// systemd made the file, and goes on listening there when the daemon has gone.
    socket_activated: bool,
    /// Until when no client is accepted, if the last attempt failed.
    paused_until: Cell<Option<Instant>>,
}

impl Listener {
    /// Only for the holder of the home's lock: whatever has the name is taken for a leftover.
    pub fn bind(home: &Home) -> anyhow::Result<Self> {
        let path = home.socket();
        let passed = ListenFd::from_env().take_unix_listener(0).context("the service manager passed no Unix socket")?;
        // The file may have been deleted since systemd made it.
        let passed = passed.filter(|_| std::os::unix::net::UnixStream::connect(&path).is_ok());
        let socket_activated = passed.is_some();
        let socket = match passed {
            Some(socket) => socket.set_nonblocking(true).and_then(|()| UnixListener::from_std(socket)),
            None => bind(&path),
        };
        let socket = socket.with_context(|| format!("cannot listen on {}", path.display()))?;
        Ok(Self { socket, bound: FileId::at(&path), path, socket_activated, paused_until: Cell::new(None) })
    }

    /// Out of descriptors, a client stays queued until there is one for it.
    pub async fn accept(&self) -> UnixStream {
        loop {
            if let Some(pause_end) = self.paused_until.get() {
                sleep_until(pause_end).await;
            }
            match self.socket.accept().await {
                Ok((stream, _)) => {
                    self.paused_until.set(None);
                    return stream;
                }
                Err(error) => {
                    // An attempt at once would spin.
                    if self.paused_until.replace(Some(Instant::now() + ACCEPT_AGAIN_AFTER)).is_none() {
                        tracing::warn!(%error, "cannot accept a client");
                    }
                }
            }
        }
    }

    /// Listens again if the file is gone or is another's.
    pub fn rebind_if_lost(&mut self) {
        if self.is_ours() {
            return;
        }
        match bind(&self.path) {
            Ok(socket) => {
                tracing::warn!("the socket was deleted; listening again");
                self.socket = socket;
                self.socket_activated = false;
                self.bound = FileId::at(&self.path);
            }
            Err(error) => tracing::error!(%error, "the socket was deleted, and cannot be made again"),
        }
    }

    fn is_ours(&self) -> bool {
        self.bound.is_some() && FileId::at(&self.path) == self.bound
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if self.is_ours() && !self.socket_activated {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn bind(path: &Path) -> io::Result<UnixListener> {
    let _ = fs::remove_file(path);
    let socket = UnixListener::bind(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    Ok(socket)
}
