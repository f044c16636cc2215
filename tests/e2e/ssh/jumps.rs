//! A jump to another machine succeeds only once it has arrived.

use super::*;

const UNKNOWN_TERMINAL: &str = "export TERM=xterm-zeppelin";

#[test]
fn a_jump_that_fails_says_why_leaves_the_result_unread_and_takes_the_client_back() {
    for &version in tmux_versions() {
        let mut machines = Machines::new();
        machines.wait_linked();
        machines.pi.settle("completed");
        machines.near.wait_row("the result", |row| row["unread"] == true);
        let tmux = machines.near.tmux().using(version);
        let shell = tmux.window("main");
        let client = tmux.attach("main");

        machines.far.write(SHELL_START_UP, UNKNOWN_TERMINAL);
        let failed = machines.jump(&client);
        assert_eq!(failed.code, 1);
        assert!(failed.stderr.contains("the jump to box failed: "), "{failed:?}");
        assert!(failed.stderr.contains("terminal: xterm-zeppelin"), "{failed:?}");
        assert_eq!(tmux.run(["list-panes", "-aF", "#{pane_id}"]), shell.id);
        assert_eq!(machines.near.rows()[0]["unread"], true);
        assert!(machines.near.pictl(["back", "--client", &client.name]).stderr.contains("no jump to go back from"));

        machines.far.write(SHELL_START_UP, "");
        machines.assert_jump_arrives(&client);

        // The window is used again, and what it showed before does not count as an arrival.
        machines.near.configure_ssh("PubkeyAuthentication no\nBatchMode yes\nLogLevel QUIET");
        let refused = machines.jump(&client);
        assert!(refused.stderr.contains("Permission denied"), "{refused:?}");
    }
}

#[test]
fn a_question_from_ssh_is_shown_and_the_jump_arrives_after_its_answer() {
    let machines = Machines::new();
    machines.wait_linked();
    let client = machines.client();
    machines.near.configure_ssh("UserKnownHostsFile /dev/null");

    let mut jump = machines.near.spawn(&mut jump_command(&machines.near, &machines.id(), &client));
    client.terminal.wait_screen("Are you sure");
    let clock = machines.near.daemon_clock();
    clock.advance_until("the time-out", seconds(12), || jump.stderr(), |text| text.contains("has not arrived"));
    let output = jump.finish();
    assert_eq!(output.code, 124);
    assert!(output.stderr.contains("Are you sure"), "{output:?}");

    client.terminal.run("yes");
    wait_until("a client there", || machines.far.tmux().clients(), |clients| clients.len() == 1);
}

#[test]
fn a_host_that_cannot_be_jumped_to_does_not_hold_up_a_round() {
    let machines = Machines::new();
    machines.wait_linked();
    let client = machines.client();
    let pane = machines.near.tmux().window("main");
    let mut local = machines.near.fake().in_pane(&pane).start();
    local.settle("completed");
    machines.near.wait_row("the result", |row| row["attention"] == "result");
    machines.far.write(SHELL_START_UP, UNKNOWN_TERMINAL);
    let start = client.pane_id();

    let next = || machines.near.pictl(["next", "--client", &client.name]);
    assert!(next().stderr.contains("xterm-zeppelin"));
    next().success();
    assert_eq!(client.pane_id(), pane.id);
    machines.near.pictl(["back", "--client", &client.name]).success();
    assert_eq!(client.pane_id(), start);
}

#[test]
fn ssh_can_be_told_to_name_a_terminal_that_the_host_knows() {
    let machines = Machines::new();
    machines.wait_linked();
    let client = machines.client();
    machines.near.tmux().run(["set", "-g", "default-terminal", "xterm-zeppelin"]);
    machines.far.write(SHELL_START_UP, "export TERM=$SENT_TERM");
    let failed = machines.jump(&client);
    assert!(failed.stderr.contains("missing or unsuitable terminal"), "{failed:?}");

    machines.near.configure_ssh("SetEnv TERM=xterm-256color");
    machines.assert_jump_arrives(&client);
}

#[test]
fn outside_tmux_the_terminal_itself_is_attached() {
    let machines = Machines::new();
    machines.near.configure_ssh("RequestTTY no\nRemoteCommand true");
    machines.wait_linked();
    let terminal = machines.near.terminal();
    terminal.run(&format!("pictl jump {}", machines.id()));
    terminal.wait_screen("[work]");
}
