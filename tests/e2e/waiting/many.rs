//! `--all`, `--any` and `--until exited`.

use super::*;

#[test]
fn all_and_any_say_which_ended_how() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("slow");
    sandbox.model().on("fail", [Reply::final_error()]);
    let (_slow, slow) = start(&sandbox);
    let (_failing, failing) = start(&sandbox);
    sandbox.pictl(["send", &slow, "slow"]).success();
    sandbox.pictl(["send", &failing, "fail"]).success();
    let mut all = sandbox.start_pictl(["wait", "--all", &slow, &failing, &slow[..8]]);

    assert_eq!(sandbox.pictl(["wait", "--any", &slow, &failing]).success().stdout, format!("{failing} error\n"));
    let late = sandbox.pictl(["wait", "--all", &slow, &failing, "--timeout", "1", "--json"]);
    assert!(late.stderr.contains(&format!("before {slow:.8} was idle: it is running/generating")), "{late:?}");
    let rows = late.timed_out();
    assert_eq!([&rows[0]["outcome"], &rows[0]["waiting_on"], &rows[1]["outcome"]], ["waiting", "run", "reached"]);
    assert!(!all.has_exited());
    answer.release();

    assert_eq!(all.finish().success().stdout, format!("{slow} finished\n{failing} error\n"));
    assert_eq!(sandbox.pictl(["wait", "--all", &slow, "no-such-pi"]).code, 3);
    // Without either flag, the words are one phrase.
    assert_eq!(sandbox.pictl(["wait", &slow, &failing]).code, 3);
}

#[test]
fn an_exit_can_be_waited_for_and_otherwise_fails_the_wait() {
    let sandbox = Sandbox::new();
    let (pi, id) = start(&sandbox);
    let other = sandbox.fake().state("finished").start();
    let other_id = other.wait_state("finished")["id"].as_str().unwrap().to_owned();
    let mut socket = sandbox.connect();
    let exit = socket.request("instances.wait_many", json!({"ids": [id], "exited": true}));
    let mut command = sandbox.start_pictl(["wait", &id, "--until", "exited"]);
    assert_eq!(sandbox.pictl(["wait", &id, "--until", "exited", "--timeout", "0.3"]).code, 124);

    pi.submit("/quit");

    assert_eq!(socket.response(exit).unwrap()[0]["outcome"], "exited");
    assert!(!is_alive(pi.pid));
    assert_eq!(command.finish().success().stdout, "exited\n");
    assert_eq!(sandbox.pictl(["wait", &id, "--until", "exited"]).success().stdout, "exited\n");
    assert_eq!(sandbox.pictl(["wait", "a-typing-error", "--until", "exited"]).code, 3);
    let both = sandbox.pictl(["wait", "--all", &id, &other_id]);
    assert_eq!((both.code, both.stdout), (1, format!("{id} exited\n{other_id} finished\n")));
}

#[test]
fn one_request_waits_for_more_pis_than_a_connection_may_have_requests() {
    let sandbox = Sandbox::bare();
    let ids = |count: usize| (0..count).map(|number| format!("gone-{number}")).collect::<Vec<_>>();
    let mut socket = sandbox.connect();

    let entries = socket.call("instances.wait_many", json!({"ids": ids(1000)}));

    assert_eq!(entries[999], json!({"id": "gone-999", "outcome": "exited", "waiting_on": null, "instance": null}));
    let refusal = socket.try_call("instances.wait_many", json!({"ids": ids(1001)})).unwrap_err();
    assert_eq!(refusal["data"]["kind"], "too_large");
}
