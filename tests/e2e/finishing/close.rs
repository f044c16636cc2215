use super::*;

#[test]
fn a_closed_pi_is_not_restored_can_be_resumed_and_leaves_a_pane_that_was_not_made_for_it() {
    let sandbox = Sandbox::new();
    let pi = pi_in(&sandbox, &sandbox.folder("app"));
    let record = pi.run("remember me");
    wait_until("a restore entry", || sandbox.restore_entries(), |entries| entries.len() == 1);
    pi.wait_row("its label", |row| row["name"] == model::LABEL);
    let id = pi.id();

    assert_eq!(sandbox.pictl(["close", &id, &pi.pane.id]).success().stdout, "Closed scripted-label.\n");

    assert!(!is_alive(pi.pid));
    assert_eq!((sandbox.rows(), sandbox.restore_entries()), (vec![], vec![]));
    pi.pane.wait_screen("To resume this session");
    pi.pane.run(&format!("clear; pictl resume {}", record["session_id"].as_str().unwrap()));
    sandbox.wait_row("the same session", |row| row["session_id"] == record["session_id"]);
}

#[test]
fn a_pi_that_works_or_asks_needs_force_and_holds_back_the_other_targets() {
    let sandbox = Sandbox::new();
    sandbox.model().on("work", [Reply::bash("echo $$ > tool; exec sleep 600")]);
    sandbox.model().on("ask", [Reply::bash("touch allowed")]);
    let app = sandbox.folder("app");
    let (idle, working) = (sandbox.pi().rpc(), pi_in(&sandbox, &app));
    let asking = sandbox.pi().with_gate().in_pane(&sandbox.tmux().window("work"));
    working.submit("work");
    asking.submit("ask");
    asking.wait_state("waiting/dialog");
    let tool = eventually("the tool", || std::fs::read_to_string(app.join("tool")).unwrap_or_default().trim().parse());
    let pids = [idle.pid(), working.pid, asking.pid].map(|pid| pid.to_string());

    assert_fails(&sandbox.pictl(["close", &pids[0], &pids[1]]), 4, "it is working; wait for it, or add --force");
    assert_fails(&sandbox.pictl(["close", &pids[0], &pids[2]]), 4, "it has a question open");
    assert_fails(&sandbox.pictl(["close", &pids[0], "nobody"]), 3, "no live agent");
    assert_eq!(sandbox.rows().len(), 3);

    let closed = sandbox.pictl(["close", "--force", "--json", &pids[0], &pids[1], &pids[2]]).json();
    assert_eq!(closed.as_array().unwrap().iter().filter(|one| one["exited"] == true).count(), 3);
    assert_eq!((sandbox.rows(), sandbox.restore_entries()), (vec![], vec![]));
    wait_gone(tool);
    assert!(!app.join("allowed").exists());
}

#[test]
fn force_ends_a_shell_command_a_print_run_and_a_trust_question() {
    let sandbox = Sandbox::new();
    let _answer = sandbox.model().hold("slow");
    let printing = sandbox.pi().args(["-p", "slow"]).spawn();
    let in_shell = pi_in(&sandbox, &sandbox.folder("app"));
    in_shell.submit("!sleep 600");
    sandbox.write("home/new/.pi/extensions/own.ts", "export default () => {};");
    let untrusted = sandbox.pi().launch_in(&sandbox.tmux().window_in("work", &sandbox.folder("new")));

    for pid in [printing.pid(), in_shell.pid, untrusted.pid] {
        sandbox.wait_row("its work", |row| {
            row["pid"] == pid && (row["status"] == "running" || row["attention"] == "dialog")
        });
        assert_fails(&sandbox.pictl(["close", &pid.to_string()]), 4, "--force");
        sandbox.pictl(["close", "--force", &pid.to_string()]).success();
    }
    assert_eq!((sandbox.rows(), sandbox.restore_entries()), (vec![], vec![]));
    untrusted.pane.run("clear; echo shell $((1 + 1))");
    untrusted.pane.wait_screen("shell 2");
}

#[test]
fn force_ends_a_pi_whose_run_waits_on_the_real_permission_extension() {
    let sandbox = Sandbox::new();
    sandbox.model().on("ask", [Reply::bash("touch allowed")]);
    let pi = sandbox.pi().with_permission_system().in_pane(&sandbox.tmux().window("work"));
    pi.submit("ask");
    pi.wait_state("waiting/dialog");
    sandbox.pictl(["close", "--force", &pi.id()]).success();
    assert!(!is_alive(pi.pid) && !sandbox.path("home/app/allowed").exists());
}

#[test]
fn a_pi_that_cannot_answer_is_left_alone() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().without_extension().in_pane(&sandbox.tmux().window("work"));
    pi.wait_state("unknown/no_extension");
    assert_fails(&sandbox.pictl(["close", "--force", &pi.pid.to_string()]), 1, "/reload");
    assert!(is_alive(pi.pid));
}

#[test]
fn unsent_text_holds_back_a_close_and_is_printed_after_a_forced_one_or_a_quit() {
    let sandbox = Sandbox::new();
    let _answer = sandbox.model().hold("work");
    let pi = pi_in(&sandbox, &sandbox.folder("app"));
    let id = &pi.id();
    sandbox.pictl(["rename", id, "mine"]).success();
    pi.pane.type_text("work");
    pi.pane.wait_screen("\nwork");
    assert_fails(&sandbox.pictl(["close", id]), 4, "it has an unsent draft");

    pi.pane.press(&["Enter"]);
    pi.wait_state("running/generating");
    pi.pane.paste("typed ahead");
    pi.pane.press(&["M-Enter"]);
    pi.pane.wait_screen("Follow-up: typed ahead");
    sandbox.pictl(["send", id, "two\nlines"]).success();
    pi.pane.type_text("half a thought");
    pi.pane.wait_screen("half a thought");
    assert_eq!(
        sandbox.pictl(["close", "--force", id]).success().stderr,
        "pictl: dropped 2 queued prompts and an unsent draft of mine:\n> typed ahead\n> two\n  lines\n> half a thought\n"
    );

    let _answer = sandbox.model().hold("again");
    let quitting = pi_in(&sandbox, &sandbox.folder("app"));
    sandbox.pictl(["send", &quitting.id(), "again"]).success();
    sandbox.pictl(["send", &quitting.id(), "never run"]).success();
    quitting.quit();
    quitting.pane.wait_screen("pictl: dropped 1 queued prompt:\n> never run");
}

#[test]
fn a_pi_that_is_being_closed_takes_no_prompt_is_closed_once_and_is_not_restored_if_it_is_killed() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    let stall = r#"import { writeFileSync } from "node:fs";
        export default (pi) => pi.on("session_shutdown", () => {
            writeFileSync(`${process.env.HOME}/stalled`, "");
            return new Promise((done) => setTimeout(done, 600_000));
        });"#;
    let command = sandbox.pi().args(["-e"]).args([sandbox.write("stall.ts", stall)]);
    let pi = command.in_pane(&sandbox.tmux().window_in("work", &tree));
    pi.run("remember me");
    let id = pi.id();
    let mut socket = sandbox.connect();
    let closes = [(); 3].map(|()| socket.request("instances.close", json!({"targets": [id], "worktree": true})));
    wait_until("its shutdown", || sandbox.path("home/stalled").exists(), |exists| *exists);

    assert_fails(&sandbox.pictl(["send", &id, "too late"]), 4, "is being closed");
    assert_eq!(sandbox.restore_entries().len(), 1);
    signal(pi.pid, Signal::KILL);

    let (done, refused): (Vec<_>, Vec<_>) =
        closes.into_iter().map(|asked| socket.response(asked)).partition(Result::is_ok);
    assert!(matches!(&done[..], [Ok(closed)] if closed[0]["removed"] == true), "{done:?}");
    assert!(refused.iter().all(|late| late.as_ref().is_err_and(|error| error["data"]["kind"] == "not_found")));
    assert_eq!((sandbox.rows(), sandbox.restore_entries()), (vec![], vec![]));
}
