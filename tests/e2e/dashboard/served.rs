//! Views and actions, as a front end of someone else's gets them.

use crate::support::*;

fn text(pieces: &Value) -> String {
    pieces.as_array().unwrap().iter().map(|piece| piece["text"].as_str().unwrap()).collect()
}

fn act(sandbox: &Sandbox, input: &str) -> (i32, Value) {
    let mut process = sandbox.start_pictl(["act"]);
    process.write(input);
    process.close_input();
    let output = process.finish();
    (output.code, output.stdout.parse().unwrap())
}

#[test]
fn a_served_line_is_the_line_of_ls_and_an_agents_text_stays_text() {
    let sandbox = Sandbox::bare();
    let hostile = json!({"name": "red\u{1b}[31m", "branch": "two\nlines"});
    let _fakes = [
        sandbox.fake().state("waiting/dialog").with(hostile).start(),
        sandbox.fake().state("running/compacting").start(),
    ];
    sandbox.wait_rows(2);
    let mut socket = sandbox.connect();

    let list = socket.call("views.list", json!({}));

    let printed = sandbox.pictl(["ls"]).success().stdout;
    for (row, line) in list["rows"].as_array().unwrap().iter().zip(printed.lines()) {
        assert!(["mark", "task", "detail"].iter().all(|cell| line.contains(&text(&row["cells"][cell]))), "{line}");
    }
    assert_eq!(text(&list["rows"][0]["cells"]["task"]), "app two lines red\u{fffd}[31m");
    assert_eq!(text(&list["rows"][0]["cells"]["detail"]), "asks a question");
    assert_eq!(text(&socket.call("views.counts", json!({}))), "?1 ▸1");
    assert_eq!(socket.call("views.list", json!({"filter": "red"}))["rows"].as_array().unwrap().len(), 1);
}

#[test]
fn an_action_on_another_machine_asks_for_each_consent_and_a_no_does_nothing() {
    let (near, far) = (Sandbox::bare(), Sandbox::new());
    let _sshd = Sshd::start(&near, "box", &far);
    let pi = far.pi().in_pane(&far.tmux().window("work"));
    let busy = far.model().hold("work");
    pi.submit("work");
    busy.wait_reached();
    let id = near.wait_row("the remote row", |row| row["status"] == "running")["id"].take();
    let mut socket = near.connect();
    let mut close = |step: &Value, typed: &str| {
        let mut answers = step["answers"].clone();
        answers[step["asks"][0]["name"].as_str().unwrap()] = json!(typed);
        socket.call("actions.run", json!({"action": "close", "id": id, "answers": answers}))
    };

    let first = near.connect().call("actions.run", json!({"action": "close", "id": id}));
    let second = close(&first, "y");
    assert_eq!(second["asks"][0]["warning"], json!(["It is working, or has a question. Interrupt it, and close it?"]));
    assert_eq!(close(&second, "n"), json!({"step": "done", "message": null, "details": []}));
    assert_eq!(pi.row()["status"], "running");

    assert_eq!(close(&second, "y")["message"], "closed");
    near.wait_rows(0);
}

#[test]
fn only_pictl_runs_an_action_that_needs_the_environment_and_its_failures_are_data() {
    let sandbox = Sandbox::new();
    sandbox.tmux().window("work");
    let start = |branch: &str| json!({"action": "new", "answers": {"prompt": "", "branch": branch}});

    let refusal = sandbox.connect().try_call("actions.run", start("")).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("`pictl act`"), "{refusal}");

    for (input, cause) in [
        ("{".to_owned(), "standard input is not an action"),
        (json!({"action": "fly"}).to_string(), "does not exist"),
        (json!({"action": "mute", "id": "gone"}).to_string(), "that agent has exited"),
        (start("fix").to_string(), "git"),
    ] {
        let (code, answer) = act(&sandbox, &input);
        assert!(code != 0 && answer["error"]["message"].as_str().unwrap().contains(cause), "{input}: {answer}");
    }
    assert!(sandbox.rows().is_empty());

    let (code, answer) = act(&sandbox, &start("").to_string());
    assert_eq!((code, &answer["result"]["step"]), (0, &json!("done")), "{answer}");
    sandbox.wait_rows(1);
}
