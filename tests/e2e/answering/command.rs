//! `pictl answer`.

use super::*;

/// A dialog's kind, words of its text, an answer, and the result that its extension gets.
const DIALOGS: [(&str, &str, &str, &str); 6] = [
    ("confirm", "Deploy\nto production?", "YES", "true"),
    ("confirm", "Deploy", "--cancel", "false"),
    ("select", "Which colour?", "2", r#""\u001b[32mgreen\u001b[39m""#),
    ("select", "Which colour?", "blue", r#""blue""#),
    ("input", "Your name?", "Ada 日本", r#""Ada 日本""#),
    ("editor", "Edit the plan", "one\ntwo", r#""one\ntwo""#),
];

#[test]
fn each_kind_of_dialog_is_answered_in_a_terminal_pi() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().with_probe().in_pane(&sandbox.tmux().window("work"));
    for (kind, words, answer, result) in DIALOGS {
        pi.submit(&format!("/ask {kind}"));
        let question = sandbox.wait_question(&pi.pane.id, words);
        assert_eq!(question["kind"], kind);
        sandbox.answer(&pi.pane.id, &question, &[answer]).success();
        assert_eq!(state(&sandbox.rows()[0]), "waiting/editor");
        pi.pane.wait_screen(&format!("result: {result}"));
    }
    assert!(sandbox.model().turns().is_empty());
}

#[test]
fn each_kind_of_dialog_is_answered_in_an_rpc_pi_on_another_machine() {
    let near = Sandbox::bare();
    let far = Sandbox::new();
    let _sshd = Sshd::start(&near, "box", &far);
    let mut pi = far.pi().with_probe().rpc();
    let row = near.wait_row("the remote row", |row| state(row) == "waiting/editor");
    let id = row["id"].as_str().unwrap();
    for (kind, words, answer, result) in DIALOGS {
        pi.send(&json!({"type": "prompt", "message": format!("/ask {kind}")}));
        let question = near.wait_question(id, words);
        assert_eq!(question["instance"], id);
        near.answer(id, &question, &[answer]).success();
        assert_eq!(state(&near.rows()[0]), "waiting/editor");
        pi.wait_message(result, |message| message["message"] == format!("result: {result}"));
    }
}

#[test]
fn an_answer_names_its_question_and_never_becomes_a_prompt() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().with_probe().args(["--name", "the deploy"]).in_pane(&sandbox.tmux().window("work"));
    let id = &pi.id();
    assert_eq!(sandbox.pictl(["answer", id, "--json"]).json(), Value::Null);
    pi.submit("/ask confirm");
    let first = sandbox.wait_question(id, "Deploy");
    assert_eq!(first["options"], json!(["Yes", "No"]));

    let unnamed = sandbox.pictl(["answer", id, "yes"]);
    assert_eq!(unnamed.code, 2);
    assert!(unnamed.stderr.contains("--question"), "{}", unnamed.stderr);
    assert_eq!(sandbox.answer(id, &first, &["perhaps"]).code, 2);
    assert_eq!(sandbox.pictl(["answer", "nonesuch", "--json"]).code, 3);
    assert_eq!(sandbox.answer("deploy", &first, &["yes"]).code, 3, "a part of a name");

    pi.pane.press(&["Escape"]);
    pi.pane.wait_screen("result: false");
    assert_eq!(sandbox.answer(id, &first, &["yes"]).code, 3);
    pi.submit("/ask input");
    let second = sandbox.wait_question(id, "Your name?");
    assert_eq!(sandbox.answer(id, &first, &["yes"]).code, 3);
    let late = json!({"target": id, "question": first["id"], "reply": "Yes"});
    assert_eq!(sandbox.connect().try_call("instances.answer", late).unwrap_err()["data"]["kind"], "not_found");

    assert_eq!(sandbox.wait_question(id, "Your name?"), second);
    assert!(sandbox.model().turns().is_empty());
}

#[test]
fn on_a_terminal_an_approval_is_confirmed_beside_the_whole_command() {
    let sandbox = Sandbox::new();
    let command = format!("echo {} #\r\u{202e}\u{1b}[8m\necho the\u{200b}end", "long ".repeat(60));
    sandbox.model().on("work", [Reply::bash(&command), Reply::text("done")]);
    let pi = sandbox.pi().with_gate().in_pane(&sandbox.tmux().window("work"));
    pi.submit("work");
    pi.wait_state("waiting/dialog");
    let shell = sandbox.tmux().window("work");

    shell.run(&format!("pictl answer {} yes", pi.pane.id));
    let screen = shell.wait_screen("Answer \"Yes\"? [y/N]");
    let in_order = ["bash: echo long", "<U+202E><U+001B>[8m", "echo the<U+200B>end", "Run this command?", "1. Yes"];
    let unwrapped = screen.replace('\n', "");
    assert!(in_order.map(|text| unwrapped.find(text).expect(&screen)).is_sorted(), "{screen}");
    shell.run("");
    shell.wait_screen("nothing was answered");
    assert_eq!(state(&pi.row()), "waiting/dialog");

    shell.run(&format!("clear; pictl answer {} 1", pi.pane.id));
    shell.wait_screen_that("a second prompt", |screen| screen.contains("[y/N]") && !screen.contains("nothing was"));
    shell.run("y");
    wait_tool_result(&sandbox, "long long");
}

#[test]
fn an_agents_own_tools_may_not_answer_unless_a_setting_allows_it() {
    let sandbox = Sandbox::new();
    let asker = sandbox.pi().with_probe().in_pane(&sandbox.tmux().window("work"));
    asker.submit("/ask confirm");
    let question = sandbox.wait_question(&asker.id(), "Deploy");
    let answer = format!("pictl answer {} --question {} yes", asker.id(), question["id"]);
    let output = sandbox.path("orphan.txt");
    let in_tmux = |start: &str, name: &str| {
        let output = sandbox.path(name).display().to_string();
        format!("{start} '{answer} > {output} 2>&1'; until [ -s {output} ]; do sleep 0.05; done; cat {output}")
    };
    let ways = [
        // Only its ancestry tells.
        format!("env -u PICTL_PARENT {answer}"),
        // Only its environment tells, once its shell has gone.
        format!(
            "( (read < {0}.fifo; {answer}) > {0} 2>&1 & ); echo > {0}.fifo; until [ -s {0} ]; do :; done; cat {0}",
            output.display()
        ),
        // Nothing tells that the agent had tmux run these.
        in_tmux("tmux new-window -d", "window"),
        in_tmux("tmux -L own new-session -d", "server"),
    ];
    sandbox.run(sandbox.command("mkfifo").arg(sandbox.path("orphan.txt.fifo"))).success();
    let agent = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    for (number, way) in ways.iter().enumerate() {
        sandbox.model().on(&format!("try {number}"), [Reply::bash(way), Reply::text("tried")]);
        agent.run(&format!("try {number}"));
        let result = sandbox.model().last_turn().texts("tool").pop().unwrap();
        assert!(result.contains("answer.allow_agents"), "{result}");
    }
    assert_eq!(state(&asker.row()), "waiting/dialog");

    sandbox.write(sandbox.pictl_home().join("config.toml"), "[answer]\nallow_agents = true\n");
    let mut socket = sandbox.connect();
    wait_until("the setting", || socket.call("settings.get", json!({})), |all| all["answer"]["allow_agents"] == true);
    sandbox.model().on("allowed", [Reply::bash(&answer), Reply::text("tried")]);
    agent.run("allowed");
    asker.pane.wait_screen("result: true");
}

#[test]
fn only_an_agents_own_process_vouches_and_only_for_its_own_child() {
    let sandbox = Sandbox::new();
    let child = sandbox.spawn(sandbox.command("sleep").arg("600"));
    let vouch = |pid: u32| sandbox.connect().try_call("people.vouch", json!({"pid": pid}));
    assert!(vouch(child.pid()).is_err(), "this process is no agent");

    let _agent = sandbox.fake().with(json!({"pid": std::process::id()})).start();
    sandbox.wait_rows(1);
    assert!(vouch(child.pid()).is_ok());
    assert!(vouch(std::os::unix::process::parent_id()).is_err());
    assert_eq!(sandbox.connect().call("people.check", json!({})), json!({"is_vouched_for": false}));
}

#[test]
fn a_person_answers_with_a_script_from_a_shell_or_a_key_and_in_a_server_that_an_agent_started() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let asker = sandbox.pi().with_probe().in_pane(&tmux.window("work"));
    let answers = |how: &dyn Fn(&str)| {
        asker.submit("/ask confirm");
        let question = sandbox.wait_question(&asker.id(), "Deploy");
        how(&format!("pictl answer {} --question {} yes", asker.id(), question["id"]));
        asker.wait_row("its answer", |row| state(row) == "waiting/editor");
    };

    answers(&|answer| tmux.window("unseen").run(answer));

    let client = tmux.attach("work");
    answers(&|answer| {
        tmux.run(["bind-key", "-n", "F5", "new-window", answer]);
        client.terminal.press(&["F5"]);
    });

    tmux.run(["set-environment", "-g", "CLAUDE_PID", "1"]);
    let pane = tmux.window("inherited");
    let client = tmux.attach("inherited");
    client.wait_viewing(&pane);
    answers(&|answer| client.terminal.run(answer));
}

#[test]
fn a_background_agents_question_is_on_its_owners_row_and_is_answered_through_it() {
    let sandbox = Sandbox::new();
    sandbox.pictl(["profile", "create", "work"]).success();
    sandbox.model().on("delegate", [Reply::tool("spawn", json!({"task": "risky"}))]);
    sandbox.model().on("risky", [Reply::bash("echo from the agent"), Reply::text("the report")]);
    let owner = sandbox.pi().with_gate().args(["--pictl-profile", "work"]).in_pane(&sandbox.tmux().window("work"));
    owner.submit("delegate");

    let detail = "bash: echo from the agent · Permission: Run this command?";
    let row = owner.wait_row("the agent's question", |row| row["detail"] == detail);
    let question = sandbox.wait_question(&owner.id(), "Run this command?");
    assert_eq!(row["question"], question["id"]);
    assert_eq!(question["commands"], json!(["bash: echo from the agent"]));
    assert_ne!(question["instance"], owner.id());
    let first_line = || sandbox.connect().call("views.preview", json!({"id": owner.id()}))["lines"][0].take();
    let asker = wait_until("its task", first_line, |line| line[1]["text"] == "risky");
    assert_eq!(asker[0]["text"], format!("Asked by its agent {:.8}: ", question["instance"].as_str().unwrap()));
    let agent = format!("{:.8}", question["instance"].as_str().unwrap());
    let named = format!("Asked by its agent {agent}: risky");
    assert!(sandbox.pictl(["answer", &owner.id()]).success().stdout.starts_with(&named));
    assert!(!sandbox.pictl(["answer", &agent]).success().stdout.contains("Asked by"));
    assert_eq!(row["asker"], question["instance"]);
    let terminal = sandbox.terminal();
    terminal.run(&format!("pictl answer {} yes", owner.id()));
    terminal.wait_screen_that("the confirmation", |screen| screen.contains(&named) && screen.contains("[y/N]"));
    terminal.run("n");
    assert!(sandbox.pictl(["ls"]).success().stdout.contains(&format!("{agent}: bash: echo")));
    let in_neovim = r#"choose("app")
        vim.cmd("PictlAnswer")
        await("the question", function() return vim.fn.getline("$"):find("<Esc> closes") end)
        io.stdout:write(vim.fn.getline(1))"#;
    assert_eq!(sandbox.run(&mut sandbox.neovim(in_neovim)).success().stdout, named);

    sandbox
        .connect()
        .call("instances.answer", json!({"target": owner.id(), "question": question["id"], "reply": "Yes"}));
    wait_tool_result(&sandbox, "from the agent");
}
