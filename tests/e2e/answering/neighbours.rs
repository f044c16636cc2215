//! The real permission and ask-user extensions.

use super::*;

#[test]
fn the_permission_systems_own_dialog_takes_keys_and_none_reaches_the_next() {
    let sandbox = Sandbox::new();
    sandbox.model().on("work", [Reply::bash("echo first"), Reply::bash("echo second"), Reply::text("done")]);
    let pi = sandbox.pi().with_permission_system().in_pane(&sandbox.tmux().window("work"));
    let id = &pi.id();
    pi.submit("work");

    let first = sandbox.wait_question(id, "echo first");
    assert_eq!(first["kind"], "custom");
    assert_eq!(first["commands"], json!(["bash: echo first"]));
    assert!(pi.row()["detail"].as_str().unwrap().starts_with("bash: echo first · "), "{}", pi.row());
    assert_eq!(sandbox.answer(id, &first, &["yes"]).code, 2);
    assert_eq!(sandbox.answer(id, &first, &["--keys", "no-such-key"]).code, 1);
    assert!(sandbox.answer(id, &first, &["--keys", "down"]).success().stdout.contains("▶ (s)"));
    assert_eq!(sandbox.answer(id, &first, &["--keys", "enter"]).code, 3, "it has moved since it was read");
    let stale = json!({"target": id, "question": first["id"], "keys": ["enter"], "sender": "another"});
    assert_eq!(sandbox.connect().try_call("instances.press", stale).unwrap_err()["data"]["kind"], "not_found");
    let first = sandbox.wait_question(id, "▶ (s)");
    // The first two approve. The rest would approve the next command too.
    assert_eq!(sandbox.answer(id, &first, &["--keys", "y", "y", "y", "y", "enter"]).success().stdout, "answered\n");
    wait_tool_result(&sandbox, "first");

    let second = sandbox.wait_question(id, "echo second");
    assert_eq!(sandbox.answer(id, &first, &["--keys", "y", "y"]).code, 3);
    sandbox.answer(id, &second, &["--cancel"]).success();
    pi.wait_state("finished");
    let result = sandbox.model().last_turn().texts("tool").pop().unwrap();
    assert!(result.to_lowercase().contains("denied"), "{result}");
}

#[test]
fn both_are_answered_by_their_options_in_an_rpc_pi() {
    let sandbox = Sandbox::new();
    sandbox.model().on("work", [Reply::bash("echo ran"), ask_user(), Reply::text("done")]);
    let mut pi = sandbox.pi().with_permission_system().with_package("@juicesharp/rpiv-ask-user-question").rpc();
    let pid = &pi.pid().to_string();
    pi.call(json!({"type": "prompt", "message": "work"}));

    sandbox.answer(pid, &sandbox.wait_question(pid, "echo ran"), &["yes"]).success();
    sandbox.answer(pid, &sandbox.wait_question(pid, "Which database?"), &["2"]).success();
    wait_tool_result(&sandbox, "SQLite");
}

#[test]
fn the_ask_user_overlay_is_shown_as_it_draws_itself_and_still_counts_when_it_is_put_aside() {
    let sandbox = Sandbox::new();
    sandbox.model().on("work", [ask_user(), Reply::text("done")]);
    let pi = sandbox.pi().with_package("@juicesharp/rpiv-ask-user-question").in_pane(&sandbox.tmux().window("work"));
    let id = &pi.id();
    pi.submit("work");

    let question = sandbox.wait_question(id, "Which database?");
    assert_eq!(question["commands"], json!([]));
    assert!(question["screen"].as_str().unwrap().contains("A file on disk"), "{question}");
    assert!(pi.row()["detail"].as_str().unwrap().contains("Which database?"), "{}", pi.row());

    pi.pane.press(&["C-]"]);
    pi.pane.wait_screen("hidden");
    pi.round_trip();
    assert_eq!(pi.row()["question"], question["id"]);
    pi.pane.press(&["C-]"]);
    pi.pane.wait_screen("A file on disk");

    sandbox.answer(id, &sandbox.wait_question(id, "Which database?"), &["--keys", "down", "enter"]).success();
    wait_tool_result(&sandbox, "SQLite");
}

/// pi-ask-user is in no registry that the tests reach, so this draws the same lines.
const NUMBERED_FORM: &str = r#"export default (pi) => pi.registerTool({
    name: "ask_user_question", label: "Ask", description: "Asks", parameters: { type: "object" },
    execute: (_id, { questions }, _signal, _update, { ui }) => ui.custom(() => ({
        render: () => ["Ask User", "Question 1 of 1", `1. ${questions[0].question}`, "Select one.", "› 1. Postgres"],
        handleInput() {},
        invalidate() {},
    })),
});"#;

#[test]
fn a_row_has_the_models_question_and_not_the_heading_of_its_form() {
    let sandbox = Sandbox::new();
    sandbox.model().on("work", [ask_user()]);
    sandbox.write(sandbox.agent_dir().join("extensions/form.ts"), NUMBERED_FORM);
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.submit("work");

    pi.wait_row("the question", |row| row["detail"] == "Which database?");

    let questions =
        ["Which database?", "Which cache?"].map(|text| json!({"question": text, "header": "", "options": []}));
    sandbox.model().on("twice", [Reply::tool("ask_user_question", json!({"questions": questions}))]);
    let other = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    other.submit("twice");
    other.wait_row("both", |row| row["detail"] == "2 questions. First: Which database?");
}

fn ask_user() -> Reply {
    let options =
        json!([{"label": "Postgres", "description": "A server"}, {"label": "SQLite", "description": "A file on disk"}]);
    Reply::tool(
        "ask_user_question",
        json!({"questions": [{"question": "Which database?", "header": "Storage", "options": options}]}),
    )
}
