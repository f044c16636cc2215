//! A window's name follows the conversation that it shows.

use super::*;

fn saved_with_name(sandbox: &Sandbox, name: &str) -> String {
    let session = sandbox.session("app").user(name).entry(json!({"type": "session_info", "name": name}));
    session.save().to_str().unwrap().into()
}

fn pi_named(sandbox: &Sandbox, pane: &Pane, name: &str) -> Pi {
    sandbox.pi().args(["--session", &saved_with_name(sandbox, name)]).in_pane(pane)
}

#[test]
fn it_follows_new_resume_name_and_fork_and_a_persons_name_stays() {
    let sandbox = Sandbox::new();
    sandbox.model().on_label("login", Reply::text("fix-login"));
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let pane = &pi.pane;
    let first = pi.run("repair the login")["session_file"].take();
    pi.wait_label();
    pi.run("and its tests");

    pi.new_session();
    wait_named_by_tmux(pane);
    pi.submit("/name a \\ $b #(touch ran) #[c]");
    wait_until("the name", || pane.format("#{window_name}"), |name| name.ends_with("b #(touch ran) _[c]"));
    pi.run("the upload is slow");
    assert!(pane.format("#{window_name}").starts_with("a "));
    pi.resume("repair the login", first.as_str().unwrap().as_ref());
    wait_window_name(pane, "fix-login");
    pi.submit("/name later");
    wait_window_name(pane, "later");
    pi.fork();
    wait_window_name(pane, "fix-login");

    pane.tmux.run(["rename-window", "-t", &pane.id, "mine"]);
    pi.submit("/name ignored");
    pi.wait_row("the name", |row| row["name"] == "ignored");
    pi.quit();
    // The daemon takes windows in turn, so it has dealt with the first once it has named another.
    wait_window_name(&pi_named(&sandbox, &pane.tmux.window("work"), "other").pane, "other");
    assert_eq!(pane.format("#{window_name}"), "mine");
    assert!(!sandbox.path("home/app/ran").exists());
}

#[test]
fn it_follows_a_start_a_suspension_a_move_and_a_crash() {
    let sandbox = Sandbox::new();
    let pane = sandbox.tmux().window("work");
    let first = pi_named(&sandbox, &pane, "first");
    wait_window_name(&pane, "first");

    pane.press(&["C-z"]);
    pane.wait_screen("Stopped");
    pane.run("clear");
    let second = pi_named(&sandbox, &pane, "second");
    wait_window_name(&pane, "second");
    second.quit();
    wait_window_name(&pane, "first");

    let shell = pane.split();
    pane.tmux.run(["break-pane", "-d", "-s", &pane.id]);
    sandbox.expire_last_poll();
    sandbox.rows();
    wait_window_name(&pane, "first");
    wait_named_by_tmux(&shell);

    signal(first.pid, Signal::KILL);
    wait_named_by_tmux(&pane);
}

#[test]
fn a_shared_window_keeps_its_name_until_that_conversation_has_gone() {
    let sandbox = Sandbox::new();
    let first = pi_named(&sandbox, &sandbox.tmux().window("work"), "first");
    wait_window_name(&first.pane, "first");

    let second = pi_named(&sandbox, &first.pane.split(), "second");
    second.run("hello");
    assert_eq!(first.pane.format("#{window_name}"), "first");

    first.quit();
    wait_window_name(&second.pane, "second");
}

#[test]
fn a_name_goes_with_a_pi_that_ended_under_no_daemon_even_where_tmux_renames_nothing() {
    for &version in tmux_versions() {
        let sandbox = Sandbox::new();
        put_on_path(&sandbox, version);
        let pane = sandbox.tmux().using(version).window("work");
        pane.tmux.run(["set", "-g", "automatic-rename", "off"]);
        let pi = pi_named(&sandbox, &pane, "$task");
        wait_until("the name", || pane.format("#{window_name}"), |name| name.ends_with("task"));

        sandbox.pictl(["daemon", "stop"]).success();
        pi.quit();
        sandbox.rows();

        wait_window_name(&pane, "bash");
    }
}
