//! One daemon for each home, whatever happens to it.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::process::Command;

use crate::support::*;

#[test]
fn clients_that_start_at_once_meet_one_daemon_whatever_their_environment() {
    let sandbox = Sandbox::bare();
    let start = |n: usize| {
        let mut command = sandbox.command("pictl");
        command.args(["daemon", "start"]).env("TMPDIR", sandbox.folder(format!("tmp{n}")));
        if n.is_multiple_of(2) {
            command.env_remove("XDG_RUNTIME_DIR").env_remove("PICTL_HOME");
        }
        sandbox.spawn(&mut command)
    };
    let mut clients: Vec<_> = (0..6).map(start).collect();

    let daemon = format!("pid {}", sandbox.daemon_pid());
    for client in &mut clients {
        assert!(client.finish().success().stdout.contains(&daemon));
    }
    let second = sandbox.run(&mut sandbox.command("pid"));
    assert_eq!(second.code, 1, "{second:?}");
    assert!(second.stderr.contains("already running"), "{second:?}");
}

#[test]
fn pi_and_pictl_reach_a_daemon_that_has_another_runtime_and_temporary_folder() {
    for daemon_has_runtime_dir in [true, false] {
        let sandbox = Sandbox::new();
        let other_tmp = sandbox.folder("other tmp");
        // This is Pi's cache of compiled extensions.
        symlink(sandbox.path("tmp/jiti"), other_tmp.join("jiti")).unwrap();
        let set_environment = |command: &mut Command, has_runtime_dir: bool| {
            command.env_remove("PICTL_HOME");
            if !has_runtime_dir {
                command.env_remove("XDG_RUNTIME_DIR").env("TMPDIR", &other_tmp);
            }
        };
        let mut pid = sandbox.command("pid");
        set_environment(&mut pid, daemon_has_runtime_dir);
        let daemon = sandbox.spawn(&mut pid);
        assert_eq!(sandbox.daemon_pid(), daemon.pid());
        let pictl = |args: &[&str]| {
            let mut command = sandbox.command("pictl");
            set_environment(&mut command, !daemon_has_runtime_dir);
            sandbox.run(command.args(args)).success()
        };

        let pi = sandbox.pi().adjust(|command| set_environment(command, !daemon_has_runtime_dir)).rpc();

        // The prompt can arrive only if Pi and pictl are connected to the same daemon.
        assert_eq!(pictl(&["send", &pi.pid().to_string(), "hello", "--wait"]).stdout, "echo: hello\n");
        assert_eq!(pictl(&["daemon", "status", "--json"]).json()["pid"], daemon.pid());
        assert_eq!(pi.process.stderr(), "");
    }
}

#[test]
fn a_stale_or_deleted_socket_is_replaced() {
    let sandbox = Sandbox::bare();
    sandbox.rows();
    sandbox.kill_daemon();
    assert!(sandbox.socket_path().exists());
    sandbox.rows();

    let daemon = sandbox.daemon_pid();
    fs::remove_file(sandbox.socket_path()).unwrap();
    assert_eq!(sandbox.daemon_pid(), daemon);
}

#[test]
fn sigterm_is_a_clean_exit_and_only_the_user_can_reach_anything() {
    let sandbox = Sandbox::bare();
    let mut daemon = sandbox.start_daemon();
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([sandbox.pictl_home(), sandbox.live_dir(), sandbox.socket_path()].map(mode), [0o700, 0o700, 0o600]);

    signal(daemon.pid(), Signal::TERM);

    assert!(daemon.finish().success().stderr.contains("listening"));
    assert!(!sandbox.socket_path().exists());
}

#[test]
fn status_stop_and_restart_say_what_they_did() {
    let sandbox = Sandbox::bare();
    assert_eq!(sandbox.pictl(["daemon", "status"]).code, 1);
    assert_eq!(sandbox.pictl(["socket"]).success().stdout.trim_end(), sandbox.socket_path().to_str().unwrap());
    let first = sandbox.pictl(["daemon", "status", "--json"]).json()["pid"].take();

    sandbox.pictl(["daemon", "restart"]).success();
    assert_ne!(first, sandbox.daemon_pid());
    assert!(sandbox.pictl(["daemon", "stop"]).success().stdout.contains("stopped"));
    sandbox.pictl(["daemon", "start", "--unless-stopped"]).success();
    assert!(!sandbox.daemon_listens());
}

/// Runs `pictl` against a stand-in for a daemon that was told to end: it takes a request, and leaves without an answer.
fn with_leaving_daemon(args: &[&str]) -> Output {
    let sandbox = Sandbox::bare();
    sandbox.pictl(["daemon", "stop"]).success();
    fs::remove_file(sandbox.pictl_home().join("state/stopped")).unwrap();
    let listener = UnixListener::bind(sandbox.socket_path()).unwrap();
    let mut command = sandbox.start_pictl(args);
    let mut stream = listener.accept().unwrap().0;
    stream.read_exact(&mut [0]).unwrap();
    drop((listener, stream));
    command.finish()
}

#[test]
fn a_daemon_that_is_just_leaving_counts_as_gone() {
    for (command, code, expected) in [
        (&["daemon", "status"][..], 1, "the daemon is not running"),
        (&["daemon", "stop"], 0, "the daemon is not running"),
        (&["daemon", "start"], 0, "the daemon is running"),
        (&["daemon", "restart"], 0, "the daemon is running"),
        (&["setup", "--no-service"], 0, "Installed the extension"),
        (&["setup", "--remove"], 0, "Your data is still in"),
    ] {
        let output = with_leaving_daemon(command);
        let said = format!("{}{}", output.stdout, output.stderr);
        assert!(output.code == code && said.contains(expected), "{command:?}: {output:?}");
    }
    let doctor = with_leaving_daemon(&["doctor"]);
    assert!(doctor.stdout.contains("running (pid"), "{doctor:?}");
}

#[test]
fn a_stop_holds_against_a_start_that_a_pi_has_already_begun() {
    let sandbox = Sandbox::bare();
    sandbox.pictl(["daemon", "status"]);
    // This stands for a daemon that has the lock and is about to leave.
    let lock = File::open(sandbox.pictl_home()).unwrap();
    lock.lock().unwrap();
    let mut start = sandbox.start_pictl(["daemon", "start", "--unless-stopped"]);
    wait_until("it to wait for the lock", || process::kernel_state(start.pid()), |state| *state == Some('S'));
    sandbox.forbid_autostart();
    lock.unlock().unwrap();
    start.finish().success();
    assert!(!sandbox.daemon_listens());

    // The start may also have got as far as running the daemon.
    sandbox.run(sandbox.command("pid").arg("--if-needed")).success();
    assert!(!sandbox.daemon_listens());
}

#[test]
fn a_stop_or_restart_that_fails_leaves_pis_free_to_start_the_daemon() {
    let sandbox = Sandbox::bare();
    sandbox.pictl(["daemon", "status"]);
    // A stand-in that refuses at once. It fails the first question or the second.
    let listener = UnixListener::bind(sandbox.socket_path()).unwrap();
    let refusal = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": "out of order", "data": {"kind": "internal"}}});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "result": {"protocol": 1, "version": "0.1.0", "pid": 0}});
    for (action, answers) in
        [("restart", vec![&refusal]), ("restart", vec![&hello, &refusal]), ("stop", vec![&refusal])]
    {
        let mut command = sandbox.start_pictl(["daemon", action]);
        let answer =
            |answer| listener.accept().and_then(|(mut stream, _)| writeln!(stream, "{answer}").map(|()| stream));
        let _streams: Vec<_> = answers.into_iter().map(answer).collect();
        assert!(command.finish().stderr.contains("out of order"));
        assert!(!sandbox.pictl_home().join("state/stopped").exists());
    }

    drop(listener);
    sandbox.pictl(["daemon", "start", "--unless-stopped"]).success();
    assert!(sandbox.daemon_listens());
}

#[test]
fn a_home_too_long_for_a_socket_is_named_with_the_limit() {
    let sandbox = Sandbox::bare();
    let home = sandbox.path("é".repeat(50));
    let tmux = tmux_with_a_long_socket(&sandbox);
    let inside_tmux = format!("{},{},0", tmux.socket.display(), tmux.pid());
    for program in ["pictl", "pid"] {
        let output = sandbox.run(sandbox.command(program).env("PICTL_HOME", &home).env("TMUX", &inside_tmux));
        assert_eq!(output.code, 1);
        for part in [home.to_str().unwrap(), "the limit is 10", "PICTL_HOME"] {
            assert!(output.stderr.contains(part), "{output:?}");
        }
    }
}

#[test]
fn a_long_tmux_socket_name_adds_nothing_to_our_own_socket_path() {
    let sandbox = Sandbox::new();
    let tmux = tmux_with_a_long_socket(&sandbox);
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    let shell = tmux.window("work");

    shell.run(&format!("pictl send {} hello --wait", pi.id()));

    shell.wait_screen("echo: hello");
    pi.wait_row("its server", |row| row["tmux"]["socket"] == json!(tmux.socket));
    assert_eq!(sandbox.problems(), [] as [Value; 0]);
}

/// A running server whose socket's path has 103 bytes, which is the most that macOS allows.
fn tmux_with_a_long_socket(sandbox: &Sandbox) -> Tmux {
    let folder_length = sandbox.tmux_named("").socket.as_os_str().len();
    let tmux = sandbox.tmux_named(&"s".repeat(103 - folder_length));
    tmux.window("work");
    tmux
}

#[test]
fn a_home_that_others_can_write_is_refused() {
    let sandbox = Sandbox::bare();
    fs::set_permissions(sandbox.folder(sandbox.pictl_home()), fs::Permissions::from_mode(0o777)).unwrap();
    for program in ["pictl", "pid"] {
        let output = sandbox.run(&mut sandbox.command(program));
        assert_eq!(output.code, 1, "{output:?}");
        assert!(output.stderr.contains("chmod 700"), "{output:?}");
    }
}

#[test]
fn doctor_names_each_fix() {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/tmux", "echo tmux 2.9");
    let findings = |output: Output| serde_json::from_str::<Vec<Value>>(&output.stdout).unwrap();
    let failing = findings(sandbox.pictl(["doctor", "--json"]));
    let fix = |check| failing.iter().find(|finding| finding["check"] == check).unwrap()["fix"].to_string();
    assert!(fix("extension").contains("pictl setup"), "{failing:#?}");
    assert!(fix("tmux").contains("install tmux"), "{failing:#?}");

    fs::remove_file(sandbox.path("bin/tmux")).unwrap();
    sandbox.setup();
    let passing = findings(sandbox.pictl(["doctor", "--json"]).success());
    for check in ["pi", "tmux", "extension", "permissions", "daemon"] {
        assert!(passing.iter().any(|finding| finding["check"] == check && finding["level"] == "ok"), "{check}");
    }
}
