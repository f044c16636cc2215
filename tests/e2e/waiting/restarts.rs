//! Commands that only read outlive the daemon.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use super::*;

#[test]
fn a_wait_for_several_goes_on_with_the_next_daemon() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("slow");
    let (_slow, slow) = start(&sandbox);
    let (_idle, idle) = start(&sandbox);
    sandbox.pictl(["send", &slow, "slow"]).success();
    let mut wait = sandbox.start_pictl(["wait", "--all", &slow, &idle]);
    wait_held_by(&sandbox, &slow, "run");

    sandbox.kill_daemon();
    wait_held_by(&sandbox, &slow, "run");
    answer.release();

    assert_eq!(wait.finish().success().stdout, format!("{slow} finished\n{idle} waiting/editor\n"));
}

/// Runs `pictl` against a socket that closes once it has a request, as a daemon's does when it dies.
fn with_dying_daemon(sandbox: &Sandbox, args: &[&str], is_change: bool) -> Output {
    sandbox.pictl(["daemon", "stop"]).success();
    let _ = std::fs::remove_file(sandbox.socket_path());
    let listener = UnixListener::bind(sandbox.socket_path()).unwrap();
    let mut command = sandbox.start_pictl(args);
    let (mut stream, mut connection) = loop {
        let stream = listener.accept().unwrap().0;
        let mut lines = BufReader::new(stream.try_clone().unwrap()).lines();
        // A Pi may connect too. It does not begin with `hello`.
        if lines.next().is_some_and(|line| line.unwrap().contains(r#""hello""#)) {
            break (stream, lines);
        }
    };
    connection.next().unwrap().unwrap();
    // A change is sent only once that request, a second `hello`, has been answered.
    if is_change {
        writeln!(stream, "{}", json!({"jsonrpc": "2.0", "id": 1, "result": {}})).unwrap();
        connection.next().unwrap().unwrap();
    }
    drop(listener);
    sandbox.pictl(["daemon", "start"]).success();
    drop((stream, connection));
    command.finish()
}

#[test]
fn a_command_that_reads_is_asked_again_and_one_that_acts_is_not() {
    let sandbox = Sandbox::new();
    let (pi, id) = start_owner(&sandbox);
    pi.run("hello");

    for (command, expected) in [
        (&["ls", "--json"][..], id.as_str()),
        (&["status"], "1 unread"),
        (&["read", &id], "echo: hello"),
        (&["sessions", "--json"], "hello"),
        (&["restore", "--list", "--json"], "live"),
        (&["restore", "--json"], "[]"),
        (&["profile", "ls"], "work"),
    ] {
        let output = with_dying_daemon(&sandbox, command, false).success();
        assert!(output.stdout.contains(expected), "{command:?}: {output:?}");
    }
    let interrupt = with_dying_daemon(&sandbox, &["interrupt", &id], true);
    assert!(interrupt.stderr.contains("or may still: the daemon closed the connection"), "{interrupt:?}");
}
