//! The status in every scenario. All is done with keys in the agent's own pane, as a person would.

use std::fs;

use super::*;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn claude_code_has_a_true_status_in_every_scenario() {
    offline(|| every_scenario(Kind::Claude));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_has_a_true_status_in_every_scenario() {
    offline(|| every_scenario(Kind::OpenCode));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_has_a_true_status_in_every_scenario() {
    offline(|| every_scenario(Kind::OpenCode2));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn codex_has_a_true_status_in_every_scenario() {
    offline(|| every_scenario(Kind::Codex));
}

fn every_scenario(kind: Kind) {
    let sandbox = with_repository();
    sandbox.set_up_agent(kind);
    let flags = match kind {
        Kind::OpenCode2 => ["--log-level", "warn", "--print-logs"],
        Kind::Codex => ["--model", "m2", "--dangerously-bypass-hook-trust"],
        _ => kind.choose(["--disallowedTools", "WebFetch", "--debug"], ["--model", "mock/m2", "--cors"]),
    };
    let agent = sandbox.start_agent(kind, &sandbox.tmux().window("work"), &flags);
    let row = agent.wait_ready();
    assert_eq!((&row["agent"], &row["tmux"]["pane"]), (&json!(kind.name()), &json!(agent.pane.id)));

    a_prompt(&sandbox, &agent);
    a_permission_approved(&sandbox, &agent);
    a_permission_denied(&sandbox, &agent);
    a_question_answered_and_one_dismissed(&sandbox, &agent);
    escape_while_generating_and_in_a_tool(&sandbox, &agent);
    a_retry_and_an_error(&sandbox, &agent);
    a_subagent_and_its_dialog(&sandbox, &agent);
    a_compaction(&sandbox, &agent);
    if kind != Kind::Claude {
        a_users_command(&sandbox, &agent);
    }
    a_branch_switched_elsewhere(&sandbox, &agent);
    a_menu(&agent);
    a_suspension(&agent);
    let session = a_new_session(&sandbox, &agent);
    assert_eq!(agent.wait_state("finished")["id"], row["id"]);
    a_resume(&agent, &session);
    let restored = a_kill_and_a_restore(&sandbox, &agent, &session, flags[2]);
    a_quit(&sandbox, &restored);
}

fn a_prompt(sandbox: &Sandbox, agent: &Agent) {
    let answer = sandbox.model().hold("plain-task");
    agent.submit("plain-task");
    answer.wait_reached();
    agent.wait_state("running/generating");
    answer.release();
    let row = agent.wait_detail("finished", "released");
    assert_eq!((&row["last_run"]["n"], &row["last_run"]["outcome"]), (&json!(1), &json!("completed")));
    agent.wait_row("an unread mark", |row| row["attention"] == "result");
    agent.wait_row("its use of the model", |row| {
        let has_cost = if agent.kind == Kind::Codex { row["cost"].is_null() } else { row["cost"].as_f64() > Some(0.0) };
        row["model"].is_string() && row["context"]["tokens"].as_u64() >= Some(1000) && has_cost
    });
}

fn a_permission_approved(sandbox: &Sandbox, agent: &Agent) {
    let replies = [agent.kind.shell("touch approved && hold approved"), Reply::text("made it")];
    sandbox.model().on("approve-task", replies);
    agent.submit("approve-task");
    let row = agent.wait_detail("waiting/dialog", "touch approved");
    assert_eq!(row["attention"], "dialog");
    assert_beats_with_no_text(sandbox, &row, "touch approved");

    agent.press_until_changed("Enter");
    assert_eq!(agent.wait_detail("running/tool", "hold approved")["tools"], json!([agent.kind.shell_tool()]));
    sandbox.end_hold("approved");
    agent.wait_detail("finished", "made it");
}

fn assert_beats_with_no_text(sandbox: &Sandbox, row: &Value, text: &str) {
    let record =
        sandbox.wait_record("the dialog", |record| record["pid"] == row["pid"] && record["reason"] == "dialog");
    assert!(!record.to_string().contains(text), "{record}");
    let heartbeat = || fs::metadata(sandbox.record_path(&record)).unwrap().modified().unwrap();
    let first = heartbeat();
    wait_until("a heartbeat", heartbeat, |later| *later > first);
}

/// A list would have it count again, so only its record is looked at.
fn a_branch_switched_elsewhere(sandbox: &Sandbox, agent: &Agent) {
    for (script, branch) in [("git switch -qc spike", "spike"), ("git switch -q main", "main")] {
        sandbox.run(sandbox.command("sh").args(["-ec", script])).success();
        sandbox.wait_record("the branch", |record| record["pid"] == agent.pid && record["branch"] == branch);
    }
}

fn a_permission_denied(sandbox: &Sandbox, agent: &Agent) {
    sandbox.model().on("deny-task", [agent.kind.shell("touch denied")]);
    agent.submit("deny-task");
    agent.wait_detail("waiting/dialog", "touch denied");
    agent.press_until_changed("Escape");
    assert_eq!(agent.wait_state("stopped/cancelled")["last_run"]["n"], 3);
    assert!(!sandbox.path("home/app/denied").exists());
}

fn a_question_answered_and_one_dismissed(sandbox: &Sandbox, agent: &Agent) {
    sandbox.model().on("ask-task", [agent.kind.question(), Reply::text("red it is")]);
    agent.submit("ask-task");
    agent.wait_detail("waiting/dialog", "Which colour?");
    agent.press_until_changed("Enter");
    agent.wait_detail("finished", "red it is");

    sandbox.model().on("dismiss-task", [agent.kind.question()]);
    agent.submit("dismiss-task");
    agent.wait_detail("waiting/dialog", "Which colour?");
    agent.press_until_changed("Escape");
    agent.wait_state("stopped/cancelled");
}

fn escape_while_generating_and_in_a_tool(sandbox: &Sandbox, agent: &Agent) {
    // The first step ends, so that Claude Code does not put the prompt back in its editor.
    sandbox.end_hold("first");
    let never = Gate::default();
    sandbox.model().on("slow-task", [agent.kind.shell("hold first"), Reply::text("too late").held(&never)]);
    agent.submit("slow-task");
    never.wait_reached();
    agent.wait_state("running/generating");
    agent.press_until_changed("Escape");
    agent.wait_state("stopped/cancelled");

    sandbox.model().on("long-task", [agent.kind.shell("hold never")]);
    agent.submit("long-task");
    agent.wait_detail("running/tool", "hold never");
    agent.press_until_changed("Escape");
    let row = agent.wait_state("stopped/cancelled");
    assert_eq!((&row["last_run"]["n"], &row["tools"]), (&json!(7), &json!([])));
}

fn a_retry_and_an_error(sandbox: &Sandbox, agent: &Agent) {
    let second_try = Gate::default();
    sandbox.model().on("retry-task", [Reply::retryable_error(), Reply::text("at last").held(&second_try)]);
    agent.submit("retry-task");
    second_try.wait_reached();
    assert_eq!(agent.wait_state("running/generating")["last_run"]["n"], 7);
    second_try.release();
    agent.wait_detail("finished", "at last");

    sandbox.model().on("error-task", std::iter::repeat_n(Reply::final_error(), 5));
    agent.submit("error-task");
    assert_eq!(agent.wait_detail("error", "the model refuses")["last_run"]["n"], 9);
}

fn a_subagent_and_its_dialog(sandbox: &Sandbox, agent: &Agent) {
    let kind = agent.kind;
    sandbox.model().on("inner-part", [kind.shell("touch inner && hold inner"), Reply::text("part done")]);
    sandbox.model().on("delegate-task", [kind.subagent("inner-part")]);
    agent.submit("delegate-task");
    assert_eq!(agent.wait_detail("waiting/dialog", "touch inner")["children"]["running"], 1);
    assert_eq!(sandbox.wait_question(&agent.target(), "Allow")["kind"], kind.pick("in_pane", "confirm", "in_pane"));

    agent.press_until_changed("Enter");
    assert_eq!(agent.wait_detail("running/tool", "hold inner")["last_run"]["n"], 9);
    sandbox.end_hold("inner");
    assert_eq!(agent.wait_state("finished")["children"]["running"], 0);
}

fn a_compaction(sandbox: &Sandbox, agent: &Agent) {
    let summary = Gate::default();
    let mut reply = Some(Reply::text("<summary>So far, so good.</summary>").held(&summary));
    sandbox.model().rule(move |request| reply.take_if(|_| request.prompt().contains("summary")));
    let before = agent.wait_state("finished");
    agent.submit("/compact");
    summary.wait_reached();
    agent.wait_state("running/compacting");
    summary.release();
    assert_eq!(agent.wait_state("finished")["last_run"], before["last_run"]);
}

fn a_users_command(sandbox: &Sandbox, agent: &Agent) {
    let before = agent.wait_state("finished");
    agent.pane.type_text("!");
    agent.pane.wait_screen("Shell");
    // OpenCode runs this in a login shell, which sets PATH anew.
    agent.pane.type_text(&format!("{} mine", sandbox.path("bin/hold").display()));
    agent.pane.wait_screen("hold mine");
    agent.pane.press(&["Enter"]);
    agent.wait_detail("running/tool", "hold mine");
    sandbox.end_hold("mine");
    assert_eq!(agent.wait_state("finished")["last_run"], before["last_run"]);
}

/// Whoever has opened a menu is there already, so it needs nobody.
fn a_menu(agent: &Agent) {
    let title = agent.kind.pick("Select model", "Select model", "Select Model");
    agent.submit(agent.kind.pick("/model", "/models", "/model"));
    agent.pane.wait_screen(title);
    agent.wait_state("finished");
    agent.pane.press(&["Escape"]);
    agent.pane.wait_screen_that("the menu to close", |screen| !screen.contains(title));
}

fn a_suspension(agent: &Agent) {
    agent.pane.press(&["C-z"]);
    agent.wait_state("stopped/suspended");
    assert_fails(&agent.pictl("send", &["hello"]), 1, &format!("that {} is suspended", agent.kind.title()));
    agent.pane.run("fg");
    agent.wait_state("finished");
}

/// Returns the new session's id, once it has had a run.
fn a_new_session(sandbox: &Sandbox, agent: &Agent) -> Value {
    let old = agent.wait_state("finished")["session_id"].clone();
    agent.submit(agent.kind.choose("/clear", "/new"));
    agent.wait_row("a new session", |row| state(row) == "waiting/editor" && row["session_id"] != old);
    agent.submit("remember-the-zeppelin");
    let session = agent.wait_detail("finished", "zeppelin")["session_id"].clone();
    let sessions = || sandbox.restore_entries().iter().map(|entry| entry["session_id"].clone()).collect::<Vec<_>>();
    wait_until("only the new session's entry", sessions, |ids| *ids == [session.clone()]);
    session
}

fn a_resume(agent: &Agent, session: &Value) {
    agent.submit(agent.kind.choose("/clear", "/new"));
    agent.wait_row("another session", |row| state(row) == "waiting/editor" && row["session_id"] != *session);
    match agent.kind {
        Kind::Claude | Kind::Codex => agent.submit(&format!("/resume {}", session.as_str().unwrap())),
        _ => {
            // The latest session is the first in the list.
            agent.submit("/sessions");
            agent.pane.wait_screen(if agent.kind == Kind::OpenCode2 { "Today" } else { "zeppelin" });
            agent.pane.press(&["Enter"]);
        }
    }
    agent.wait_row("that session again", |row| state(row) == "waiting/editor" && row["session_id"] == *session);
}

fn a_kill_and_a_restore(sandbox: &Sandbox, agent: &Agent, session: &Value, dropped_flag: &str) -> Agent {
    let kind = agent.kind;
    let never = sandbox.model().hold("last-task");
    agent.submit("last-task");
    never.wait_reached();
    let is_its = |entry: &Value| entry["session_id"] == *session && entry["unfinished"]["running"] == true;
    let has_entry = |entries: &Vec<Value>| matches!(&entries[..], [entry] if is_its(entry));
    wait_until("that session's entry", || sandbox.restore_entries(), has_entry);
    signal(agent.pid, Signal::KILL);
    sandbox.wait_rows(0);
    wait_until("the count", || sandbox.problems(), |problems| json!(problems).to_string().contains("1 cut off"));
    let turns = sandbox.model().turns().len();

    let printed = sandbox.pictl(["restore"]).success().stdout;
    assert!(printed.contains(kind.title()) && printed.contains(&format!("without {dropped_flag}")), "{printed}");
    let row = sandbox.wait_row("the same session", |row| row["session_id"] == *session);
    let restored = sandbox.agent_of(kind, &row);
    if kind == Kind::OpenCode2 {
        // Its server has gone on with the run.
        restored.wait_state("running/generating");
        never.release();
        restored.wait_detail("finished", "released");
    } else {
        restored.wait_detail("error", "its run was cut off");
    }
    restored.wait_editor();
    let arguments = fs::read_to_string(format!("/proc/{}/cmdline", restored.pid)).unwrap();
    let resume = format!("{}{}", kind.pick("--resume=", "--session=", "resume "), session.as_str().unwrap());
    let launcher = format!("{} launch  --model m2", sandbox.path("home/.codex/pictl/codex.cjs").display());
    let kept = match kind {
        Kind::OpenCode2 => "--log-level warn",
        Kind::Codex => &launcher,
        _ => kind.choose(
            "--disallowedTools WebFetch --permission-mode default --model claude-opus-5-6",
            "--agent build --model mock/m2",
        ),
    };
    assert_eq!(arguments.split_once('\0').unwrap().1.replace('\0', " "), format!("{kept} {resume} "));
    assert_eq!(sandbox.model().turns().len(), turns, "a restore starts no work");

    restored.submit("go-on");
    restored.wait_detail("finished", "go-on");
    let turn = sandbox.model().wait_request("the next turn", |request| request.prompt().contains("go-on"));
    assert!(turn.body.to_string().contains("remember-the-zeppelin"));
    restored
}

fn a_quit(sandbox: &Sandbox, agent: &Agent) {
    let id = agent.wait_state("finished")["id"].clone();
    wait_until("its own entry", || sandbox.restore_entries(), |entries| entries[0]["instance"] == id);
    agent.submit("/exit");
    wait_gone(agent.pid);
    sandbox.wait_rows(0);
    assert_eq!(sandbox.restore_entries(), [] as [Value; 0]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn a_claude_code_session_that_moves_to_the_background_is_a_child_and_its_pane_no_longer_speaks_for_it() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(Kind::Claude);
        let agent = sandbox.launch_agent(Kind::Claude, &sandbox.tmux().window("work"), &[]);
        agent.wait_ready();
        agent.submit("first-task");
        agent.wait_state("finished");

        agent.pane.press(&["Left"]);

        let row = agent.wait_detail("unknown", "moved to the background");
        assert_fails(&agent.pictl("send", &["hello"]), 1, "send does not work on that Claude Code");
        let is_child = |other: &Value| other["parent"] == row["id"] && state(other) == "waiting/editor";
        let rows = wait_until("its child", || sandbox.rows_with_children(), |rows| rows.iter().any(is_child));
        assert_eq!(rows.len(), 2, "{rows:#?}");
        wait_until("no entry of the old session", || sandbox.restore_entries(), Vec::is_empty);
    });
}
