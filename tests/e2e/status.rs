//! The real Pi shows its true status and details in the list.

use crate::support::*;

#[test]
fn a_run_goes_from_waiting_through_running_to_finished() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("second");
    let pane = sandbox.tmux().window("work");
    let pi = sandbox.pi().in_pane(&pane);

    let row = pi.wait_state("waiting/editor");
    assert_eq!(row["last_run"], Value::Null);
    assert_eq!(row["tmux"]["session"], "work");
    assert_eq!(row["tmux"]["pane"], pane.id);

    pi.submit("first");
    let first = pi.wait_state("finished")["last_run"].take();
    assert_eq!(first["n"], 1);
    assert_eq!(first["outcome"], "completed");

    pi.submit("second");
    assert_eq!(pi.wait_state("running/generating")["last_run"], first);
    answer.release();
    assert_eq!(pi.wait_state("finished")["last_run"]["n"], 2);
}

#[test]
fn a_failed_run_is_an_error_and_an_interrupted_one_is_stopped() {
    let sandbox = Sandbox::new();
    sandbox.model().on("fail", [Reply::final_error()]);
    let answer = sandbox.model().hold("linger");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));

    pi.submit("fail");
    assert_eq!(pi.wait_state("error")["last_run"]["outcome"], "error");

    pi.submit("linger");
    answer.wait_reached();
    pi.pane.press(&["Escape"]);
    assert_eq!(pi.wait_state("stopped/cancelled")["last_run"]["outcome"], "aborted");
}

#[test]
fn a_pi_at_the_trust_question_is_starting() {
    let sandbox = Sandbox::new();
    sandbox.write("home/app/.pi/extensions/local.ts", "export default () => {};");
    let pi = sandbox.pi().launch_in(&sandbox.tmux().window("work"));

    pi.pane.wait_screen("Trust");
    let id = pi.wait_state("unknown/starting")["id"].take();
    pi.pane.press(&["Enter"]);
    assert_eq!(pi.wait_state("waiting/editor")["id"], id);
    pi.run("hello");
    pi.wait_state("finished");
}

#[test]
fn a_pi_without_the_extension_is_unknown_but_located() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().without_extension().in_pane(&sandbox.tmux().window("work"));

    assert_eq!(pi.wait_state("unknown/no_extension")["tmux"]["pane"], pi.pane.id);
    assert!(sandbox.records().is_empty());
}

#[test]
fn parallel_tools_are_named_while_they_run() {
    let sandbox = Sandbox::new();
    let until_file = |name| ("bash", json!({"command": format!("until [ -e {name} ]; do sleep 0.05; done")}));
    sandbox.model().on("work", [Reply::tools([until_file("a"), until_file("b")])]);
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));

    pi.submit("work");
    pi.wait_record("two tools", |record| record["tools"] == json!(["bash", "bash"]));
    sandbox.write("home/app/b", "");
    pi.wait_record("one tool", |record| record["tools"] == json!(["bash"]));
    pi.wait_state("running/tool");
    sandbox.write("home/app/a", "");
    pi.wait_state("finished");
    assert_eq!(pi.record()["tools"], json!([]));
}

#[test]
fn compacting_by_hand_returns_to_the_result_before() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.run("one");
    // The label has a cost of its own, and the rule below would hold its call too.
    pi.wait_label();
    let before = pi.run("two");
    let summary = Gate::default();
    let held = Reply::text("summary").held(&summary);
    sandbox.model().rule(move |_| Some(held.clone()));

    pi.submit("/compact");
    pi.wait_state("running/compacting");
    summary.release();
    pi.wait_state("finished");

    let after = pi.record();
    assert_eq!(after["last_run"], before["last_run"]);
    assert_eq!(after["context"], json!({"tokens": null, "window": 100_000, "percent": null}));
    assert!(after["cost"].as_f64().unwrap() > before["cost"].as_f64().unwrap());
}

#[test]
fn the_record_describes_the_session_and_holds_no_conversation() {
    let sandbox = Sandbox::new();
    let git = |args: &[&str]| sandbox.run(sandbox.command("git").args(args)).success();
    git(&["init", "--initial-branch=trunk"]);
    let answer = Gate::default();
    sandbox.model().on("SECRET", [Reply::bash("echo SECRET"), Reply::text("SECRET").usage(4000, 1000).held(&answer)]);
    let folder = sandbox.folder("app/src");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window_in("work", &folder));

    pi.submit("a SECRET prompt");
    pi.wait_label();
    pi.submit("/name fix upload");
    pi.wait_record("the name", |record| record["name"] == "fix upload");
    answer.release();
    let record = pi.wait_record("the end of the run", |record| record["last_run"].is_object());
    assert!(!record.to_string().contains("SECRET"), "{record:#}");
    assert_eq!(record["context"], json!({"tokens": 5000, "window": 100_000, "percent": 5}));
    assert_eq!(record["extension_version"], env!("CARGO_PKG_VERSION"));
    let session = std::fs::read_to_string(record["session_file"].as_str().unwrap()).unwrap();
    assert!(session.contains(record["session_id"].as_str().unwrap()));
    // Before 1.8, Pi gives an extension no way to record the cost of a side call.
    let version = sandbox.run(sandbox.command("pi").arg("--version")).success().stdout;
    let counts_the_label = !["1.5.", "1.6.", "1.7."].iter().any(|old| version.starts_with(old));
    let cost = if counts_the_label { 0.084 } else { 0.072 };
    assert!((record["cost"].as_f64().unwrap() - cost).abs() < 1e-9, "{record:#}");

    let row = pi.wait_state("finished");
    let expected = json!({
        "name": "fix upload", "project": "app", "branch": "trunk", "model": "mock/m1", "mode": "tui", "cwd": folder,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&row[field], value, "{field}");
    }

    git(&["checkout", "-b", "spike"]);
    pi.wait_row("the new branch", |row| row["branch"] == "spike");
    pi.submit("/model mock/m2");
    pi.wait_row("the new model", |row| row["model"] == "mock/m2");
}

#[test]
fn an_interactive_pi_outside_tmux_is_listed_without_a_place() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.terminal());

    let row = pi.wait_state("waiting/editor");
    assert_eq!(row["mode"], "tui");
    assert_eq!(row["tmux"], Value::Null);
}

#[test]
fn print_and_json_runs_are_listed_while_they_last() {
    let sandbox = Sandbox::new();
    for (mode, args) in [("print", &["-p"][..]), ("json", &["--mode", "json"])] {
        let answer = sandbox.model().hold(mode);
        let mut pi = sandbox.pi().args(args).args([mode]).spawn();
        assert_eq!(sandbox.wait_state(pi.pid(), "running/generating")["mode"], mode);

        answer.release();
        assert!(pi.finish().success().stdout.contains("released"));
        sandbox.wait_rows(0);
    }
}

#[test]
fn an_rpc_pi_reports_runs_and_dialogs() {
    let sandbox = Sandbox::new();
    sandbox.model().on("ask", [Reply::tool("confirm", json!({}))]);
    let mut pi = sandbox.pi().with_probe().rpc();
    assert_eq!(sandbox.wait_state(pi.pid(), "waiting/editor")["mode"], "rpc");

    pi.call(json!({"type": "prompt", "message": "ask"}));
    sandbox.wait_state(pi.pid(), "waiting/dialog");
    let dialog = pi.wait_message("the dialog", |message| message["method"] == "confirm");
    pi.send(&json!({"type": "extension_ui_response", "id": dialog["id"], "confirmed": true}));
    sandbox.wait_state(pi.pid(), "finished");
}
