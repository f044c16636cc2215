//! The first prompt arrives whole and once.

use super::*;

pub const AWKWARD: &str = "/quit it's \"$HOME\" `id` $(id) #{pane_id} @file !x \\ ;\n\tzeppelin 日本\x1b[2J\n\n";

#[test]
fn a_megabyte_from_stdin_arrives_exactly_and_only_the_session_stores_it() {
    let sandbox = sandbox();
    let prompt = format!("{}{AWKWARD}", "x ".repeat((1024 * 1024 - AWKWARD.len()) / 2));
    let answer = sandbox.model().hold("zeppelin");
    let mut process = sandbox.spawn(sandbox.command("pictl").arg("new"));
    process.write(&prompt);
    let output = process.finish().success();

    let row = &sandbox.rows()[0];
    assert_eq!((output.stdout.trim_end(), output.stderr.lines().count()), (row["id"].as_str().unwrap(), 1));
    assert_eq!(row["status"], "running");
    assert_eq!(row["launch"], json!({"base": null, "made_pane": true, "copied": []}));
    answer.wait_reached();
    assert!(prompts_run(&sandbox) == [prompt]);
    let mut grep = sandbox.command("grep");
    grep.args(["-rl", "--exclude-dir=sessions", "zeppelin"]).args([sandbox.path("home"), sandbox.path("tmp")]);
    assert_eq!(sandbox.run(&mut grep).stdout, "");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs strace")]
fn a_question_that_the_prompt_led_to_is_not_said_to_hold_it_up() {
    let sandbox = sandbox();
    sandbox.model().on("work", [Reply::bash("true")]);
    // Each request is sent so late that the run has reached its question between two of them.
    let mut slow = sandbox.command("strace");
    slow.args(["-o", "/dev/null", "--trace=sendto", "--inject=sendto:delay_enter=400ms", "pictl", "new", "work", "--"]);

    let output = sandbox.run(slow.arg("-e").arg(fixture("gate.ts"))).success();

    sandbox.wait_row("the question", |row| state(row) == "waiting/dialog");
    assert!(!output.stderr.contains("will then run the prompt"), "{output:?}");
}

#[test]
fn a_pi_at_its_trust_question_holds_the_prompt_across_a_restart_of_the_daemon() {
    let sandbox = sandbox();
    sandbox.write("home/app/.pi/extensions/x.ts", "export default function () {}");
    let output = sandbox.pictl(["new", "--json", AWKWARD]).success();
    assert!(output.stderr.contains("waiting on a question: Trust project folder?"), "{output:?}");
    assert!(output.stderr.contains("answer it in its pane, after `pictl jump "), "{output:?}");
    assert!(output.stderr.contains("will then run the prompt"), "{output:?}");
    assert!(output.stderr.contains("the prompt went as text; `pictl send --command`"), "{output:?}");
    let row = output.json();

    sandbox.kill_daemon();
    sandbox.wait_row("the question again", |row| row["detail"] == "Trust project folder?");
    assert!(prompts_run(&sandbox).is_empty());
    let pane = pane_of(&sandbox, &row);
    pane.press(&["Enter"]);
    wait_finished(&sandbox, &row);

    pane.run("/reload");
    pane.wait_screen("Reloaded");
    let again = json!({"id": row["id"], "launch": {}, "prompt": "again"});
    assert_eq!(sandbox.connect().call("instances.begin", again)["delivery"], "answered");
    sandbox.pictl(["send", row["id"].as_str().unwrap(), "--wait", "next"]).success();
    assert_eq!(prompts_run(&sandbox), [AWKWARD, "next"]);
    assert_eq!(sandbox.rows()[0]["launch"]["made_pane"], true);
}

#[test]
fn pis_own_option_grants_trust_and_the_prompt_and_a_wait_hold_for_a_later_extension() {
    let sandbox = sandbox();
    let asks = r#"export default (pi) => pi.on("session_start", async (_, ctx) => {
        await ctx.ui.confirm("Ready?", "Say so");
        await new Promise((resolve) => setTimeout(resolve, 2000));
    });"#;
    sandbox.write("home/app/.pi/extensions/asks.ts", asks);
    let row = new(&sandbox, &["work", "--", "--approve"]);
    let id = row["id"].as_str().unwrap();

    let question = sandbox.wait_question(id, "Ready?");
    assert!(prompts_run(&sandbox).is_empty());
    sandbox.answer(id, &question, &["yes"]).success();
    // Pi looks idle while that extension dawdles.
    sandbox.pictl(["wait", id]).success();
    assert_eq!(sandbox.pictl(["read", id]).stdout, "echo: work\n");
    assert_eq!(prompts_run(&sandbox), ["work"]);
}

#[test]
fn the_prompt_lands_in_the_session_that_a_profile_changes_to() {
    let sandbox = sandbox();
    sandbox.pictl(["profile", "create", "work"]).success();
    let first = new(&sandbox, &["first", "--", "--pictl-profile", "work"]);
    let file = wait_finished(&sandbox, &first)["session_file"].clone();
    pane_of(&sandbox, &first).run("/quit");
    sandbox.wait_rows(0);

    let second = new(&sandbox, &["second", "--", "--pictl-profile", "work"]);
    assert_eq!(wait_finished(&sandbox, &second)["session_file"], file);
    assert_eq!(sandbox.model().last_turn().texts("user"), ["first", "second"]);
}

#[test]
fn a_prompt_that_a_slow_extension_holds_is_waited_for_and_runs_once() {
    let sandbox = sandbox();
    let slow = r#"import { existsSync } from "node:fs";
        export default (pi) => pi.on("input", async () => {
            while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 50));
        });"#;
    sandbox.write(sandbox.agent_dir().join("extensions/slow.ts"), slow);
    let mut start = sandbox.start_pictl(["new", "work"]);
    let row = sandbox.wait_row("its launch", |row| !row["launch"].is_null());
    let id = row["id"].as_str().unwrap();
    let progress = || sandbox.connect().call("instances.begin", json!({"id": id, "launch": {}}));
    let given_up = wait_until("the queue to give up", progress, |begun| begun["delivery"] == "unconfirmed");
    assert_eq!(given_up["lacks_model"], false);
    let waited = sandbox.pictl(["wait", id, "--timeout", "1s"]);
    assert_eq!(waited.code, 124, "{waited:?}");

    sandbox.write("home/app/go", "");

    start.finish().success();
    wait_finished(&sandbox, &row);
    assert_eq!(prompts_run(&sandbox), ["work"]);
}
