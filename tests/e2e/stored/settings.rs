//! A mistake in one setting never turns on what the user turned off.

use std::os::unix::fs::symlink;

use super::*;

fn settings(sandbox: &Sandbox) -> Value {
    sandbox.connect().call("settings.get", json!({}))
}

#[test]
fn what_is_off_stays_off_with_a_mistake_elsewhere_and_after_a_restart() {
    let sandbox = Sandbox::bare();
    let config = sandbox.pictl_home().join("config.toml");
    for mistake in ["notify.desktpo = false", "notify.tmux = 'no'", "[notify", "naming.enabled = true", "v = 2"] {
        sandbox.write(&config, "");
        assert_eq!(settings(&sandbox)["naming"]["enabled"], true);

        sandbox.write(&config, format!("naming.enabled = false\n{mistake}\n"));
        assert_eq!(settings(&sandbox)["naming"]["enabled"], false, "{mistake}");
        sandbox.kill_daemon();

        let restarted = settings(&sandbox);
        assert_eq!(restarted["naming"]["enabled"], false, "{mistake}");
        assert_eq!(restarted["notify"]["desktop"], false, "{mistake}");
        assert!(wait_problems(&sandbox, 1).contains("config.toml"));
    }
}

#[test]
fn a_pipe_or_a_broken_link_turns_nothing_on_and_is_not_written_over() {
    let sandbox = Sandbox::bare();
    let config = sandbox.folder(sandbox.pictl_home()).join("config.toml");
    let target = sandbox.folder("dotfiles").join("pictl.toml");
    symlink(&target, &config).unwrap();
    let assert_refused = |cause: &str| {
        assert_eq!(settings(&sandbox)["naming"]["enabled"], false);
        assert!(wait_problems(&sandbox, 1).contains(cause));
        let refusal = sandbox.connect().try_call("sessions.paging", json!({"page": 10})).unwrap_err();
        assert!(refusal["message"].as_str().unwrap().contains(cause), "{refusal}");
    };
    assert_refused("No such file");
    sandbox.run(sandbox.command("mkfifo").arg(&target)).success();
    assert_refused("not a regular file");

    fs::remove_file(&target).unwrap();
    fs::write(&target, "sessions.page = 5 # mine\n").unwrap();

    wait_problems(&sandbox, 0);
    assert_eq!(sandbox.connect().call("sessions.paging", json!({"page": 10}))["page"], 10);
    assert!(config.is_symlink());
    assert_eq!(fs::read_to_string(target).unwrap(), "sessions.page = 10 # mine\n");
}

#[test]
fn the_tmux_plugin_takes_no_key_and_adds_no_counts_that_were_turned_off() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    tmux.window("work");
    let config = "tmux.counts = false\ntmux.keys.next = ''\nnotify.desktpo = false";
    sandbox.write(sandbox.pictl_home().join("config.toml"), config);
    let status_line = tmux.run(["show-options", "-gv", "status-right"]);

    let loaded = sandbox.pictl(["tmux", "--load"]);

    assert!(loaded.stderr.contains("config.toml, line 3"), "{loaded:?}");
    assert_eq!(tmux.run(["show-options", "-gv", "status-right"]), status_line);
    let keys = tmux.run(["list-keys", "-T", "prefix"]);
    let is_bound = |key: &str| keys.lines().any(|line| line.split_whitespace().nth(3) == Some(key));
    assert_eq!((is_bound("g"), is_bound("G")), (false, true), "{keys}");
}
