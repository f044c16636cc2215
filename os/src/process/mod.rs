//! The process table: who exists, since when, and under whom.

#[cfg(any(test, feature = "portable-processes", not(target_os = "linux")))]
#[cfg_attr(target_os = "linux", allow(dead_code, unused_imports, reason = "a test may only compare it with procfs"))]
pub(crate) mod portable;
#[cfg(all(target_os = "linux", not(feature = "portable-processes")))]
mod procfs;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use pictl_protocol::ids::Pid;
use pictl_protocol::record::Record;
use pictl_protocol::time::Timestamp;

#[cfg(any(feature = "portable-processes", not(target_os = "linux")))]
use portable as system;
#[cfg(all(target_os = "linux", not(feature = "portable-processes")))]
use procfs as system;
pub use system::{
    activity, arguments, boot_id, cwd, executable, find, foreground_group, has_terminal_input, invoked_as, is_fork,
    is_ours, look_up, open_files,
};

/// A live process. Zombies are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process {
    pub pid: Pid,
    pub parent: Pid,
    /// The process's start on a clock that never steps. With the pid, this names a process for good.
    pub birth: u64,
    pub suspended: bool,
    pub program: Program,
}

/// The programs that pictl tells apart, by their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    Tmux,
    Shell,
    /// The command that runs or enters a container.
    ContainerClient,
    /// Any other, by as much of its name as Linux keeps, padded with zeros.
    Other([u8; 15]),
}

impl Program {
    /// Whether the program is [`Other`](Self::Other), and has one of these names.
    pub fn is_among(self, names: &str) -> bool {
        names.split_whitespace().any(|name| self == Self::other(name.as_bytes()))
    }

    pub fn named(name: &[u8]) -> Self {
        // A login shell's name starts with a dash.
        match name.strip_prefix(b"-").unwrap_or(name) {
            b"bash" | b"zsh" | b"fish" | b"sh" | b"dash" | b"ksh" | b"tcsh" | b"nu" => Self::Shell,
            b"ash" | b"csh" | b"mksh" | b"oksh" | b"yash" | b"elvish" | b"xonsh" | b"pwsh" => Self::Shell,
            b"docker" | b"podman" | b"nerdctl" | b"toolbox" => Self::ContainerClient,
            // Also `tmux: server`, and a build that was installed as `tmux-3.6`.
            _ if name.starts_with(b"tmux") => Self::Tmux,
            name => Self::other(name),
        }
    }

    fn other(name: &[u8]) -> Self {
        Self::Other(std::array::from_fn(|at| name.get(at).copied().unwrap_or(0)))
    }
}

/// What became of the process that wrote a record.
#[derive(Debug, PartialEq, Eq)]
pub enum Writer {
    Alive(Process),
    Gone,
    /// On another machine, in an earlier boot, or in a pid namespace where it cannot be found.
    Elsewhere,
    /// The writer cannot be looked up for now, for lack of descriptors.
    Unknown,
}

/// Clocks and file times are coarse; a pid is not reused this quickly.
const START_TOLERANCE_MS: u64 = 1000;
/// What macOS gives as the birth of another user's process.
const HIDDEN_BIRTH: u64 = 0;
/// Parents are read one by one, so a reused pid could make them loop.
const MAX_ANCESTORS: usize = 64;

impl Process {
    pub fn started_at(&self) -> Timestamp {
        system::started_at(self)
    }

    /// Whether this can be the process that did something at `moment`, rather than a later one with its pid.
    pub fn predates(&self, moment: Timestamp) -> bool {
        self.birth != HIDDEN_BIRTH && self.started_at().0 <= moment.0.saturating_add(START_TOLERANCE_MS)
    }

    /// This same process as it is now, unless it has gone. While it cannot be looked up, it counts as unchanged.
    pub fn reread(&self) -> Option<Self> {
        look_up(self.pid).unwrap_or(Some(*self)).filter(|now| now.birth == self.birth)
    }

    /// Parent first, up to and including a tmux server.
    pub fn ancestors(&self) -> Vec<Pid> {
        self.ancestors_by(find)
    }

    fn ancestors_by(&self, find: impl Fn(Pid) -> Option<Self>) -> Vec<Pid> {
        let up = |below: &Self| find(below.parent).filter(|_| below.program != Program::Tmux);
        std::iter::successors(up(self), up).take(MAX_ANCESTORS).map(|ancestor| ancestor.pid).collect()
    }
}

/// Finds a record's process, and never an unrelated one that has the same number.
pub fn writer_of(record: &Record, heartbeat: Timestamp) -> Writer {
    let Some(pid) = system::local_pid(record) else { return Writer::Elsewhere };
    let Ok(found) = look_up(pid) else { return Writer::Unknown };
    let Some(process) = found else { return Writer::Gone };
    let is_the_writer = match system::birth_of(record) {
        Some(birth) => birth == process.birth,
        None => process.predates(heartbeat),
    };
    if is_the_writer && system::is_ours(pid) { Writer::Alive(process) } else { Writer::Gone }
}

/// Every process at one moment.
pub struct Table(HashMap<Pid, Process>);

impl Table {
    /// Blocks for as long as there are processes to read.
    pub fn read() -> std::io::Result<Self> {
        Ok(Self(system::all()?.into_iter().map(|process| (process.pid, process)).collect()))
    }

    pub fn get(&self, pid: Pid) -> Option<Process> {
        self.0.get(&pid).copied()
    }

    pub fn ancestors(&self, process: &Process) -> Vec<Pid> {
        process.ancestors_by(|pid| self.get(pid))
    }

    pub fn children(&self, pid: Pid) -> impl Iterator<Item = Process> {
        self.all().filter(move |process| process.parent == pid)
    }

    pub fn self_and_descendants(&self, pid: Pid) -> Vec<Pid> {
        let below = self.0.values().filter(|process| self.ancestors(process).contains(&pid));
        [pid].into_iter().chain(below.map(|process| process.pid)).collect()
    }

    /// The processes whose folder, or one of whose open files, is in `folder`.
    pub fn working_in<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = Process> {
        let paths = |pid| cwd(pid).into_iter().chain(open_files(pid));
        self.all().filter(move |process| paths(process.pid).any(|path| path.starts_with(folder)))
    }

    /// The processes that run `program`, and all above them.
    pub fn at_or_above(&self, program: Program) -> HashSet<Pid> {
        let running = self.0.values().filter(|process| process.program == program);
        running.flat_map(|process| self.ancestors(process).into_iter().chain([process.pid])).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = Process> {
        self.0.values().copied()
    }
}

/// The pid as system calls take it.
pub fn raw_pid(pid: Pid) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(pid.try_into().ok()?)
}

#[cfg(all(test, target_os = "linux", not(feature = "portable-processes")))]
mod tests {
    use super::*;

    #[test]
    fn another_users_process_with_a_reused_pid_is_not_older_than_everything() {
        let own = find(std::process::id()).unwrap();
        assert!(own.predates(Timestamp::now()));
        assert!(!Process { birth: HIDDEN_BIRTH, ..own }.predates(Timestamp::now()));
    }

    #[test]
    fn the_portable_reader_agrees_with_procfs() {
        let pid = std::process::id();
        let direct = procfs::find(pid).unwrap();
        let through_sysinfo = portable::find(pid).unwrap();
        assert_eq!(Process { birth: 0, ..direct }, Process { birth: 0, ..through_sysinfo });
        assert!(procfs::started_at(&direct).0.abs_diff(portable::started_at(&through_sysinfo).0) < 3000);
        assert!(portable::all().unwrap().contains(&through_sysinfo));
        assert_eq!(portable::cwd(pid), procfs::cwd(pid));
        assert_eq!(portable::arguments(pid), procfs::arguments(pid));
        assert_eq!(portable::executable(pid), std::env::current_exe().ok());
        assert!(portable::is_ours(pid) && procfs::is_ours(pid));
    }
}
