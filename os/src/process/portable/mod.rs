//! The process table without `/proc`, as on macOS. sysinfo reads the whole, and `single` looks up one process.

#[cfg(any(test, target_os = "macos"))]
mod kernel_arguments;
#[cfg_attr(target_os = "macos", path = "darwin.rs")]
#[cfg_attr(not(target_os = "macos"), path = "generic.rs")]
pub mod single;

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use pictl_protocol::ids::Pid;
use pictl_protocol::record::Record;
use pictl_protocol::time::Timestamp;
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

pub use self::single::{activity, arguments, executable, find, foreground_group};
use super::{Process, Program};

const TABLE_ATTEMPTS: usize = 5;

pub fn all() -> io::Result<Vec<Process>> {
    whole_table(|| {
        let system = read(ProcessesToUpdate::All, basics().with_cmd(UpdateKind::Always))?;
        Ok(system.processes().values().filter_map(convert).collect())
    })
}

/// No descriptor is needed here, so this cannot fail.
pub fn look_up(pid: Pid) -> io::Result<Option<Process>> {
    Ok(find(pid))
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    inspect(pid, basics().with_cwd(UpdateKind::Always), |process| process.cwd().map(PathBuf::from))
}

/// That cannot be seen here. On macOS, Node starts its programs without a fork.
pub fn is_fork(_: Pid) -> bool {
    false
}

/// Another process's descriptors cannot be seen here, so it may have.
pub fn has_terminal_input(_: Pid, _: &str) -> bool {
    true
}

/// Another process's descriptors cannot be seen here.
pub fn open_files(_: Pid) -> Vec<PathBuf> {
    Vec::new()
}

pub fn is_ours(pid: Pid) -> bool {
    single::owner(pid) == Some(rustix::process::geteuid().as_raw())
}

/// Programs are named by their first argument here, so a script has its interpreter's name.
pub fn invoked_as(process: &Process) -> Program {
    process.program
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

pub fn local_pid(record: &Record) -> Option<Pid> {
    single::is_of_this_machine(record).then_some(record.pid)
}

/// sysinfo lists nothing, and reports no error, if many processes start while it reads.
fn whole_table(mut read_once: impl FnMut() -> io::Result<Vec<Process>>) -> io::Result<Vec<Process>> {
    for _ in 0..TABLE_ATTEMPTS {
        let table = read_once()?;
        if !table.is_empty() {
            return Ok(table);
        }
    }
    Err(io::Error::other("processes start faster than they can be listed"))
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
    (!matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)).then(|| Process {
        pid: process.pid().as_u32(),
        parent: process.parent().map_or(0, sysinfo::Pid::as_u32),
        birth: process.start_time(),
        suspended: process.status() == ProcessStatus::Stop,
        program: program_of(process.cmd().first().map_or(process.name(), |first| first)),
    })
}

/// Node's `process.title` changes the first argument, and not the process's name.
fn program_of(first_argument: &OsStr) -> Program {
    let name = Path::new(first_argument).file_name().unwrap_or_default();
    Program::named(name.as_bytes().trim_ascii_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_table_is_read_again_and_is_never_the_answer() {
        let own = find(std::process::id()).unwrap();
        let mut answers = [vec![], vec![], vec![own]].into_iter();
        assert_eq!(whole_table(|| Ok(answers.next().unwrap())).unwrap(), [own]);
        assert!(whole_table(|| Ok(Vec::new())).is_err());
    }
}
