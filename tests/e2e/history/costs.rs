//! Each dollar is counted once, and a session's cost can be a column.

use super::*;

#[test]
fn a_session_that_is_forked_reloaded_or_resumed_is_not_paid_for_again() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.pictl_home().join("config.toml"), NO_LABELS);
    let pi = named_pi(&sandbox, "one");
    pi.run("first");
    let file = pi.run("second")["session_file"].clone();
    pi.fork();
    pi.reload();
    sandbox.kill_daemon();
    pi.run("third");
    pi.quit();

    let resumed = sandbox.pi().args(["--session", file.as_str().unwrap()]).in_pane(&sandbox.tmux().window("work"));
    let session_cost = resumed.run("fourth")["cost"].as_f64().unwrap();

    assert!(session_cost > 2.5 * REPLY, "{session_cost}");
    assert_eq!(costs(&sandbox), [REPLY, REPLY, REPLY, 0.0, REPLY]);
}

#[test]
fn a_setting_shows_the_cost_in_every_list() {
    let sandbox = Sandbox::bare();
    let _fake = sandbox.fake().with(json!({"name": "one", "cost": 1.5})).start();
    let served = || sandbox.connect().call("views.list", json!({"width": 80}))["rows"][0].take();
    assert!(!sandbox.pictl(["ls"]).stdout.contains('$') && !served()["line"].to_string().contains('$'));
    assert!(sandbox.pictl(["ls", "--cost"]).stdout.contains("$1.50"));

    sandbox.write(sandbox.pictl_home().join("config.toml"), "[list]\ncost = true\n");

    assert!(sandbox.pictl(["ls"]).stdout.contains("$1.50"));
    assert!(served()["line"].to_string().contains("$1.50") && served()["cells"]["cost"][0]["text"] == "$1.50");
    let terminal = sandbox.terminal();
    terminal.run("pictl");
    let is_the_row = |line: &str| line.contains("app one") && line.contains("idle") && line.contains("$1.50");
    terminal.wait_screen_that("the column", |screen| screen.lines().any(is_the_row));
}
