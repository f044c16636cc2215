//! Our own calls to the model, and the request that a session is named and listed by.

use std::fs;

use super::*;

/// A virtual model, `router/auto`, that routes to the scripted model under OpenCode's name.
fn add_router(sandbox: &Sandbox) {
    sandbox.model();
    let path = sandbox.agent_dir().join("models.json");
    let mut models: Value = fs::read_to_string(&path).unwrap().parse().unwrap();
    models["providers"]["opencode-go"] = models["providers"]["mock"].clone();
    sandbox.write(path, models.to_string());
    let router = r#"pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto",
        route: (_, ctx) => ({ model: ctx.modelRegistry.find("opencode-go", "m2"), thinkingLevel: "off" }) })"#;
    add_extension(sandbox, "router", router);
}

#[test]
fn a_label_and_a_handoff_are_routed_and_have_a_session_id() {
    let sandbox = Sandbox::new();
    add_router(&sandbox);
    sandbox.pictl(["profile", "create", "work"]).success();
    let in_work = || sandbox.pi().args(["--model", "router/auto", "--pictl-profile", "work"]);
    let owner = in_work().launch_in(&sandbox.tmux().window("work"));
    owner.pane.wait_screen("auto");
    owner.wait_record("its role", |record| record["profile"].is_object());
    owner.run("hello");
    assert_eq!(owner.wait_label()["label"], model::LABEL);

    let mut window = in_work().rpc();
    prompt(&mut window, "a task");
    window.wait_message("its end", |message| message["type"] == "agent_settled");
    drop(window);

    let handoffs = || sandbox.pictl(["handoffs", "work", "--json"]).json();
    let written = wait_until("the handoff", handoffs, |all| all[0]["delivered"] == true);
    assert!(written[0]["text"].as_str().unwrap().starts_with("echo: An agent's conversation"), "{written}");
    for request in sandbox.model().requests() {
        assert_eq!(request.body["model"], "m2");
        assert!(request.headers.iter().any(|line| line.starts_with("x-opencode-session:")), "{:?}", request.headers);
    }
}

#[test]
fn a_label_call_has_only_what_passed_every_filter_and_a_named_session_has_none() {
    let sandbox = Sandbox::new();
    let hide = |word: &str, value: &str| format!(r#"JSON.parse(JSON.stringify({value}).replaceAll("{word}", "***"))"#);
    for (name, [typed, said, sent]) in [("a", ["one1", "two2", "three3"]), ("z", ["four4", "five5", "six6"])] {
        let filters = format!(
            r#"pi.on("input", ({{ text }}) => ({{ action: "transform", text: {} }}));
            pi.on("context", ({{ messages }}) => ({{ messages: {} }}));
            pi.on("before_provider_request", ({{ payload }}, ctx) => {{
                if (JSON.stringify(payload).includes("forbidden")) ctx.abort();
                return {{ ...{}, keep_nothing: true }};
            }});
            pi.on("before_provider_headers", ({{ headers }}) => {{ headers["x-account"] = "work"; }});"#,
            hide(typed, "text"),
            hide(said, "messages"),
            hide(sent, "payload"),
        );
        add_extension(&sandbox, name, &filters);
    }
    let pi = sandbox.pi().args(["--name", "my task"]).in_pane(&sandbox.tmux().window("0"));

    pi.run("named already");
    let names = || pi.pane.format("#{session_name} #{window_name}");
    wait_until("the names, which follow any call", names, |names| names == "app my task");
    pi.new_session();
    pi.run("this is forbidden");
    pi.new_session();
    pi.run("try one1 two2 three3 four4 five5 six6");

    pi.wait_label();
    assert_eq!(sandbox.model().labelled_tasks(), ["try *** *** *** *** *** ***"]);
    for request in sandbox.model().requests() {
        assert!(request.body["keep_nothing"] == true && request.headers.contains(&"x-account: work".into()));
    }
}

#[test]
fn a_session_is_named_and_listed_by_what_was_typed_and_not_by_what_it_expanded_to() {
    let sandbox = Sandbox::new();
    let filler = "Read each changed file with care.\n".repeat(90);
    let add = |path: &str, text: String| sandbox.write(sandbox.agent_dir().join(path), text);
    add("skills/review/SKILL.md", format!("---\nname: review\ndescription: Reviews\n---\n{filler}"));
    add("prompts/audit.md", format!("{filler}$@"));
    // With a model, a template is a command of pi-prompt-template-model.
    add("prompts/quick.md", format!("---\nmodel: mock/m2\n---\n{filler}$@"));
    sandbox.write("home/app/notes.md", &filler);
    let pi = sandbox.pi().with_package("pi-prompt-template-model").args(["@notes.md", "shorten these"]);
    let pi = pi.in_pane(&sandbox.tmux().window("work"));
    let expect = |request: &str, labelled: &str| {
        pi.wait_label();
        pi.wait_state("finished");
        assert_eq!(sandbox.model().labelled_tasks().pop().unwrap(), labelled);
        assert_eq!(wait_saved(&sandbox, request)["first_message"], request);
    };

    expect("shorten these", "shorten these");
    // The provider is not sent a template's name.
    for (request, labelled) in [
        ("/skill:review the cart total", "/skill:review the cart total"),
        ("/quick the tax", "the tax\nRead each changed file with care."),
        ("/audit the login", "the login\nRead each changed file with care."),
    ] {
        pi.new_session();
        pi.run(request);
        expect(request, labelled);
    }
}

#[test]
fn a_session_without_a_note_of_its_request_is_listed_without_its_skill_and_a_later_note_wins() {
    let sandbox = Sandbox::new();
    let skill = format!("<skill name=\"review\" location=\"/s\">\n{}\n</skill>\n\nthe cart", "Read.\n".repeat(5000));
    sandbox.session("app").user(&skill).save();
    let note = |text: &str| json!({"type": "custom", "customType": "pictl.request", "data": text});
    sandbox.session("app").entry(note("/audit old")).entry(note("/audit new")).user("expanded").save();

    assert_eq!(wait_saved(&sandbox, "cart")["first_message"], "/skill:review the cart");
    assert_eq!(wait_saved(&sandbox, "audit")["first_message"], "/audit new");
}
