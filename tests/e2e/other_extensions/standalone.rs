//! The standalone Pi, which is Pi and the Bun runtime in one program.

use super::*;

fn with_standalone_pi() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.use_standalone_pi();
    sandbox
}

#[test]
fn it_reports_is_named_takes_prompts_and_answers_and_leaves_no_record() {
    let sandbox = with_standalone_pi();
    sandbox.model().on("work", [Reply::bash("echo ran"), Reply::text("done")]);
    let pi = sandbox.pi().with_gate().with_clock().in_pane(&sandbox.tmux().window("work"));
    let id = &pi.id();

    pi.submit("work");
    sandbox.answer(id, &sandbox.wait_question(id, "Run this command?"), &["yes"]).success();
    assert_eq!(pi.wait_state("finished")["detail"], "done");
    pi.wait_label();
    pi.reload();
    assert_eq!(sandbox.pictl(["send", id, "ping", "--wait"]).success().stdout.trim(), "echo: ping");

    pi.submit("!sleep 600");
    let running = state(&pi.wait_row("the command", |row| row["status"] == "running"));
    pi.clock().advance(seconds(5));
    pi.round_trip();
    assert_eq!(state(&pi.row()), running);
    pi.pane.press(&["Escape"]);
    pi.wait_row("its end", |row| row["status"] != "running");

    pi.quit();
    assert_eq!(sandbox.records(), [] as [Value; 0]);
}

#[test]
fn it_runs_a_background_agent_and_counts_an_embedded_one() {
    let sandbox = with_standalone_pi();
    sandbox.pictl(["profile", "create", "work"]).success();
    let agents = [("spawn", json!({"task": "our job"})), background_agent("their job", true)];
    sandbox.model().on("delegate", [Reply::tools(agents), Reply::text("started")]);
    let jobs = ["our job", "their job"].map(|job| sandbox.model().hold(job));
    let owner = sandbox.pi().with_package("@tintinweb/pi-subagents").args(["--pictl-profile", "work"]);
    let owner = owner.in_pane(&sandbox.tmux().window("work"));

    owner.run("delegate");
    owner.wait_row("both agents", |row| row["children"]["running"] == 2);
    jobs.iter().for_each(Gate::release);

    wait_turn(&sandbox, "Handoff from background agent");
    owner.wait_row("their end", |row| row["children"]["running"] == 0);
    owner.quit();
}
