//! A pictl home that hangs does not freeze a Pi, and one that is emptied does not set its session free.

use std::fs;

use crate::support::*;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs strace")]
fn a_pi_works_on_while_its_pictl_home_hangs_catches_up_afterwards_and_can_be_quit() {
    let sandbox = Sandbox::new();
    let pane = sandbox.tmux().window("work");
    let pi = sandbox.pi().in_pane(&pane);
    pi.run("one");
    pi.wait_label();

    let hung = sandbox.hang(pi.pid, &sandbox.pictl_home());
    // It then looks for the socket too.
    sandbox.kill_daemon();
    for prompt in ["two", "three"] {
        pi.submit(prompt);
        pane.wait_screen(&format!("echo: {prompt}"));
    }
    assert_eq!(pi.record()["last_run"]["n"], 1);
    drop(hung);
    pi.wait_record("the runs", |record| record["last_run"]["n"] == 3);
    pi.wait_row("its detail", |row| row["detail"] == "echo: three");

    hang_next_write(&sandbox, &pi.record());
    pi.quit();
}

#[test]
fn a_headless_pi_prints_its_answer_and_ends_while_its_pictl_home_hangs() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("hello");
    let mut pi = sandbox.pi().args(["-p", "hello"]).spawn();
    pi.close_input();
    let record = sandbox.wait_record("its run", |record| record["status"] == "running");

    hang_next_write(&sandbox, &record);
    answer.release();
    let output = pi.finish().success();
    assert_eq!((&*output.stdout, &*output.stderr), ("released\n", ""));
}

#[test]
fn a_pi_whose_record_is_deleted_keeps_its_row_and_its_session_until_it_ends() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let session = pi.run("hello")["session_file"].take();
    pi.wait_label();
    pi.round_trip();
    let states = || sandbox.restore_entries().iter().map(|entry| entry["state"].clone()).collect::<Vec<_>>();
    wait_until("its entry", states, |states| *states == ["live"]);
    let (id, record) = (pi.id(), pi.record());

    hang_next_write(&sandbox, &record);
    fs::remove_file(sandbox.live_dir().join(format!("{}-{id}.json", pi.pid))).unwrap();

    assert_eq!(states(), ["live"]);
    assert_eq!(sandbox.connect().call("sessions.claim", json!({"path": session}))["holder"]["id"], id);
    signal(pi.pid, Signal::KILL);
    wait_until("it to be cut off", states, |states| *states == ["interrupted"]);
}

/// strace would keep a process from ending, as no lost mount does. So this puts a pipe where the record is written.
fn hang_next_write(sandbox: &Sandbox, record: &Value) {
    let draft = sandbox.live_dir().join(format!(".{}-{}.tmp", record["pid"], record["id"].as_str().unwrap()));
    let make = || sandbox.run(sandbox.command("mkfifo").arg(&draft)).code;
    wait_until("the last write to end", make, |code| *code == 0);
}
