//! A home that the first release wrote.

use super::*;

#[test]
fn its_profiles_mail_handoffs_entries_marks_and_settings_all_open() {
    let sandbox = installed(First);
    sandbox.model();
    let tmux = sandbox.tmux();
    let interrupted = sandbox.pi().args(["--name", "before the upgrade"]).in_pane(&tmux.window("work"));
    let session = interrupted.run("remember this")["session_file"].take();
    wait_until("its place", || sandbox.pictl(["restore", "--list", "--json"]).json(), |all| all[0]["tmux"].is_object());
    tmux.kill();
    wait_gone(interrupted.pid);
    sandbox.pictl(["profile", "create", "work"]).success();
    sandbox.pictl(["ask", "work", "a finished task"]).success();
    sandbox.pictl(["tell", "work", "waiting mail"]).success();
    let unread = sandbox.fake().start();
    sandbox.pictl(["mark", "unread", &unread.id]).success();
    sandbox.connect().call("sessions.paging", json!({"page": 33}));
    let lists: [&[&str]; 3] = [&["profile", "ls"], &["handoffs"], &["restore", "--list"]];
    let read_lists = || lists.map(|list| sandbox.pictl([list, &["--json"]].concat()).json());
    let before = read_lists();
    assert_eq!(before[0][0]["pending"], 3, "the window's start, its handoff and the message");
    sandbox.pictl(["daemon", "stop"]).success();

    sandbox.use_programs(Current);
    sandbox.setup();

    for (old, new) in before.iter().zip(read_lists()) {
        assert_eq!(new.as_array().unwrap().len(), 1);
        crate::formats::assert_keeps(&old[0], &new[0], "");
    }
    assert_eq!(daemon_version(&sandbox), Current.version());
    assert_eq!(sandbox.rows()[0]["unread"], true);
    assert_eq!(sandbox.connect().call("sessions.paging", json!({}))["page"], 33);
    assert!(matches!(&sandbox.problems()[..], [only] if only["kind"] == "interrupted"));

    sandbox.write("home/.tmux.conf", "set -g default-command 'exec bash --noprofile --norc'\n");
    sandbox.pictl(["restore"]).success();
    sandbox.wait_row("the restored Pi", |row| row["session_file"] == session && row["name"] == "before the upgrade");

    let _owner = sandbox.pi().args(["--pictl-profile", "work"]).rpc();
    let request = sandbox.model().wait_request("the mail", |request| request.prompt().contains("waiting mail"));
    let mail = request.texts("user");
    assert_eq!(mail.len(), 3, "{mail:?}");
    assert!(mail[1].contains("Task: a finished task"), "{mail:?}");
    wait_until("no pending mail", read_lists, |lists| lists[0][0]["pending"] == 0);
}
