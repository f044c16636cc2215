//! When a row's changes are counted.

use super::*;

fn added(row: &Value) -> &Value {
    &row["changes"]["added"]
}

#[test]
fn a_count_is_current_after_a_wait_and_for_whoever_looks() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    let pi = pi_in(&sandbox, &tree);
    let id = pi.id();
    sandbox.model().on("work", [Reply::bash("seq 2 > new"), Reply::text("done")]);
    let as_it_stands = || sandbox.connect().call("instances.get", json!({"target": id}));

    sandbox.pictl(["send", &id, "--wait", "work"]).success();
    assert_eq!(added(&as_it_stands()), 2);
    sh(&sandbox, &tree, "seq 3 > new");
    sandbox.pictl(["wait", &id]).success();
    assert_eq!(added(&as_it_stands()), 3);
    sh(&sandbox, &tree, "seq 4 > new");
    wait_until("a list with the new count", || sandbox.pictl(["ls", "--json"]).json(), |rows| added(&rows[0]) == 4);

    sh(&sandbox, &tree, "seq 5 > new; git add new; git commit -qm new");
    let mut screen = sandbox.connect();
    screen.call("instances.subscribe", json!({"live": true}));
    screen.updates_until(|row| added(row) == 5);
    sh(&sandbox, &sandbox.folder("app"), "git merge -q tree");
    screen.updates_until(|row| added(row) == 0);
}

#[test]
fn a_count_that_fails_is_unknown_with_its_cause_and_heals() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    let pi = pi_in(&sandbox, &app);
    sh(&sandbox, &app, "echo 1 > new");
    assert_eq!(counted(&sandbox, &pi.id())["files"], 1);

    sh(&sandbox, &app, "cp .git/index ~/index; echo damaged > .git/index");
    assert_eq!(counted(&sandbox, &pi.id()), Value::Null);
    assert!(pi.row()["changes_unknown"].as_str().unwrap().contains("index"));
    assert!(sandbox.pictl(["ls"]).stdout.contains("unknown"));

    sh(&sandbox, &app, "cp ~/index .git/index");
    pi.run("anything");
    pi.wait_record("its count", |record| added(record) == 1 && record["changes_unknown"].is_null());
}
