//! Running a team of background agents.

use super::agents::{spawn, tool_results, wait_agent};
use super::*;

/// The row of the agent that has this task.
fn agent_with(sandbox: &Sandbox, task: &str, accept: impl Fn(&Value) -> bool) -> Value {
    let is_it = |row: &Value| row["task"] == task && accept(row);
    wait_until(task, || sandbox.rows_with_children(), |rows| rows.iter().any(is_it)).into_iter().find(is_it).unwrap()
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap()
}

fn pid_of(row: &Value) -> u32 {
    row["pid"].as_u64().unwrap() as u32
}

/// Has the Pi's model call a tool, and returns the result.
fn use_tool(sandbox: &Sandbox, pi: &mut RpcPi, name: &str, arguments: Value) -> String {
    let results = |pi: &RpcPi| -> Vec<_> {
        pi.messages().into_iter().filter(|message| message["type"] == "tool_execution_end").collect()
    };
    let before = results(pi).len();
    let order = format!("order {before}.");
    sandbox.model().on(&order, [Reply::tool(name, arguments)]);
    pi.call(json!({"type": "prompt", "message": order, "streamingBehavior": "followUp"}));
    let all = wait_until(name, || results(pi), |all| all.len() > before);
    text(&all[before], "/result/content/0/text").into()
}

/// The files below `folder` that hold `secret`.
fn files_with(sandbox: &Sandbox, secret: &str, folder: PathBuf) -> String {
    let mut grep = sandbox.command("grep");
    sandbox.run(grep.args(["-rlF", "--devices=skip", secret]).arg(folder)).stdout
}

#[test]
fn an_owner_runs_two_windows_and_three_agents_of_which_one_asks_and_one_crashes() {
    const TASKS: [&str; 3] = ["update the changelog", "migrate the database", "run the load test"];
    const QUESTION: &str = "May I drop the old table?";
    let sandbox = with_profile();
    let model = sandbox.model();
    summarise_with(&sandbox, Reply::text("It had reached 500 users."));
    model.on(CLOSING, [Reply::text("The API is reviewed."), Reply::text("The guide is written.")]);
    model.on("prepare the release", [Reply::tools(TASKS.map(spawn))]);
    let changelog = model.hold(TASKS[0]);
    model.on(TASKS[1], [Reply::tool("tell_parent", json!({"message": QUESTION}))]);
    model.on("Keep the old table", [Reply::text("Migrated, and the old table is kept.")]);
    let load_test = Gate::default();
    model.on(TASKS[2], [Reply::bash("echo 500 users"), Reply::text("never said").held(&load_test)]);
    let tmux = sandbox.tmux();
    let connect = || in_work(&sandbox).args(["--pictl-connect", "auto"]).in_pane(&tmux.window("work"));
    let owner = connect();
    let windows = ["review the API", "write the guide"].map(|task| {
        let window = connect();
        window.run(task);
        window
    });
    let main = session_of(&sandbox, owner.pid);

    owner.submit("prepare the release");

    // One asks, and waits. The owner's model leaves the question to its person.
    let asker = agent_with(&sandbox, TASKS[1], |row| row["profile"]["awaits_reply"] == true);
    load_test.wait_reached();
    let crasher = agent_with(&sandbox, TASKS[2], |row| state(row) == "running/generating");
    wait_mail(&main, QUESTION);
    owner.pane.wait_screen("work · owner · agents: 2 working, 1 blocked");
    let viewer = in_work(&sandbox).args(["--pictl-agent", text(&asker, "/id")]).launch_in(&tmux.window("work"));
    assert_eq!(viewer.wait_row("its agent", |row| row["viewing"].is_string())["viewing"], asker["id"]);
    let table = sandbox.pictl(["ls"]).success().stdout;
    let line_of = |words: &str| table.lines().position(|line| line.contains(words)).expect(&table);
    let below_owner = line_of("work/owner") + 1..=line_of("work/owner") + 4;
    assert!(TASKS.iter().all(|task| below_owner.contains(&line_of(&format!("└ {task}")))), "{table}");
    assert_eq!(line_of("  └ viewing"), line_of("waits for its parent's reply") + 1, "{table}");
    assert_eq!(sandbox.rows().len(), 4);
    let dashboard = sandbox.terminal();
    dashboard.run("pictl");
    dashboard.wait_screen(&format!("└ {}", TASKS[2]));
    windows[0].submit("/dashboard");
    windows[0].pane.wait_screen(&format!("└ {}", TASKS[2]));
    windows[0].pane.press(&["Escape"]);
    windows[0].pane.wait_screen_that("the dashboard to close", |screen| !screen.contains("Live agents"));
    let holders = files_with(&sandbox, TASKS[2], sandbox.pictl_home());
    assert!(holders.contains("profile.json"), "{holders}");
    assert!(holders.lines().all(|file| file.contains("/state/profiles/work/")), "{holders}");

    owner.submit("/quit");
    owner.pane.wait_screen("That stops 3 background agents");
    owner.pane.press(&["Escape"]);

    // One crashes, which wakes the owner, and one finishes.
    signal(pid_of(&crasher), Signal::KILL);
    let crash = format!("[Handoff from background agent {}, unfinished", text(&crasher, "/profile/window"));
    model.wait_request("the owner to wake", |request| request.is_agent_turn() && request.prompt().contains(&crash));
    changelog.release();
    wait_mail(&main, "released");

    // Only the question is left, so the owner is at rest.
    sandbox.pictl(["wait", &owner.id()]).success();
    assert_eq!(owner.row()["children"], json!({"running": 0, "dialog": 0, "awaiting_reply": 1}));
    let shown_id = &text(&asker, "/id")[..6];
    model.on("say no", [Reply::tool("tell", json!({"id": shown_id, "message": "Keep the old table."}))]);
    owner.run("say no");
    sandbox.pictl(["wait", &owner.id()]).success();
    assert!(mail_in(&main).last().unwrap().contains("Migrated, and the old table is kept."));

    model.on("try again", [Reply::tool("continue_agent", json!({"id": crasher["id"], "task": "go on"}))]);
    model.on("go on", [Reply::text("It holds 2,000 users.")]);
    owner.run("try again");
    wait_mail(&main, "It holds 2,000 users.");
    for window in windows {
        window.submit("/complete");
        wait_gone(window.pid);
    }

    wait_all_delivered(&sandbox);
    let left: Vec<_> =
        handoffs(&sandbox).iter().map(|one| ["/task", "/outcome"].map(|key| text(one, key)).join(": ")).collect();
    let expected = [
        "write the guide: completed",
        "review the API: completed",
        "go on: completed",
        "migrate the database: completed",
        "update the changelog: completed",
        "run the load test: interrupted",
    ];
    assert_eq!(left, expected);
    owner.quit();
}

#[test]
fn the_model_chooses_lists_stops_and_continues_its_agents_which_have_its_api_key() {
    const KEY: &str = "key-of-the-owner";
    let sandbox = with_profile();
    let model = sandbox.model();
    let models_file = sandbox.agent_dir().join("models.json");
    let mut models: Value = fs::read_to_string(&models_file).unwrap().parse().unwrap();
    models["providers"]["mock"].as_object_mut().unwrap().remove("apiKey");
    models["providers"]["mock"]["models"][1]["reasoning"] = true.into();
    sandbox.write(models_file, models.to_string());
    summarise_with(&sandbox, Reply::text("It was stopped."));
    model.on("first task", [Reply::bash("echo 'first' result"), Reply::bash("touch begun; sleep 600")]);
    let mut owner = in_work(&sandbox).args(["--model", "mock/m1", "--api-key", KEY]).rpc();
    let main = session_of(&sandbox, owner.pid());
    let mut call = |name: &str, arguments: Value| use_tool(&sandbox, &mut owner, name, arguments);

    assert!(call("spawn", json!({"task": "t", "model": "m"})).contains("Choose from: mock/m1, mock/m2"));
    let started = call("spawn", json!({"task": "first task", "model": "m2", "thinking": "high"}));
    assert!(started.starts_with("Started"), "{started}");
    wait_until("its second command", || sandbox.path("home/app/begun").exists(), |begun| *begun);
    let agent = agent_with(&sandbox, "first task", |row| state(row) == "running/tool");
    let (row_id, id) = (text(&agent, "/id"), text(&agent, "/profile/window"));
    #[cfg(target_os = "linux")]
    for part in ["cmdline", "environ"] {
        assert!(!fs::read_to_string(format!("/proc/{}/{part}", pid_of(&agent))).unwrap().contains(KEY));
    }
    assert!(call("list_agents", json!({})).starts_with(&format!("{id} · running · first task · mock/m2")));
    assert!(call("continue_agent", json!({"id": id, "task": "t"})).contains("If it still runs, use tell"));

    assert!(call("stop_agent", json!({"id": row_id})).starts_with("Stopped"));
    assert!(!is_alive(pid_of(&agent)));
    wait_mail(&main, "It was stopped.");
    assert_eq!(call("list_agents", json!({})), format!("{id} · unfinished · first task"));
    assert!(model.turns().iter().all(|turn| !turn.prompt().contains("It was stopped.")), "it woke the owner");
    assert!(sandbox.pictl(["handoffs", "--show", row_id]).success().stdout.contains("It was stopped."));
    assert!(sandbox.pictl(["attach", &id[..6]]).success().stdout.contains("It was stopped."));

    let mut last = id.to_owned();
    for task in ["second task", "third task"] {
        let continued = call("continue_agent", json!({"id": last, "task": task}));
        assert!(continued.starts_with("Continued"), "{continued}");
        let handoff = wait_handoff(&sandbox, task, |handoff| handoff["task"] == task && handoff["delivered"] == true);
        assert_eq!(handoff["text"], format!("echo: {task}"));
        sandbox.pictl(["wait", text(&agent, "/parent")]).success();
        last = text(&handoff, "/id").into();
    }
    let third = model.wait_request("the third task", |request| request.prompt() == "third task");
    assert_eq!(prompts_in(&third), ["first task", "second task", "third task"]);
    assert!(third.texts("tool")[0].contains("first result"));
    assert_eq!([&third.body["model"], &third.body["reasoning_effort"]], ["m2", "high"]);
    assert!(third.headers.contains(&format!("authorization: bearer {KEY}")));
    assert_eq!(files_with(&sandbox, KEY, sandbox.path("home")), "");
}

#[test]
fn a_window_without_an_owner_runs_agents_that_report_to_it() {
    let sandbox = with_profile();
    let model = sandbox.model();
    model.on("delegate", [Reply::tools([spawn("risky"), spawn("doomed")])]);
    let note = Reply::tool("tell_parent", json!({"message": "I have begun."}));
    let question = Reply::tool("tell_parent", json!({"message": "Name a port.", "wait": true}));
    model.on("risky", [note, Reply::tool("confirm", json!({})), question]);
    let doomed = model.hold("doomed");
    let owner = in_work(&sandbox).rpc();
    let window =
        in_work(&sandbox).with_probe().args(["--pictl-connect", "join"]).in_pane(&sandbox.tmux().window("work"));
    let session = session_of(&sandbox, window.pid);
    drop(owner);

    window.submit("delegate");

    let (id, _) = wait_agent(&sandbox, "waiting/dialog");
    window.pane.wait_screen("agents: 1 working, 1 blocked");
    window.pane.wait_screen(&format!("The agent {id} needs your answer"));
    window.submit("/complete");
    window.pane.wait_screen("this window runs 2 agents");
    let dialog = sandbox.pictl(["answer", &id, "--json"]).json();
    sandbox.pictl(["answer", &id, "--question", text(&dialog, "/id"), "yes"]).success();
    wait_mail(&session, "Name a port.");
    let asker = agent_with(&sandbox, "risky", |row| row["profile"]["awaits_reply"] == true);
    assert_eq!(tool_results(&sandbox, "risky"), ["Queued."]);
    sandbox.pictl(["tell", "work", "--to", text(&asker, "/id"), "8080"]).success();
    wait_mail(&session, &format!("[Handoff from background agent {id}, completed"));

    doomed.wait_reached();
    signal(pid_of(&agent_with(&sandbox, "doomed", |_| true)), Signal::KILL);
    sandbox.pictl(["wait", &window.id()]).success();
    assert!(model.last_turn().prompt().contains(", unfinished, in "));
}

#[test]
fn several_asks_at_once_all_succeed_without_an_owner_and_pass_their_options_on() {
    let sandbox = with_profile();
    let tasks = ["task one", "task two", "task three"];
    let answers = tasks.map(|task| sandbox.model().hold(task));

    let ask = |task| sandbox.spawn(sandbox.command("pictl").args(["ask", "work", task, "--", "--model", "mock/m2"]));
    let runs = tasks.map(ask);
    answers.iter().for_each(Gate::wait_reached);
    answers.iter().for_each(Gate::release);

    for mut run in runs {
        assert_eq!(run.finish().success().stdout, "released\n");
    }
    assert!(sandbox.model().turns().iter().all(|turn| turn.body["model"] == "m2"));
    let mut handed_off: Vec<_> = handoffs(&sandbox).iter().map(|one| text(one, "/task").to_owned()).collect();
    handed_off.sort();
    assert_eq!(handed_off, ["task one", "task three", "task two"]);
}
