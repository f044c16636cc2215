//! The registry: what makes a row, and what is only named as a problem.

use std::fs;
use std::time::Duration;

use crate::support::*;

fn wait_problem(sandbox: &Sandbox, kind: &str) -> Value {
    let found = |problems: &Vec<Value>| problems.iter().find(|problem| problem["kind"] == kind).cloned();
    found(&wait_until(kind, || sandbox.problems(), |problems| found(problems).is_some())).unwrap()
}

#[test]
fn a_folder_that_a_pi_says_hangs_is_named_until_it_answers_or_the_pi_ends() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().with(json!({"cwd": "/mnt/lost", "folder_hangs": true})).start();
    let wait_named = |is_named: bool| {
        let names_it = |problem: &Value| problem["message"].to_string().contains("/mnt/lost does not answer");
        wait_until("the problems", || sandbox.problems(), |problems| problems.iter().any(names_it) == is_named);
    };
    wait_named(true);
    fake.update(json!({"folder_hangs": false}));
    wait_named(false);
    fake.update(json!({"folder_hangs": true}));
    wait_named(true);
    fake.kill();
    wait_named(false);
}

#[test]
fn bad_records_are_named_and_the_rest_stay() {
    let sandbox = Sandbox::bare();
    let good = sandbox.fake().start();
    let live = sandbox.live_dir();
    sandbox.write(live.join("1-broken.json"), "{\"v\": 1, \"id\"");
    sandbox.write(live.join("2-large.json"), format!("{}{}", good.record, " ".repeat(64 * 1024)));
    sandbox.write(live.join("3-newer.json"), r#"{"v": 2}"#);
    sandbox.run(sandbox.command("mkfifo").arg(live.join("4-pipe.json"))).success();

    for (kind, file) in [("broken", "1-"), ("too_large", "2-"), ("newer_version", "3-"), ("not_regular", "4-")] {
        assert!(wait_problem(&sandbox, kind)["message"].as_str().unwrap().contains(&format!("live/{file}")));
    }
    assert_eq!(sandbox.rows().len(), 1);
    assert!(sandbox.pictl(["ls"]).success().stderr.contains("1-broken.json"));

    fs::remove_file(live.join("1-broken.json")).unwrap();
    wait_until("its problem to go", || sandbox.problems().len(), |count| *count == 3);
}

#[test]
fn half_a_surrogate_pair_becomes_a_replacement_character() {
    let sandbox = Sandbox::bare();
    let fake = sandbox.fake().without_record().with(json!({"name": "cut HERE"})).start();

    sandbox.write(fake.record_path(), fake.record.to_string().replace("HERE", r"\ud83d"));

    assert_eq!(sandbox.rows()[0]["name"], "cut \u{fffd}");
}

#[test]
fn a_killed_pis_row_and_record_go_unasked() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().start();
    let mut changes = sandbox.connect();
    changes.subscribe();
    let draft = sandbox.write(sandbox.live_dir().join(format!(".{}-{}.tmp", fake.pid, fake.id)), "{");

    fake.kill();

    assert_eq!(changes.notification("instances.changed")["removed"], json!([fake.id]));
    assert!(!fake.record_path().exists() && !draft.exists());
}

/// Only a record can hold a reused pid. The daemon has no pid file: `stop` asks it over the socket.
#[test]
fn a_record_with_a_reused_pid_makes_no_row_and_no_signal() {
    let sandbox = Sandbox::bare();
    let unrelated = sandbox.fake().without_record().start();
    sandbox.write_record(&unrelated.record);
    backdate(&unrelated.record_path(), seconds(600));

    assert_eq!(sandbox.rows(), [] as [Value; 0]);
    sandbox.pictl(["daemon", "stop"]).success();

    assert!(is_alive(unrelated.pid));
    assert!(!unrelated.record_path().exists());
}

/// Awaits a notification of a stale row. No list is asked for, since that would make the daemon look.
fn advance_until_stale(clock: &Clock, changes: &mut Socket) {
    let has_stale = |rows: &Vec<Value>| rows.iter().any(|row| state(row) == "unknown/stale");
    clock.advance_until("a stale row", seconds(15), || changes.updates_so_far(), has_stale);
}

/// Fifteen seconds, less what a file's coarse clock may lose.
const MIN_TIME_TO_STALE: Duration = Duration::from_millis(14_900);

#[test]
fn a_late_heartbeat_is_stale_until_it_beats_again() {
    let sandbox = Sandbox::bare();
    let mut changes = sandbox.connect();
    changes.subscribe();
    let clock = sandbox.daemon_clock();
    let mut fake = sandbox.fake().state("running/tool").without_heartbeat().start();
    changes.updates_until(|row| state(row) == "running/tool");

    advance_until_stale(&clock, &mut changes);

    assert!(clock.passed() >= MIN_TIME_TO_STALE, "{:?}", clock.passed());
    fake.update(json!({}));
    changes.updates_until(|row| state(row) == "running/tool");
}

#[test]
fn after_the_machine_has_slept_a_record_has_its_full_time_again() {
    let sandbox = Sandbox::bare();
    let _fake = sandbox.fake().without_heartbeat().start();
    let mut changes = sandbox.connect();
    changes.subscribe();
    let clock = sandbox.daemon_clock();
    let sleep = seconds(3600);

    clock.jump(sleep);
    advance_until_stale(&clock, &mut changes);

    assert!(clock.passed() >= sleep + MIN_TIME_TO_STALE, "{:?}", clock.passed());
}

#[test]
fn a_deleted_registry_comes_back_and_is_watched_again() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().start();
    let mut changes = sandbox.connect();
    changes.subscribe();

    fs::remove_dir_all(sandbox.live_dir()).unwrap();
    assert_eq!(changes.notification("instances.changed")["removed"], json!([fake.id]));

    for wanted in ["running/tool", "finished"] {
        fake.set_state(wanted);
        changes.updates_until(|row| state(row) == wanted);
    }
}

#[test]
fn a_change_lost_in_an_overflow_is_found() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().start();
    let mut changes = sandbox.connect();
    changes.subscribe();
    let queue =
        fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").map_or(16_384, |n| n.trim().parse().unwrap());

    let paused = sandbox.pause_daemon();
    for n in 0..queue / 2 + 100 {
        let ignored_file = sandbox.live_dir().join(format!(".ignored{}", n % 2));
        fs::write(&ignored_file, "").unwrap();
        fs::remove_file(ignored_file).unwrap();
    }
    fake.set_state("error");
    drop(paused);

    changes.updates_until(|row| state(row) == "error");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's user namespaces")]
fn without_watches_changes_are_polled_for_and_one_warning_says_so() {
    // The limits are those of a user namespace of the daemon's own: ENOSPC, then EMFILE.
    for limit in ["max_inotify_watches", "max_inotify_instances"] {
        let sandbox = Sandbox::bare();
        let script = format!("echo 0 >/proc/sys/user/{limit} && exec pid");
        let namespace = ["--user", "--map-current-user", "--keep-caps", "sh", "-c", &script];
        let _daemon = sandbox.spawn(sandbox.command("unshare").args(namespace));
        sandbox.daemon_pid();
        let mut changes = sandbox.connect();
        let problems = changes.subscribe()["problems"].take();
        assert!(matches!(&problems.as_array().unwrap()[..], [only] if only["kind"] == "polling"), "{problems}");

        let _fake = sandbox.fake().state("error").start();
        changes.updates_until(|row| state(row) == "error");
        sandbox.session("app").save();
        assert_eq!(sandbox.pictl(["sessions", "--json"]).json().as_array().unwrap().len(), 1);
    }
}

#[test]
#[cfg_attr(any(not(target_os = "linux"), feature = "portable-processes"), ignore = "needs Linux's pid namespaces")]
fn a_pi_in_its_own_pid_namespace_is_listed_under_its_host_pid() {
    let sandbox = Sandbox::new();
    sandbox.model();
    let pane = sandbox.tmux().window("work");

    pane.run("unshare --user --map-current-user --pid --fork --mount-proc pi");

    let row = sandbox.wait_row("the sandboxed Pi", |row| state(row) == "waiting/editor");
    assert_eq!(sandbox.records()[0]["pid"], 1);
    assert_eq!(row["tmux"]["pane"], pane.id);
    assert_eq!(fs::read_to_string(format!("/proc/{}/comm", row["pid"])).unwrap(), "pi\n");
    assert_eq!(sandbox.rows().len(), 1);
}

#[test]
fn a_claim_that_cannot_be_checked_stands_and_another_machines_is_never_matched() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    let claim = json!({"socket": pane.tmux.socket, "server_pid": pane.tmux.pid(), "pane": pane.id});
    let _orphan = sandbox.fake().with(json!({"tmux": claim})).start();
    let foreign = sandbox.fake().with(json!({"boot_id": "another machine's"})).start();

    wait_problem(&sandbox, "unlocated");
    assert!(matches!(&sandbox.rows()[..], [row] if row["tmux"]["pane"] == pane.id));
    assert!(foreign.record_path().exists());
}
