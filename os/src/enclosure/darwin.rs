//! A sandbox on macOS, as `sandbox-exec` makes one.

#![allow(unsafe_code, reason = "no crate has this call")]

use std::ffi::{c_char, c_int};

use pictl_protocol::ids::Pid;

unsafe extern "C" {
    fn sandbox_check(pid: c_int, operation: *const c_char, filter: c_int, ...) -> c_int;
}

pub fn is_in_container() -> bool {
    false
}

/// The kernel says only whether a process has a sandbox, and not what that allows.
pub fn limits(pid: Pid, outside: Option<Pid>) -> Vec<String> {
    // SAFETY: with no operation, the call reads no further argument.
    let is_confined = |pid: Pid| unsafe { sandbox_check(pid.cast_signed(), std::ptr::null(), 0) } == 1;
    if is_confined(pid) && !outside.is_some_and(is_confined) { vec!["sandbox profile".into()] } else { Vec::new() }
}
