//! Unread marks, and which Pi a name means.

use super::*;

fn unread(sandbox: &Sandbox, pid: u32) -> bool {
    sandbox.wait_row("the row", |row| row["pid"] == pid)["unread"] == true
}

fn wait_read(sandbox: &Sandbox, pid: u32) {
    sandbox.wait_row("the mark to go", |row| row["pid"] == pid && row["unread"] == false);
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
fn paging_past_a_window_does_not_read_it_and_staying_does() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    // While this file exists, the user turns to the next window each time that the daemon has looked.
    let paging = sandbox.write("paging", "");
    let tally = sandbox.write("turns", "");
    let real_tmux = quote(sandbox::tools().join("tmux"));
    let turn = format!("{real_tmux} -S {} next-window -t work: && echo >>{}", quote(&tmux.socket), quote(&tally));
    let after_a_look = format!("if [ \"$4\" = list-clients ] && [ -e {} ]; then {turn}; fi", quote(&paging));
    sandbox.script("bin/tmux", &format!("{real_tmux} \"$@\" || exit\n{after_a_look}"));
    let fakes = [(); 3].map(|()| sandbox.fake().in_pane(&tmux.window("work")).start());
    sandbox.pictl(["mark", "unread", "--all"]).success();
    let client = tmux.attach("work");
    let clock = sandbox.daemon_clock();
    let turns = || fs::read(&tally).unwrap().len();
    let turns_before = turns();

    clock.advance_until("four rounds of the windows", seconds(20), turns, |turns| *turns >= turns_before + 12);
    let unread_panes = || {
        let rows = sandbox.rows().into_iter().filter(|row| row["unread"] == true);
        rows.map(|row| row["tmux"]["pane"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(unread_panes().len(), fakes.len());

    fs::remove_file(&paging).unwrap();
    let left = clock.advance_until("one to be read", seconds(10), unread_panes, |panes| panes.len() == 2);
    assert!(!left.contains(&json!(client.pane_id())));
}

#[test]
fn a_run_that_the_user_interrupted_is_not_unread() {
    let sandbox = Sandbox::new();
    let _answer = sandbox.model().hold("work");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.submit("work");
    pi.wait_state("running/generating");

    sandbox.pictl(["interrupt", &pi.id()]).success();

    let row = pi.wait_state("stopped/cancelled");
    assert_eq!(row["last_run"]["outcome"], "aborted");
    assert_eq!(row["unread"], false);
    assert_eq!(row["attention"], Value::Null);
}

#[test]
fn marking_all_goes_on_past_a_host_that_is_down_and_names_its_rows() {
    let near = Sandbox::bare();
    let far = Sandbox::bare();
    let sshd = Sshd::start(&near, "box", &far);
    let _remote = ["far one", "far two"].map(|name| far.fake().with(json!({"name": name})).start());
    let local = near.fake().start();
    near.wait_rows(3);
    near.pictl(["mark", "unread", "--all"]).success();
    wait_until("three marks", || near.pictl(["status"]).stdout, |text| text == "3 unread\n");
    drop(sshd);
    far.kill_daemon();
    near.wait_row("a stale row", |row| state(row) == "unknown/stale");

    let marked = near.pictl(["mark", "read", "--all"]);

    assert_eq!(marked.code, 1);
    for words in ["box is not answering", "far one", "far two"] {
        assert!(marked.stderr.contains(words), "{marked:?}");
    }
    assert!(!unread(&near, local.pid));
    let next = near.pictl(["next"]);
    assert!(next.stderr.contains("2 agents are not reporting"), "{next:?}");
}

#[test]
fn a_near_miss_of_a_whole_name_lists_the_near_rows() {
    let sandbox = Sandbox::bare();
    let _fakes = ["checkout-redesign", "refunds"].map(|name| sandbox.fake().with(json!({"name": name})).start());

    let sent = sandbox.pictl(["send", "checkout", "hello"]);

    assert_eq!(sent.code, 3);
    assert!(sent.stderr.contains("checkout-redesign"), "{sent:?}");
    assert!(!sent.stderr.contains("refunds"), "{sent:?}");
}
