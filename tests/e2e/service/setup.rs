//! Set-up where there is no service manager, and the unit files as text.

use super::*;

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
