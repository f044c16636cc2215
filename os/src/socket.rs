//! Who is at the other end of a Unix socket.

use std::io;
use std::os::fd::AsFd;
use std::path::Path;

use nix::sys::socket::{getsockopt, sockopt};
use pictl_protocol::ids::Pid;
use socket2::{Domain, SockAddr, Socket, Type};

/// The process behind a socket.
pub struct Listener {
    pub pid: Pid,
    pub is_our_user: bool,
}

/// The process at the other end of a connection.
pub struct Peer {
    /// macOS no longer tells it once the peer has closed, though what that wrote can still be read.
    pub pid: Option<Pid>,
    pub is_our_user: bool,
}

/// Connects and hangs up. It never waits: a full backlog gives `WouldBlock`, or on macOS `ConnectionRefused`.
pub fn listener(path: &Path) -> io::Result<Listener> {
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.set_nonblocking(true)?;
    socket.connect(&SockAddr::unix(path)?)?;
    let Peer { pid, is_our_user } = peer(&socket)?;
    Ok(Listener { pid: pid.ok_or(io::ErrorKind::ConnectionReset)?, is_our_user })
}

pub fn peer(socket: &impl AsFd) -> io::Result<Peer> {
    let (pid, uid) = credentials(socket)?;
    Ok(Peer { pid: pid.map(i32::cast_unsigned), is_our_user: uid == rustix::process::geteuid().as_raw() })
}

#[cfg(target_os = "linux")]
fn credentials(socket: &impl AsFd) -> io::Result<(Option<i32>, u32)> {
    let credentials = getsockopt(socket, sockopt::PeerCredentials)?;
    Ok((Some(credentials.pid()), credentials.uid()))
}

#[cfg(target_os = "macos")]
fn credentials(socket: &impl AsFd) -> io::Result<(Option<i32>, u32)> {
    Ok((getsockopt(socket, sockopt::LocalPeerPid).ok(), getsockopt(socket, sockopt::LocalPeerCred)?.uid()))
}
