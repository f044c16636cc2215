//! What is a dialog, and the other moments for which Pi has no event.

use super::*;

const SIDEBAR: &str = r#"export default (pi) => pi.on("session_start", (_event, ctx) => {
    void ctx.ui.custom(() => ({ render: () => ["SIDEBAR"], invalidate() {} }),
        { overlay: true, overlayOptions: { anchor: "top-right", width: 20, nonCapturing: true } });
});"#;

#[test]
fn a_sidebar_is_no_dialog_and_hides_none_whichever_is_loaded_first() {
    for is_loaded_first in [true, false] {
        let sandbox = Sandbox::new();
        let command = sandbox.pi().with_probe();
        let command = if is_loaded_first {
            command.args(["-e"]).args([sandbox.write("sidebar.ts", SIDEBAR)])
        } else {
            sandbox.write(sandbox.agent_dir().join("extensions/z-sidebar.ts"), SIDEBAR);
            command
        };
        let pi = command.in_pane(&sandbox.tmux().window("work"));
        pi.pane.wait_screen("SIDEBAR");
        assert_eq!(sandbox.pictl(["send", &pi.id(), "ping", "--wait"]).success().stdout, "echo: ping\n");
        pi.wait_state("finished");

        pi.submit("/ask confirm");
        sandbox.answer(&pi.id(), &sandbox.wait_question(&pi.id(), "Deploy"), &["yes"]).success();
        pi.wait_state("finished");
    }
}

#[test]
fn a_dialog_that_opens_before_our_session_start_is_answered_too() {
    let sandbox = Sandbox::new();
    let early = r#"export default (pi) => pi.on("session_start", async (_event, ctx) => {
        ctx.ui.notify(`early: ${await ctx.ui.confirm("Connect", "to the server?")}`);
    });"#;
    let pi =
        sandbox.pi().args(["-e"]).args([sandbox.write("early.ts", early)]).launch_in(&sandbox.tmux().window("work"));
    pi.wait_state("waiting/dialog");
    sandbox.answer(&pi.id(), &sandbox.wait_question(&pi.id(), "to the server?"), &["yes"]).success();
    pi.pane.wait_screen("early: true");
    pi.wait_state("waiting/editor");
}

#[test]
fn where_the_interface_is_not_as_expected_the_dialog_is_shown_and_left_to_its_pane() {
    let sandbox = Sandbox::new();
    // This stands for a Pi whose `ctx.ui` cannot be wrapped, and which gives no screen.
    let frozen = r#"export default (pi) => pi.on("session_start", (_event, ctx) => {
        ctx.ui.setWidget = () => {};
        Object.freeze(ctx.ui);
    });"#;
    let pi = sandbox.pi().args(["-e"]).args([sandbox.write("frozen.ts", frozen)]).with_probe();
    let pi = pi.in_pane(&sandbox.tmux().window("work"));
    pi.submit("/ask confirm");
    let question = sandbox.wait_question(&pi.id(), "Deploy");
    assert_eq!(question["kind"], "in_pane");
    assert!(sandbox.answer(&pi.id(), &question, &["yes"]).stderr.contains("answer in its pane"));
    pi.pane.press(&["Enter"]);
    pi.wait_state("waiting/editor");
}

#[test]
fn the_trust_question_needs_you_in_its_pane_and_a_trusted_folder_never_shows_it() {
    let sandbox = Sandbox::new();
    sandbox.write("home/tree/.pi/extensions/x.ts", "export default function () {}");
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let client = tmux.attach("work");
    let pi = sandbox.pi().launch_in(&tmux.window_in("work", &sandbox.folder("tree")));

    let row = pi.wait_row("its question", |row| row["detail"] == "Trust project folder?");
    assert_eq!(state(&row), "unknown/starting");
    assert_eq!(row["attention"], "dialog");
    let forced = json!({"target": pi.id(), "question": row["question"], "reply": "Trust"});
    assert_eq!(sandbox.connect().try_call("instances.answer", forced).unwrap_err()["data"]["kind"], "refused");
    shell.run(&format!("pictl answer {} yes", pi.id()));
    client.wait_viewing(&pi.pane);
    shell.wait_screen("answer in its pane");
    pi.pane.press(&["Enter"]);
    assert_eq!(pi.wait_state("waiting/editor")["attention"], Value::Null);

    let mut changes = sandbox.connect();
    changes.subscribe();
    sandbox.pi().in_pane(&tmux.window_in("work", &sandbox.folder("tree"))).wait_state("waiting/editor");
    let rows = changes.updates_until(|row| row["pid"] != pi.pid && state(row) == "waiting/editor");
    assert!(rows.iter().all(|row| row["attention"].is_null()), "{rows:#?}");
}

#[test]
fn one_of_pis_own_screens_is_a_dialog_but_hides_no_run_and_holds_up_no_prompt() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.submit("/settings");
    pi.wait_state("waiting/dialog");
    assert_eq!(sandbox.wait_question(&pi.id(), "Auto-compact")["kind"], "in_pane");

    let turn = sandbox.model().hold("meanwhile");
    sandbox.pictl(["send", &pi.id(), "meanwhile"]).success();
    pi.wait_state("running/generating");
    turn.release();
    pi.wait_state("waiting/dialog");
    pi.pane.press(&["Escape"]);
    pi.wait_state("finished");
}

#[test]
fn a_shell_command_and_a_branch_summary_are_work() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.submit("!sleep 600");
    pi.wait_row("the command", |row| state(row) == "running/tool" && row["detail"] == "! sleep 600");
    pi.pane.press(&["Escape"]);
    pi.wait_state("waiting/editor");

    pi.run("one");
    pi.wait_label();
    pi.run("two");
    let summary = Gate::default();
    let held = summary.clone();
    sandbox.model().rule(move |request| (!request.is_agent_turn()).then(|| Reply::text("a summary").held(&held)));
    pi.submit("/tree");
    pi.pane.wait_screen("Session Tree");
    pi.pane.press(&["Up", "Up", "Enter"]);
    sandbox.wait_question(&pi.id(), "Summarize branch?");
    pi.pane.press(&["Down", "Enter"]);
    pi.wait_state("running/compacting");
    summary.release();
    pi.wait_state("finished");
}

#[test]
fn esc_between_two_retries_is_an_interruption() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.agent_dir().join("settings.json"), json!({"retry": {"baseDelayMs": 600_000}}).to_string());
    sandbox.model().on("work", [Reply::retryable_error()]);
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.submit("work");
    pi.pane.wait_screen("Retrying");
    pi.pane.press(&["Escape"]);
    assert_eq!(pi.wait_state("stopped/cancelled")["unread"], false);
}

#[test]
fn of_parallel_calls_a_question_shows_only_the_one_that_it_asks_about() {
    let sandbox = Sandbox::new();
    let calls = [
        ("bash", json!({"command": "echo first"})),
        ("confirm", json!({"about": "this"})),
        ("bash", json!({"command": "sleep 600"})),
    ];
    sandbox.model().on("go", [Reply::tools(calls)]);
    let pi = sandbox.pi().with_gate().with_probe().in_pane(&sandbox.tmux().window("work"));
    let mut socket = sandbox.connect();
    let mut answered = Value::Null;
    let mut approve = |text: &str| {
        let is_next = |question: &Value| question["id"] != answered;
        let mut question = wait_until("the next question", || sandbox.wait_question(&pi.id(), text), is_next);
        answered = question["id"].take();
        let detail = pi.wait_row("its detail", |row| row["question"] == answered)["detail"].take();
        socket.call("instances.answer", json!({"target": pi.id(), "question": answered, "reply": "Yes"}));
        json!([question["commands"], detail])
    };

    pi.submit("go");

    for call in ["bash: echo first", "bash: sleep 600"] {
        assert_eq!(approve("Run this command?"), json!([[call], format!("{call} · Permission: Run this command?")]));
    }
    assert_eq!(approve("Asked by a tool"), json!([["confirm: about: this"], "Allow the probe? Asked by a tool."]));
    pi.submit("/confirm");
    assert_eq!(approve("Asked by a command"), json!([[], "Allow the probe? Asked by a command."]));
}
