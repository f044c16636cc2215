//! Paths that hang, or are no ordinary file.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::{in_app, message_of};
use crate::support::faults::thread_count;
use crate::support::*;

fn first_messages(sandbox: &Sandbox, params: Value) -> Vec<Value> {
    let page = sandbox.connect().call("sessions.list", in_app(sandbox, params));
    page["sessions"].as_array().unwrap().iter().map(|session| session["first_message"].clone()).collect()
}

#[track_caller]
fn wait_named(sandbox: &Sandbox, kind: &str, path: &Path) {
    let start = format!("{} ", path.display());
    let names_it = |problem: &Value| {
        problem["source"] == "path"
            && problem["kind"] == kind
            && problem["message"].as_str().unwrap().starts_with(&start)
    };
    wait_until(&format!("{start}to be named"), || sandbox.problems(), |problems| problems.iter().any(names_it));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs strace")]
fn a_hung_folder_costs_only_its_own_sessions_and_few_threads_and_comes_back() {
    let sandbox = Sandbox::bare();
    let sound = sandbox.session("app").user("sound").save();
    let lost: Vec<_> = (0..20).map(|_| sandbox.session("mounted").user("lost").save()).collect();
    let _holders: Vec<_> = lost.iter().map(|file| sandbox.fake().with(json!({"session_file": file})).start()).collect();
    let daemon = sandbox.start_daemon();
    let mount = sandbox.sessions_of("mounted");
    let hang = sandbox.hang(daemon.pid(), &mount);

    let mut socket = sandbox.connect();
    let previews: Vec<_> = (0..100).map(|_| socket.request("sessions.preview", json!({"path": lost[0]}))).collect();
    assert_eq!(first_messages(&sandbox, json!({"all": true})), ["sound"]);
    for id in previews {
        assert!(message_of(socket.response(id)).contains("does not answer"));
    }
    wait_named(&sandbox, "timeout", &mount);
    assert_eq!(sandbox.rows().len(), lost.len());
    assert_eq!(first_messages(&sandbox, json!({"all": true, "search": "o"})), ["sound"]);
    assert!(message_of(socket.try_call("sessions.claim", json!({"path": lost[1]}))).contains("does not answer"));
    assert_eq!(socket.call("sessions.claim", json!({"path": sound}))["holder"], Value::Null);
    let refusal = sandbox.run(sandbox.command("pictl").arg("sessions").current_dir(sandbox.folder("mounted")));
    assert!(refusal.code == 1 && refusal.stderr.contains("does not answer"), "{refusal:?}");
    wait_until("the other threads to end", || thread_count(daemon.pid()), |threads| *threads < 40);

    drop(hang);
    wait_until("the problem to go", || sandbox.problems(), Vec::is_empty);
    assert_eq!(first_messages(&sandbox, json!({"all": true, "limit": 99})).len(), lost.len() + 1);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs strace")]
fn a_search_passes_over_a_file_whose_reading_hangs_and_the_daemon_stops_with_that_thread_stuck() {
    let sandbox = Sandbox::bare();
    sandbox.session("app").user("needle, sound").hours_old(1).save();
    let lost = sandbox.session("app").user("needle, lost").save();
    let mut daemon = sandbox.start_daemon();
    let hang = sandbox.hang_reads(daemon.pid(), &lost);

    assert_eq!(first_messages(&sandbox, json!({"search": "needle"})), ["needle, sound"]);
    wait_named(&sandbox, "timeout", &lost);

    signal(daemon.pid(), Signal::TERM);
    // A traced process cannot be reaped until its tracer has let go.
    wait_until("the daemon to exit", || process::kernel_state(daemon.pid()), |state| matches!(state, Some('Z') | None));
    drop(hang);
    daemon.finish().success();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs strace")]
fn a_hung_tmux_socket_hides_no_other_server() {
    let sandbox = Sandbox::bare();
    let [sound, lost] = [sandbox.tmux(), sandbox.tmux_named("lost")];
    let fakes = [&sound, &lost].map(|tmux| sandbox.fake().in_pane(&tmux.window("work")).start());
    let daemon = sandbox.start_daemon();
    let row_of = |fake: &Fake, stale: bool| {
        sandbox.wait_row("a row with a pane", |row| row["pid"] == fake.pid && row["tmux"]["stale"] == stale)
    };
    row_of(&fakes[1], false);

    let hang = sandbox.hang(daemon.pid(), lost.socket.as_ref());
    sandbox.expire_last_poll();
    wait_named(&sandbox, "timeout", lost.socket.as_ref());
    row_of(&fakes[1], true);
    row_of(&fakes[0], false);

    drop(hang);
    sandbox.expire_last_poll();
    row_of(&fakes[1], false);
}

#[test]
fn a_pipe_a_device_or_a_folder_with_a_sessions_name_is_named_until_it_has_gone() {
    let sandbox = Sandbox::bare();
    sandbox.session("app").user("sound").save();
    let odd = ["pipe", "device", "folder"].map(|name| sandbox.sessions_of("app").join(format!("{name}.jsonl")));
    sandbox.run(sandbox.command("mkfifo").arg(&odd[0])).success();
    symlink("/dev/zero", &odd[1]).unwrap();
    fs::create_dir(&odd[2]).unwrap();

    assert_eq!(first_messages(&sandbox, json!({})), ["sound"]);
    assert_eq!(first_messages(&sandbox, json!({"search": "sound"})), ["sound"]);
    for path in &odd {
        wait_named(&sandbox, "not_regular", path);
        for method in ["sessions.preview", "sessions.claim"] {
            assert!(
                message_of(sandbox.connect().try_call(method, json!({"path": path}))).contains("not a regular file")
            );
        }
        fs::remove_file(path).or_else(|_| fs::remove_dir(path)).unwrap();
    }
    sandbox.daemon_clock().advance_until("the problems to go", seconds(10), || sandbox.problems(), Vec::is_empty);
}
