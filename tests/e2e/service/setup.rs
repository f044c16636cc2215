//! Set-up where there is no service manager, and the unit files as text.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::support::process::quote;
use crate::support::sandbox::tools;

#[test]
fn without_a_manager_set_up_says_so_and_removal_keeps_the_data() {
    let sandbox = Sandbox::bare();
    let extension = sandbox.agent_dir().join("extensions/pictl/index.ts");
    assert!(sandbox.pictl(["setup"]).success().stdout.contains("is not running for this user, so the daemon starts"));
    assert!(sandbox.pictl(["setup"]).success().stdout.contains("is up to date"));
    assert!(extension.exists());
    assert_eq!(sandbox.pictl(["service", "install"]).code, 1);
    assert_eq!(sandbox.pictl(["service", "status"]).code, 1);
    sandbox.pictl(["profile", "create", "kept"]).success();

    sandbox.pictl(["setup", "--remove"]).success();

    assert!(!extension.parent().unwrap().exists());
    assert!(!sandbox.daemon_listens());
    assert_eq!(sandbox.pictl(["profile", "ls", "--json"]).json()[0]["name"], "kept");
}

#[test]
fn a_folder_that_is_not_ours_is_neither_replaced_nor_removed() {
    let sandbox = Sandbox::bare();
    let own = sandbox.write(sandbox.agent_dir().join("extensions/pictl/index.ts"), "mine");
    for command in [&["setup"][..], &["setup", "--remove"]] {
        assert!(sandbox.pictl(command).stderr.contains("move it away"));
    }
    assert_eq!(fs::read_to_string(own).unwrap(), "mine");
}

#[test]
fn the_launchd_agent_is_a_plist_that_keeps_odd_paths() {
    let sandbox = Sandbox::bare();
    let home = sandbox.path("a <b> & @PID@");
    let print = ["service", "print", "--manager", "launchd"];
    let plist = sandbox.run(sandbox.command("pictl").args(print).env("PICTL_HOME", &home)).success().stdout;

    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(&plist, options).unwrap();
    let value = |key| {
        document
            .descendants()
            .find(|node| node.text() == Some(key) && node.has_tag_name("key"))
            .unwrap()
            .next_sibling_element()
            .unwrap()
    };
    assert_eq!(value("PICTL_HOME").text(), home.to_str());
    assert_eq!(value("ProgramArguments").first_element_child().unwrap().text(), Some(env!("CARGO_BIN_EXE_pid")));
    assert!(value("RunAtLoad").has_tag_name("true"));
    assert!(value("SuccessfulExit").has_tag_name("false"));
    assert!(value("PATH").text().unwrap().contains(".tools/bin"));
}

#[test]
fn with_no_locale_and_no_tmux_on_path_the_daemon_still_finds_panes() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("wörk");
    let _fake = sandbox.fake().in_pane(&pane).start();
    let mut daemon = sandbox.command(env!("CARGO_BIN_EXE_pid"));
    let _daemon = sandbox.spawn(daemon.env("PATH", "/nonexistent").env_remove("LANG"));
    sandbox.daemon_pid();

    assert_eq!(sandbox.rows()[0]["tmux"]["session"], "wörk");
}

#[test]
fn the_service_finds_tmux_where_the_installing_shell_did() {
    let sandbox = Sandbox::new();
    // The daemon can also use a server's own binary, so only this script's log shows that PATH was used.
    let logging_tmux = format!("echo \"$@\" >>\"$HOME/tmux.log\"\nexec {} \"$@\"", quote(tools().join("tmux")));
    sandbox.script("own/tmux", &logging_tmux);
    let mut print = sandbox.command(program("pictl"));
    print.args(["service", "print", "--manager", "systemd"]).env("PATH", sandbox.path("own"));
    let unit = sandbox.run(&mut print).success().stdout;
    let _daemon = sandbox.start_daemon_from_unit(&unit);

    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));

    pi.wait_row("its pane", |row| row["tmux"]["session"] == "work");
    assert!(fs::read_to_string(sandbox.path("home/tmux.log")).unwrap().contains("list-panes"));
    assert_eq!(sandbox.problems(), [] as [Value; 0]);
}

#[test]
fn a_tmux_that_cannot_be_run_is_named_and_no_pi_is_taken_for_dead() {
    let sandbox = Sandbox::new();
    let real = tools().join("tmux").canonicalize().unwrap();
    let copy = sandbox.folder("own/bin").join("tmux");
    sandbox.run(sandbox.command("install").args(["-m", "755"]).args([&real, &copy])).success();
    // A tmux from conda-forge looks for its libraries beside its folder.
    symlink(real.parent().unwrap().with_file_name("lib"), sandbox.path("home/own/lib")).unwrap();
    let first_pane = sandbox.tmux().using(copy.to_str().unwrap()).window("work");
    let pane = sandbox.tmux().pane(&first_pane.id);
    // Otherwise the daemon would fall back to the server's own binary.
    fs::set_permissions(&copy, fs::Permissions::from_mode(0o644)).unwrap();
    let mut daemon = sandbox.command(program("pid"));
    let _daemon = sandbox.spawn(daemon.env("PATH", "/nonexistent"));
    sandbox.daemon_pid();

    let pi = sandbox.pi().in_pane(&pane);
    pi.run("hello");

    let names_tmux = |problem: &Value| problem["message"].to_string().contains("tmux is not on PATH");
    let problems = wait_until("the problem", || sandbox.problems(), |problems| problems.iter().any(names_tmux));
    assert_eq!(problems[0]["kind"], "missing");
    pi.wait_state("finished");
    wait_until("its entry", || sandbox.restore_entries(), |entries| entries.len() == 1);
    assert_eq!(sandbox.restore_entries()[0]["state"], "live");

    sandbox.pictl(["daemon", "restart"]).success();
    pi.wait_row("its window", |row| row["tmux"]["session"] == "work");
    assert_eq!(sandbox.problems(), [] as [Value; 0]);
}
