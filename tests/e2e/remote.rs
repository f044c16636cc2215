//! Several machines. Each is a sandbox, and a real sshd on loopback lets one into another.

use std::fs;

use crate::support::*;

fn host_problems(sandbox: &Sandbox) -> String {
    sandbox
        .problems()
        .iter()
        .filter(|problem| problem["source"] == "host")
        .map(|problem| problem["message"].to_string())
        .collect()
}

#[test]
fn a_remote_pi_is_listed_counted_talked_to_and_jumped_to() {
    let near = Sandbox::bare();
    let far = Sandbox::new();
    let _sshd = Sshd::start(&near, "box", &far);
    far.tmux().window("work");
    let pi = far.pi().in_pane(&far.tmux().window("work"));

    let row = near.wait_row("the remote row", |row| state(row) == "waiting/editor");
    assert_eq!(row["host"], "box");
    assert_eq!(row["id"], json!(format!("box:{}", pi.id())));
    assert_eq!(near.connect().call("instances.list", json!({}))["instances"], json!([]));
    let target = format!("box:{}", &pi.id()[..6]);
    assert!(near.pictl(["ls"]).success().stdout.contains(&target));

    let viewer = near.spawn(near.command("pictl").args(["attach", &target]));
    let unknown = near.pictl(["send", &target, "--command", "/nonesuch"]);
    assert!(unknown.stderr.contains("no command, template or skill called /nonesuch"), "{unknown:?}");
    assert_eq!(near.pictl(["send", &target, "hello", "--wait"]).success().stdout, "echo: hello\n");
    near.pictl(["wait", &target, "--until", "finished"]).success();
    assert_eq!(near.pictl(["read", &target]).success().stdout, "echo: hello\n");
    wait_until("the viewer", || viewer.stdout(), |text| text.contains("echo: hello"));
    wait_until("the count", || near.pictl(["status"]).stdout, |text| text == "1 unread\n");

    let shell = near.tmux().window("main");
    let client = near.tmux().attach("main");
    shell.run("pictl");
    client.terminal.wait_screen("echo: hello");
    shell.press(&["Enter"]);
    wait_until("a client there", || far.tmux().run(["list-clients", "-F", "#{pane_id}"]), |pane| *pane == pi.pane.id);
    near.wait_row("the mark to go", |row| row["unread"] == false);
    let window = client.pane_id();
    near.pictl(["back", "--client", &client.name]).success();
    near.pictl(["jump", &target, "--client", &client.name]).success();
    assert_eq!(client.pane_id(), window);
    assert_eq!(near.tmux().run(["list-windows"]).lines().count(), 2);
    client.terminal.wait_screen("/100k");
}

#[test]
fn a_host_that_is_slow_or_down_is_named_and_tried_again() {
    let near = Sandbox::bare();
    let far = Sandbox::bare();
    let Sshd { process, port } = Sshd::start(&near, "box", &far);
    let local = near.fake().state("waiting/dialog").start();
    let _remote = far.fake().state("waiting/dialog").start();
    let remote_row = || near.rows().into_iter().find(|row| row["host"] == "box").unwrap_or_default();
    wait_until("the remote row", remote_row, |row| state(row) == "waiting/dialog");
    let clock = near.daemon_clock();

    // A try that sshd accepts before it ends would outlive it, and start another daemon.
    let slow = far.write("slow", "");
    far.write(SHELL_START_UP, format!("while [ -e {} ]; do sleep 0.05; done; exit 1", slow.display()));
    let paused = far.pause_daemon();
    // A ping is sent within five seconds, and has ten to be answered.
    let beat_and_list = || {
        local.beat();
        remote_row()
    };
    let stale = clock.advance_until("a stale row", seconds(17), beat_and_list, |row| state(row) == "unknown/stale");
    assert_eq!(stale["attention"], Value::Null);
    assert!(host_problems(&near).contains("the host box cannot be reached: no answer"));
    assert!(near.rows().iter().any(|row| row["host"].is_null() && state(row) == "waiting/dialog"));
    assert!(near.pictl(["read", "box"]).stderr.contains("box is not answering"));

    drop(process);
    drop(paused);
    far.kill_daemon();
    fs::remove_file(slow).unwrap();
    // The pause between two tries doubles each time.
    clock.advance_until("the refusal", seconds(4), || host_problems(&near), |text| text.contains("Connection refused"));
    far.write(SHELL_START_UP, "");
    let _sshd = Sshd::listen(&far, port);
    clock.advance_until("the row to return", seconds(8), beat_and_list, |row| state(row) == "waiting/dialog");
    assert_eq!(host_problems(&near), "");

    fs::remove_file(near.pictl_home().join("config.toml")).unwrap();
    near.wait_rows(1);
}

#[test]
fn hosts_that_name_each_other_do_not_loop_and_a_remote_dialog_is_notified() {
    let one = Sandbox::bare();
    let other = Sandbox::bare();
    let _sshds = [Sshd::start(&one, "other", &other), Sshd::start(&other, "one", &one)];
    let log = one.write("notifications", "");
    one.write(one.pictl_home().join("config.toml"), format!("notify.command = ['tee', {}]\n[hosts.other]", json!(log)));
    let _mine = one.fake().start();
    let mut theirs = other.fake().start();
    other.wait_rows(2);
    one.wait_rows(2);

    theirs.set_state("waiting/dialog");

    wait_until("the notification", || fs::read_to_string(&log).unwrap(), |text| text.contains(r#""body":"other:app""#));
    assert_eq!(one.rows().len(), 2);
    assert_eq!(other.rows().len(), 2);
}

#[test]
fn a_remote_result_is_notified_and_marking_one_unread_is_not() {
    let (near, far) = (Sandbox::bare(), Sandbox::bare());
    let _sshd = Sshd::start(&near, "box", &far);
    let log = near.write("notifications", "");
    let settings = format!("notify.command = ['tee', '-a', {}]\nnotify.min_run_seconds = 0\n[hosts.box]", json!(log));
    near.write(near.pictl_home().join("config.toml"), settings);
    let [mut first, mut second] = ["first", "second"].map(|name| far.fake().with(json!({"name": name})).start());
    near.wait_rows(2);
    let notified = |name: &str| wait_until(name, || fs::read_to_string(&log).unwrap(), |text| text.contains(name));

    first.settle("completed");
    notified("first");
    fs::write(&log, "").unwrap();
    for (mark, is_unread) in [("read", false), ("unread", true)] {
        near.pictl(["mark", mark, &format!("box:{}", first.id)]).success();
        near.wait_row(mark, |row| row["name"] == "first" && row["unread"] == is_unread);
    }
    second.settle("error");

    assert!(!notified("second").contains("first"));
}

/// No later release exists yet, so a script stands in for ssh and for the daemon behind it.
#[test]
fn a_host_of_a_later_release_stays_listed_with_words_that_are_new() {
    let sandbox = Sandbox::bare();
    let row = |id: &str| {
        json!({"id": id, "pid": 1, "status": "paused", "reason": "quota", "attention": "review", "mode": "web",
            "unread": false, "children": {"running": 0, "dialog": 0}, "colour": "red"})
    };
    let problems = json!([{"source": "cloud", "kind": "billing", "message": "pay"}]);
    let snapshot = json!({"seq": 1, "instances": [row("first")], "problems": problems});
    let change = json!({"seq": 2, "updated": [row("second")], "removed": [], "problems": problems});
    let answer = json!({"jsonrpc": "2.0", "id": 0, "result": snapshot});
    let notification = json!({"jsonrpc": "2.0", "method": "instances.changed", "params": change});
    sandbox.script("bin/ssh", &format!("read -r request; echo '{answer}'; echo '{notification}'; cat >/dev/null"));
    sandbox.write(sandbox.pictl_home().join("config.toml"), "[hosts.box]");

    for row in sandbox.wait_rows(2) {
        assert_eq!(state(&row), "unknown/other");
        assert_eq!(row["attention"], "other");
    }
    assert!(host_problems(&sandbox).contains("the host box says: pay"));
}

/// No real daemon serves such rows, so a script stands in for ssh and for the daemon behind it.
#[test]
fn rows_that_name_each_other_as_parents_hold_up_nothing() {
    let sandbox = Sandbox::bare();
    let row = |id: &str, parent: &str| {
        json!({"id": id, "pid": 1, "status": "waiting", "reason": "dialog", "attention": "dialog", "parent": parent,
            "unread": false, "children": {"running": 0, "dialog": 0}})
    };
    let snapshot = json!({"seq": 1, "instances": [row("hen", "egg"), row("egg", "hen")], "problems": []});
    let answer = json!({"jsonrpc": "2.0", "id": 0, "result": snapshot});
    sandbox.script("bin/ssh", &format!("read -r request; echo '{answer}'; cat >/dev/null"));
    sandbox.write(sandbox.pictl_home().join("config.toml"), "[hosts.box]");
    let local = sandbox.fake().start();
    let mut socket = sandbox.connect();
    let all = json!({"remote": true, "children": true});
    let count = |socket: &mut Socket| socket.call("views.list", all.clone())["rows"].as_array().unwrap().len();
    wait_until("the rows", || count(&mut socket), |count| *count == 3);

    assert_eq!(socket.call("instances.question", json!({"target": local.id})), Value::Null);
}
