//! `pictl mute`.

use super::*;

#[test]
fn next_and_notifications_pass_a_muted_pi_and_its_child_by_even_after_a_restart() {
    let sandbox = Sandbox::bare();
    let told = record_notifications(&sandbox, "");
    let tmux = sandbox.tmux();
    tmux.window("work");
    let pane = tmux.window("work");
    let mut muted = sandbox.fake().in_pane(&pane).start();
    let mut child = sandbox.fake().with(json!({"parent": muted.id})).start();
    let mut other = sandbox.fake().with(json!({"name": "other"})).start();
    let client = tmux.attach("work");
    assert_eq!(sandbox.wait_rows(2)[0]["muted"], false);

    assert_eq!(sandbox.pictl(["mute", &muted.id, "--json"]).json()["muted"], true);
    sandbox.kill_daemon();
    assert_eq!(muted.wait_state("waiting/editor")["muted"], true);
    muted.settle("error");
    child.set_state("waiting/dialog");
    let passed_by = sandbox.pictl(["next", "--client", &client.name]);
    other.settle("error");

    assert_eq!(passed_by.code, 3);
    assert!(passed_by.stderr.contains("muted"), "{passed_by:?}");
    assert_eq!(wait_until("the other's failure", &told, |told| !told.is_empty()), ["Pi failed: app other"]);
    sandbox.pictl(["mute", "--off", &muted.id]).success();
    sandbox.pictl(["next", "--client", &client.name]).success();
    assert_eq!(client.pane_id(), pane.id);
}

#[test]
fn a_remote_pi_is_muted_on_its_own_machine() {
    let near = Sandbox::bare();
    let far = Sandbox::bare();
    let _sshd = Sshd::start(&near, "box", &far);
    let told = record_notifications(&near, "[hosts.box]");
    let [mut muted, mut other] = ["quiet", "loud"].map(|name| far.fake().with(json!({"name": name})).start());
    near.wait_rows(2);

    let row = near.connect().call("instances.mute", json!({"target": "quiet", "muted": true}));
    muted.set_state("waiting/dialog");
    other.set_state("waiting/dialog");

    assert_eq!(row["id"], format!("box:{}", muted.id));
    assert_eq!(row["muted"], true);
    assert_eq!(muted.wait_state("waiting/dialog")["muted"], true);
    assert_eq!(wait_until("one dialog", &told, |told| !told.is_empty()), ["Pi needs an answer: box:app loud"]);
}
