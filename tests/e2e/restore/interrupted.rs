//! Telling the user of interrupted Pis, of damaged entries, and of a home that another machine shares.

use std::fs;
use std::time::SystemTime;

use super::{entry_files, use_shell, write_entry};
use crate::support::*;

#[test]
fn lists_dashboards_and_status_lines_say_how_many_were_interrupted() {
    let sandbox = Sandbox::new();
    for window in 0..7 {
        write_entry(&sandbox, window, json!({}));
    }
    let advice = "7 cut off; run: pictl restore";
    wait_until("ls to say so", || sandbox.pictl(["ls"]).stderr, |said| said.contains(advice));
    assert_eq!(sandbox.pictl(["status"]).stdout, "7 cut off: pictl restore\n");
    let tmux = sandbox.tmux_named("new");
    let dashboard = tmux.window("work");
    dashboard.run("pictl");
    dashboard.wait_screen(advice);
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    pi.submit("/dashboard");
    pi.pane.wait_screen(advice);
    let plugin = sandbox.write("plugin.conf", sandbox.pictl(["tmux"]).success().stdout);
    tmux.run(["source-file", plugin.to_str().unwrap()]);
    let status = || tmux.run(["show", "-gqv", "@pictl_status"]);
    wait_until("the status line", status, |shown| shown.contains("7 cut off: pictl restore"));
    let phone = tmux.attach("work").terminal;
    phone.resize(44, 24);
    let mut asking = sandbox.fake().state("waiting/dialog").start();
    phone.wait_screen("?1  ↻7");
    asking.kill();

    let keys = (0..7).map(|window| format!("key{window}"));
    sandbox.pictl(["restore".into(), "--forget".into()].into_iter().chain(keys)).success();

    wait_until("an empty status line", status, String::is_empty);
    dashboard.wait_screen_that("no advice", |screen| !screen.contains("cut off"));
}

#[test]
fn each_damaged_entry_is_named_and_a_damaged_note_hides_nothing() {
    let sandbox = Sandbox::bare();
    for window in 0..3 {
        write_entry(&sandbox, window, json!({}));
    }
    let folder = sandbox.pictl_home().join("state/restore");
    for name in ["key0.json", "key1.json", "key2.note"] {
        fs::write(folder.join(name), r#"{"v":1,"#).unwrap();
    }

    let plan = sandbox.pictl(["restore", "--dry-run"]).success();

    assert!(["key0.json is damaged", "key1.json is damaged"].iter().all(|name| plan.stderr.contains(name)), "{plan:?}");
    assert!(plan.stdout.contains("work:2"), "{plan:?}");
    assert_eq!(entry_files(&sandbox).len(), 3);
}

#[test]
fn restore_outlasts_a_restart_of_the_daemon() {
    let sandbox = Sandbox::new();
    sandbox.model();
    use_shell(&sandbox, "bash", "");
    for window in 0..2 {
        write_entry(&sandbox, window, json!({}));
    }
    let mut restore = sandbox.start_pictl(["restore"]);
    wait_until("the first pane", || sandbox.tmux().try_run(["list-panes", "-a"]).code, |code| *code == 0);

    sandbox.kill_daemon();

    restore.finish().success();
    sandbox.wait_rows(2);
}

#[test]
fn an_entry_is_left_alone_while_another_machine_has_a_fresh_record_of_its_session() {
    let sandbox = Sandbox::bare();
    let entry = write_entry(&sandbox, 0, json!({}));
    let mut record: Value = fs::read_to_string(fixture("v1/record.json")).unwrap().parse().unwrap();
    record["boot_id"] = json!("another machine's");
    record["session_file"] = entry["session_file"].clone();
    sandbox.write_record(&record);

    assert_eq!(sandbox.restore_entries()[0]["state"], "elsewhere");
    assert_eq!(sandbox.pictl(["restore", "--json"]).json()[0]["outcome"], "skipped");
    assert_eq!(sandbox.pictl(["restore", "--here", "key0"]).code, 4);
    assert_eq!(sandbox.pictl(["status", "--json"]).json()["interrupted"], 0);

    // So it is when the record was this machine's own, before a reboot.
    backdate(&sandbox.record_path(&record), seconds(16));
    assert_eq!(sandbox.pictl(["restore", "--dry-run", "--json"]).json()[0]["outcome"], "planned");
}

#[test]
fn a_home_that_is_served_from_elsewhere_is_left_alone_until_that_daemon_has_gone() {
    let sandbox = Sandbox::bare();
    let theirs = fs::read(fixture("v1/served.json")).unwrap();
    let served = sandbox.write(sandbox.pictl_home().join("state/served.json"), &theirs);
    let socket = sandbox.write(sandbox.socket_path(), "the other machine's");

    let mut ls = sandbox.start_pictl(["ls"]);
    let touch = || {
        fs::File::open(&served).unwrap().set_modified(SystemTime::now()).unwrap();
        ls.has_exited()
    };
    wait_until("ls to give up", touch, |has_exited| *has_exited);
    let refused = ls.finish();
    assert!(refused.stderr.contains("another machine, lab; set PICTL_HOME"), "{refused:?}");
    assert_eq!(fs::read_to_string(&socket).unwrap(), "the other machine's");

    // An untouched file is what a reboot leaves, or a crash under another host name.
    let mut daemon = sandbox.start_daemon();
    assert_ne!(fs::read(&served).unwrap(), theirs);

    fs::write(&served, &theirs).unwrap();
    assert!(daemon.finish().stderr.contains("set PICTL_HOME"));
    assert_eq!(fs::read(&served).unwrap(), theirs);
}
