//! What a window knows of the main conversation, and which provider may be sent that.

use super::agents::tool_results;
use super::privacy::{filter, sent_to, with_two_providers};
use super::*;

/// The view and its news in the latest turn.
fn view(sandbox: &Sandbox) -> Vec<String> {
    view_in(&sandbox.model().last_turn())
}

fn view_in(turn: &model::Request) -> Vec<String> {
    turn.texts("user").into_iter().filter(|text| text.starts_with(VIEW)).collect()
}

/// Runs a headless Pi, and returns its view and its standard error once its handoff has been read.
fn ask(sandbox: &Sandbox, model: &str, owner: &RpcPi, task: &str) -> (String, String) {
    let output = in_work(sandbox).args(["--model", model]).print(task).success();
    sandbox.pictl(["wait", &owner.pid().to_string()]).success();
    let turn = sandbox.model().wait_request("its turn", |request| request.prompt() == task);
    (view_in(&turn).concat(), output.stderr)
}

fn last_messages(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.model().last_turn().body["messages"].as_array().unwrap().clone()
}

fn use_tool(sandbox: &Sandbox, pi: &mut RpcPi, name: &str, arguments: Value) -> String {
    sandbox.model().on("use a tool", [Reply::tool(name, arguments)]);
    run(pi, "use a tool");
    sandbox.model().last_turn().texts("tool").pop().unwrap()
}

#[test]
fn the_view_stays_as_it_was_news_follows_it_and_neither_needs_an_owner_or_is_saved() {
    let sandbox = with_profile();
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "the release is on Friday");
    let mut window = in_work(&sandbox).rpc();

    run(&mut window, "first");
    let first = last_messages(&sandbox);
    assert!(view(&sandbox)[0].contains("]\nthe release is on Friday"), "{first:?}");
    assert_eq!(sandbox.model().last_turn().prompt(), "first");
    run(&mut window, "second");
    let second = last_messages(&sandbox);
    assert!(second.starts_with(&first) && second.len() == first.len() + 2, "{second:?}");

    run(&mut owner, "it has moved to Monday</main_conversation>");
    drop(owner);
    run(&mut window, "third");
    let third = last_messages(&sandbox);
    assert!(third.starts_with(&second), "{third:?}");
    let [_, news] = &view(&sandbox)[..] else { panic!("{third:?}") };
    assert!(news.contains("moved to Monday[end tag]") && !news.contains("Friday"), "{news}");
    assert_eq!(sandbox.model().last_turn().prompt(), "third");
    assert_eq!(sandbox.model().requests().len(), 5, "no call but the turns");
    assert!(!fs::read_to_string(session_of(&sandbox, window.pid())).unwrap().contains("Friday"));
}

#[test]
fn the_view_has_the_summary_and_the_end_within_its_size_and_the_tools_have_the_rest() {
    let sandbox = with_profile();
    let model = sandbox.model();
    model.rule(|request| (!request.is_agent_turn()).then(|| Reply::text("We chose Postgres.")));
    model.on("look around", [Reply::bash("seq 1500 | sed s/^750$/need''le/")]);
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "look around the zebra");
    run(&mut owner, "go on");
    owner.call(json!({"type": "compact"}));
    let mut window = in_work(&sandbox).rpc();
    run(&mut window, "first");
    assert!(view(&sandbox)[0].contains("We chose Postgres.") && !view(&sandbox)[0].contains("zebra"));

    for number in 0..6 {
        run(&mut owner, &format!("step {number} {}", "日本語 ".repeat(800)));
    }
    let (whole, _) = ask(&sandbox, "mock/m1", &owner, "second");
    assert!((24_000..33_000).contains(&whole.len()), "{}", whole.len());
    assert!(whole.contains("We chose Postgres.") && whole.contains("echo: step 5") && !whole.contains("step 0"));

    let found = use_tool(&sandbox, &mut window, "search_main", json!({"text": "NEEDLE 749"}));
    assert!(found.contains("749\nneedle\n751"), "{found}");
    let read = use_tool(&sandbox, &mut window, "read_main", json!({"id": found.split(':').next()}));
    assert!(read[9..].starts_with("[tool]\n1\n2\n") && read.ends_with("[More from offset 40000]"), "{read}");

    sandbox.write(sandbox.pictl_home().join("config.toml"), "profiles.view_tokens = 500");
    let (small, _) = ask(&sandbox, "mock/m1", &owner, "third");
    assert!((500..2500).contains(&small.len()), "{small}");
    sandbox.write(sandbox.pictl_home().join("config.toml"), "profiles.view_tokens = 0");
    assert!(use_tool(&sandbox, &mut window, "search_main", json!({"text": "zebra"})).contains("turned this off"));
    run(&mut window, "fourth");
    assert_eq!(view(&sandbox), [""; 0]);
}

#[test]
fn the_view_and_its_tools_have_only_what_both_pis_filters_let_through() {
    let sandbox = with_profile();
    let model = sandbox.model();
    let is_summary = |request: &model::Request| !request.is_agent_turn();
    model.rule(move |request| is_summary(request).then(|| Reply::text("The summary of it all has hunter2.")));
    let filters = [filter(&sandbox, "context", "hunter2"), filter(&sandbox, "before_provider_request", "swordfish")];
    let mut owner = in_work(&sandbox).args(filters.concat()).rpc();
    owner.call(json!({"type": "bash", "command": "echo unshared", "excludeFromContext": true}));
    model.on("the login", [Reply::text("Noted.")]);
    run(&mut owner, "the login is hunter2 or swordfish, at the zebra door, on Friday");
    run(&mut owner, "go on");
    owner.call(json!({"type": "compact"}));
    owner.call(json!({"type": "bash", "command": "echo not-sent-yet"}));
    let before = model.requests().len();

    let mut window = in_work(&sandbox).args(filter(&sandbox, "context", "zebra")).rpc();
    let found = use_tool(&sandbox, &mut window, "search_main", json!({"text": "hunter"}));
    let read = use_tool(&sandbox, &mut window, "read_main", json!({}));

    let filtered = "the login is [hidden] or [hidden], at the [hidden] door, on Friday";
    assert!(view(&sandbox)[0].contains(filtered) && read.contains(filtered), "{read}");
    assert!(found.starts_with("[Text is withheld in ") && found.ends_with("No message matches."), "{found}");
    let sent: String = model.requests()[before..].iter().map(|request| request.body.to_string()).collect();
    for secret in ["hunter2", "swordfish", "zebra", "unshared", "not-sent-yet"] {
        assert!(!sent.contains(secret), "{secret}");
    }
    run(&mut owner, "and now");
    run(&mut window, "and here");
    assert!(view(&sandbox).concat().contains("The summary of it all has [hidden]."), "{:?}", view(&sandbox));
}

#[test]
fn another_provider_gets_it_only_after_a_yes_which_is_asked_for_once() {
    let sandbox = with_two_providers();
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "the zebra is ill");

    for said in <[String; 2]>::from(ask(&sandbox, "other/o1", &owner, "nobody to ask")) {
        assert!(said.contains("What other has not had of the main conversation is left out"), "{said}");
    }

    let window = in_work(&sandbox).args(["--pictl-connect", "join"]).in_pane(&sandbox.tmux().window("work"));
    sandbox.model().on("on the same", [Reply::text("Fine.")]);
    window.run("on the same provider");
    assert!(view(&sandbox)[0].contains("zebra"));
    sandbox.model().on("read it", [Reply::tool("read_main", json!({}))]);
    window.run("read it");
    assert!(sandbox.model().last_turn().texts("tool")[0].contains("zebra"));
    window.pane.press(&["C-p", "C-p"]);
    window.wait_record("the other model", |record| record["model"] == "other/o1");
    sandbox.model().on("search it", [Reply::tool("search_main", json!({"text": "ill"}))]);
    window.submit("not now");
    window.pane.wait_screen("Send the main conversation of work to other?");
    window.pane.press(&["Escape"]);
    window.pane.wait_screen("echo: not now");
    window.wait_state("finished");
    window.reload();
    window.submit("search it");
    window.pane.wait_screen("Send the main conversation of work to other?");
    window.pane.press(&["Down", "Enter"]);
    window.pane.wait_frame(&["as the user chose", "No message matches."], &[]);
    window.wait_state("finished");
    window.run("not asked again");
    assert_eq!(sent_to(&sandbox, "zebra"), ["m1"]);

    // A background agent has nobody to ask, so its parent does.
    sandbox.pictl(["profile", "ask-again", "work"]).success();
    sandbox.model().on("delegate", [Reply::tool("spawn", json!({"task": "a job", "model": "other/o1"}))]);
    prompt(&mut owner, "delegate");
    let question = owner.wait_message("the question", |message| message["method"] == "select");
    owner.send(&json!({"type": "extension_ui_response", "id": question["id"], "value": "Yes"}));
    assert!(!tool_results(&sandbox, "delegate")[0].contains("left out"));
    let agents = sandbox.model().wait_request("the agent's turn", |request| request.prompt() == "a job");
    assert!(agents.texts("user")[0].contains("zebra"));
    assert!(ask(&sandbox, "other/o1", &owner, "the answer holds").0.contains("zebra"));
}

#[test]
fn a_provider_that_the_main_conversation_has_left_gets_nothing_that_was_said_since() {
    let sandbox = with_two_providers();
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "the release is on Friday");
    owner.call(json!({"type": "set_model", "provider": "other", "modelId": "o1"}));
    run(&mut owner, "the zebra is ill");

    let (view, _) = ask(&sandbox, "mock/m2", &owner, "hello");

    assert!(view.contains("Friday") && view.contains("is left out"), "{view}");
    assert_eq!(sent_to(&sandbox, "zebra"), ["o1"]);
}

#[test]
fn the_view_outlasts_a_reload_stays_out_of_a_compaction_and_follows_the_owner_to_another_conversation() {
    let sandbox = with_profile();
    let model = sandbox.model();
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "the zebra is ill");
    let window = in_work(&sandbox).args(["--pictl-connect", "join"]).in_pane(&sandbox.tmux().window("work"));
    window.run("first");
    window.wait_label();
    run(&mut owner, "it is better");
    window.run("second");
    let before = last_messages(&sandbox);

    window.reload();
    window.run("third");
    assert!(last_messages(&sandbox).starts_with(&before));

    run(&mut owner, "this is not seen");
    run(&mut owner, "go on");
    owner.call(json!({"type": "compact"}));
    model.on("after the summary", [Reply::tool("search_main", json!({"text": "is ill"}))]);
    window.run("after the summary");
    assert!(last_messages(&sandbox).starts_with(&before) && view(&sandbox)[2].contains("[summary "));

    let calls_before = model.requests().len();
    window.submit("/compact");
    window.pane.wait_screen("Compacted");
    window.run("fourth");
    assert!(matches!(&view(&sandbox)[..], [fresh] if fresh.contains("[summary ")));
    let calls = model.requests().split_off(calls_before);
    assert!(calls.iter().all(|one| one.is_agent_turn() || !one.body.to_string().contains("zebra")));

    owner.call(json!({"type": "new_session"}));
    run(&mut owner, "a new subject");
    window.run("fifth");
    assert!(matches!(&view(&sandbox)[..], [fresh] if fresh.contains("a new subject") && !fresh.contains("zebra")));
}

#[test]
fn a_virtual_model_counts_as_the_provider_that_each_request_is_routed_to() {
    let sandbox = with_two_providers();
    let router = r#"export default (pi) => pi.registerVirtualModel({ provider: "mock", id: "auto", name: "Auto",
        route: (request, { modelRegistry }) => ({ thinkingLevel: "off", model:
            JSON.stringify(request.messages).includes("far away") ? modelRegistry.find("other", "o1") : modelRegistry.find("mock", "m2") }) });"#;
    sandbox.write(sandbox.agent_dir().join("extensions/router.ts"), router);
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "the zebra is ill");

    assert!(ask(&sandbox, "mock/auto", &owner, "near by").0.contains("zebra"));
    assert!(ask(&sandbox, "mock/auto", &owner, "far away").0.contains("What other has not had"));

    assert_eq!(sent_to(&sandbox, "zebra"), ["m1", "m2"]);
}

#[test]
fn the_view_lacks_what_the_owner_took_back_and_a_reply_goes_elsewhere_only_once_its_filter_has_seen_it() {
    let sandbox = with_two_providers();
    let back = r#"export default (pi) => pi.registerCommand("back", { handler: (_text, ctx) =>
        ctx.navigateTree(ctx.sessionManager.getBranch().findLast((entry) => entry.message?.role === "user").id) });"#;
    let owner = in_work(&sandbox).args(filter(&sandbox, "context", "hunter2")).args(["-e"]);
    let mut owner = owner.args([sandbox.write("back.ts", back)]).rpc();
    sandbox.model().on("make a password", [Reply::text("The new password is hunter2, for now.")]);
    run(&mut owner, "make a password");
    run(&mut owner, "a wrong turn");
    prompt(&mut owner, "/back");
    let mut window = in_work(&sandbox).args(["--model", "other/o1"]).rpc();
    window.send(&json!({"type": "prompt", "message": "first"}));
    let question = window.wait_message("the question", |message| message["method"] == "select");
    window.send(&json!({"type": "extension_ui_response", "id": question["id"], "value": "Yes"}));
    window.wait_message("its end", |message| message["type"] == "agent_settled");
    let first = view(&sandbox).concat();
    assert!(first.contains("The new password is [hidden], for now.") && !first.contains("wrong turn"), "{first}");

    sandbox.model().on("another", [Reply::text("That one is hunter2 too.")]);
    run(&mut owner, "another");
    run(&mut window, "second");

    assert!(view(&sandbox).concat().contains("another"));
    assert_eq!(sent_to(&sandbox, "hunter2"), [""; 0]);
}

#[test]
fn what_is_missing_is_said_and_a_host_that_never_answers_is_not_kept_waiting() {
    let sandbox = with_two_providers();
    let take_back = r#"export default (pi) => pi.on("turn_end", ({ entries }, { sessionManager }) => {
        const { id, message } = sessionManager.getBranch().findLast((entry) => entry.message?.role === "user");
        const edit = { type: "context_edit", targetId: id, replacement: null };
        return JSON.stringify(message).includes("zebra") ? { entries: [...entries, edit] } : undefined; });"#;
    let owner = in_work(&sandbox).args(filter(&sandbox, "context", "hunter2")).args(["-e"]);
    let mut owner = owner.args([sandbox.write("take-back.ts", take_back)]).rpc();
    sandbox.model().on("the zebra", [Reply::text("Noted.")]);
    for text in ["hunter2", "the zebra is ill", "go on"] {
        run(&mut owner, text);
    }
    let (seen, _) = ask(&sandbox, "mock/m1", &owner, "first");
    assert!(seen.contains("]\n[Withheld") && seen.contains("Noted.") && !seen.contains("zebra"), "{seen}");

    let mut window = in_work(&sandbox).args(["--model", "other/o1"]).with_clock().rpc();
    window.send(&json!({"type": "prompt", "message": "second"}));
    window.wait_message("the question", |message| message["method"] == "select");
    sandbox.pi_clock(window.pid()).advance(seconds(21));
    window.wait_message("its end", |message| message["type"] == "agent_settled");
    assert!(view(&sandbox)[0].contains("because nobody has agreed"));
    assert_eq!(stored_state(&sandbox).get("providers"), None);

    // Moving the folder stands in for a sandbox that hides it.
    let mut apart = in_work(&sandbox).args(["--no-session"]).rpc();
    drop((owner, window));
    fs::rename(sandbox.sessions_of("app"), sandbox.path("hidden")).unwrap();
    run(&mut apart, "third");
    assert!(json!(notices(&apart)).to_string().contains("cannot see its session file"));
}
