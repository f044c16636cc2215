//! A server that is older than the tmux on PATH, and one that has been restarted.

use super::*;

/// A server whose binary is deleted once it has a window, as an upgrade does.
fn start_then_upgrade(sandbox: &Sandbox, name: &str) -> Pane {
    let tmux = sandbox.tmux_named(name);
    let binary = sandbox.path("tmux-old");
    sandbox.run(sandbox.command("cp").arg(tools().join("tmux")).arg(&binary)).success();
    let start = ["-f", "/dev/null", "new-session", "-d", "-s", "work", "sleep 600"];
    sandbox.run(sandbox.command(&binary).arg("-S").arg(&tmux.socket).args(start)).success();
    std::fs::remove_file(binary).unwrap();
    tmux.run(["set", "-g", "default-command", "exec env PS1='$ ' bash --noprofile --norc"]);
    tmux.window("work")
}

#[test]
#[cfg_attr(
    any(not(target_os = "linux"), feature = "portable-processes"),
    ignore = "needs /proc, to run a deleted program"
)]
fn after_an_upgrade_a_jump_crosses_between_old_servers_returns_and_attaches() {
    let sandbox = Sandbox::bare();
    put_on_path(&sandbox, "tmux-latest");
    let here = start_then_upgrade(&sandbox, "default").tmux;
    let pane = start_then_upgrade(&sandbox, "other");
    let fake = sandbox.fake().in_pane(&pane).start();
    let client = here.attach("work");
    let viewed = || pane.tmux.run(["list-clients", "-F", "#{pane_id}"]);

    sandbox.pictl(["jump", &fake.id, "--client", &client.name]).success();
    wait_until("the client to cross", viewed, |viewed| *viewed == pane.id);
    sandbox.pictl(["back", "--client", &client.name]).success();
    wait_until("the client to return", || here.clients(), |clients| *clients == [client.name.clone()]);

    sandbox.terminal().run(&format!("pictl jump {}", fake.id));
    wait_until("a new client", viewed, |viewed| *viewed == pane.id);
}

#[test]
fn under_a_newer_tmux_the_plugin_loads_and_a_pi_is_started_named_and_closed() {
    let sandbox = Sandbox::new();
    sandbox.model().on_label("login", Reply::text("fix-login"));
    put_on_path(&sandbox, "tmux-latest");
    let tmux = sandbox.tmux().using("tmux-3.2");
    tmux.window("app");

    tmux.run(["run-shell", "pictl tmux | tmux source-file -"]);
    assert_eq!(tmux.run(["show", "-gv", "@pictl"]), "on");
    let id = sandbox.pictl(["new", "repair the login"]).success().stdout.trim().to_owned();
    let pane = tmux.pane(wait_placed_entry(&sandbox)["tmux"]["pane"].as_str().unwrap());
    wait_window_name(&pane, "fix-login");
    sandbox.pictl(["wait", &id]).success();
    sandbox.pictl(["close", &id]).success();

    assert_eq!(tmux.run(["list-panes", "-aF", "#{pane_id}"]).lines().count(), 1);
    assert_eq!(sandbox.problems(), [] as [Value; 0]);
}

/// A pid cannot be had again on demand, so the entries are made to name the new server's.
#[test]
fn a_restarted_server_with_the_old_pid_has_closed_no_pane_and_its_shell_resumes_the_pi() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let started_at = shell.format("#{start_time}").parse::<u64>().unwrap() * 1000;
    let write_entry = |key: &str, saved_at: u64, server_started_at: Option<u64>| {
        let place = json!({"socket": tmux.socket, "server_pid": tmux.pid(), "server_started_at": server_started_at,
            "session": "work", "window_index": 0, "window": "w", "named_by": "tmux", "pane": "%9", "pane_index": 0});
        let entry = json!({"v": 1, "instance": key, "saved_at": saved_at, "cwd": sandbox.folder("app"), "tmux": place,
            "session_file": sandbox.session("app").user(key).save(), "agent_dir": sandbox.agent_dir(),
            "command": [], "flags": []});
        sandbox.write(sandbox.pictl_home().join(format!("state/restore/{key}.json")), entry.to_string());
    };
    write_entry("earlier", started_at - 5000, Some(started_at - 9000));
    write_entry("released", started_at - 6000, None);
    write_entry("same", started_at + 1000, Some(started_at));

    sandbox.restore_entries();
    sandbox.daemon_clock().jump(seconds(61));

    for entry in sandbox.restore_entries() {
        assert_eq!(entry["state"], if entry["key"] == "same" { "closed" } else { "interrupted" }, "{entry}");
    }
    shell.run("echo \"resumes $(pictl restore --which-here $$).\"");
    shell.wait_screen("resumes earlier.");
}
