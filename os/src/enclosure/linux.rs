//! A sandbox on Linux. It is read from the files of `/proc` that any process may read of any other.

use std::fs;
use std::os::unix::fs::MetadataExt;

use pictl_protocol::ids::Pid;
use pictl_protocol::restore::fingerprint;

/// The kernel gives the machine's own namespace of processes this number.
const FIRST_PID_NAMESPACE: u64 = 0xEFFF_FFFC;
/// Mounts come and go under these while a sandbox stays the same. That of a socket, such as Docker's, still counts.
const CHANGING_FOLDERS: [&str; 7] = ["/dev/", "/proc/", "/sys/", "/run/", "/snap/", "/var/", "/media/"];
/// Each limit, and the line of `/proc/PID/status` that shows it. Landlock needs `NoNewPrivs`.
const STATUS_LINES: [(&str, &str); 2] = [("system calls", "Seccomp"), ("privileges", "NoNewPrivs:")];

/// Whether this process is kept from the machine's other processes, as all in a container are.
pub fn is_in_container() -> bool {
    fs::metadata("/proc/self/ns/pid").is_ok_and(|namespace| namespace.ino() != FIRST_PID_NAMESPACE)
}

/// The ways in which `pid` differs from `outside`. With no process outside to be seen, it is cut off from them all.
pub fn limits(pid: Pid, outside: Option<Pid>) -> Vec<String> {
    let files = format!("files {}", fingerprint(&mounts(pid).join("\n")));
    let Some(outside) = outside else { return vec!["processes".into(), files] };
    let differs = |look: &dyn Fn(Pid) -> Option<String>| look(outside).is_some_and(|other| Some(other) != look(pid));
    let status = |pid, start: &str| {
        Some(read(pid, "status")?.lines().filter(|line| line.starts_with(start)).collect::<String>())
    };
    let by_status = STATUS_LINES.map(|(limit, start)| (limit, differs(&|pid| status(pid, start))));
    let by_namespace = [
        // Each namespace numbers its mounts anew, and has its own files under `net/`.
        (files.as_str(), differs(&|pid| Some(read(pid, "mountinfo")?.split(' ').next()?.into()))),
        ("network", differs(&|pid| Some(fs::metadata(format!("/proc/{pid}/net/dev")).ok()?.ino().to_string()))),
        ("processes", differs(&|pid| Some(status(pid, "NSpid:")?.split_whitespace().count().to_string()))),
        ("user namespace", differs(&|pid| read(pid, "uid_map"))),
    ];
    by_namespace.into_iter().chain(by_status).filter(|(_, holds)| *holds).map(|(limit, _)| limit.into()).collect()
}

/// Each mount's place, and whether it is read-only.
fn mounts(pid: Pid) -> Vec<String> {
    let describe = |line: &str| {
        let mut fields = line.split(' ').skip(4);
        let (place, options) = (fields.next()?, fields.next()?);
        let may_change = CHANGING_FOLDERS.iter().any(|folder| place.starts_with(folder)) && !place.ends_with(".sock");
        (!may_change).then(|| format!("{place} {options:.2}"))
    };
    let mut mounts: Vec<_> = read(pid, "mountinfo").unwrap_or_default().lines().filter_map(describe).collect();
    mounts.sort();
    mounts
}

fn read(pid: Pid, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{name}")).ok()?).into_owned())
}
