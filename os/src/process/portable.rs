//! macOS and others: the process table through sysinfo.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use pictl_protocol::ids::Pid;
use pictl_protocol::record::Record;
use pictl_protocol::time::Timestamp;
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::{Process, Program};
use crate::subprocess;

const PS_TIMEOUT: Duration = Duration::from_secs(2);

pub fn find(pid: Pid) -> Option<Process> {
    inspect(pid, basics().with_cmd(UpdateKind::Always), convert)
}

pub fn all() -> io::Result<Vec<Process>> {
    let system = read(ProcessesToUpdate::All, basics().with_cmd(UpdateKind::Always))?;
    Ok(system.processes().values().filter_map(convert).collect())
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    inspect(pid, basics().with_cwd(UpdateKind::Always), |process| process.cwd().map(PathBuf::from))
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

/// Another process's descriptors cannot be seen here, so it may have.
pub fn has_terminal_input(_: Pid, _: &str) -> bool {
    true
}

/// sysinfo's CPU time is too coarse to show a single wake.
pub fn activity(_: Pid) -> Option<u64> {
    None
}

pub fn is_ours(pid: Pid) -> bool {
    let owner = inspect(pid, basics().with_user(UpdateKind::Always), |process| process.user_id().map(|uid| **uid));
    owner == Some(rustix::process::geteuid().as_raw())
}

/// Programs are named by their first argument here, so a script has its interpreter's name.
pub fn is_script(_: Pid) -> bool {
    false
}

pub fn started_at(process: &Process) -> Timestamp {
    Timestamp(process.birth * 1000)
}

/// Births count from the epoch here, so no boot repeats one.
pub fn boot_id() -> Option<String> {
    None
}

pub fn birth_of(_: &Record) -> Option<u64> {
    None
}

/// A record with Linux's fields comes from a container or another machine.
pub fn local_pid(record: &Record) -> Option<Pid> {
    (record.boot_id.is_none() && record.pid_ns.is_none()).then_some(record.pid)
}

fn basics() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

/// Always a new `System`: a reused one keeps a process's first name and status.
fn read(which: ProcessesToUpdate, what: ProcessRefreshKind) -> io::Result<System> {
    let mut system = System::new().map_err(|error| io::Error::other(error.to_string()))?;
    system.refresh_processes_specifics(which, false, what);
    Ok(system)
}

fn inspect<T>(pid: Pid, what: ProcessRefreshKind, look: impl Fn(&sysinfo::Process) -> Option<T>) -> Option<T> {
    let pid = sysinfo::Pid::from_u32(pid);
    look(read(ProcessesToUpdate::Some(&[pid]), what).ok()?.process(pid)?)
}

fn convert(process: &sysinfo::Process) -> Option<Process> {
    // Node's `process.title` changes the arguments, not the name.
    let name = process.cmd().first().and_then(|first| Path::new(first).file_name()).unwrap_or(process.name());
    (!matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)).then(|| Process {
        pid: process.pid().as_u32(),
        parent: process.parent().map_or(0, sysinfo::Pid::as_u32),
        birth: process.start_time(),
        suspended: process.status() == ProcessStatus::Stop,
        program: Program::named(name.as_bytes().trim_ascii_end()),
    })
}
