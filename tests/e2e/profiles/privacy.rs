//! What of a window reaches which provider.

use std::collections::BTreeSet;

use super::*;

/// Hides `word` from the provider by that event, as privacy filters do. The session keeps the word.
pub fn filter(sandbox: &Sandbox, event: &str, word: &str) -> [PathBuf; 2] {
    let source = format!(
        r#"const hide = (value) => JSON.parse(JSON.stringify(value).replaceAll("{word}", "[hidden]"));
        export default (pi) => pi.on("{event}", ({{ messages, payload }}) =>
            payload ? hide(payload) : {{ messages: hide(messages) }});"#
    );
    ["-e".into(), sandbox.write(sandbox.unique_path("filter.ts"), source)]
}

/// The same server is also the provider `other`, whose one model is `o1`.
pub fn with_two_providers() -> Sandbox {
    let sandbox = with_profile();
    let path = sandbox.agent_dir().join("models.json");
    let mut models: Value = fs::read_to_string(&path).unwrap().parse().unwrap();
    models["providers"]["other"] = models["providers"]["mock"].clone();
    models["providers"]["other"]["models"] = json!([{"id": "o1"}]);
    sandbox.write(path, models.to_string());
    sandbox
}

/// The models that have been sent `word`.
pub fn sent_to(sandbox: &Sandbox, word: &str) -> Vec<String> {
    let requests = sandbox.model().requests().into_iter().filter(|request| request.body.to_string().contains(word));
    let models: BTreeSet<_> = requests.map(|request| request.body["model"].as_str().unwrap().to_owned()).collect();
    models.into_iter().collect()
}

#[test]
fn a_transcript_goes_only_to_the_provider_that_had_it_and_without_what_the_windows_filters_hid() {
    let sandbox = with_two_providers();
    let model = sandbox.model();
    summarise_with(&sandbox, Reply::text("It got halfway."));
    let mut owner = in_work(&sandbox).rpc();
    let filters = [filter(&sandbox, "context", "hunter2"), filter(&sandbox, "before_provider_request", "swordfish")];
    let mut window = in_work(&sandbox).args(["--model", "other/o1"]).args(filters.concat()).rpc();
    sandbox.write("home/app/key", "swordfish");
    model.on("log in", [Reply::tools(["cat key", "echo zebra"].map(|command| ("bash", json!({"command": command}))))]);
    model.on("log in", [Reply::text("the last answer")]);
    window.call(json!({"type": "bash", "command": "echo unshared", "excludeFromContext": true}));
    run(&mut window, "log in with hunter2");

    // No turn has gone to this provider, so the closing turn may not either.
    window.call(json!({"type": "set_model", "provider": "mock", "modelId": "m2"}));
    prompt(&mut window, "/complete");

    let handoff = wait_handoff(&sandbox, "delivery", |handoff| handoff["delivered"] == true);
    assert_eq!([&handoff["task"], &handoff["text"]], ["log in with [hidden]", "It got halfway."]);
    let summary = model.wait_request("the summary", |request| request.prompt().contains(SUMMARISING)).prompt();
    for part in ["[Withheld", r#"(calls bash {"command":"cat key"})"#, "[tool]\nzebra", "the last answer"] {
        assert!(summary.contains(part), "{summary}");
    }
    sandbox.wait_state(owner.pid(), "finished");
    let read = ("read_handoff", json!({"id": handoff["id"], "transcript": true}));
    model.on("look it up", [Reply::tools([("search_handoffs", json!({"text": "log in with hunter"})), read])]);
    run(&mut owner, "look it up");
    let results = model.last_turn().texts("tool");
    assert!(results[0].contains("in its transcript") && results[1].contains("not known to have had"), "{results:?}");
    for secret in ["hunter2", "swordfish", "unshared"] {
        assert_eq!(sent_to(&sandbox, secret), [""; 0], "{secret}");
    }
    assert_eq!(sent_to(&sandbox, "zebra"), ["o1"]);
}

#[test]
fn a_provider_that_the_reader_lacks_means_a_fallback_and_the_readers_filter_sees_every_handoff() {
    let sandbox = with_profile();
    // Like some extensions' providers, it shows Pi no payload.
    let local = r#"import { createAssistantMessageEventStream } from "@earendil-works/pi-ai";
        const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
        export default (pi) => pi.registerProvider("local", { api: "local", apiKey: "none", baseUrl: "local:",
            models: [{ id: "l1", name: "l1", input: ["text"], cost, contextWindow: 100000, maxTokens: 1000 }],
            streamSimple({ api, provider, id }) {
                const stream = createAssistantMessageEventStream();
                const content = [{ type: "text", text: "The password is hunter2." }];
                const message = { role: "assistant", content, api, provider, model: id, stopReason: "stop",
                    usage: { ...cost, totalTokens: 0, cost }, timestamp: Date.now() };
                stream.push({ type: "done", reason: "stop", message });
                return stream;
            } });"#;
    let reader = || in_work(&sandbox).args(filter(&sandbox, "context", "hunter2")).rpc();
    let mut owner = reader();
    run(&mut owner, "main");
    let window = in_work(&sandbox).args(filter(&sandbox, "context", "swordfish")).args(["--model", "local/l1", "-e"]);
    let mut window = window.args([sandbox.write("local.ts", local)]).rpc();
    run(&mut window, "try swordfish");
    run(&mut window, "a zebra");

    drop(window);

    let handoff = wait_handoff(&sandbox, "delivery", |handoff| handoff["delivered"] == true);
    assert_eq!([&handoff["author"], &handoff["task"]], ["fallback", "try [hidden]"]);
    let mut later = reader();
    run(&mut later, "one");
    run(&mut later, "two");
    let said = sandbox.model().last_turn().texts("user").concat();
    assert_eq!(said.matches("The password is [hidden].").count(), 1, "{said}");
    for secret in ["hunter2", "swordfish", "zebra"] {
        assert_eq!(sent_to(&sandbox, secret), [""; 0], "{secret}");
    }
}

#[test]
fn an_agent_is_continued_only_by_the_provider_that_has_had_its_conversation() {
    let sandbox = with_two_providers();
    let model = sandbox.model();
    model.on("delegate", [Reply::tool("spawn", json!({"task": "a job", "model": "other/o1"}))]);
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "delegate");
    let id = wait_handoff(&sandbox, "delivery", |handoff| handoff["delivered"] == true)["id"].take();
    sandbox.wait_state(owner.pid(), "finished");

    model.on("go on", [Reply::tool("continue_agent", json!({"id": id, "task": "more", "model": "mock/m2"}))]);
    run(&mut owner, "go on");

    let result = model.last_turn().texts("tool").pop().unwrap();
    assert!(result.contains("has gone only to other"), "{result}");
}

#[test]
fn a_held_owner_has_no_handoff_written_until_a_person_lets_it_go_on() {
    let sandbox = with_profile();
    summarise_with(&sandbox, Reply::text("It got halfway."));
    sandbox.write("home/.tmux.conf", "set -g default-command 'exec bash --norc'");
    let tmux = sandbox.tmux();
    let owner = in_work(&sandbox).env("PI_GUARD", "strict").in_pane(&tmux.window("work"));
    owner.run("main");
    let mut window = in_work(&sandbox).rpc();
    run(&mut window, "a side task");
    tmux.kill();
    wait_gone(owner.pid);
    drop(window);
    wait_handoff(&sandbox, "the window's end", |handoff| handoff["outcome"] == "interrupted");

    sandbox.pictl(["restore"]);

    let row = sandbox.wait_row("the held owner", |row| row["held"] == true && row["profile"]["role"] == "owner");
    let pane = tmux.pane(row["tmux"]["pane"].as_str().unwrap());
    pane.wait_screen("it lacks $PI_GUARD");
    pane.wait_screen("a side task");
    pane.run("/reload");
    pane.wait_screen("Reloaded");
    assert_eq!(sandbox.pictl(["send", row["id"].as_str().unwrap(), "from a script"]).code, 1);
    assert!(sent_to(&sandbox, SUMMARISING).is_empty());
    pane.run("go on");
    wait_handoff(&sandbox, "its summary", |handoff| handoff["text"] == "It got halfway.");
}

#[test]
fn a_transcript_that_the_owner_has_read_does_not_follow_it_to_another_provider() {
    let sandbox = with_two_providers();
    let model = sandbox.model();
    model.on(CLOSING, [Reply::text("Done.")]);
    model.on("look", [Reply::bash("echo zeb''ra"), Reply::text("Seen.")]);
    let mut owner = in_work(&sandbox).rpc();
    in_work(&sandbox).print("look").success();
    let id = wait_handoff(&sandbox, "delivery", |handoff| handoff["delivered"] == true)["id"].take();
    sandbox.pictl(["wait", &owner.pid().to_string()]).success();
    model.on("read it", [Reply::tool("read_handoff", json!({"id": id, "transcript": true}))]);
    run(&mut owner, "read it");
    assert!(model.last_turn().texts("tool")[0].contains("zebra"));

    owner.call(json!({"type": "set_model", "provider": "other", "modelId": "o1"}));
    run(&mut owner, "go on");

    assert_eq!(sent_to(&sandbox, "zebra"), ["m1"]);
}
