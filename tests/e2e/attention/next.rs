//! `next` and `back`, the counts and the tmux plugin.

use super::*;

#[test]
fn next_goes_to_dialogs_then_errors_then_results_and_one_back_returns() {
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
    sandbox.pictl(["back", "--client", &client.name]).success();
    assert_eq!(client.pane_id(), shell.id);
    assert_eq!(sandbox.pictl(["back", "--client", &client.name]).code, 3);
}

#[test]
fn the_tmux_plugin_marks_windows_and_its_keys_move_the_client_that_pressed_them() {
    for &version in tmux_versions() {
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
        me.terminal.wait_screen("asks a question");
        other.terminal.run("echo the latest to type");
        theirs.wait_screen("the latest to type");
        me.terminal.press(&["Enter"]);
        me.wait_viewing(&pane);
        assert_eq!(other.pane_id(), theirs.id);
        // Until then, it would get the next key.
        me.terminal.wait_screen_that("the popup to close", |screen| !screen.contains('│'));

        fake.set_state("waiting/editor");
        me.terminal.wait_screen_that("no mark", |screen| !screen.lines().last().unwrap().contains(" ? "));
        me.terminal.press(&["C-b", "g"]);
        me.terminal.wait_screen("No agent needs you");
    }
}

#[test]
fn a_round_visits_a_childs_dialog_another_machine_and_a_result_before_any_again() {
    let near = Sandbox::bare();
    let far = Sandbox::bare();
    let _sshd = Sshd::start(&near, "box", &far);
    let tmux = near.tmux();
    let shell = tmux.window("work");
    let [asking, parent, finished] = [(); 3].map(|()| tmux.window("work"));
    let dialog = |since: u64| json!({"status": "waiting", "reason": "dialog", "status_since": since});
    let asking_pi = near.fake().in_pane(&asking).with(dialog(1000)).start();
    let remote_pi = far.fake().in_pane(&far.tmux().window("work")).with(dialog(2000)).start();
    let parent_pi = near.fake().in_pane(&parent).start();
    let _child = near.fake().with(dialog(3000)).with(json!({"parent": parent_pi.id})).start();
    let mut finished_pi = near.fake().in_pane(&finished).start();
    finished_pi.settle("completed");
    let client = tmux.attach("work");
    near.wait_rows(4);

    let next = || near.pictl(["next", "--json", "--client", &client.name]).json()["id"].take();
    let visited = [(); 6].map(|()| next());

    let remote_id = format!("box:{}", remote_pi.id);
    let expected = [&asking_pi.id, &remote_id, &parent_pi.id, &finished_pi.id, &asking_pi.id, &remote_id];
    assert_eq!(visited, expected.map(|id| json!(id)));
    near.pictl(["back", "--client", &client.name]).success();
    assert_eq!(client.pane_id(), shell.id);
}

#[test]
fn presses_that_overlap_make_one_round() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let fakes = [(); 3].map(|()| sandbox.fake().in_pane(&tmux.window("work")).state("waiting/dialog").start());
    let client = tmux.attach("work");
    let mut socket = sandbox.connect();
    let caller = json!({"client": client.name});

    let requests = [(); 3].map(|()| socket.request("instances.next", caller.clone()));
    let back = socket.request("instances.back", caller);

    assert_eq!(requests.map(|id| socket.response(id).unwrap()["id"].take()), fakes.each_ref().map(|pi| json!(pi.id)));
    assert_eq!(socket.response(back).unwrap()["tmux"]["pane"], shell.id);
}

#[test]
fn back_returns_to_a_window_that_the_user_went_to_or_stayed_in_for_long() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let [_shell, editor, first, second] = [(); 4].map(|()| tmux.window("work"));
    let _fakes = [&first, &second].map(|pane| sandbox.fake().in_pane(pane).state("waiting/dialog").start());
    let client = tmux.attach("work");
    let go = |command: &str| {
        sandbox.pictl([command, "--client", &client.name]).success();
        client.pane_id()
    };

    assert_eq!(go("next"), first.id);
    tmux.run(["select-window", "-t", &editor.id]);
    assert_eq!(go("next"), first.id);
    sandbox.daemon_clock().jump(seconds(600));
    assert_eq!(go("next"), second.id);

    assert_eq!(go("back"), first.id);
    assert_eq!(go("back"), editor.id);
}

#[test]
fn next_and_its_key_name_those_that_cannot_be_jumped_to() {
    for &version in tmux_versions() {
        let sandbox = Sandbox::bare();
        sandbox.write(sandbox.pictl_home().join("config.toml"), "notify.on = []");
        let tmux = sandbox.tmux().using(version);
        std::os::unix::fs::symlink(sandbox::tools().join(version), sandbox.path("bin/tmux")).unwrap();
        tmux.window("work");
        let client = tmux.attach("work");
        tmux.run(["run-shell", "pictl tmux | tmux source-file -"]);
        let name = "#(touch ran) #{pid} %Y";
        let outside = sandbox.fake().state("waiting/dialog").with(json!({"name": name})).start();
        let advice = format!("`pictl answer {}`: app {name} needs an answer outside tmux", &outside.id[..6]);

        let refused = sandbox.pictl(["next", "--client", &client.name]);
        assert_eq!(refused.code, 3);
        assert!(refused.stderr.contains(&advice), "{refused:?}");
        client.terminal.press(&["C-b", "g"]);
        client.terminal.wait_screen(&format!("Run {advice}"));
        client.terminal.press(&["C-b", "G"]);
        client.terminal.wait_screen("There is no jump to go back from");

        let pane = tmux.window("work");
        let _inside = sandbox.fake().in_pane(&pane).state("waiting/dialog").start();
        client.terminal.press(&["C-b", "g"]);
        client.wait_viewing(&pane);
        client.terminal.wait_screen(&format!("Run {advice}"));
        assert!(!sandbox.path("home/app/ran").exists());
    }
}
