//! Upgrading while Pis are running.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::*;

fn daemon_version(sandbox: &Sandbox) -> Value {
    sandbox.connect().call("hello", json!({}))["version"].take()
}

#[test]
fn the_older_part_is_named_and_set_up_replaces_it() {
    let sandbox = Sandbox::bare();
    let old = sandbox.copy_older_programs("v1").join("pictl");
    sandbox.copy_programs("v2");
    let current = sandbox.path("current");
    symlink("v1", &current).unwrap();
    let run = |program: &Path, args: &[&str]| sandbox.run(sandbox.command(program).args(args)).success();
    let pictl = |args: &[&str]| run(&current.join("pictl"), args);
    pictl(&["setup", "--no-service"]);
    let print_unit = || pictl(&["service", "print", "--manager", "systemd"]).stdout;
    let unit = print_unit();
    assert!(unit.contains("current/pid"), "{unit}");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let id = pi.id();
    assert_eq!(pictl(&["ls"]).stderr, "");

    fs::remove_file(&current).unwrap();
    symlink("v2", &current).unwrap();
    let warnings = pictl(&["ls"]).stderr;
    assert!(warnings.contains("the daemon (0.0.1) is older"), "{warnings}");
    assert!(warnings.contains("run: pictl setup"), "{warnings}");
    assert!(warnings.contains("extension is older"), "{warnings}");
    assert!(warnings.contains("then type /reload"), "{warnings}");
    assert!(pictl(&["setup", "--no-service"]).stdout.contains("Replaced the daemon of version 0.0.1"));
    let warning = run(&old, &["ls"]).stderr;
    assert!(warning.contains("this pictl (0.0.1) is older"), "{warning}");
    assert!(warning.contains("upgrade it"), "{warning}");
    pictl(&["send", &id, "to the old extension", "--wait"]);

    run(&old, &["daemon", "stop"]);
    assert!(!sandbox.daemon_listens());
    run(&old, &["daemon", "restart"]);
    assert_eq!(daemon_version(&sandbox), OLDER_VERSION);
    pictl(&["daemon", "stop"]);
    assert!(!sandbox.daemon_listens());
    pictl(&["daemon", "start"]);
    run(&old, &["daemon", "restart"]);
    assert_eq!(daemon_version(&sandbox), OLDER_VERSION);
    fs::remove_dir_all(sandbox.path("v1")).unwrap();
    pictl(&["daemon", "restart"]);
    assert_eq!(daemon_version(&sandbox), VERSION);
    pi.reload();
    assert_eq!(pictl(&["ls"]).stderr, String::new());
    assert_eq!(print_unit(), unit);
    assert_eq!(pi.id(), id);
    assert_eq!(pi.record()["last_run"]["n"], 1);
    sandbox.kill_daemon();
    sandbox.daemon_pid();

    // The unit that the older release wrote starts today's daemon.
    pictl(&["daemon", "stop"]);
    let _service = sandbox.start_daemon_from_unit(&unit);
    assert_eq!(daemon_version(&sandbox), VERSION);
    assert_eq!(pi.row()["id"], id);
}

/// An old extension may start its own daemon in the moment when none runs. Here, `pid` does so in its place.
#[test]
fn an_old_daemon_that_comes_back_at_once_is_not_said_to_be_replaced() {
    let sandbox = Sandbox::bare();
    let (old, new) = (sandbox.copy_older_programs("old"), sandbox.copy_programs("new"));
    let run = |folder: &Path, args: &[&str]| sandbox.run(sandbox.command(folder.join("pictl")).args(args));
    let start_old = format!(r#"exec {} "$@""#, old.join("pid").display());
    let once = sandbox.path("once");
    let start_old_once = format!("/bin/rm {} 2>/dev/null && {start_old}", once.display());
    sandbox.script("new/pid", &format!("{start_old_once}\nexec {} \"$@\"", program("pid").display()));

    for command in [["setup", "--no-service"], ["daemon", "restart"]] {
        run(&old, &["daemon", "restart"]).success();
        sandbox.write(&once, "");
        run(&new, &command).success();
        assert_eq!(daemon_version(&sandbox), VERSION, "{command:?}");
    }

    run(&old, &["daemon", "restart"]).success();
    sandbox.script("new/pid", &start_old);
    let setup = run(&new, &["setup", "--no-service"]);
    assert!(setup.code == 1 && !setup.stdout.contains("Replaced"), "{setup:?}");
    assert!(setup.stderr.contains("keeps coming back"), "{setup:?}");
}

/// The old extension leaves its state in the process, and the new one has to go on from there.
#[test]
fn a_reload_into_the_new_extension_keeps_roles_agents_receipts_and_flags() {
    let sandbox = Sandbox::bare();
    let old = sandbox.copy_older_programs("old").join("pictl");
    sandbox.run(sandbox.command(old).args(["setup", "--no-service"])).success();
    sandbox.pictl(["profile", "create", "work"]).success();
    sandbox.model().on("delegate", [Reply::tool("spawn", json!({"task": "risky"}))]);
    sandbox.model().on("risky", [Reply::tool("confirm", json!({})), Reply::text("the agent's report")]);
    let tmux = sandbox.tmux();
    let start = |options: &[&str]| sandbox.pi().args(["--pictl-profile", "work"]).args(options);
    let owner = start(&["--thinking", "off"]).with_probe().in_pane(&tmux.window("work"));
    owner.wait_row("the owner", |row| row["profile"]["role"] == "owner");
    let window = start(&["--pictl-connect", "join"]).in_pane(&tmux.window("work"));
    window.run("the window's task");
    let receipt = sandbox.pictl(["send", &owner.id(), "delegate", "--wait", "--json"]).json();
    owner.wait_row("the agent's dialog", |row| row["children"]["dialog"] == 1);
    let roles = || [&owner, &window].map(|pi| pi.record()["profile"].take());
    let before = roles();

    sandbox.setup();
    for pi in [&owner, &window] {
        pi.reload();
        pi.wait_record("its role", |record| record["extension_version"] == VERSION && record["profile"].is_object());
    }

    assert_eq!(roles(), before);
    let mut socket = sandbox.connect();
    let again = socket.call("instances.receipt", json!({"target": owner.id(), "message": receipt["message"]}));
    assert_eq!(again["answer"], receipt["answer"]);
    let agent = sandbox.rows_with_children().into_iter().find(|row| row["profile"]["role"] == "agent").unwrap();
    let question = socket.call("instances.question", json!({"target": agent["id"]}));
    socket.call("instances.answer", json!({"target": agent["id"], "question": question["id"], "reply": "Yes"}));
    owner.pane.wait_screen("the agent's report");

    window.submit("/complete");
    let is_handed_off = |handoff: &Value| handoff["id"] == before[1]["window"] && handoff["outcome"] == "completed";
    let handoffs = || sandbox.pictl(["handoffs", "--json"]).json();
    wait_until("the window's handoff", handoffs, |all| all.as_array().unwrap().iter().any(is_handed_off));
    let entry = &sandbox.pictl(["restore", "--list", "--json"]).json()[0];
    assert_eq!(entry["owner"], true);
    assert_eq!(entry["flags"][0], "--thinking");
}
