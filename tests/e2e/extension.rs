//! The extension's life inside Pi: one record a process, and no harm done.

use std::fs;

use crate::support::*;

#[test]
fn the_id_and_the_run_count_outlive_reloads_and_session_changes() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    // The label comes first, so that the run's end leaves the record with the whole cost.
    let answer = sandbox.model().hold("one");
    pi.submit("one");
    pi.wait_label();
    answer.release();
    let first = pi.wait_record("the end of the run", |record| record["last_run"]["n"] == 1);

    pi.reload();
    pi.reload();
    assert_eq!(pi.record(), first);
    assert_eq!(pi.run("two")["last_run"]["n"], 2);

    let fresh = pi.new_session();
    assert_eq!(state(&fresh), "waiting/editor");
    assert_eq!(fresh["cost"], 0);
    assert_ne!(fresh["session_file"], first["session_file"]);
    assert_eq!(pi.run("three")["last_run"]["n"], 3);
    assert_eq!(sandbox.wait_rows(1)[0]["id"], first["id"]);
}

#[test]
fn a_reload_after_an_upgrade_keeps_the_id_and_runs_the_new_code() {
    let sandbox = Sandbox::bare();
    sandbox.setup();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let id = pi.run("one")["id"].take();

    let folder = sandbox.agent_dir().join("extensions/pictl");
    let install = json!({"v": 1, "version": "99.0.0", "pictl": env!("CARGO_BIN_EXE_pictl")});
    sandbox.write(folder.join("install.json"), install.to_string());
    let code = fs::read_to_string(folder.join("pictl.cjs")).unwrap();
    sandbox.write(folder.join("pictl.cjs"), code.replace("Live agents", "Later dashboard"));
    assert_eq!(pi.new_session()["extension_version"], env!("CARGO_PKG_VERSION"));
    pi.reload();

    let record = pi.run("two");
    assert_eq!(record["id"], id);
    assert_eq!(record["extension_version"], "99.0.0");
    assert_eq!(record["last_run"]["n"], 2);
    pi.submit("/dashboard");
    pi.pane.wait_screen("Later dashboard");
}

#[test]
fn a_reload_without_the_extension_withdraws_the_record_until_it_is_back() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().with_clock().in_pane(&sandbox.tmux().window("work"));
    let id = pi.id();
    sandbox.wait_rows(1);
    let installed = sandbox.agent_dir().join("extensions/pictl");
    let aside = sandbox.path("aside");

    fs::rename(&installed, &aside).unwrap();
    pi.reload();
    pi.clock().advance(seconds(5));
    wait_until("its record to go", || sandbox.records(), Vec::is_empty);
    // For a few seconds, the daemon takes a Pi whose record has gone for one that is exiting.
    let is_listed =
        |rows: &Vec<Value>| rows.iter().any(|row| row["pid"] == pi.pid && state(row) == "unknown/no_extension");
    sandbox.daemon_clock().advance_until("its new row", seconds(6), || sandbox.rows(), is_listed);

    fs::rename(&aside, &installed).unwrap();
    pi.reload();
    assert_eq!(pi.wait_state("waiting/editor")["id"], id);
}

#[test]
fn two_copies_make_one_record() {
    let sandbox = Sandbox::new();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/plugins/pi/index.ts");
    let pi = sandbox.pi().args(["-e", source]).in_pane(&sandbox.tmux().window("work"));

    pi.run("one");
    pi.reload();
    assert_eq!(pi.run("two")["last_run"]["n"], 2);
    assert_eq!(sandbox.records().len(), 1);
}

#[test]
fn an_agent_embedded_by_another_extension_is_not_reported_as_ours() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().with_probe().in_pane(&sandbox.tmux().window("work"));
    let state_of = |mut record: Value| {
        record["rev"].take();
        record
    };
    let before = state_of(pi.record());

    pi.submit("/embed side job");
    pi.pane.wait_screen("embedded agent done");
    sandbox.model().wait_request("the embedded run", |request| request.prompt() == "side job");
    let after = pi.wait_record("the embedded agent's end", |record| record["embedded"].is_null());
    assert_eq!(state_of(after), before);
    assert_eq!(pi.run("main job")["last_run"]["n"], 1);
}

#[test]
fn pi_removes_its_own_record_when_it_ends() {
    let sandbox = Sandbox::new();
    sandbox.forbid_autostart();
    let endings: [fn(&Pi); 3] = [Pi::quit, |pi| signal(pi.pid, Signal::TERM), |pi| pi.pane.kill()];
    for end in endings {
        let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
        end(&pi);
        wait_gone(pi.pid);
        assert_eq!(fs::read_dir(sandbox.live_dir()).unwrap().count(), 0);
    }
    assert!(!sandbox.daemon_listens());
}

#[test]
fn pi_starts_the_daemon_and_replaces_one_that_dies() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().with_clock().rpc();

    let first = sandbox.daemon_pid();
    sandbox.kill_daemon();
    // A Pi pauses between two starts.
    sandbox.pi_clock(pi.pid()).advance_until(
        "a new daemon",
        seconds(10),
        || sandbox.daemon_listens(),
        |listens| *listens,
    );
    assert_ne!(sandbox.daemon_pid(), first);
}

#[test]
fn pi_is_unharmed_by_a_paused_daemon() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.start_daemon();
    let paused = sandbox.pause_daemon();

    let output = sandbox.pi().print("hello").success();
    assert_eq!(output.stdout, "echo: hello\n");
    assert_eq!(output.stderr, "");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.run("hello");

    drop(paused);
    pi.wait_state("finished");
}

fn shells_of(sandbox: &Sandbox, pi: &Pi) -> Vec<u32> {
    let found = sandbox.run(sandbox.command("pgrep").args(["-P", &pi.pid.to_string(), "-fx", "/bin/sh"]));
    found.stdout.lines().map(|pid| pid.parse().unwrap()).collect()
}

/// Pausing the shell that looks at the project's files is, to Pi, the same as a mount that hangs.
#[test]
fn a_project_that_does_not_answer_holds_up_neither_a_run_nor_the_exit_and_its_branch_recovers() {
    let sandbox = Sandbox::new();
    let head = sandbox.write("home/app/.git/HEAD", "ref: refs/heads/first\n");
    let pi = sandbox.pi().with_clock().in_pane(&sandbox.tmux().window("work"));
    // A run has it look, so there is a shell for the next few seconds.
    let run_and_pause_shell = |prompt| {
        pi.run(prompt);
        let shell = wait_until("its shell", || shells_of(&sandbox, &pi), |all| all.len() == 1)[0];
        signal(shell, Signal::STOP);
        shell
    };
    pi.run("one");
    pi.wait_label();

    let paused = run_and_pause_shell("two");
    assert_eq!(pi.run("three")["branch"], "first");
    fs::write(head, "ref: refs/heads/second\n").unwrap();
    pi.clock().advance_until("the branch", seconds(10), || pi.record(), |record| record["branch"] == "second");
    wait_gone(paused);

    run_and_pause_shell("four");
    pi.run("five");
    pi.quit();
}

#[test]
fn an_idle_pi_has_no_helper_and_still_follows_what_git_does_elsewhere() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().with_clock().in_pane(&sandbox.tmux().window("work"));
    for (script, branch) in [
        ("git init -qb first", json!("first")),
        ("git switch -qc second", json!("second")),
        ("rm -r .git", Value::Null),
    ] {
        pi.clock().advance_until("no shell", seconds(10), || shells_of(&sandbox, &pi), Vec::is_empty);
        sandbox.run(sandbox.command("sh").args(["-ec", script])).success();
        pi.wait_record("the branch", |record| record["branch"] == branch);
    }
}

#[test]
fn pi_is_unharmed_by_a_missing_pictl_and_by_an_unusable_home() {
    let sandbox = Sandbox::bare();
    sandbox.setup();
    let install = json!({"v": 1, "version": "0.0.0", "pictl": sandbox.path("missing")});
    sandbox.write(sandbox.agent_dir().join("extensions/pictl/install.json"), install.to_string());

    for home in [sandbox.pictl_home(), sandbox.write("a-file", "").join("home")] {
        let output = sandbox.pi().env("PICTL_HOME", home).print("hello").success();
        assert_eq!(output.stdout, "echo: hello\n");
        assert_eq!(output.stderr, "");
    }
    assert!(!sandbox.daemon_listens());
}
