//! Runs a test where there is no network but loopback.

use std::process::Command;
use std::{env, fs, thread};

use crate::support::sandbox::{RUN_ID, run_id};

/// Set in the copy of the test program that has the namespaces.
const MARKER: &str = "PICTL_TEST_OFFLINE";
/// The agents read settings for the whole machine from these folders, whatever the home is. Nor does
/// the home decide where Codex's shared servers have their sockets.
const PREPARE: &str = r#"
    ip link set lo up
    for folder in /etc/claude-code /etc/codex /etc/opencode; do [ ! -d $folder ] || mount -t tmpfs none $folder; done
    sockets=/tmp/codex-daemon-$(id -u)
    mkdir -p -m 700 $sockets
    mount -t tmpfs -o mode=700 none $sockets
    exec "$@""#;

/// Runs the calling test again in a process of its own, with an empty environment, and there runs `test`.
///
/// The scripted model is a thread of the test, so the whole test has to be in the agents' network namespace.
pub fn offline(test: impl FnOnce()) {
    let Some(mut command) = again_offline() else { return test() };
    let name = thread::current().name().unwrap().to_owned();
    let output = command.args(["--exact", &name]).output().expect("cannot run unshare");
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains("test result: ok. 1 passed"), "{printed}");
}

/// What runs this program again in the namespaces, unless it is in them already.
pub fn again_offline() -> Option<Command> {
    if env::var_os(MARKER).is_some() {
        return None;
    }
    let mut command = Command::new("unshare");
    command.env_clear().env("PATH", "/usr/bin:/bin:/usr/sbin:/sbin").env(MARKER, "1").args(["--net", "--mount"]);
    command.env(RUN_ID, run_id());
    if !rustix::process::geteuid().is_root() {
        command.args(["--map-current-user", "--keep-caps"]);
    }
    command.args(["sh", "-ec", PREPARE, "sh"]).arg(env::current_exe().unwrap());
    Some(command)
}

pub fn assert_is_offline() {
    let routes = fs::read_to_string("/proc/net/route").unwrap();
    let is_offline = env::var_os(MARKER).is_some() && routes.lines().count() <= 1;
    assert!(is_offline, "a test that runs another agent must be inside `offline`");
}
