//! One process, through sysinfo. This takes the place of `darwin.rs` when the portable reader runs on Linux.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use pictl_protocol::ids::Pid;
use pictl_protocol::record::Record;
use sysinfo::UpdateKind;

use super::{basics, convert, inspect};
use crate::process::Process;
use crate::subprocess;

const PS_TIMEOUT: Duration = Duration::from_secs(2);

pub fn find(pid: Pid) -> Option<Process> {
    inspect(pid, basics().with_cmd(UpdateKind::Always), convert)
}

pub fn executable(pid: Pid) -> Option<PathBuf> {
    inspect(pid, basics().with_exe(UpdateKind::Always), |process| process.exe().map(PathBuf::from))
}

pub fn arguments(pid: Pid) -> Vec<String> {
    let as_text = |process: &sysinfo::Process| {
        Some(process.cmd().iter().map(|argument| argument.to_string_lossy().into_owned()).collect())
    };
    inspect(pid, basics().with_cmd(UpdateKind::Always), as_text).unwrap_or_default()
}

/// sysinfo does not have it, and a terminal tells only its own processes.
pub fn foreground_group(pid: Pid) -> Option<Pid> {
    let mut ps = Command::new("ps");
    subprocess::run(ps.args(["-o", "tpgid=", "-p", &pid.to_string()]), &[], PS_TIMEOUT).ok()?.trim().parse().ok()
}

/// sysinfo's CPU time is too coarse to show a single wake.
pub fn activity(_: Pid) -> Option<u64> {
    None
}

pub fn owner(pid: Pid) -> Option<u32> {
    inspect(pid, basics().with_user(UpdateKind::Always), |process| process.user_id().map(|uid| **uid))
}

pub fn is_of_this_machine(record: &Record) -> bool {
    let ours = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    record.boot_id.as_ref().is_none_or(|theirs| theirs.trim() == ours.trim())
}
