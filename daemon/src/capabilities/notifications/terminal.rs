//! The terminal's bell and its own notifications, which reach a person through ssh.
//!
//! They are written to each tmux client's terminal device. tmux would pass on only a pane's, and only if it is told to.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use pictl_protocol::config::notify::TerminalSignal;
use pictl_protocol::notification::Notification;
use pictl_protocol::text::sanitize;
use pictl_protocol::time::Timestamp;
use pictl_tmux::Server;
use rustix::fs::{Mode, OFlags};

use crate::blocking::blocking;
use crate::sources::tmux_servers::TmuxServers;

/// A terminal that takes nothing for this long goes without.
const WRITE_TIMEOUT: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_millis(10);

/// kitty takes 2,048 bytes in one sequence, and a character has up to four.
const MAX_BODY_CHARACTERS: usize = 500;

pub async fn send(tmux: &TmuxServers, signals: &[TerminalSignal], notification: &Notification) {
    let id = Timestamp::now().0;
    let sequences: String = signals.iter().map(|&signal| sequence(signal, notification, id)).collect();
    let write_to = async |terminal: PathBuf| {
        let sequences = sequences.clone();
        let path = terminal.clone();
        if let Err(error) = blocking(move || write(&path, sequences.as_bytes())).await {
            tracing::info!(%error, terminal = %terminal.display(), "cannot notify a terminal");
        }
    };
    join_all(terminals(tmux).await.into_iter().map(write_to)).await;
}

/// A server that fails is among the problems already.
async fn terminals(tmux: &TmuxServers) -> BTreeSet<PathBuf> {
    let ask = async |socket: String| tmux.run(&socket, Server::client_terminals).await.unwrap_or_default();
    join_all(tmux.listings().into_keys().map(ask)).await.into_iter().flatten().collect()
}

/// `id` joins the parts of kitty's notification.
fn sequence(signal: TerminalSignal, notification: &Notification, id: u64) -> String {
    // A control character would end the sequence.
    let title = sanitize(&notification.title);
    let body = format!("{:.MAX_BODY_CHARACTERS$}", sanitize(&notification.body));
    match signal {
        TerminalSignal::Bell => "\x07".into(),
        // Some terminals take a text that starts with a number for a command.
        TerminalSignal::Osc9 => format!("\x1b]9;pictl: {title}: {body}\x1b\\"),
        TerminalSignal::Osc99 => format!("\x1b]99;i={id}:d=0;{title}\x1b\\\x1b]99;i={id}:p=body;{body}\x1b\\"),
        // Here a semicolon would begin another field.
        TerminalSignal::Osc777 => {
            format!("\x1b]777;notify;{};{}\x1b\\", title.replace(';', ","), body.replace(';', ","))
        }
    }
}

/// The write never waits in the kernel, for a terminal behind a dead ssh connection would hold it for good.
#[expect(clippy::disallowed_methods, reason = "a terminal is opened without waiting, off the daemon's thread")]
fn write(path: &Path, mut bytes: &[u8]) -> io::Result<()> {
    let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut terminal = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    if !terminal.is_terminal() {
        return Err(io::Error::other("it is not a terminal"));
    }
    let deadline = Instant::now() + WRITE_TIMEOUT;
    while !bytes.is_empty() {
        if Instant::now() > deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        match terminal.write(bytes) {
            Ok(written) => bytes = &bytes[written..],
            // It is full, or tmux is in the middle of a write.
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::sleep(RETRY_AFTER),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
