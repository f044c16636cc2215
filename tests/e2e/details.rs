//! What a row says besides its status: its detail, repository, changes and cost.

use std::fs;

use crate::support::*;

#[test]
fn the_detail_follows_the_run_is_back_after_a_restart_and_reaches_no_file() {
    let sandbox = Sandbox::new();
    let mut daemon = sandbox.command("pid");
    let first_daemon = sandbox.spawn(daemon.env("PICTL_LOG", "trace"));
    sandbox.daemon_pid();
    sandbox.run(sandbox.command("mkfifo").arg(sandbox.folder("app").join("zeppelin"))).success();
    sandbox.model().on("work", [Reply::bash("cat zeppelin"), Reply::text("Done.\n\nKeep the zeppelin?")]);
    sandbox.model().on("fail", [Reply::http_error(400, "the zeppelin is out of credit")]);
    let pi = sandbox.pi().with_gate().in_pane(&sandbox.tmux().window("work"));
    let wait_detail = |wanted: &str| {
        pi.wait_row(wanted, |row| row["detail"] == wanted);
        let found = sandbox.run(sandbox.command("grep").args(["-rlE", "zeppelin|Run this"]).arg(sandbox.pictl_home()));
        assert_eq!(found.stdout, "");
    };

    pi.submit("work");
    wait_detail("bash: cat zeppelin · Permission: Run this command?");
    pi.pane.press(&["Enter"]);
    wait_detail("bash: cat zeppelin");
    assert!(!first_daemon.stderr().contains("zeppelin"));
    sandbox.kill_daemon();
    wait_detail("bash: cat zeppelin");
    fs::write(sandbox.folder("app").join("zeppelin"), "").unwrap();
    wait_detail("Keep the zeppelin?");
    assert_eq!(sandbox.pictl(["jump", "zeppelin"]).code, 3, "no target matches a detail");
    pi.submit("fail");
    wait_detail("400: the zeppelin is out of credit");
}

#[test]
fn any_writer_may_report_ahead_of_its_file() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().with(json!({"rev": 1})).start();
    fake.wait_state("waiting/editor");
    let mut record = fake.record.clone();
    record["rev"] = 3.into();
    record["status"] = "error".into();
    record["reason"] = Value::Null;
    let detail = format!("two\nlines \x1b[2J{}", "x".repeat(300));
    sandbox.connect().call("instances.report", json!({"record": record, "detail": detail}));

    fake.update(json!({"rev": 2}));
    let row = &sandbox.rows()[0];
    assert_eq!(state(row), "error");
    assert_eq!(row["detail"], format!("two lines \u{fffd}[2J{}…", "x".repeat(185)));
    fake.update(json!({"rev": 4}));
    assert_eq!(fake.wait_state("waiting/editor")["detail"], Value::Null);
}

#[test]
fn a_worktree_is_found_by_its_repository_and_counts_its_changes() {
    let sandbox = Sandbox::new();
    let git = |args: &str| {
        let mut command = sandbox.command("git");
        command.args(["-c", "user.name=T", "-c", "user.email=t@example.com"]).args(args.split(' '));
        sandbox.run(command.current_dir(sandbox.folder("billing"))).success();
    };
    sandbox.write("home/billing/old", "1\n2\n");
    for args in ["init -qb main", "add old", "commit -qm first", "worktree add -qb refunds ../trees/refunds"] {
        git(args);
    }
    let last_turn = Gate::default();
    let edit = Reply::bash("echo 1 > old; printf 'a\\nb\\nc\\n' > new");
    sandbox.model().on("work", [edit, Reply::text("done").held(&last_turn)]);
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window_in("work", &sandbox.folder("trees/refunds")));
    assert_eq!(sandbox.pictl(["ls", "billing", "--json"]).json()[0]["repo"], "billing");

    pi.submit("work");
    pi.wait_row("changes during the run", |row| row["changes"] == json!({"files": 2, "added": 3, "removed": 1}));
    let list = sandbox.pictl(["ls"]).success().stdout;
    assert!(list.contains("billing refunds") && list.contains("+3 -1"), "{list}");
}

#[test]
fn cost_and_context_are_the_footers_while_a_tool_runs_and_its_silence_is_flagged() {
    let sandbox = Sandbox::new();
    sandbox.model().on("work", [Reply::bash("sleep 600").usage(27_000, 100)]);
    let pi = sandbox.pi().with_clock().in_pane(&sandbox.tmux().window("work"));
    pi.submit("work");
    pi.wait_label();
    let row = pi.wait_state("running/tool");
    assert_eq!(row["silent_since"], Value::Null);
    let shown = |row: &Value| {
        let cost = format!("${:.3}", row["cost"].as_f64().unwrap());
        [cost, format!("{:.1}%/100k", row["context"]["percent"].as_f64().unwrap())]
    };
    pi.pane.wait_screen("27.1%/100k");
    pi.wait_row("the footer's figures", |row| shown(row).iter().all(|figure| pi.pane.screen().contains(figure)));

    pi.clock().advance(seconds(303));
    pi.wait_row("the flag", |row| row["silent_since"].is_number());
    assert!(sandbox.pictl(["ls"]).success().stdout.contains("silent 5m · bash: sleep 600"));
    pi.pane.press(&["Escape"]);
    assert_eq!(pi.wait_state("stopped/cancelled")["silent_since"], Value::Null);
}
