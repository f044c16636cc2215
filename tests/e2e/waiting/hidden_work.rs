//! Work that a Pi has while its status is idle.

use super::*;
use crate::support::pi::PiCommand;

/// Another extension keeps each prompt from Pi until [`release_tool`].
fn with_slow_input(sandbox: &Sandbox) -> PiCommand {
    let slow = r#"import { existsSync } from "node:fs";
        import { setTimeout } from "node:timers/promises";
        export default (pi) => { pi.on("input", async () => {
            while (!existsSync("go")) await setTimeout(20);
        }); };"#;
    sandbox.pi().args(["-e"]).args([sandbox.write("slow-input.ts", slow)])
}

fn idle_count(sandbox: &Sandbox) -> usize {
    sandbox.pictl(["ls", "--status", "idle", "--json"]).json().as_array().unwrap().len()
}

#[test]
fn a_wait_outlasts_every_task_of_the_command_line() {
    let sandbox = Sandbox::new();
    let pi = with_slow_input(&sandbox).args(["first", "second"]).in_pane(&sandbox.tmux().window("work"));
    let id = pi.id();
    let mut wait = sandbox.start_pictl(["wait", &id]);

    assert_eq!(state(&wait_held_by(&sandbox, &id, "task")), "waiting/editor");
    assert_eq!(idle_count(&sandbox), 1);
    release_tool(&sandbox);

    assert_eq!(wait.finish().success().stdout, "finished\n");
    assert_eq!(sandbox.pictl(["read", &id]).success().stdout, "echo: second\n");
}

#[test]
fn a_wait_may_begin_before_the_pi_has_loaded_the_extension() {
    let sandbox = Sandbox::new();
    sandbox.rows();
    let pi = sandbox.pi().args(["a task"]).launch_in(&sandbox.tmux().window("work"));

    let wait = || sandbox.pictl(["wait", &pi.pid.to_string()]);
    let output = wait_until("a row to wait for", wait, |output| output.code != 3);

    assert_eq!(output.success().stdout, "finished\n");
}

#[test]
fn a_wait_outlasts_a_queued_message() {
    let sandbox = Sandbox::new();
    let pi = with_slow_input(&sandbox).with_probe().in_pane(&sandbox.tmux().window("work"));
    let id = pi.id();
    pi.submit("/confirm");
    pi.wait_state("waiting/dialog");
    sandbox.pictl(["send", &id, "next"]).success();
    let mut wait = sandbox.start_pictl(["wait", &id]);

    pi.pane.press(&["Escape"]);
    assert_eq!(state(&wait_held_by(&sandbox, &id, "message")), "waiting/editor");
    release_tool(&sandbox);

    assert_eq!(wait.finish().success().stdout, "finished\n");
}

#[test]
fn tell_then_wait_then_read_gives_the_new_answer_every_time() {
    let sandbox = Sandbox::new();
    let (_owner, id) = start_owner(&sandbox);

    for round in 0..8 {
        let text = format!("round {round}");
        sandbox.pictl(["tell", "work", &text]).success();
        sandbox.pictl(["wait", &id]).success();
        let read = sandbox.pictl(["read", &id]).success();
        assert!(read.stdout.contains(&text) && read.stderr.is_empty(), "{read:?}");
    }
}

#[test]
fn a_wait_outlasts_the_owners_agents_and_its_reply_to_their_report() {
    let sandbox = Sandbox::new();
    sandbox.model().on("delegate", [Reply::tool("spawn", json!({"task": "risky"}))]);
    sandbox.model().on("risky", [Reply::tool("confirm", json!({})), held_tool()]);
    let (_owner, id) = start_owner(&sandbox);
    assert_eq!(sandbox.pictl(["send", &id, "delegate", "--wait"]).success().stdout, "echo: delegate\n");
    let mut wait = sandbox.start_pictl(["wait", &id]);

    assert_eq!(sandbox.pictl(["wait", &id, "--until", "idle,waiting/dialog"]).success().stdout, "waiting/dialog\n");
    let late = sandbox.pictl(["wait", &id, "--timeout", "0.3"]);
    let asker = sandbox.rows().iter().find_map(|row| Some(row["asker"].as_str()?.to_owned())).unwrap();
    assert!(late.stderr.contains(&format!("its agent {asker:.8} is blocked on a dialog that asks")), "{late:?}");
    sandbox.answer(&id, &sandbox.wait_question(&id, "Allow the probe?"), &["yes"]).success();
    assert_eq!(state(&wait_held_by(&sandbox, &id, "agents")), "finished");
    assert_eq!(idle_count(&sandbox), 1);
    release_tool(&sandbox);

    assert_eq!(wait.finish().success().stdout, "finished\n");
    let read = sandbox.pictl(["read", &id]).success();
    assert!(read.stdout.starts_with("echo: [Handoff from background agent"), "{read:?}");
}

#[test]
fn read_says_when_the_answer_is_older_than_the_run() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("second");
    let (pi, id) = start(&sandbox);
    let is_outdated = || sandbox.pictl(["read", &id, "--json"]).json()[0]["outdated"].take();
    pi.run("first");
    assert_eq!(is_outdated(), false);

    pi.submit("second");
    answer.wait_reached();
    let read = sandbox.pictl(["read", &id]);
    assert_eq!(read.code, 1);
    assert_eq!(read.stdout, "echo: first\n");
    assert!(read.stderr.contains("that answer is older"), "{read:?}");
    assert_eq!(is_outdated(), true);
    answer.release();
    sandbox.pictl(["wait", &id]).success();

    let read = sandbox.pictl(["read", &id]).success();
    assert_eq!([read.stdout, read.stderr], ["released\n", ""]);
}
