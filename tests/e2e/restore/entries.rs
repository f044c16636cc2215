//! What is remembered, and for how long.

use std::fs;

use super::{entry_files, wait_entry};
use crate::support::*;

#[test]
fn the_entry_follows_the_session_with_no_daemon() {
    let sandbox = Sandbox::new();
    sandbox.forbid_autostart();
    let saved = sandbox.session("app").user("an earlier conversation").save();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let only_entry = || {
        let entry = wait_entry(&sandbox, &pi);
        assert_eq!(entry_files(&sandbox).len(), 1);
        entry["session_file"].clone()
    };
    assert_eq!(entry_files(&sandbox).len(), 0);

    pi.resume("an earlier conversation", &saved);
    assert_eq!(only_entry(), json!(saved));

    pi.run("one more");
    pi.fork();
    let fork = only_entry();
    pi.reload();
    assert_eq!(only_entry(), fork);

    pi.new_session();
    assert_eq!(entry_files(&sandbox).len(), 0);
    let fresh = pi.run("hello");
    assert_eq!(only_entry(), fresh["session_file"]);
    assert!(!sandbox.daemon_listens());
}

#[test]
fn a_pi_at_a_permission_question_ends_on_a_signal_and_can_be_restored() {
    let sandbox = Sandbox::new();
    for ending in [Signal::HUP, Signal::TERM] {
        sandbox.model().on("ask", [Reply::bash("touch allowed")]);
        let pi = sandbox.pi().with_gate().in_pane(&sandbox.tmux().window("work"));
        pi.submit("ask");
        pi.wait_state("waiting/dialog");
        wait_entry(&sandbox, &pi);
        signal(pi.pid, ending);
        wait_gone(pi.pid);
    }

    let entries = sandbox.restore_entries();
    assert_eq!(entries.iter().filter(|entry| entry["state"] == "interrupted").count(), 2, "{entries:#?}");
    assert!(!sandbox.path("home/app/allowed").exists());
    assert_eq!(sandbox.model().turns().len(), 2);
}

#[test]
fn a_quit_removes_the_entry_and_any_signal_keeps_it() {
    let sandbox = Sandbox::new();
    let pane = sandbox.tmux().window("work");
    for ending in [None, Some(Signal::TERM), Some(Signal::HUP), Some(Signal::KILL)] {
        let pi = sandbox.pi().args(["--name", &format!("{ending:?}"), "hello"]).in_pane(&pane);
        pi.wait_state("finished");
        wait_entry(&sandbox, &pi);
        ending.map_or_else(|| pi.quit(), |ending| signal(pi.pid, ending));
        wait_gone(pi.pid);
        pane.run("stty sane; clear");
    }

    let entries = sandbox.restore_entries();
    assert_eq!(entries.len(), 3);
    assert!(entries.iter().all(|entry| entry["state"] == "interrupted" && entry["name"] != "None"), "{entries:#?}");

    sandbox.pictl(["restore", "--forget", &entries[0]["key"].as_str().unwrap()[..8]]).success();
    assert_eq!(sandbox.pictl(["restore", "--list"]).success().stdout.matches("cut off").count(), 2);
    assert!(fs::exists(entries[0]["session_file"].as_str().unwrap()).unwrap());
}

#[test]
fn headless_runs_and_children_leave_none_and_suspension_and_renames_keep_it_true() {
    let sandbox = Sandbox::new();
    sandbox.model().on("delegate", [Reply::bash("pi -p child </dev/null")]);
    let mut rpc = sandbox.pi().rpc();
    rpc.call(json!({"type": "prompt", "message": "hello"}));
    sandbox.wait_state(rpc.pid(), "finished");
    drop(rpc);
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.run("delegate");

    pi.pane.tmux.run(["rename-session", "-t", "work", "renamed"]);
    sandbox.expire_last_poll();
    pi.wait_row("the new name", |row| row["tmux"]["session"] == "renamed");
    wait_until("the entry's new name", || wait_entry(&sandbox, &pi), |entry| entry["tmux"]["session"] == "renamed");
    pi.pane.press(&["C-z"]);
    pi.pane.wait_screen("Stopped");
    sandbox.expire_last_poll();
    pi.wait_state("stopped/suspended");

    assert!(matches!(&sandbox.restore_entries()[..], [only] if only["instance"] == pi.id() && only["state"] == "live"));
    assert_eq!(sandbox.pictl(["restore", "--json"]).json(), json!([]));
}

#[test]
fn a_pane_is_closed_on_purpose_once_its_server_has_outlived_it_by_a_minute() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    tmux.window("work");
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    pi.run("hello");
    wait_entry(&sandbox, &pi);
    let path = entry_files(&sandbox)[0].with_extension("note");
    let note = || fs::read_to_string(&path).unwrap_or_default().parse().unwrap_or(Value::Null);
    let clock = sandbox.daemon_clock();

    pi.pane.kill();
    wait_until("the daemon to notice by itself", note, |note| note["pane_gone_at"].is_u64());
    assert_eq!(sandbox.restore_entries()[0]["state"], "interrupted");
    // The note has to outlive the daemon, and the next one has to end the minute unasked.
    sandbox.kill_daemon();
    assert_eq!(sandbox.restore_entries()[0]["state"], "interrupted");
    let mut jumped = 0;
    let pass_a_second = || {
        // The minute is measured on the wall clock.
        if jumped < 61 {
            clock.jump(seconds(1));
            jumped += 1;
        }
        note()
    };
    let closed = wait_until("the minute to end", pass_a_second, |note| note["closed_at"].is_u64());
    assert!(closed["closed_at"].as_u64().unwrap() - closed["pane_gone_at"].as_u64().unwrap() >= 60_000, "{closed}");

    tmux.kill();
    let plain = sandbox.pictl(["restore", "--dry-run", "--json"]);
    assert!(plain.stderr.contains("--all"));
    assert_eq!(plain.json(), json!([]));
    assert_eq!(sandbox.pictl(["restore", "--all", "--dry-run", "--json"]).json()[0]["outcome"], "planned");
    clock.jump(seconds(29 * 86_400));
    assert_eq!(sandbox.restore_entries()[0]["state"], "closed");
    clock.jump(seconds(2 * 86_400));
    assert_eq!(sandbox.restore_entries().len(), 0);
    assert_eq!(entry_files(&sandbox).len(), 0);
}
