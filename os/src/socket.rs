//! Who listens on a Unix socket.

use std::io;
use std::path::Path;

use nix::sys::socket::{getsockopt, sockopt};
use pictl_protocol::ids::Pid;
use socket2::{Domain, SockAddr, Socket, Type};

/// The process behind a socket.
pub struct Listener {
    pub pid: Pid,
    pub is_our_user: bool,
}

/// Connects and hangs up. It never waits: a listener whose backlog is full gives `WouldBlock`.
pub fn listener(path: &Path) -> io::Result<Listener> {
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.set_nonblocking(true)?;
    socket.connect(&SockAddr::unix(path)?)?;
    let (pid, uid) = peer(&socket)?;
    Ok(Listener { pid: pid.cast_unsigned(), is_our_user: uid == rustix::process::geteuid().as_raw() })
}

#[cfg(target_os = "linux")]
fn peer(socket: &Socket) -> io::Result<(i32, u32)> {
    let credentials = getsockopt(socket, sockopt::PeerCredentials)?;
    Ok((credentials.pid(), credentials.uid()))
}

#[cfg(target_os = "macos")]
fn peer(socket: &Socket) -> io::Result<(i32, u32)> {
    Ok((getsockopt(socket, sockopt::LocalPeerPid)?, getsockopt(socket, sockopt::LocalPeerCred)?.uid()))
}
