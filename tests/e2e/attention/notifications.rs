//! What is notified, on the desktop, in tmux and to a command.

use super::*;

#[test]
fn a_real_pis_dialog_and_failure_are_notified_once_each() {
    let sandbox = Sandbox::new();
    let told = record_notifications(&sandbox, "");
    sandbox.model().on("work", [Reply::retryable_error(), Reply::tool("confirm", json!({})), Reply::final_error()]);
    let pi = sandbox.pi().with_probe().in_pane(&sandbox.tmux().window("work"));

    pi.run("a short run is not notified");
    pi.wait_label();
    pi.submit("work");
    wait_until("the dialog", &told, |told| told.len() == 1);
    pi.pane.press(&["Enter"]);

    let all = wait_until("the failure", &told, |told| told.len() > 1);
    assert_eq!(all, ["Pi needs an answer: app scripted-label (work:0)", "Pi failed: app scripted-label (work:0)"]);
}

#[test]
fn a_burst_is_one_notification_and_none_is_replayed_or_sent_for_a_viewed_pane() {
    let sandbox = Sandbox::bare();
    let told = record_notifications(&sandbox, "");
    let pane = sandbox.tmux().window("work");
    let mut viewed = sandbox.fake().in_pane(&pane).start();
    let long_run = |name: &str| json!({"name": name, "status": "running", "status_since": now_ms() - 31_000});
    let mut fakes = ["a", "b", "c"].map(|name| sandbox.fake().with(long_run(name)).start());
    let _client = pane.tmux.attach("work");
    sandbox.wait_rows(4);

    let paused = sandbox.pause_daemon();
    viewed.set_state("waiting/dialog");
    fakes[0].set_state("waiting/dialog");
    fakes[1].settle("completed");
    drop(paused);
    wait_until("the burst", &told, |told| !told.is_empty());
    sandbox.pictl(["daemon", "restart"]).success();
    sandbox.wait_rows(4);
    fakes[2].settle("error");

    let all = wait_until("the failure", &told, |told| told.len() > 1);
    assert_eq!(all, ["2 Pis need you: app a needs an answer; app b finished", "Pi failed: app c"]);
}

#[test]
fn names_stay_text_on_the_desktop_and_in_tmux() {
    let sandbox = Sandbox::bare();
    let shown = sandbox.path("shown");
    for program in ["bin/notify-send", "bin/osascript"] {
        sandbox.script(program, &format!("printf '%s\\n' \"$@\" >{}", shown.display()));
    }
    let tmux = sandbox.tmux().using("tmux-latest");
    tmux.window("work");
    let client = tmux.attach("work");
    let name = "#(touch ran) #{pid} %Y #[bg=red]x";
    let mut fake = sandbox.fake().with(json!({"name": name})).start();
    sandbox.wait_rows(1);

    fake.set_state("waiting/dialog");

    client.terminal.wait_screen(&format!("Pi needs an answer: app {name}"));
    wait_until("the desktop", || fs::read_to_string(&shown).unwrap_or_default(), |text| text.contains(name));
    assert!(!sandbox.path("home/app/ran").exists());
}

#[test]
fn a_tmux_that_would_freeze_shows_a_notification_only_if_a_setting_says_so() {
    let sandbox = Sandbox::bare();
    let config = sandbox.pictl_home().join("config.toml");
    let told = sandbox.path("told");
    let settings = format!("[notify]\ncommand = ['touch', '{}']\n", told.display());
    sandbox.write(&config, &settings);
    let tmux = sandbox.tmux().using("tmux-3.2");
    tmux.window("work");
    let client = tmux.attach("work");
    let mut fakes = ["first", "second"].map(|name| sandbox.fake().with(json!({"name": name})).start());
    sandbox.wait_rows(2);
    fakes[0].set_state("waiting/dialog");
    wait_until("the first notification", || told.exists(), |exists| *exists);

    sandbox.write(&config, settings + "old_tmux = true");
    let mut socket = sandbox.connect();
    wait_until("the setting", || socket.call("settings.get", json!({})), |all| all["notify"]["old_tmux"] == true);
    fakes[1].set_state("waiting/dialog");

    client.terminal.wait_screen("Pi needs an answer: app second");
    let shown = tmux.run(["show-messages"]);
    assert!(shown.contains("app second") && !shown.contains("app first"), "{shown}");
}

#[test]
fn panes_keep_drawing_under_a_message_where_tmux_allows_it() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux().using("tmux-latest");
    let pane = tmux.window("work");
    let client = tmux.attach("work");
    let mut fake = sandbox.fake().start();
    sandbox.wait_rows(1);
    fake.set_state("waiting/dialog");
    client.terminal.wait_screen("Pi needs an answer");

    pane.run("echo 'drawn' meanwhile");

    let screen = client.terminal.wait_screen("drawn meanwhile");
    assert!(screen.contains("Pi needs an answer"), "{screen}");
}

#[test]
fn the_warning_of_a_failed_command_goes_with_the_setting() {
    let sandbox = Sandbox::bare();
    let config = sandbox.write(sandbox.pictl_home().join("config.toml"), "notify.command = ['false']");
    let mut fake = sandbox.fake().start();
    fake.wait_state("waiting/editor");
    fake.set_state("waiting/dialog");
    let warnings = || sandbox.pictl(["ls"]).stderr;
    wait_until("the warning", warnings, |text| text.contains("notify.command"));

    sandbox.write(&config, "");

    wait_until("no warning", warnings, String::is_empty);
}

#[test]
fn a_typo_in_the_settings_is_reported_with_its_line() {
    let sandbox = Sandbox::bare();
    let config = sandbox.pictl_home().join("config.toml");
    sandbox.write(&config, "\u{feff}[notify]\r\ndesktop = false\r\n");
    assert_eq!(sandbox.connect().call("settings.get", json!({}))["notify"]["desktop"], false);

    sandbox.write(&config, "[notify]\ndesktop = true\ndesktpo = false\n");

    let warning = wait_until("the warning", || sandbox.pictl(["ls"]).stderr, |text| !text.is_empty());
    assert!(warning.contains("config.toml, line 3"), "{warning}");
    assert!(warning.contains("desktpo"), "{warning}");
    assert_eq!(sandbox.connect().call("settings.get", json!({}))["notify"]["desktop"], false);
}
