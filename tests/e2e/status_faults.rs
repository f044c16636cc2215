//! Ways in which tools of this kind have been known to show the wrong status, or the wrong Pi.

use std::fs;

use crate::support::sandbox::tools;
use crate::support::*;

#[test]
fn a_blocked_event_loop_loses_no_status() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("work");
    let pi = sandbox.pi().with_probe().in_pane(&sandbox.tmux().window("work"));
    pi.submit("/freeze-next-run");
    pi.pane.wait_screen("freeze armed");

    pi.submit("work");
    pi.wait_state("running/generating");
    answer.release();
    pi.wait_state("finished");
}

#[test]
fn a_daemon_that_was_down_learns_of_a_start_and_of_a_settle() {
    let sandbox = Sandbox::new();
    sandbox.forbid_autostart();
    let answer = sandbox.model().hold("work");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));

    pi.submit("work");
    answer.wait_reached();
    assert!(!sandbox.daemon_listens());
    assert_eq!(state(&sandbox.rows()[0]), "running/generating");

    sandbox.pictl(["daemon", "stop"]).success();
    answer.release();
    pi.wait_record("the settle", |record| state(record) == "finished");
    assert!(!sandbox.daemon_listens());
    assert_eq!(state(&sandbox.rows()[0]), "finished");
}

#[test]
fn a_dialog_shows_for_as_long_as_it_is_open_and_then_the_run_returns() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().with_clock().with_probe().in_pane(&sandbox.tmux().window("work"));

    for (key, result) in [("Enter", "allowed"), ("Escape", "denied")] {
        let answer = Gate::default();
        sandbox.model().on(key, [Reply::tool("confirm", json!({})), Reply::text("done").held(&answer)]);
        pi.submit(key);
        pi.pane.wait_screen("Allow the probe?");
        pi.wait_state("waiting/dialog");
        // This is longer than a record stays fresh without a heartbeat.
        for _ in 0..20 {
            pi.clock().advance(seconds(1));
            sandbox.daemon_clock().advance(seconds(1));
            assert_eq!(state(&pi.row()), "waiting/dialog");
        }

        pi.pane.press(&[key]);
        pi.wait_state("running/generating");
        sandbox.model().wait_request(result, |request| request.texts("tool").last().is_some_and(|text| text == result));
        answer.release();
        pi.wait_state("finished");
    }
}

#[test]
fn retries_compaction_and_follow_ups_are_all_one_run() {
    let sandbox = Sandbox::new();
    let model = sandbox.model();
    model.on("retry", [Reply::retryable_error(), Reply::retryable_error()]);
    model.on("overflow", [Reply::context_overflow()]);
    let answer = model.hold("queue");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.wait_state("waiting/editor");
    let mut changes = sandbox.connect();
    changes.subscribe();
    let mut assert_one_run = |n: u64| {
        let rows = changes.updates_until(|row| row["last_run"]["n"] == n);
        let mut statuses: Vec<_> = rows.iter().map(|row| row["status"].as_str().unwrap()).collect();
        statuses.dedup();
        let from_start: Vec<_> = statuses.into_iter().skip_while(|status| *status != "running").collect();
        assert_eq!(from_start, ["running", "finished"], "run {n}");
    };

    pi.submit("retry");
    assert_one_run(1);
    assert_eq!(model.turns().len(), 3);

    pi.submit("overflow");
    assert_one_run(2);
    assert!(fs::read_to_string(pi.record()["session_file"].as_str().unwrap()).unwrap().contains(r#""compaction""#));

    pi.submit("queue");
    answer.wait_reached();
    pi.pane.paste("and then this");
    pi.pane.press(&["M-Enter"]);
    pi.pane.wait_screen("Follow-up: and then this");
    answer.release();
    assert_one_run(3);
    assert_eq!(model.last_turn().prompt(), "and then this");
}

#[test]
fn a_headless_pi_is_starting_until_its_run_begins() {
    let sandbox = Sandbox::new();
    let slow = r#"import { writeFileSync } from "node:fs";
    export default (pi) => pi.on("before_agent_start", () => new Promise(() => {
        writeFileSync("reached", "");
        setInterval(() => {}, 1000);
    }));"#;
    let (slow, reached) = (sandbox.write("slow.ts", slow), sandbox.folder("app").join("reached"));
    for mode in ["text", "json"] {
        let pi = sandbox.pi().args(["--mode", mode, "-p", "work", "-e"]).args([&slow]).spawn();
        eventually("the other extension", || fs::remove_file(&reached));

        let row = sandbox.wait_row("its session", |row| row["pid"] == pi.pid() && row["session_id"].is_string());

        assert_eq!(state(&row), "unknown/starting", "{mode}");
    }
}

#[test]
fn a_backgrounded_child_still_counts_after_its_parent_settles() {
    let sandbox = Sandbox::new();
    sandbox.model().on("delegate", [Reply::bash("(pi -p 'child work' </dev/null >/dev/null 2>&1 &)")]);
    let child_answer = sandbox.model().hold("child work");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));

    pi.run("delegate");
    child_answer.wait_reached();
    pi.wait_row("a running child", |row| state(row) == "finished" && row["children"]["running"] == 1);
    assert_eq!(sandbox.rows().len(), 1);
    let table = sandbox.pictl(["ls"]).success().stdout;
    assert!(table.contains("1 agent working"), "{table}");

    child_answer.release();
    pi.wait_row("no running child", |row| row["children"]["running"] == 0);
}

#[test]
fn a_suspended_pi_is_stopped_and_comes_back_as_it_was() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let before = pi.run("hello");

    pi.pane.press(&["C-z"]);
    pi.pane.wait_screen("Stopped");
    pi.pane.run("cat");
    sandbox.expire_last_poll();
    pi.wait_state("stopped/suspended");
    sandbox.daemon_clock().advance(seconds(20));
    let row = pi.row();
    assert_eq!(state(&row), "stopped/suspended");
    assert_eq!(row["tmux"]["pane"], pi.pane.id);
    let entry = sandbox.restore_entries().pop().unwrap();
    assert_eq!(entry["state"], "live");
    assert_eq!(entry["session_file"], before["session_file"]);

    pi.pane.press(&["C-d"]);
    pi.pane.run("fg");
    let row = pi.wait_state("finished");
    assert_eq!(row["id"], before["id"]);
    assert_eq!(row["session_file"], before["session_file"]);
}

#[test]
fn nested_pis_never_take_their_parents_row() {
    let sandbox = Sandbox::new();
    let nested = "until [ -e done ]; do sleep 0.05; done | pi --mode rpc & pi -p 'child work' </dev/null; wait";
    sandbox.model().on("delegate", [Reply::bash(nested)]);
    let child_answer = sandbox.model().hold("child work");
    let parent_answer = sandbox.model().hold("delegate");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.submit("delegate");
    let before = pi.wait_state("running/tool");
    let mut changes = sandbox.connect();
    changes.subscribe();

    for mode in ["rpc", "print"] {
        let is_child = |row: &Value| row["mode"] == mode && row["parent"] == before["id"];
        wait_until(mode, || sandbox.rows_with_children(), |rows| rows.iter().any(is_child));
    }
    assert_eq!(sandbox.rows().len(), 1);
    child_answer.release();
    sandbox.write("home/app/done", "");
    parent_answer.wait_reached();

    for row in changes.updates_until(|row| state(row) == "running/generating") {
        for field in ["id", "status", "session_file", "last_run"] {
            assert_eq!(row[field], before[field], "{field} of {row:#}");
        }
        assert_eq!(row["tmux"]["pane"], pi.pane.id);
    }
    assert_eq!(sandbox.records().len(), 1);
}

#[test]
fn a_wrapped_pi_has_one_row_on_the_right_pane() {
    let sandbox = Sandbox::new();
    sandbox.model();
    let pi = tools().join("pi");
    std::os::unix::fs::symlink(&pi, sandbox.path("bin/assistant")).unwrap();
    std::os::unix::fs::symlink(&pi, sandbox.folder("app/node_modules/.bin").join("pi")).unwrap();
    sandbox.script("bin/wrapper", "pi\necho over");
    let launches = ["assistant", "npx --offline --no pi", "wrapper", "nvim --clean '+terminal pi'"];

    for (earlier, launch) in launches.into_iter().enumerate() {
        let pane = sandbox.tmux().window("work");
        pane.run(launch);
        sandbox.wait_row(launch, |row| row["tmux"]["pane"] == pane.id && state(row) == "waiting/editor");
        assert_eq!(sandbox.rows().len(), earlier + 1, "{launch}");
    }
}
