//! A jump from a phone does not move or shrink the desk's terminal.

use super::*;

fn phone(sandbox: &Sandbox) -> Pane {
    let phone = sandbox.terminal();
    phone.resize(44, 24);
    phone
}

#[track_caller]
fn wait_viewing(terminal: &Pane, pane: &Pane) {
    let wanted = format!("{} {}", terminal.format("#{pane_tty}"), pane.id);
    let viewed = || pane.tmux.run(["list-clients", "-F", "#{client_name} #{pane_id}"]);
    wait_until(&wanted, viewed, |all| all.lines().any(|line| line == wanted));
}

/// All that a guest could leave behind.
fn traces(tmux: &Tmux) -> String {
    let windows =
        "#{session_name} #{session_grouped} #{window_id} #{window_active} #{window-size} #{aggressive-resize}";
    let hooks = tmux.run(["show-hooks", "-g"]);
    tmux.run(["list-windows", "-aF", windows]) + &hooks.lines().filter(|hook| hook.contains(' ')).collect::<String>()
}

#[test]
fn a_phone_has_its_own_view_and_size_and_leaves_nothing_behind() {
    for &version in tmux_versions() {
        let sandbox = Sandbox::bare();
        put_on_path(&sandbox, version);
        let tmux = sandbox.tmux().using(version);
        let [at_desk, other] = [(); 2].map(|()| tmux.window("work"));
        let [watched, unwatched] = [&at_desk, &other].map(|pane| sandbox.fake().in_pane(pane).start());
        let desk = tmux.attach("work");
        let desks_view = || desk.format("#{session_name} #{pane_id} #{window_layout}");
        let (view, before) = (desks_view(), traces(&tmux));
        let phone = phone(&sandbox);
        let name = phone.format("#{pane_tty}");

        phone.run(&format!("pictl jump {}", unwatched.id));
        wait_viewing(&phone, &other);
        wait_until("the phone's size", || other.format("#{window_width}"), |width| width == "44");
        assert_eq!(desks_view(), view, "{version}");
        assert!(sandbox.rows().iter().all(|row| row["tmux"]["session"] == "work"));

        sandbox.pictl(["jump", &watched.id, "--client", &name]).success();
        wait_viewing(&phone, &at_desk);
        phone.run("echo typed on a phone");
        at_desk.wait_screen("typed on a phone");
        assert_eq!(desks_view(), view, "{version}");

        sandbox.pictl(["back", "--client", &name]).success();
        wait_viewing(&phone, &other);
        assert_eq!(desks_view(), view, "{version}");

        // The desk, in turn, is no guest in its own session.
        tmux.run(["new-session", "-d", "-s", "away", ";", "switch-client", "-c", &desk.name, "-t", "away"]);
        sandbox.pictl(["jump", &unwatched.id, "--client", &desk.name]).success();
        assert_eq!(desk.format("#{session_name} #{window_width}"), "work 120", "{version}");
        tmux.run(["kill-session", "-t", "away", ";", "select-window", "-t", "work:0"]);

        // As when its connection is lost.
        phone.kill();
        wait_until("no trace", || traces(&tmux), |now| *now == before);
        assert!(!tmux.run(["show", "-w", "-t", &other.id]).contains("pictl"));
        desk.terminal.press(&["C-b", "n"]);
        wait_until("the desk's size", || other.format("#{window_width}"), |width| width == "120");
        assert_eq!(other.format("#{pane_in_mode}") + &at_desk.format("#{pane_in_mode}"), "00", "tmux shows an error");
    }
}

#[test]
fn a_split_window_keeps_its_layout_and_a_window_that_the_guest_opened_outlives_it() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let [at_desk, other] = [(); 2].map(|()| tmux.window("work"));
    let beside = other.split();
    let fake = sandbox.fake().in_pane(&beside).start();
    let desk = tmux.attach("work");
    let widths = || other.format("#{P:#{pane_width} }");
    let before = widths();
    // This one comes from another server.
    let far = sandbox.tmux_named("far");
    far.window("main");
    let phone = far.attach("main");
    phone.terminal.resize(44, 24);

    sandbox.pictl(["jump", &fake.id, "--client", &phone.name]).success();
    wait_viewing(&phone.terminal, &beside);
    let own = tmux.window("guest");
    assert_eq!((desk.pane_id(), widths()), (at_desk.id, before));
    phone.terminal.press(&["C-b", "d"]);

    wait_until("only its own", || tmux.run(["list-panes", "-st", "guest", "-F", "#D"]), |panes| *panes == own.id);
}

#[test]
fn a_restore_entry_names_the_windows_own_session() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    tmux.window("work");
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    let _desk = tmux.attach("work");
    let phone = phone(&sandbox);
    phone.run(&format!("pictl jump {}", pi.id()));
    wait_viewing(&phone, &pi.pane);
    tmux.run(["rename-window", "-t", &pi.pane.id, "seen"]);
    wait_until("tmux to answer for the guest", || pi.pane.format("#{session_name}"), |name| name == "guest");

    pi.run("hello");

    let place = || wait_placed_entry(&sandbox)["tmux"].take();
    let place = wait_until("the new name", place, |place| place["window"] == "seen");
    assert_eq!((&place["session"], &place["window_index"]), (&json!("work"), &json!(1)));
    // The other agents' entries are written from this.
    let server = pictl_tmux::Server::new(tmux.socket.to_str().unwrap(), std::time::Duration::from_secs(10));
    assert_eq!(server.pane(&pi.pane.id.as_str().into()).unwrap().session, "work");
}
