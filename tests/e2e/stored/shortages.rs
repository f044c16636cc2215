//! A full disk or a lack of descriptors gives an error, loses nothing, and heals by itself.

use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

use super::*;

#[test]
fn with_no_descriptors_each_list_is_an_error_and_no_setting_is_lost() {
    let sandbox = filled_home();
    let mut socket = sandbox.connect();
    let methods = ["profiles.list", "profiles.handoffs", "restore.list"];
    let before = methods.map(|method| socket.call(method, json!({})));
    let daemon = Pid::from_raw(sandbox.daemon_pid() as i32);
    let none = Rlimit { current: Some(0), ..getrlimit(Resource::Nofile) };

    let usual = prlimit(daemon, Resource::Nofile, none).unwrap();
    sandbox.write(sandbox.pictl_home().join("config.toml"), "sessions.page = 5");
    for method in methods {
        let error = socket.try_call(method, json!({})).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains("Too many open files"), "{error}");
    }
    assert_eq!(socket.call("settings.get", json!({}))["sessions"]["page"], Value::Null);
    prlimit(daemon, Resource::Nofile, usual).unwrap();

    wait_problems(&sandbox, 0);
    assert_eq!(methods.map(|method| socket.call(method, json!({}))), before);
    assert_eq!(socket.call("settings.get", json!({}))["sessions"]["page"], 5);
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn a_full_disk_refuses_mail_and_keeps_a_handoff_and_the_marks_until_there_is_room() {
    let sandbox = Sandbox::bare();
    let state = sandbox.folder(sandbox.pictl_home().join("state"));
    // Only the daemon sees the mount, which goes when it does.
    let script = r#"mount -t tmpfs -o size=1m,mode=700 tmpfs "$0" && exec pid"#;
    let _daemon = sandbox.spawn(sandbox.command("unshare").args(["--mount", "sh", "-c", script]).arg(&state));
    let disk = PathBuf::from(format!("/proc/{}/root{}", sandbox.daemon_pid(), state.display()));
    let _fake = sandbox.fake().with(json!({"id": "the-one", "name": "one"})).start();
    sandbox.pictl(["profile", "create", "work"]).success();
    sandbox.pictl(["tell", "work", "before"]).success();
    let session = sandbox.session("app").user("the task").user(&"long ".repeat(40_000)).save();
    let window = json!({"id": "w1", "agent": true, "from": 0, "task": "the task"});
    let sync =
        json!({"profile": "work", "instance": "i", "window": window, "cwd": "/", "session_file": session, "have": []});
    let mut agent = sandbox.start_pictl(["proxy"]);
    agent.write(format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": "seats.sync", "params": sync})));
    wait_until("the window", || agent.stdout(), |answer| answer.contains("\"result\""));

    fs::write(disk.join("small"), [0; 50_000]).unwrap();
    fs::write(disk.join("filler"), vec![0; 2 << 20]).unwrap_err();
    for command in [&["tell", "work", "during"][..], &["mute", "one"], &["profile", "create", "other"]] {
        let refused = sandbox.pictl(command);
        assert!(refused.stderr.contains("free some space"), "{refused:?}");
    }
    drop(agent);
    wait_problems(&sandbox, 2);
    // Now there is room for the marks and a handoff, but not for its transcript.
    fs::remove_file(disk.join("small")).unwrap();
    assert_eq!(sandbox.pictl(["profile", "ls", "--json"]).json()[0]["windows"][0]["id"], "w1");
    assert!(wait_problems(&sandbox, 1).contains("w1.jsonl"));
    fs::remove_file(disk.join("filler")).unwrap();

    wait_problems(&sandbox, 0);
    assert_eq!(read_json(&disk.join(MARKS))["instances"]["the-one"]["muted"], true);
    let mail = read_json(&disk.join(PROFILE))["mail"].take();
    assert_eq!(mail.as_array().unwrap().len(), 2);
    assert_eq!((&mail[0]["text"], &mail[1]["id"]), (&json!("[Message from the user]\nbefore"), &json!("w1")));
    assert_eq!(fs::read(disk.join("profiles/work/transcripts/w1.jsonl")).unwrap(), fs::read(session).unwrap());
}
