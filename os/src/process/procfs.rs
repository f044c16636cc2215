//! Linux: `/proc`, read directly. It costs a third of what sysinfo does, and keeps exact start times.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use pictl_protocol::ids::Pid;
use pictl_protocol::record::Record;
use pictl_protocol::time::Timestamp;
use rustix::time::{ClockId, clock_gettime};

use super::{Process, Program};
use crate::is_shortage;

/// As much as the kernel lets a program be started with, by default.
const MAX_ARGUMENT_BYTES: u64 = 2 * 1024 * 1024;
const PF_FORKNOEXEC: u32 = 0x40;

static BOOT_ID: LazyLock<Option<String>> = LazyLock::new(|| fs::read_to_string("/proc/sys/kernel/random/boot_id").ok());
static OUR_NAMESPACE: LazyLock<Option<u64>> = LazyLock::new(|| namespace(std::process::id()));

pub fn find(pid: Pid) -> Option<Process> {
    look_up(pid).ok()?
}

/// Like [`find`], but a lack of descriptors is an error, and is not taken for the process's end.
pub fn look_up(pid: Pid) -> io::Result<Option<Process>> {
    let mut stat = [0; 512];
    match File::open(format!("/proc/{pid}/stat")).and_then(|mut file| file.read(&mut stat)) {
        Ok(length) => Ok(parse_stat(pid, &stat[..length])),
        // This second look needs no descriptor.
        Err(error) if is_shortage(&error) && fs::exists(format!("/proc/{pid}"))? => Err(error),
        Err(_) => Ok(None),
    }
}

pub fn all() -> io::Result<Vec<Process>> {
    pids()?.filter_map(|pid| look_up(pid).transpose()).collect()
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// The link itself, which still runs after an upgrade has replaced the file.
pub fn executable(pid: Pid) -> Option<PathBuf> {
    Some(PathBuf::from(format!("/proc/{pid}/exe"))).filter(|link| link.exists())
}

/// A process's arguments, with the program's name.
pub fn arguments(pid: Pid) -> Vec<String> {
    let mut bytes = Vec::new();
    let _ = File::open(format!("/proc/{pid}/cmdline"))
        .and_then(|file| file.take(MAX_ARGUMENT_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).split_terminator('\0').map(String::from).collect()
}

/// The process group that has the keyboard of this process's terminal.
pub fn foreground_group(pid: Pid) -> Option<Pid> {
    number_in_stat(pid, 5)
}

/// Whether it is a copy of its parent that has started no program of its own yet.
pub fn is_fork(pid: Pid) -> bool {
    number_in_stat(pid, 6).is_some_and(|flags| flags & PF_FORKNOEXEC != 0)
}

/// Whether its standard input is the terminal `tty`. If that cannot be seen, it may be.
pub fn has_terminal_input(pid: Pid, tty: &str) -> bool {
    match fs::read_link(format!("/proc/{pid}/fd/0")) {
        Ok(input) => input.as_os_str() == tty || input.as_os_str() == "/dev/tty",
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    }
}

/// The paths of the files that it has open.
pub fn open_files(pid: Pid) -> Vec<PathBuf> {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    descriptors.filter_map(|descriptor| fs::read_link(descriptor.path()).ok()).collect()
}

/// A number that changes whenever the process has run: its nanoseconds on a processor.
pub fn activity(pid: Pid) -> Option<u64> {
    let counters = fs::read_to_string(format!("/proc/{pid}/schedstat")).ok()?;
    counters.split(' ').next()?.parse().ok().filter(|&nanoseconds| nanoseconds > 0)
}

pub fn is_ours(pid: Pid) -> bool {
    fs::metadata(format!("/proc/{pid}")).is_ok_and(|entry| entry.uid() == rustix::process::geteuid().as_raw())
}

/// The program that the first argument names. A wrapper script called `pi` has that name too, but its interpreter here.
pub fn invoked_as(process: &Process) -> Program {
    let first = arguments(process.pid).into_iter().next().unwrap_or_default();
    Program::named(first.rsplit('/').next().unwrap_or_default().as_bytes())
}

pub fn started_at(process: &Process) -> Timestamp {
    let uptime = clock_gettime(ClockId::Boottime);
    let uptime_ms = uptime.tv_sec.unsigned_abs() * 1000 + uptime.tv_nsec.unsigned_abs() / 1_000_000;
    let age_ms = uptime_ms.saturating_sub(process.birth * 1000 / rustix::param::clock_ticks_per_second());
    Timestamp(Timestamp::now().0.saturating_sub(age_ms))
}

/// Births count from the boot.
pub fn boot_id() -> Option<String> {
    BOOT_ID.as_ref().map(|id| id.trim().into())
}

pub fn birth_of(record: &Record) -> Option<u64> {
    record.start_ticks.as_ref()?.value()
}

/// The number that a record's process has here, if it is here.
pub fn local_pid(record: &Record) -> Option<Pid> {
    if let (Some(theirs), Some(ours)) = (&record.boot_id, &*BOOT_ID)
        && theirs.trim() != ours.trim()
    {
        return None;
    }
    match record.pid_ns.as_ref().map(|theirs| theirs.value()) {
        Some(theirs) if theirs != *OUR_NAMESPACE => {
            pids().ok()?.find(|&pid| namespace(pid) == theirs && innermost_pid(pid) == Some(record.pid))
        }
        _ => Some(record.pid),
    }
}

/// `place` counts from the field after the name, which is 0.
fn number_in_stat(pid: Pid, place: usize) -> Option<u32> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let after_name = &stat[memchr::memrchr(b')', &stat)? + 1..];
    str::from_utf8(after_name).ok()?.split_ascii_whitespace().nth(place)?.parse().ok()
}

fn pids() -> io::Result<impl Iterator<Item = Pid>> {
    Ok(fs::read_dir("/proc")?.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()))
}

fn namespace(pid: Pid) -> Option<u64> {
    fs::metadata(format!("/proc/{pid}/ns/pid")).ok().map(|namespace| namespace.ino())
}

fn innermost_pid(pid: Pid) -> Option<Pid> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("NSpid:"))?.split_whitespace().last()?.parse().ok()
}

/// `pid (name) state parent … start`, where the name may hold anything, brackets too.
fn parse_stat(pid: Pid, stat: &[u8]) -> Option<Process> {
    let open = memchr::memchr(b'(', stat)?;
    let close = memchr::memrchr(b')', stat)?;
    let mut fields = str::from_utf8(&stat[close + 1..]).ok()?.split_ascii_whitespace();
    let state = fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    let parent = fields.next()?.parse().ok()?;
    let birth = fields.nth(17)?.parse().ok()?;
    let program = Program::named(stat.get(open + 1..close)?);
    Some(Process { pid, parent, birth, suspended: state == "T", program })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stat(name: &str, state: &str) -> Option<Process> {
        let line = format!("9 ({name}) {state} 4 9 9 0 -1 0 1 0 0 0 0 0 0 0 20 0 1 0 777 100 1");
        parse_stat(9, line.as_bytes())
    }

    #[test]
    fn a_name_cannot_pass_for_the_fields_after_it() {
        let expected =
            Process { pid: 9, parent: 4, birth: 777, suspended: false, program: Program::named(b"pi) T 1 (") };
        assert_eq!(stat("pi) T 1 (", "S"), Some(expected));
    }

    #[test]
    fn a_stopped_process_is_suspended_and_a_zombie_is_gone() {
        assert!(stat("pi", "T").is_some_and(|pi| pi.suspended && pi.program == Program::named(b"pi")));
        assert_eq!(stat("pi", "Z"), None);
    }
}
