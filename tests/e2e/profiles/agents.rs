//! Background agents.

use super::*;

pub fn spawn(task: &str) -> (&'static str, Value) {
    ("spawn", json!({"task": task}))
}

pub fn wait_agent(sandbox: &Sandbox, wanted: &str) -> (String, u32) {
    let is_it = |row: &Value| row["profile"]["role"] == "agent" && state(row) == wanted;
    let row = wait_until(wanted, || sandbox.rows_with_children(), |rows| rows.iter().any(is_it))
        .into_iter()
        .find(is_it)
        .unwrap();
    (row["profile"]["window"].as_str().unwrap().into(), row["pid"].as_u64().unwrap() as u32)
}

pub fn tool_results(sandbox: &Sandbox, prompt: &str) -> Vec<String> {
    // A quick agent's report can come with the results, so the prompt need not be the last.
    let has_results = |request: &model::Request| {
        request.texts("user").iter().any(|text| text == prompt) && !request.texts("tool").is_empty()
    };
    sandbox.model().wait_request("the tools' results", has_results).texts("tool")
}

#[test]
fn an_agent_outlives_a_reload_and_reports_and_the_limit_is_kept() {
    let sandbox = with_profile();
    sandbox.write(sandbox.pictl_home().join("config.toml"), "profiles.max_agents = 1");
    sandbox.model().on("delegate", [Reply::tools([spawn("count the files"), spawn("count the files too")])]);
    let work = sandbox.model().hold("count the files");
    let owner = in_work(&sandbox).in_pane(&sandbox.tmux().window("work"));

    owner.run("delegate");
    let results = tool_results(&sandbox, "delegate");
    assert!(results[0].starts_with("Started"), "{results:?}");
    assert!(results[1].contains("limit (profiles.max_agents)"), "{results:?}");
    let (id, pid) = wait_agent(&sandbox, "running/generating");
    assert_eq!(owner.row()["children"]["running"], 1);
    owner.reload();
    work.release();

    owner.pane.wait_screen(&format!("echo: [Handoff from background agent {id}, completed"));
    wait_gone(pid);
    assert_eq!(handoffs(&sandbox)[0]["text"], "released");
    assert_eq!(sandbox.pictl(["sessions", "--json"]).json().as_array().unwrap().len(), 1);
    assert!(sandbox.pictl(["attach", &id]).success().stdout.contains("released"));

    owner.submit("/agents");
    owner.pane.wait_screen(&format!("{id} · completed · count the files"));
    owner.pane.press(&["Enter"]);
    owner.pane.wait_frame(&["this is for reading", "released"], &[]);
}

#[test]
fn leaving_the_profile_asks_before_it_stops_an_agent() {
    let sandbox = with_profile();
    sandbox.pictl(["profile", "create", "other"]).success();
    sandbox.model().on("delegate", [Reply::tools([spawn("count the files")])]);
    let _work = sandbox.model().hold("count the files");
    let owner = in_work(&sandbox).in_pane(&sandbox.tmux().window("work"));
    owner.run("delegate");
    let (_, pid) = wait_agent(&sandbox, "running/generating");

    owner.submit("/profile other");
    owner.pane.wait_screen("Leave this conversation");
    owner.pane.press(&["Escape"]);
    owner.pane.wait_screen_that("the question to close", |screen| !screen.contains("Leave this conversation"));
    owner.run("still here");
    let row = owner.row();
    assert_eq!((&row["profile"]["name"], &row["children"]["running"]), (&json!("work"), &json!(1)));

    owner.submit("/profile other");
    owner.pane.wait_screen("Leave this conversation");
    owner.pane.press(&["Enter"]);
    wait_gone(pid);
}

#[test]
fn the_last_free_place_goes_to_the_agent_that_was_asked_for_first() {
    let sandbox = with_profile();
    sandbox.write(sandbox.pictl_home().join("config.toml"), "profiles.max_agents = 1");
    let model = sandbox.model();
    model.on("delegate", [Reply::tools([spawn("count the files")])]);
    let work = model.hold("count the files");
    let owner = in_work(&sandbox).in_pane(&sandbox.tmux().window("work"));
    owner.run("delegate");
    let (id, pid) = wait_agent(&sandbox, "running/generating");
    work.release();
    owner.pane.wait_screen(&format!("echo: [Handoff from background agent {id}, completed"));
    wait_gone(pid);
    owner.wait_state("finished");

    // A continued agent takes longer to prepare than a new one, since its conversation has to be read.
    let continued = ("continue_agent", json!({"id": id, "task": "count again"}));
    model.on("go on", [Reply::tools([continued, spawn("count the folders")])]);
    let _work = [model.hold("count again"), model.hold("count the folders")];
    owner.run("go on");

    let results = model.wait_request("all three results", |request| request.texts("tool").len() == 3).texts("tool");
    assert!(results[1].starts_with("Continued"), "{results:?}");
    assert!(results[2].contains("limit (profiles.max_agents)"), "{results:?}");
}

#[test]
fn an_agent_that_has_exited_frees_its_place_though_its_helper_keeps_its_output_open() {
    let sandbox = with_profile();
    sandbox.write(sandbox.pictl_home().join("config.toml"), "profiles.max_agents = 1");
    let helper = r#"import { spawn } from "node:child_process";
        export default () => void spawn("sleep", ["600"], { stdio: "inherit" }).unref();"#;
    sandbox.model().on("delegate", [Reply::tools([spawn("count the files")])]);
    let work = sandbox.model().hold("count the files");
    let owner = in_work(&sandbox).in_pane(&sandbox.tmux().window("work"));
    sandbox.write(sandbox.agent_dir().join("extensions/helper.ts"), helper);
    owner.run("delegate");
    let (id, pid) = wait_agent(&sandbox, "running/generating");
    work.release();
    owner.pane.wait_screen(&format!("echo: [Handoff from background agent {id}, completed"));
    wait_gone(pid);
    owner.wait_state("finished");

    sandbox.model().on("go on", [Reply::tools([spawn("count the folders")])]);
    let _work = sandbox.model().hold("count the folders");
    owner.run("go on");

    let results =
        sandbox.model().wait_request("both results", |request| request.texts("tool").len() == 2).texts("tool");
    assert!(results[1].starts_with("Started"), "{results:?}");
}

#[test]
fn an_interrupt_while_an_agent_is_prepared_keeps_it_from_being_continued() {
    let sandbox = with_profile();
    sandbox.model().on("delegate", [Reply::tools([spawn("count the files")])]);
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "delegate");
    let id = wait_handoff(&sandbox, "delivery", |handoff| handoff["delivered"] == true)["id"].take();
    sandbox.wait_state(owner.pid(), "finished");
    let reply = Gate::default();
    sandbox.model().on("go on", [Reply::tool("continue_agent", json!({"id": id, "task": "more"})).held(&reply)]);
    prompt(&mut owner, "go on");
    reply.wait_reached();
    let is_its = |message: &Value, kind| message["type"] == kind && message["toolName"] == "continue_agent";

    let paused = sandbox.pause_daemon();
    reply.release();
    owner.wait_message("the call", |message| is_its(message, "tool_execution_start"));
    // Pi answers an abort only once the tool has ended.
    owner.send(&json!({"type": "abort"}));
    owner.call(json!({"type": "get_state"}));
    drop(paused);

    let end = owner.wait_message("its end", |message| is_its(message, "tool_execution_end"));
    assert_eq!(end["isError"], true, "{end}");
    assert!(end["result"].to_string().contains("aborted"), "{end}");
}

#[test]
fn a_dialog_waits_for_a_person_and_the_agent_ends_with_its_owner_even_so() {
    let sandbox = with_profile();
    let confirm = || Reply::tool("confirm", json!({}));
    sandbox.model().on("delegate", [Reply::tools([spawn("risky")])]);
    sandbox.model().on("risky", [confirm(), confirm()]);
    let mut owner = in_work(&sandbox).with_probe().rpc();
    run(&mut owner, "delegate");
    let (id, pid) = wait_agent(&sandbox, "waiting/dialog");
    assert_eq!(sandbox.rows()[0]["attention"], "dialog");

    let terminal = sandbox.terminal();
    terminal.run(&format!("pictl attach {id}"));
    terminal.wait_screen("1. Yes");
    terminal.press_until("x", "› x");
    terminal.run("");
    terminal.wait_screen("type one of the options");
    terminal.press(&["C-u"]);
    terminal.run("1");
    assert_eq!(tool_results(&sandbox, "risky"), ["allowed"]);
    terminal.wait_screen_that("the second question", |screen| screen.matches("1. Yes").count() == 2);

    drop(owner);

    wait_gone(pid);
    let handoff = wait_handoff(&sandbox, "its handoff", |handoff| handoff["id"] == id);
    assert_eq!(handoff["outcome"], "interrupted");
    assert_eq!(handoff["delivered"], false);
}

#[test]
fn trust_is_inherited_only_in_the_owners_own_folder_and_a_failure_wakes_the_owner() {
    let sandbox = with_profile();
    for folder in ["app", "untrusted"] {
        let gate = r#"import { appendFileSync } from "node:fs"; export default () => appendFileSync("loaded", "x");"#;
        sandbox.write(format!("home/{folder}/.pi/extensions/gate.ts"), gate);
    }
    let elsewhere = ("spawn", json!({"task": "there", "cwd": "../untrusted"}));
    sandbox.model().on("delegate", [Reply::tools([spawn("failing"), elsewhere])]);
    sandbox.model().on("failing", [Reply::final_error()]);
    let mut owner = in_work(&sandbox).args(["--approve"]).rpc();

    run(&mut owner, "delegate");

    let results = tool_results(&sandbox, "delegate");
    assert!(results[0].starts_with("Started"), "{results:?}");
    assert!(results[1].contains("untrusted is not trusted"), "{results:?}");
    assert_eq!(fs::read_to_string(sandbox.path("home/app/loaded")).unwrap(), "xx");
    assert!(!sandbox.path("home/untrusted/loaded").exists());
    sandbox.model().wait_request("the owner to hear", |request| request.texts("user").concat().contains("I failed"));
}

#[test]
fn another_terminal_shows_and_guides_the_same_agent_and_only_detaches() {
    let sandbox = with_profile();
    let model = sandbox.model();
    model.on("delegate", [Reply::tools([spawn("survey the code")])]);
    model.on("survey the code", [Reply::bash("echo 'earlier' output"), Reply::bash("echo 'live' output; sleep 600")]);
    model.on("turn left", [Reply::tool("confirm", json!({})), Reply::bash("sleep 600")]);
    let tmux = sandbox.tmux();
    let owner = in_work(&sandbox).with_probe().in_pane(&tmux.window("work"));
    owner.run("delegate");
    let (id, pid) = wait_agent(&sandbox, "running/tool");

    let viewer = in_work(&sandbox).launch_in(&tmux.window("work"));
    viewer.pane.wait_screen(&format!("Open agent {id} · running · survey the code"));
    viewer.pane.press(&["Down", "Enter"]);
    viewer.pane.wait_frame(&["live output", "survey the code", "earlier output"], &[]);
    viewer.submit("turn");
    viewer.pane.wait_screen("Queued: turn");
    viewer.pane.press(&["M-Up"]);
    viewer.pane.wait_screen_that("it to come back", |screen| !screen.contains("Queued") && screen.contains("\nturn"));
    viewer.pane.press(&["Escape"]);
    viewer.pane.wait_screen("waits for you");
    viewer.submit(" left");
    viewer.pane.wait_screen("asks: Allow the probe?");
    viewer.pane.press(&["Enter"]);
    viewer.pane.wait_screen("allowed");

    let unsaved = viewer.record()["session_file"].take();
    viewer.submit("/complete");
    wait_gone(viewer.pid);
    assert!(is_alive(pid));
    assert!(!fs::exists(unsaved.as_str().unwrap()).unwrap());
    assert!(model.requests().iter().all(|request| prompts_in(request)[0] != "turn left"));

    owner.submit("/agents");
    owner.pane.wait_screen(&format!("{id} · running"));
    owner.pane.press(&["Enter"]);
    owner.pane.wait_screen("Stop");
    owner.pane.press(&["Down", "Enter"]);
    wait_gone(pid);
    wait_handoff(&sandbox, "its handoff", |handoff| handoff["outcome"] == "interrupted");

    let window = in_work(&sandbox).rpc();
    let others = roles(&window)[0]["id"].as_str().unwrap().to_owned();
    for (agent, shown) in
        [(id.as_str(), "earlier output"), ("nobody", "has no agent nobody"), (&others, "another terminal's window")]
    {
        in_work(&sandbox).args(["--pictl-agent", agent]).launch_in(&tmux.window("work")).pane.wait_screen(shown);
    }
}

#[test]
fn an_agents_view_follows_the_users_keys_and_expands_skills_and_templates() {
    let sandbox = with_profile();
    let model = sandbox.model();
    let folder = sandbox.agent_dir();
    sandbox.write(folder.join("keybindings.json"), r#"{"app.interrupt": ["alt+i"], "app.message.dequeue": ["alt+q"]}"#);
    sandbox
        .write(folder.join("skills/review/SKILL.md"), "---\nname: review\ndescription: Reviews.\n---\nRead it twice.");
    sandbox.write(folder.join("prompts/tidy.md"), "Put $1 in order.");
    model.on("delegate", [Reply::tools([spawn("survey the code")])]);
    let first_step = Gate::default();
    model.on("survey the code", [Reply::bash("true").held(&first_step)]);
    model.on("Put docs in order.", [Reply::bash("sleep 600")]);
    model.on("Read it twice.", [Reply::bash("sleep 600")]);
    let tmux = sandbox.tmux();
    let owner = in_work(&sandbox).in_pane(&tmux.window("work"));
    owner.run("delegate");
    let (id, _) = wait_agent(&sandbox, "running/generating");

    let viewer = in_work(&sandbox).args(["--pictl-agent", &id]).launch_in(&tmux.window("work"));
    viewer.pane.wait_screen("is working · alt+i interrupts");
    viewer.submit("/tidy doc");
    viewer.pane.wait_screen("Queued: /tidy doc");
    viewer.pane.press(&["M-q"]);
    viewer.pane.wait_frame(&["\n/tidy doc"], &["Queued"]);
    viewer.submit("s");
    viewer.pane.wait_screen("Queued: /tidy docs");
    first_step.release();
    viewer.pane.wait_frame(&["Put docs in order.", "sleep 600"], &["Queued"]);

    owner.submit("/agents");
    owner.pane.wait_screen(&format!("{id} · running"));
    owner.pane.press(&["Enter"]);
    owner.pane.wait_screen("Stop");
    owner.pane.press(&["Enter"]);
    owner.pane.wait_screen("Put docs in order.");
    owner.pane.press_until("M-i", "waits for you");
    owner.submit("/skill:review the cart");
    let turn = model.wait_request("the skill", |request| request.prompt().contains("Read it twice."));
    assert!(turn.prompt().ends_with("the cart"));
    assert_eq!(turn.texts("user").concat().matches("Put docs in order.").count(), 1);
}
