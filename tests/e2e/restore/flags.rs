//! Which flags a Pi is given again, and that a restore starts no work.

use std::fs;

use super::{entry_files, row_of, shut_down, start_and_prompt, use_shell, write_entry};
use crate::support::*;

/// Its flag starts a workflow, as `--subagents-workflow-file` does. It also starts a turn whenever it may.
const WORKFLOW: &str = r#"import { appendFileSync, existsSync } from "node:fs";
    export default (pi) => {
      for (const name of ["workflow", "max-tokens", "gh-token"]) pi.registerFlag(name, { type: "string" });
      pi.on("session_start", () => {
        if (pi.getFlag("workflow")) appendFileSync("ran", "x");
        if (existsSync("eager")) setTimeout(() => pi.sendUserMessage("nobody asked for this"));
      });
    };"#;

fn with_workflow() -> Sandbox {
    let sandbox = Sandbox::new();
    use_shell(&sandbox, "bash", "");
    sandbox.write(sandbox.agent_dir().join("extensions/workflow.ts"), WORKFLOW);
    sandbox
}

fn runs(sandbox: &Sandbox) -> usize {
    fs::read(sandbox.path("home/app/ran")).unwrap().len()
}

#[test]
fn with_nobody_to_ask_a_flag_is_left_out_named_and_kept_and_pi_takes_no_turn_until_a_person_prompts_it() {
    let sandbox = with_workflow();
    sandbox.pictl(["profile", "create", "work"]).success();
    sandbox.write(sandbox.pictl_home().join("config.toml"), "[restore]\nkeep_flags = ['--max-tokens']\n");
    let tmux = sandbox.tmux();
    let flags = ["--workflow=deploy.js", "--max-tokens", "9", "--gh-token", "hunter2", "--pictl-profile", "work"];
    let (pi, entry) = start_and_prompt(&sandbox, &tmux.window("work"), &flags);
    assert!(!entry.to_string().contains("hunter2"), "{entry}");
    shut_down(&sandbox, &tmux, &[&pi]);
    sandbox.write("home/app/eager", "");

    for arguments in [&["restore", "--dry-run"][..], &["restore"]] {
        let Output { code, stdout: said, .. } = sandbox.pictl(arguments);
        assert_eq!(
            (code, said.contains("held in work:0.0")),
            if arguments.len() == 1 { (1, true) } else { (0, false) }
        );
        for words in ["with --max-tokens 9\n", "without --workflow=deploy.js: ", "without --gh-token: "] {
            assert!(said.contains(words), "{said}");
        }
    }
    let row = row_of(&sandbox, &entry);
    let pane = tmux.pane(row["tmux"]["pane"].as_str().unwrap());
    pane.wait_screen("It takes no turn until you type a prompt in its pane.");
    sandbox.wait_row("the other extension's run to be stopped", |row| row["last_run"]["outcome"] == "aborted");
    sandbox.pictl(["tell", "work", "some mail"]).success();
    pane.wait_frame(&["some mail", "it lacks --gh-token; it lacks --workflow."], &[]);
    assert_eq!(sandbox.restore_entries()[0]["flags"], entry["flags"]);
    assert_eq!((runs(&sandbox), sandbox.model().turns().len()), (1, 1));

    let refused = sandbox.pictl(["send", row["id"].as_str().unwrap(), "from a script"]);
    assert!(refused.code == 1 && refused.stderr.contains("it lacks --workflow"), "{refused:?}");
    pane.run("go on");
    pane.wait_screen("echo: go on");
    let is_taken_over = |all: &Vec<Value>| all[0]["instance"] == row["id"];
    let new = wait_until("its own entry", || sandbox.restore_entries(), is_taken_over);
    assert_eq!(new[0]["flags"], json!(["--max-tokens", "9", "--workflow=deploy.js"]));
    pane.wait_screen_that("the notice to go", |screen| !screen.contains("takes no turn"));
    assert_eq!(sandbox.model().turns().len(), 2);
    sandbox.pictl(["tell", "work", "later mail"]).success();
    sandbox.model().wait_request("the mail", |request| request.prompt().contains("later mail"));
}

#[test]
fn a_flag_is_asked_about_once_for_its_value() {
    let sandbox = with_workflow();
    let tmux = sandbox.tmux();
    let (pi, entry) = start_and_prompt(&sandbox, &tmux.window("work"), &["--workflow", "a.js", "--max-tokens=9"]);
    shut_down(&sandbox, &tmux, &[&pi]);
    let terminal = sandbox.terminal();

    terminal.run("pictl restore; echo exit $?");
    for (flag, answer) in [("--workflow a.js", "y"), ("--max-tokens=9", "n")] {
        terminal.wait_screen(flag);
        terminal.run(answer);
    }
    assert!(terminal.wait_screen("exit 0").contains("without --max-tokens=9: you said no"));
    wait_until("the workflow to run", || runs(&sandbox), |count| *count == 2);
    let row = row_of(&sandbox, &entry);
    tmux.pane(row["tmux"]["pane"].as_str().unwrap()).wait_screen("Restored without --max-tokens.");

    shut_down(&sandbox, &tmux, &[]);
    wait_gone(row["pid"].as_u64().unwrap() as u32);
    terminal.run("clear; pictl restore; echo again $?");
    terminal.wait_screen("again 0");
    wait_until("the workflow to run", || runs(&sandbox), |count| *count == 3);
}

#[test]
fn stored_answers_and_settings_decide_and_a_file_that_cannot_be_read_starts_nothing() {
    let sandbox = Sandbox::bare();
    let flags = ["--workflow=yes.js", "--workflow", "no.js", "--workflow=new.js", "--auto", "--tools", "read"];
    write_entry(&sandbox, 0, json!({"flags": flags}));
    let answers = sandbox.pictl_home().join("state/restore-flags.json");
    fs::copy(fixture("v1/restore-flags.json"), &answers).unwrap();
    sandbox.write(sandbox.pictl_home().join("config.toml"), "[restore]\ndrop_flags = ['--auto']\n");

    let plan = sandbox.pictl(["restore", "--dry-run", "--json"]).json();
    let decisions: Vec<_> = plan[0]["flag_plan"].as_array().unwrap().iter().map(|flag| &flag["decision"]).collect();
    assert_eq!(decisions, ["keep", "dropped_by_answer", "undecided", "dropped_by_setting", "keep"]);

    fs::write(&answers, "{").unwrap();
    let refused = sandbox.pictl(["restore"]);
    assert_eq!(refused.code, 1);
    assert!(refused.stderr.contains("restore-flags.json is damaged"), "{refused:?}");
    assert_eq!(entry_files(&sandbox).len(), 1);
}

#[test]
fn mail_that_was_waiting_starts_no_turn_and_later_mail_does() {
    let sandbox = with_workflow();
    sandbox.pictl(["profile", "create", "work"]).success();
    let tmux = sandbox.tmux();
    let (pi, entry) = start_and_prompt(&sandbox, &tmux.window("work"), &["--pictl-profile", "work"]);
    shut_down(&sandbox, &tmux, &[&pi]);
    sandbox.pictl(["tell", "work", "waiting mail"]).success();

    sandbox.pictl(["restore"]).success();

    tmux.pane(row_of(&sandbox, &entry)["tmux"]["pane"].as_str().unwrap()).wait_screen("waiting mail");
    sandbox.pictl(["tell", "work", "later mail"]).success();
    sandbox.model().wait_request("the mail", |request| request.prompt().contains("later mail"));
    assert_eq!(sandbox.model().turns().len(), 2);
}

#[test]
fn a_pi_comes_back_through_its_launcher_with_its_last_model_thinking_level_and_marks() {
    let sandbox = Sandbox::new();
    use_shell(&sandbox, "bash", "");
    sandbox.model();
    let models = sandbox.agent_dir().join("models.json");
    let reasoning = fs::read_to_string(&models).unwrap().replace(r#""id":"#, r#""reasoning":true,"id":"#);
    fs::write(models, reasoning).unwrap();
    let tmux = sandbox.tmux();
    let (pi, entry) = start_and_prompt(&sandbox, &tmux.window("work"), &["--model", "mock/m2:low"]);
    pi.pane.press(&["BTab"]);
    pi.pane.wait_screen("• medium");
    pi.wait_row("an unread result", |row| row["unread"] == true);
    sandbox.pictl(["mute", &pi.id()]).success();
    shut_down(&sandbox, &tmux, &[&pi]);
    // It runs Pi as its child, as a sandbox or a version manager may.
    let real = sandbox::tools().join("pi");
    sandbox.script("bin/pi", &format!("touch \"$HOME/launched\"; {} \"$@\"; exit", process::quote(real)));

    assert_eq!(sandbox.pictl(["restore", "--json"]).json()[0]["outcome"], "restored");

    assert!(sandbox.path("home/launched").exists());
    let row = sandbox.wait_row("its marks", |row| row["unread"] == true && row["muted"] == true);
    assert_eq!((&row["session_file"], &row["model"]), (&entry["session_file"], &json!("mock/m2")));
    wait_until("its mark in words", || sandbox.pictl(["ls"]).stdout, |list| list.contains("its last result is unread"));
    tmux.pane(row_of(&sandbox, &entry)["tmux"]["pane"].as_str().unwrap()).wait_screen("• medium");
}
