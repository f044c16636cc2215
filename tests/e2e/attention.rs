//! Unread marks, `next` and `back`, counts, the tmux plugin and notifications.

use std::fs;

use crate::support::fake::now_ms;
use crate::support::*;

fn unread(sandbox: &Sandbox, pid: u32) -> bool {
    sandbox.wait_row("the row", |row| row["pid"] == pid)["unread"] == true
}

fn wait_read(sandbox: &Sandbox, pid: u32) {
    sandbox.wait_row("the mark to go", |row| row["pid"] == pid && row["unread"] == false);
}

/// Has each notification appended to a file, and returns a reader of their titles and bodies.
fn record_notifications(sandbox: &Sandbox, more: &str) -> impl Fn() -> Vec<String> + use<> {
    let log = sandbox.write("notifications", "");
    let settings = format!("[notify]\ncommand = ['sh', '-c', 'cat >>\"$0\"', {}]\n{more}", json!(log));
    sandbox.write(sandbox.pictl_home().join("config.toml"), settings);
    let words = |alert: Value| format!("{}: {}", alert["title"].as_str().unwrap(), alert["body"].as_str().unwrap());
    move || fs::read_to_string(&log).unwrap().lines().filter_map(|line| line.parse().ok()).map(words).collect()
}

#[test]
fn a_run_that_ends_unseen_is_unread_until_a_jump_a_visit_or_a_prompt() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    let client = tmux.attach("work");

    pi.run("one");
    let row = pi.row();
    assert_eq!(row["unread"], true);
    assert_eq!(row["attention"], "result");
    assert_eq!(row["status"], "finished");
    sandbox.pictl(["jump", &pi.id(), "--client", &client.name]).success();
    assert!(!unread(&sandbox, pi.pid));

    pi.run("seen");
    assert!(!unread(&sandbox, pi.pid));

    client.terminal.press(&["C-b", "p"]);
    client.wait_viewing(&shell);
    pi.run("two");
    assert!(unread(&sandbox, pi.pid));
    client.terminal.press(&["C-b", "n"]);
    wait_read(&sandbox, pi.pid);

    client.terminal.press(&["C-b", "p"]);
    client.wait_viewing(&shell);
    pi.run("three");
    assert!(unread(&sandbox, pi.pid));
    let _answer = sandbox.model().hold("four");
    pi.submit("four");
    assert_eq!(pi.wait_state("running/generating")["unread"], false);
}

#[test]
fn a_terminal_without_focus_is_not_viewing() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    let mut fake = sandbox.fake().in_pane(&pane).state("running/tool").start();
    let client = pane.tmux.attach("work");
    client.terminal.type_text("\x1b[O");
    wait_until("the focus to go", || client.format("#{client_flags}"), |flags| !flags.contains("focused"));

    fake.settle("error");

    assert_eq!(sandbox.rows()[0]["attention"], "error");
}

#[test]
fn marks_are_set_by_hand_shared_and_kept_across_a_restart() {
    let sandbox = Sandbox::bare();
    let mut fakes = [(); 3].map(|()| sandbox.fake().start());
    let mut other_client = sandbox.connect();
    other_client.subscribe();

    sandbox.pictl(["mark", "unread", &fakes[0].id]).success();
    other_client.updates_until(|row| row["unread"] == true && row["status"] == "waiting");
    fakes[1].settle("completed");
    sandbox.pictl(["mark", "read", &fakes[1].id]).success();
    sandbox.kill_daemon();
    fakes[2].settle("completed");

    assert_eq!(fakes.each_ref().map(|fake| unread(&sandbox, fake.pid)), [true, false, true]);
    sandbox.pictl(["mark", "read", "--all"]).success();
    assert_eq!(sandbox.pictl(["status", "--json"]).json()["unread"], 0);
}

#[test]
fn next_goes_to_dialogs_then_errors_then_results_and_back_returns() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let panes = [(); 4].map(|()| tmux.window("work"));
    let mut fakes = panes.each_ref().map(|pane| sandbox.fake().in_pane(pane).state("running/tool").start());
    let client = tmux.attach("work");
    fakes[3].settle("completed");
    fakes[2].settle("error");
    fakes[1].set_state("waiting/dialog");
    fakes[0].update(json!({"status": "waiting", "reason": "dialog", "status_since": now_ms() - 9000}));
    assert_eq!(sandbox.pictl(["status"]).success().stdout, "2 dialogs, 1 error, 1 unread\n");
    assert!(sandbox.pictl(["status", "--tmux"]).success().stdout.starts_with("#[fg=black,bg=yellow] ?2 "));

    for pane in &panes {
        sandbox.pictl(["next", "--client", &client.name]).success();
        assert_eq!(client.pane_id(), pane.id);
        // An answered dialog leaves the queue.
        fakes
            .iter_mut()
            .filter(|fake| fake.record["tmux"]["pane"] == pane.id)
            .for_each(|fake| fake.set_state("finished"));
    }
    assert_eq!(sandbox.pictl(["next", "--client", &client.name]).code, 3);
    for pane in panes[..3].iter().rev().chain([&shell]) {
        sandbox.pictl(["back", "--client", &client.name]).success();
        assert_eq!(client.pane_id(), pane.id);
    }
}

#[test]
fn the_tmux_plugin_marks_windows_and_its_keys_move_the_client_that_pressed_them() {
    for version in ["tmux", "tmux-3.2", "tmux-latest"] {
        let sandbox = Sandbox::bare();
        let tmux = sandbox.tmux().using(version);
        std::os::unix::fs::symlink(sandbox::tools().join(version), sandbox.path("bin/tmux")).unwrap();
        let shell = tmux.window("work");
        let theirs = tmux.window("theirs");
        let pane = tmux.window("work");
        let mut fake = sandbox.fake().in_pane(&pane).start();
        let me = tmux.attach("work");
        let other = tmux.attach("theirs");
        tmux.run(["run-shell", "pictl tmux | tmux source-file -"]);
        tmux.run(["set-option", "-g", "display-time", "0"]);

        fake.set_state("waiting/dialog");
        me.terminal.wait_screen_that("the mark", |screen| screen.lines().last().unwrap().contains(" ? "));
        me.terminal.press(&["C-b", "g"]);
        me.wait_viewing(&pane);
        wait_until("the jump to be noted", || tmux.run(["show-messages"]), |log| log.contains("switch-client"));
        me.terminal.press(&["C-b", "G"]);
        me.wait_viewing(&shell);

        me.terminal.press(&["C-b", "a"]);
        me.terminal.wait_screen("waiting/dialog");
        other.terminal.run("echo the latest to type");
        theirs.wait_screen("the latest to type");
        me.terminal.press(&["Enter"]);
        me.wait_viewing(&pane);
        assert_eq!(other.pane_id(), theirs.id);

        fake.set_state("waiting/editor");
        me.terminal.wait_screen_that("no mark", |screen| !screen.lines().last().unwrap().contains(" ? "));
        me.terminal.press(&["C-b", "g"]);
        me.terminal.wait_screen("No Pi needs you");
    }
}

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
    sandbox.tmux().window("work");
    let client = sandbox.tmux().attach("work");
    let name = "#(touch ran) #{pid} %Y #[bg=red]x";
    let mut fake = sandbox.fake().with(json!({"name": name})).start();
    sandbox.wait_rows(1);

    fake.set_state("waiting/dialog");

    client.terminal.wait_screen(&format!("Pi needs an answer: app {name}"));
    wait_until("the desktop", || fs::read_to_string(&shown).unwrap_or_default(), |text| text.contains(name));
    assert!(!sandbox.path("home/app/ran").exists());
}

#[test]
fn the_oldest_tmux_shows_a_notification_too() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux().using("tmux-3.2");
    tmux.window("work");
    let client = tmux.attach("work");
    let mut fake = sandbox.fake().start();
    sandbox.wait_rows(1);

    fake.set_state("waiting/dialog");

    client.terminal.wait_screen("Pi needs an answer");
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
