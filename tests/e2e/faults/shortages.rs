//! A daemon that can open nothing, or start no thread.

use std::fs;

use super::{in_app, message_of};
use crate::support::*;

fn states(list: &Value) -> Vec<String> {
    let mut states: Vec<_> = list["instances"].as_array().unwrap().iter().map(state).collect();
    states.sort();
    states
}

#[test]
#[cfg_attr(any(not(target_os = "linux"), feature = "portable-processes"), ignore = "needs Linux's limits and /proc")]
fn a_changed_record_is_unknown_no_pi_is_taken_for_dead_and_all_heals_unasked() {
    let sandbox = Sandbox::bare();
    let [mut changing, _steady] = [(); 2].map(|()| sandbox.fake().state("running/tool").start());
    let daemon = sandbox.start_daemon();
    let mut socket = sandbox.connect();
    socket.subscribe();

    let shortage = sandbox.take_descriptors(daemon.pid());
    changing.set_state("finished");
    let new = sandbox.fake().state("error").start();
    let list = socket.call("instances.list", json!({}));
    assert_eq!(states(&list).len(), 2);
    let changed = list["instances"].as_array().unwrap().iter().find(|row| row["id"] == changing.id).unwrap();
    assert_eq!(state(changed), "unknown/stale");
    assert!(list["problems"].to_string().contains("Too many open files"));
    assert!(message_of(socket.try_call("instances.get", json!({"target": new.id}))).contains("Too many open files"));
    socket.call("test.advance_clock", json!({"steady_ms": 2000, "wall_ms": 0}));
    assert_eq!(states(&socket.call("instances.list", json!({}))).len(), 2);
    assert_eq!(sandbox.records().len(), 3);

    drop(shortage);
    socket.updates_until(|row| row["id"] == new.id);
    let list = || socket.call("instances.list", json!({}));
    let list = wait_until("the problems to go", list, |list| list["problems"] == json!([]));
    assert_eq!(states(&list), ["error", "finished", "running/tool"]);
}

#[test]
#[cfg_attr(any(not(target_os = "linux"), feature = "portable-processes"), ignore = "needs Linux's limits and /proc")]
fn no_list_is_empty_and_a_new_client_is_served_once_there_is_room() {
    let sandbox = Sandbox::bare();
    sandbox.session("app").user("needle").save();
    let daemon = sandbox.start_daemon();
    let mut socket = sandbox.connect();
    socket.call("hello", json!({}));

    let shortage = sandbox.take_descriptors(daemon.pid());
    let _fake = sandbox.fake().start();
    let mut queued = sandbox.connect();
    let queued_list = queued.request("instances.list", json!({}));
    let lists = [
        ("instances.list", json!({})),
        ("instances.count", json!({})),
        ("sessions.list", in_app(&sandbox, json!({}))),
        ("sessions.list", in_app(&sandbox, json!({"search": "needle"}))),
        ("restore.list", json!({})),
    ];
    for (method, params) in &lists {
        assert!(message_of(socket.try_call(method, params.clone())).contains("Too many open files"), "{method}");
    }
    let status = format!("/proc/{}/stat", daemon.pid());
    let is_asleep = |stat: &String| stat.contains(") S ");
    wait_until("the daemon to rest", || fs::read_to_string(&status).unwrap(), is_asleep);
    assert_eq!(daemon.stderr().matches("cannot accept a client").count(), 1);

    drop(shortage);
    assert_eq!(states(&queued.response(queued_list).unwrap()), ["waiting/editor"]);
    for (method, params) in lists {
        socket.call(method, params);
    }
}

#[test]
#[cfg_attr(any(not(target_os = "linux"), feature = "portable-processes"), ignore = "needs Linux's limits and /proc")]
fn work_waits_while_the_system_refuses_threads() {
    let sandbox = Sandbox::bare();
    sandbox.session("app").user("needle").save();
    let daemon = sandbox.start_daemon();
    let mut socket = sandbox.connect();

    let refusal = sandbox.refuse_threads(daemon.pid());
    let search = socket.request("sessions.list", in_app(&sandbox, json!({"search": "needle"})));
    assert_eq!(socket.call("hello", json!({}))["pid"], daemon.pid());

    drop(refusal);
    assert_eq!(socket.response(search).unwrap()["sessions"][0]["first_message"], "needle");
}
