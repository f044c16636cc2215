//! The units, under systemd itself.

use std::os::unix::fs::symlink;

use super::*;
use crate::support::sandbox::tools;

/// A running `systemd --user`, which is told to exit when this is dropped.
struct UserManager(Sandbox, Process);

impl UserManager {
    fn start(sandbox: &Sandbox) -> Self {
        fs::remove_file(sandbox.path("bin/systemctl")).unwrap();
        // None of the machine's own user units is to be started.
        for name in ["default", "basic", "sockets"] {
            sandbox.write(format!("home/.config/systemd/user/{name}.target"), "[Unit]\nDefaultDependencies=no\n");
        }
        let manager = Self(sandbox.clone(), sandbox.spawn(sandbox.command("sh").arg(fixture("user-manager.sh"))));
        wait_until("the manager", || manager.control(&["show-environment"]), |output| output.code == 0);
        manager
    }

    fn control(&self, args: &[&str]) -> Output {
        self.0.run(self.0.command("systemctl").arg("--user").args(args))
    }

    fn main_pid(&self) -> u32 {
        self.control(&["show", "--value", "-p", "MainPID", "pictl.service"]).success().stdout.trim().parse().unwrap()
    }
}

impl Drop for UserManager {
    fn drop(&mut self) {
        self.control(&["exit"]);
        self.1.finish();
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs systemd")]
fn the_units_verify_and_the_daemon_takes_an_activated_socket() {
    let sandbox = Sandbox::bare();
    let printed = sandbox.pictl(["service", "print"]).success().stdout;
    let unit = |part: &str| part.split_once('\n').map(|(path, content)| sandbox.write(path, content));
    let units: Vec<_> = printed.split("# ").filter_map(unit).collect();
    let verified = sandbox.run(sandbox.command("systemd-analyze").args(["--user", "--man=no", "verify"]).args(&units));
    assert_eq!(units.len(), 2, "{verified:?}");
    assert_eq!(verified.code, 0, "{verified:?}");
    assert!(!verified.stderr.contains("pictl."), "{verified:?}");

    sandbox.folder(sandbox.pictl_home());
    let mut activator = sandbox.command("systemd-socket-activate");
    activator.args(["-E", "PICTL_HOME", "-l"]).arg(sandbox.socket_path()).arg(env!("CARGO_BIN_EXE_pid"));
    let mut daemon = sandbox.spawn(&mut activator);
    assert_eq!(sandbox.daemon_pid(), daemon.pid());
    signal(daemon.pid(), Signal::TERM);
    daemon.finish().success();
    assert!(sandbox.socket_path().exists());
}

#[test]
#[ignore = "needs Linux and root, to give a private systemd a cgroup"]
fn the_service_is_installed_activated_restarted_stopped_and_removed() {
    let sandbox = Sandbox::bare();
    let pictl = sandbox.copy_programs("my 100% $bin").join("pictl");
    let manager = UserManager::start(&sandbox);
    let run = |args: &[&str]| sandbox.run(sandbox.command(&pictl).args(args));
    run(&["ls"]).success();

    assert!(run(&["setup"]).success().stdout.contains("Installed and started the systemd service"));
    let first = manager.main_pid();
    assert_eq!(sandbox.daemon_pid(), first);
    assert_eq!(run(&["service", "status", "--json"]).json()["running"], true);
    assert!(run(&["setup"]).success().stdout.contains("pictl.service is up to date"));
    assert_eq!(manager.main_pid(), first);

    // Nothing connects meanwhile, which would start the service too.
    signal(first, Signal::KILL);
    wait_until("a restart", || manager.main_pid(), |pid| ![0, first].contains(pid));
    manager.control(&["stop", "pictl.service"]).success();
    assert_eq!(sandbox.daemon_pid(), manager.main_pid());

    run(&["daemon", "stop"]).success();
    assert!(!sandbox.daemon_listens());
    assert_eq!(run(&["service", "status"]).code, 1);
    run(&["ls"]).success();
    assert_eq!(sandbox.daemon_pid(), manager.main_pid());

    run(&["setup", "--remove"]).success();
    assert!(!sandbox.daemon_listens());
    assert!(!sandbox.path("home/.config/systemd/user/pictl.service").exists());
    assert_ne!(manager.control(&["is-enabled", "pictl.socket"]).code, 0);
}

#[test]
#[ignore = "needs Linux and root, to give a private systemd a cgroup"]
fn restored_pis_and_their_server_are_not_the_services_and_outlive_its_restart() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.tmux.conf", "set -g default-command 'exec bash --norc'");
    let manager = UserManager::start(&sandbox);
    symlink(tools().join("tmux"), sandbox.path("bin/tmux")).unwrap();
    sandbox.pictl(["service", "install"]).success();
    let tmux = sandbox.tmux();
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    pi.run("hello");
    wait_until("its place", || sandbox.pictl(["restore", "--list", "--json"]).json(), |all| all[0]["tmux"].is_object());
    tmux.kill();
    wait_gone(pi.pid);
    sandbox.pictl(["restore"]).success();
    let server = tmux.pid();
    let restored = sandbox.wait_row("its pane", |row| row["tmux"].is_object());
    let watch = sandbox.spawn(sandbox.command("pictl").args(["watch", "--json"]));
    let lists = || watch.json_lines().iter().filter(|line| line["instances"].is_array()).count();
    wait_until("a list", lists, |count| *count == 1);

    manager.control(&["restart", "pictl.service"]).success();

    assert!(!fs::read_to_string(format!("/proc/{server}/cgroup")).unwrap().contains("pictl.service"));
    assert_eq!(tmux.pid(), server);
    assert_eq!(sandbox.rows()[0]["id"], restored["id"]);
    wait_until("the subscriber to come back", lists, |count| *count == 2);
}
