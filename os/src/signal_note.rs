//! Printing one last line if a signal ends this process.

#![allow(unsafe_code, reason = "no safe crate reads a signal's action, or puts the default one back")]

use std::ffi::{CString, c_char, c_int};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

use nix::libc;

static LINE: AtomicPtr<c_char> = AtomicPtr::new(null_mut());

/// Until this is dropped, Ctrl+C and its like write a line to standard error before they end the process.
///
/// A signal that is ignored, or has a handler, is left as it is.
#[must_use]
pub struct SignalNote {
    signals: Vec<c_int>,
}

impl SignalNote {
    pub fn new(line: &str) -> Self {
        let signals: Vec<_> =
            [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(|&signal| has_default(signal)).collect();
        if !signals.is_empty() {
            // It is never freed, because a handler on another thread may be reading it.
            LINE.store(CString::new(format!("{line}\n")).unwrap_or_default().into_raw(), SeqCst);
        }
        for &signal in &signals {
            // SAFETY: the handler makes only calls that are safe in one.
            unsafe { libc::signal(signal, write_and_end as extern "C" fn(c_int) as libc::sighandler_t) };
        }
        Self { signals }
    }
}

impl Drop for SignalNote {
    fn drop(&mut self) {
        for &signal in &self.signals {
            // SAFETY: this is the action that the signal had.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
    }
}

fn has_default(signal: c_int) -> bool {
    // SAFETY: zeros are a valid action, and with no new action the present one is only read.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL
    }
}

extern "C" fn write_and_end(signal: c_int) {
    let line = LINE.load(SeqCst);
    // SAFETY: the line was stored before this handler was set, and ends with a zero.
    unsafe {
        libc::write(libc::STDERR_FILENO, line.cast(), libc::strlen(line));
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
