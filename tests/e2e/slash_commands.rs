//! `send --command`, and the hint for text that only looks like a command, against the real Pi.

use crate::finishing::assert_fails;
use crate::support::*;

/// The input of `/later` is held up, so its run begins well after the command has ended.
const COMMANDS: &str = r#"export default (pi) => {
  const add = (name, handler) => pi.registerCommand(name, { handler });
  add("quiet", async (args, ctx) => ctx.ui.notify(`quiet: ${args}`));
  add("broken", async () => { throw new Error("no such plan"); });
  add("later", async (args) => pi.sendUserMessage(`slowly ${args}`));
  add("afresh", (_, ctx) => ctx.newSession());
  pi.on("input", ({ text }) => text.startsWith("slowly") ? new Promise((go) => setTimeout(go, 300)) : undefined);
};"#;

fn start(sandbox: &Sandbox) -> Pi {
    let template = sandbox.write("review.md", "Review $ARGUMENTS");
    let skill = sandbox.write("skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies.\n---\nTidy up.");
    let pi = sandbox.pi().with_probe().args(["-e"]).args([sandbox.write("commands.ts", COMMANDS)]);
    let pi = pi.args(["--prompt-template"]).args([template]).args(["--skill"]).args([skill]);
    pi.in_pane(&sandbox.tmux().window("work"))
}

#[test]
fn commands_templates_and_skills_run_and_no_other_reaches_the_model() {
    let sandbox = Sandbox::new();
    let pi = start(&sandbox);
    let id = pi.id();
    let run = |text: &str| sandbox.pictl(["send", &id, "--command", "--wait", text]);

    assert_fails(&run("/nonesuch"), 1, "has no command, template or skill called /nonesuch");
    assert_fails(&run("/compact now"), 1, "runs /compact only from its own editor");
    assert_fails(&run("review"), 1, "a command begins with a slash");
    assert_fails(&sandbox.pictl(["send", &id, "--command", "/broken"]), 1, "no such plan");
    assert_eq!(run("/quiet\ntwo words").success().stdout, "");
    pi.pane.wait_screen("quiet: two words");
    assert!(sandbox.model().turns().is_empty());

    assert_eq!(run("/review the tests").success().stdout, "echo: Review the tests\n");
    assert_eq!(run("/later on").success().stdout, "echo: slowly on\n");
    assert!(run("/skill:tidy src").success().stdout.ends_with("Tidy up.\n</skill>\n\nsrc\n"));
    std::fs::remove_file(sandbox.path("skills/tidy/SKILL.md")).unwrap();
    assert_fails(&run("/skill:tidy"), 1, "cannot read the skill's file");
    let mut piped = sandbox.start_pictl(["send", &id, "--command", "--wait", "/review", "-"]);
    piped.write("/broken\n");
    assert_eq!(piped.finish().success().stdout, "echo: Review /broken\n");

    let as_text = sandbox.pictl(["send", &id, "--wait", "/review this"]).success();
    assert_eq!(as_text.stdout, "echo: /review this\n");
    assert!(as_text.stderr.contains("went as text; `pictl send --command`"), "{as_text:?}");
    assert_eq!(sandbox.pictl(["send", &id, "--wait", "/etc/hosts is wrong"]).success().stderr, "");
    let action = json!({"action": "send", "id": id, "answers": {"text": "/review that"}});
    let told = sandbox.connect().call("actions.run", action);
    assert!(told["message"].as_str().unwrap().starts_with("delivered; the prompt went as text"), "{told}");

    let before = pi.row()["session_id"].take();
    run("/afresh").success();
    pi.wait_row("another session", |row| row["session_id"] != before);
}

#[test]
fn a_command_waits_for_a_dialog_or_a_run_and_keeps_its_place() {
    let sandbox = Sandbox::new();
    let first = sandbox.model().hold("first");
    let pi = start(&sandbox);
    let id = pi.id();
    let send = |args: &[&str]| sandbox.pictl([&["send", &id], args].concat()).success().stdout;

    let mut asking = sandbox.start_send([&id, "--command", "--wait", "/ask confirm"]);
    let question = sandbox.wait_question(&id, "Deploy");
    wait_until("its note", || asking.stderr(), |text| text.contains("waiting for an answer to a dialog"));
    assert_eq!(send(&["--command", "/review first"]), "queued until a dialog is answered\n");
    sandbox.answer(&id, &question, &["yes"]).success();
    asking.finish().success();

    first.wait_reached();
    assert_eq!(send(&["--command", "/later second"]), "queued behind the present work\n");
    send(&["third"]);
    let steer = json!({"target": id, "text": "/quiet", "command": true, "steer": true});
    let receipt = sandbox.connect().call("instances.send", steer);
    assert_eq!([&receipt["delivery"], &receipt["behind"]], ["queued", "run"], "an extension's command joins no run");
    first.release();
    sandbox.pictl(["wait", &id]).success();

    assert_eq!(sandbox.model().last_turn().texts("user"), ["Review first", "slowly second", "third"]);
}

#[test]
fn an_agents_own_tools_may_run_none() {
    let sandbox = Sandbox::new();
    let pi = start(&sandbox);
    let id = pi.id();
    let on_socket = |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        format!("echo '{request}' | pictl proxy")
    };
    let relayed = |method: &str| {
        let params = json!({"text": "/quiet", "question": "1", "keys": [], "expires_at": 1});
        on_socket("link.relay", json!({"id": id, "method": method, "params": params, "repeatable": false}))
    };
    let send = format!("pictl send {id} --command /quiet");
    let ways = [
        on_socket("instances.send", json!({"target": id, "text": "/quiet", "command": true})),
        relayed("link.command"),
        relayed("link.reply"),
        format!("tmux new-window -d '{send} 2>said'; until [ -s said ]; do sleep 0.05; done; cat said"),
        send,
    ];
    sandbox.model().on("try", [Reply::bash(&ways.join("\n")), Reply::text("tried")]);

    pi.run("try");

    let said = sandbox.model().last_turn().texts("tool").pop().unwrap();
    assert_eq!(said.matches("only a person may").count(), ways.len(), "{said}");
}

/// This process stands in for a plugin from before commands, which answers an unknown request as any plugin does.
#[test]
fn an_older_plugin_is_never_given_a_command_as_a_prompt() {
    let sandbox = Sandbox::bare();
    let _agent = sandbox.fake().with(json!({"pid": std::process::id()})).start();
    let id = sandbox.wait_rows(1)[0]["id"].clone();
    let (mut link, mut sender) = (sandbox.connect(), sandbox.connect());
    link.call("link.register", json!({"id": id}));

    let sent = sender.request("instances.send", json!({"target": id, "text": "/review", "command": true}));
    let asked = link.receive().unwrap();
    assert_eq!(asked["method"], "link.command");
    link.send(&json!({"jsonrpc": "2.0", "id": asked["id"], "error": {"code": -32601, "message": "no such method"}}));

    assert!(sender.response(sent).unwrap_err().to_string().contains("type /reload in it"));
}
