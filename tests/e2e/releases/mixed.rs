//! Each part works with the other release's parts.

use super::*;

struct Parts {
    client: Release,
    daemon: Release,
    extension: Release,
}

fn assert_work_together(parts: Parts) {
    let sandbox = installed(parts.extension);
    sandbox.use_programs(parts.daemon);
    sandbox.pictl(["profile", "create", "work"]).success();
    sandbox.use_programs(parts.client);
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let pi = sandbox.pi().args(["--pictl-profile", "work"]).in_pane(&tmux.window("work"));
    let _other = sandbox.fake().start();
    let id = pi.id();
    let stdout = |args: &[&str]| sandbox.pictl(args).success().stdout;
    assert_eq!(daemon_version(&sandbox), parts.daemon.version());
    assert_eq!(pi.row()["extension_version"], parts.extension.version());

    assert_eq!(stdout(&["send", &id, "hello", "--wait"]), "echo: hello\n");
    assert_eq!(stdout(&["wait", &id, "--until", "finished"]), "finished\n");
    assert_eq!(stdout(&["read", &id]), "echo: hello\n");
    wait_until("the count", || stdout(&["status"]), |text| text == "1 unread\n");
    assert!(stdout(&["ls"]).contains("work/owner"));
    assert_eq!(sandbox.pictl(["sessions", "--json"]).json()[0]["held_by"], id);
    assert_eq!(sandbox.pictl(["restore", "--list", "--json"]).json()[0]["state"], "live");

    let _work = sandbox.model().hold("slow");
    stdout(&["send", &id, "slow"]);
    pi.wait_state("running/generating");
    assert_eq!(stdout(&["status"]), "1 running\n");
    stdout(&["interrupt", &id]);
    pi.wait_state("stopped/cancelled");

    stdout(&["tell", "work", "some mail"]);
    pi.pane.wait_screen("echo: [Message from the user]");
    assert_eq!(stdout(&["ask", "work", "a task"]), "echo: a task\n");
    let is_delivered = |all: &Value| all[0]["task"] == "a task" && all[0]["delivered"] == true;
    wait_until("the handoff", || sandbox.pictl(["handoffs", "--json"]).json(), is_delivered);

    let ambiguous = sandbox.pictl(["jump", "app"]);
    assert_eq!(ambiguous.code, 3, "{ambiguous:?}");
    assert!(ambiguous.stderr.contains(&id[..6]), "{ambiguous:?}");
    let client = tmux.attach("work");
    stdout(&["jump", &id, "--client", &client.name]);
    client.wait_viewing(&pi.pane);
    stdout(&["back", "--client", &client.name]);
    client.wait_viewing(&shell);
    assert_eq!(daemon_version(&sandbox), parts.daemon.version());
}

#[test]
fn an_old_client_works_with_the_rest() {
    assert_work_together(Parts { client: First, daemon: Current, extension: Current });
}

#[test]
fn an_old_daemon_works_with_the_rest() {
    assert_work_together(Parts { client: Current, daemon: First, extension: Current });
}

#[test]
fn an_old_extension_works_with_the_rest() {
    assert_work_together(Parts { client: Current, daemon: Current, extension: First });
}

fn assert_hosts_work_together(near: Release, far: Release) {
    let near = installed(near);
    let far = installed(far);
    let _sshd = Sshd::start(&near, "box", &far);
    let pi = far.pi().in_pane(&far.tmux().window("work"));
    let id = format!("box:{}", pi.id());
    near.wait_row("the remote row", |row| row["id"] == id && state(row) == "waiting/editor");
    assert_ne!(daemon_version(&near), daemon_version(&far));

    assert_eq!(near.pictl(["send", &id, "hello", "--wait"]).success().stdout, "echo: hello\n");
    near.wait_row("the mark", |row| row["unread"] == true);
    near.pictl(["mark", "read", &id]).success();
    near.wait_row("the mark to go", |row| row["unread"] == false);
    assert_eq!(near.pictl(["interrupt", &id]).success().stdout, "nothing was running\n");
    let preview = near.connect().call("instances.preview", json!({"target": id, "plain": true}));
    assert!(preview["screen"].as_str().unwrap().contains("/100k"), "{preview}");
    assert_eq!(near.problems(), [] as [Value; 0]);
}

#[test]
fn an_old_daemon_on_another_machine_is_followed() {
    assert_hosts_work_together(Current, First);
}

#[test]
fn an_old_daemon_follows_this_machine() {
    assert_hosts_work_together(First, Current);
}
