//! Clients that leave before their answers have come.

use std::fs::File;

use super::in_app;
use crate::support::faults::open_descriptors;
use crate::support::*;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc, to see what the daemon has open")]
fn a_search_goes_on_after_a_half_close_and_stops_after_a_full_one() {
    let sandbox = Sandbox::bare();
    let endless = sandbox.session("app").user("hello").save();
    // It is a hole, which takes no room and far too long to read.
    File::options().write(true).open(&endless).unwrap().set_len(1 << 40).unwrap();
    let daemon = sandbox.start_daemon();
    let is_searched = || open_descriptors(daemon.pid()).contains(&endless);

    let mut socket = sandbox.connect();
    socket.request("sessions.list", in_app(&sandbox, json!({"search": "needle"})));
    socket.half_close();
    wait_until("the search to begin", is_searched, |searched| *searched);
    sandbox.daemon_clock().advance(seconds(3));
    assert!(is_searched());

    drop(socket);
    sandbox.daemon_clock().advance_until("the search to stop", seconds(4), is_searched, |searched| !searched);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc, to see what the daemon has open")]
fn a_connection_full_of_waits_is_closed_and_the_change_behind_them_is_still_made() {
    let sandbox = Sandbox::bare();
    let fake = sandbox.fake().state("running/tool").start();
    let daemon = sandbox.start_daemon();
    let sockets =
        || open_descriptors(daemon.pid()).into_iter().filter(|name| name.to_string_lossy().starts_with("socket:"));
    let before: Vec<_> = sockets().collect();

    let mut socket = sandbox.connect();
    for _ in 0..255 {
        socket.request("instances.wait", json!({"target": fake.id}));
    }
    socket.call("hello", json!({}));
    for _ in 0..20 {
        socket.request("instances.wait", json!({"target": fake.id}));
    }
    socket.request("instances.mute", json!({"target": fake.id, "muted": true}));
    drop(socket);

    sandbox.daemon_clock().advance_until("the change", seconds(4), || sandbox.rows(), |rows| rows[0]["muted"] == true);
    wait_until(
        "the connection to close",
        || sockets().collect::<Vec<_>>(),
        |now| now.iter().all(|one| before.contains(one)),
    );
}
