//! A time-out ends the command, and says why.

use super::*;

#[test]
fn a_time_out_names_the_dialog_and_its_question() {
    let sandbox = Sandbox::new();
    let (pi, id) = start(&sandbox);
    pi.submit("/confirm");
    pi.wait_state("waiting/dialog");

    for command in [&["wait", &id][..], &["send", &id, "hello", "--wait"]] {
        let late = sandbox.pictl([command, &["--timeout", "1", "--json"]].concat());

        assert!(late.stderr.contains("blocked on a dialog that asks \"Allow the probe?"), "{late:?}");
        assert!(late.timed_out()["detail"].as_str().unwrap().contains("Allow the probe?"));
    }
    wait_held_by(&sandbox, &id, "dialog");
}

#[test]
fn a_paused_daemon_holds_up_no_time_out_and_is_given_no_message() {
    let sandbox = Sandbox::new();
    let (pi, id) = start(&sandbox);
    let paused = sandbox.pause_daemon();
    let time_out = |command: &[&str]| sandbox.pictl([command, &["--timeout", "0.2", "--json"]].concat());

    assert_eq!(time_out(&["wait", &id]).timed_out()["waiting_on"], "no_answer");
    assert_eq!(time_out(&["wait", "--all", &id]).timed_out()[0]["target"], id);
    assert_eq!(time_out(&["receipt", &id, "some-message", "--wait"]).timed_out()["timed_out"], true);
    let send = time_out(&["send", &id, "too late", "--wait"]);
    assert!(send.stderr.ends_with("The message was not sent.\n"), "{send:?}");
    assert_eq!(send.timed_out(), json!({"delivery": null, "may_arrive": false, "timed_out": true}));
    drop(paused);

    pi.round_trip();
    sandbox.pictl(["send", &id, "in time", "--wait"]).success();
    assert_eq!(sandbox.model().last_turn().texts("user"), ["in time"]);
}

#[test]
fn a_daemon_that_pauses_in_the_middle_of_a_wait_holds_up_no_time_out() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("slow");
    let (_pi, id) = start(&sandbox);
    let mut wait = sandbox.start_pictl(["wait", &id, "--until", "error", "--timeout", "3", "--json"]);
    let mut send = sandbox.start_send([&id, "slow", "--wait", "--timeout", "3", "--json"]);
    answer.wait_reached();

    let _paused = sandbox.pause_daemon();

    assert_eq!(wait.finish().timed_out()["outcome"], "waiting");
    assert_eq!(send.finish().timed_out()["timed_out"], true);
}

#[test]
fn a_time_out_of_zero_still_looks_once() {
    let sandbox = Sandbox::new();
    let (pi, id) = start(&sandbox);
    pi.round_trip();

    assert_eq!(sandbox.pictl(["wait", &id, "--timeout", "0"]).success().stdout, "waiting/editor\n");
}
