//! Ending a subscription or an attachment, and keeping the connection.

use super::*;

#[test]
fn no_change_follows_an_unsubscribe() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().start();
    let mut staying = sandbox.connect();
    staying.subscribe();
    let mut leaving = sandbox.connect();
    leaving.subscribe();
    // This one is still under way when it is ended.
    leaving.request("instances.subscribe", json!({"live": true}));

    assert_eq!(leaving.call("instances.unsubscribe", json!({})), json!({}));
    leaving.changes_so_far();
    fake.set_state("running/tool");
    staying.updates_until(|row| state(row) == "running/tool");

    assert_eq!(leaving.changes_so_far(), [] as [Value; 0]);
    leaving.subscribe();
    fake.set_state("finished");
    leaving.updates_until(|row| state(row) == "finished");
}

#[test]
fn no_chat_follows_a_detach_and_other_attachments_go_on() {
    let sandbox = Sandbox::new();
    let (left, left_id) = start(&sandbox);
    let (kept, kept_id) = start(&sandbox);
    let mut viewer = sandbox.connect();
    for id in [&left_id, &kept_id] {
        viewer.call("instances.attach", json!({"target": id}));
    }

    detach(&mut viewer, json!({"id": left_id}));
    left.run("unseen");
    kept.run("seen");
    loop {
        let chat = viewer.notification("instances.chat");
        assert_eq!(chat["id"], kept_id);
        if chat.to_string().contains("echo: seen") {
            break;
        }
    }

    detach(&mut viewer, json!({}));
    kept.run("unseen");
    kept.round_trip();
    let hello = viewer.request("hello", json!({}));
    assert_eq!(viewer.receive().unwrap()["id"], hello);
}

/// Also drops all that came before the answer.
fn detach(viewer: &mut Socket, params: Value) {
    let request = viewer.request("instances.detach", params);
    while viewer.receive().unwrap()["id"] != request {}
}
