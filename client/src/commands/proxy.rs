use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use anyhow::Context;
use pictl_protocol::home::Home;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::daemon::search_path;
use crate::daemon::{Daemon, lifecycle};

/// Join standard input and output to the daemon's socket; another machine's daemon runs this over ssh
#[derive(clap::Args)]
pub struct Args {}

pub fn run(Args {}: Args) -> anyhow::Result<()> {
    let home = Home::from_env()?;
    if Daemon::if_running(&home)?.is_none() {
        // A daemon that is started here keeps this PATH.
        search_path::complete()?;
    }
    // The other machine tries again and again, and must not undo a stop.
    lifecycle::start_unless_stopped(&home)?.context("the daemon was stopped; any other pictl command starts it")?;
    let mut socket = UnixStream::connect(home.socket())?;
    let mut requests = socket.try_clone()?;
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut requests);
        let _ = requests.shutdown(Shutdown::Write);
    });
    // A subscription may be silent for days, so a write would be late to find that nobody reads.
    std::thread::spawn(|| {
        if await_hang_up().is_ok() {
            std::process::exit(0);
        }
    });
    let mut buffer = vec![0; 64 * 1024];
    while let length @ 1.. = socket.read(&mut buffer)? {
        io::stdout().write_all(&buffer[..length])?;
    }
    Ok(())
}

/// Ends when nobody reads standard output any more.
fn await_hang_up() -> io::Result<()> {
    let stdout = io::stdout();
    // macOS watches only for what is asked, and on a socket stops at the first data. So this asks again now and then.
    let mut watched = [PollFd::new(&stdout, PollFlags::HUP)];
    while poll(&mut watched, Some(&Timespec { tv_sec: 60, tv_nsec: 0 }))? == 0 {}
    Ok(())
}
