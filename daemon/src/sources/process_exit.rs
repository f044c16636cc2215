//! Waits for the kernel to report a process's end: by a pidfd on Linux, by a kqueue elsewhere.

use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use pictl_os::process::{Process, raw_pid};

/// Ends when `process` has, whether or not it has been reaped.
pub async fn exited(process: Process) {
    // Looked up after the handle is open, so that the handle is known to be this process's.
    if let Ok(handle) = watch(&process)
        && (process.reread().is_none() || handle.readable().await.is_ok())
    {
        return;
    }
    // Out of descriptors, or on a kernel that has no such handle.
    while process.reread().is_some() {
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}

#[allow(unsafe_code, reason = "tokio has no safe way to wait on a descriptor")]
fn watch(process: &Process) -> io::Result<AsyncFd<OwnedFd>> {
    let handle = open(raw_pid(process.pid).ok_or(io::ErrorKind::InvalidInput)?)?;
    // SAFETY: an `OwnedFd` keeps one descriptor open for as long as the `AsyncFd` owns it.
    Ok(unsafe { AsyncFd::register_with_interest(handle, Interest::READABLE) }?)
}

#[cfg(target_os = "linux")]
fn open(pid: rustix::process::Pid) -> io::Result<OwnedFd> {
    Ok(rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty())?)
}

#[cfg(not(target_os = "linux"))]
#[allow(unsafe_code, reason = "rustix has no safe kevent")]
fn open(pid: rustix::process::Pid) -> io::Result<OwnedFd> {
    use rustix::event::kqueue::{Event, EventFilter, EventFlags, ProcessEvents, kevent, kqueue};

    let queue = kqueue()?;
    let exit = Event::new(EventFilter::Proc { pid, flags: ProcessEvents::EXIT }, EventFlags::ADD, std::ptr::null_mut());
    let mut nothing: [Event; 0] = [];
    // SAFETY: the event names a process, not a descriptor that could be closed under the queue.
    unsafe { kevent(&queue, &[exit], &mut nothing, Some(Duration::ZERO)) }?;
    Ok(queue)
}
