//! An agent that dies in the middle of a run is notified, and no other end is.

use super::*;

#[test]
fn only_a_death_in_the_middle_of_a_run_is_notified() {
    let sandbox = Sandbox::new();
    let told = record_notifications(&sandbox, "");
    let idle = named_pi(&sandbox, "idle");
    let [closed, muted, killed] = ["closed", "muted", "killed"].map(|name| busy_pi(&sandbox, name));
    sandbox.pictl(["mute", &muted.id()]).success();

    sandbox.pictl(["close", "--force", &closed.id()]).success();
    for (pi, left) in [(idle, 2), (muted, 1), (killed, 0)] {
        signal(pi.pid, Signal::KILL);
        sandbox.wait_rows(left);
    }

    assert_eq!(wait_until("the death", &told, |told| !told.is_empty()), ["Pi died: app killed (work:3)"]);
    let mut events = events(&sandbox);
    events.sort();
    assert_eq!(events, ["closed mid-run: closed", "died mid-run: killed", "died mid-run: muted", "died: idle"]);
}

#[test]
fn the_last_report_counts_when_a_death_has_kept_it_from_the_file() {
    let sandbox = Sandbox::bare();
    for (name, written, reported) in [("began", "waiting", "running"), ("ended", "running", "waiting")] {
        let first = json!({"name": name, "extension_version": "1", "rev": 1, "status_since": 1, "status": written});
        let mut fake = sandbox.fake().with(first).with(json!({"reason": null})).start();
        fake.wait_state(written);
        let mut record = fake.record.clone();
        (record["rev"], record["status_since"], record["status"]) = (json!(2), json!(2), json!(reported));
        sandbox.connect().call("instances.report", json!({"record": record}));
        fake.wait_state(reported);

        fake.kill();

        sandbox.wait_rows(0);
    }
    assert_eq!(events(&sandbox), ["died mid-run: began", "died: ended"]);
}

#[test]
fn a_tmux_server_that_goes_down_gives_one_notification() {
    let sandbox = Sandbox::new();
    let told = record_notifications(&sandbox, "on = ['error']");
    sandbox.model().on("ask", [Reply::tool("confirm", json!({}))]);
    let asking = sandbox.pi().with_probe().args(["--name", "asking"]).in_pane(&sandbox.tmux().window("work"));
    asking.submit("ask");
    asking.wait_state("waiting/dialog");
    let _others = [busy_pi(&sandbox, "working"), named_pi(&sandbox, "idle")];

    sandbox.tmux().kill();

    let told = wait_until("the deaths", &told, |told| !told.is_empty());
    assert!(told[0].starts_with("2 Pis died: app asking") && told[0].contains("app working"), "{told:?}");
}

#[test]
fn another_machines_death_is_notified_and_listed() {
    let (near, far) = (Sandbox::bare(), Sandbox::new());
    let sshd = Sshd::start(&near, "box", &far);
    let told = record_notifications(&near, "[hosts.box]");
    let [closed, killed] = ["closed", "killed"].map(|name| busy_pi(&far, name));
    near.wait_rows(2);

    near.pictl(["close", "--force", &format!("box:{}", closed.id())]).success();
    signal(killed.pid, Signal::KILL);

    assert_eq!(wait_until("the death", &told, |told| !told.is_empty()), ["Pi died: box:app killed (work:1)"]);
    assert_eq!(events(&near), ["closed mid-run: closed", "died mid-run: killed"]);
    assert!(history(&near).iter().all(|entry| entry["host"] == "box"));

    drop(sshd);
    near.kill_daemon();
    let partial = near.pictl(["history"]).success();
    assert!(partial.stderr.contains("box is not answering"), "{partial:?}");
}
