//! Today's waits, with a daemon or an extension of the first release.

use super::*;

/// `prefix` is what comes before a Pi's own id in `client`'s list.
fn assert_waits_work(client: &Sandbox, home_of_pi: &Sandbox, prefix: &str) {
    let answer = home_of_pi.model().hold("slow");
    let [busy, idle] = [(); 2].map(|()| home_of_pi.pi().in_pane(&home_of_pi.tmux().window("work")));
    let [busy_id, idle_id] = [&busy, &idle].map(|pi| format!("{prefix}{}", pi.id()));
    client.wait_row("the second Pi", |row| row["id"] == idle_id && state(row) == "waiting/editor");
    let stdout = |args: &[&str]| client.pictl(args).success().stdout;
    stdout(&["send", &busy_id, "first", "--wait"]);
    let receipt = client.pictl(["send", &busy_id, "slow", "--json"]).json();
    stdout(&["wait", &busy_id, "--until", "running"]);

    assert_eq!(stdout(&["wait", "--any", &busy_id, &idle_id]), format!("{idle_id} waiting/editor\n"));
    assert_eq!(client.pictl(["wait", &busy_id, "--timeout", "0.3", "--json"]).timed_out()["outcome"], "waiting");
    assert_eq!(client.pictl(["read", &busy_id, "--json"]).json()[0]["outdated"], true);
    answer.release();
    assert_eq!(
        stdout(&["wait", "--all", &busy_id, &idle_id]),
        format!("{busy_id} finished\n{idle_id} waiting/editor\n")
    );
    assert_eq!(stdout(&["receipt", &busy_id, receipt["message"].as_str().unwrap(), "--wait"]), "released\n");

    let mut exit = client.start_pictl(["wait", &idle_id, "--until", "exited"]);
    idle.quit();
    assert_eq!(exit.finish().success().stdout, "exited\n");
}

fn with_parts(daemon: Release, extension: Release) -> Sandbox {
    let sandbox = installed(extension);
    sandbox.use_programs(daemon);
    assert_eq!(daemon_version(&sandbox), daemon.version());
    sandbox.use_programs(Current);
    sandbox
}

#[test]
fn waits_work_with_an_old_daemon() {
    let sandbox = with_parts(First, Current);
    assert_waits_work(&sandbox, &sandbox, "");
}

#[test]
fn waits_work_with_an_old_extension() {
    let sandbox = with_parts(Current, First);
    assert_waits_work(&sandbox, &sandbox, "");
}

#[test]
fn waits_work_with_an_old_machine() {
    let near = installed(Current);
    let far = installed(First);
    let _sshd = Sshd::start(&near, "box", &far);
    assert_waits_work(&near, &far, "box:");
}
