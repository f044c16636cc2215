//! The history's file under faults.

use std::fs;

use super::*;

#[test]
fn a_damaged_file_is_named_and_left_and_what_happens_meanwhile_is_written_after_its_repair() {
    let sandbox = Sandbox::bare();
    let sound = r#"{"v":1,"at":1,"event":"landed","name":"old"}"#;
    let damaged = format!("oops\n{sound}\n");
    let path = sandbox.write(sandbox.pictl_home().join("state/history.jsonl"), &damaged);
    let mut fake = sandbox.fake().with(json!({"name": "one"})).start();
    fake.settle("completed");
    wait_events(&sandbox, &["landed: old", "finished: one"]);
    fake.settle("error");
    fake.set_state("running/tool");
    fake.kill();
    let all = ["landed: old", "finished: one", "failed: one", "died mid-run: one"];
    wait_events(&sandbox, &all);
    let warning = sandbox.pictl(["history"]).success().stderr;
    assert!(warning.contains("history.jsonl is damaged (line 1 "), "{warning}");
    assert_eq!(fs::read_to_string(&path).unwrap(), damaged);

    fs::write(&path, sound).unwrap();

    wait_until("the warning to go", || sandbox.problems(), Vec::is_empty);
    sandbox.kill_daemon();
    assert_eq!(events(&sandbox), all);
}
