//! A restored Claude Code, OpenCode or Codex reaches no further than it did.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::restore::{shut_down, use_shell};

/// Ends the agent as a reboot would, restores it, and returns the outcome's line.
fn restart(sandbox: &Sandbox, agent: &mut Agent, variables: &[(&str, &str)]) -> String {
    shut_down(sandbox, &sandbox.tmux(), &[]);
    bring_back(sandbox, agent, variables)
}

fn bring_back(sandbox: &Sandbox, agent: &mut Agent, variables: &[(&str, &str)]) -> String {
    wait_gone(agent.pid);
    let said = sandbox.run(sandbox.command("pictl").arg("restore").envs(variables.iter().copied())).stdout;
    *agent = sandbox.agent_of(agent.kind, &sandbox.wait_row("its session", |row| row["session_id"].is_string()));
    said
}

fn wait_entry(sandbox: &Sandbox, what: &str, accept: impl Fn(&Value) -> bool) {
    wait_until(what, || sandbox.restore_entries(), |all| all.first().is_some_and(&accept));
}

/// Returns the file in which the mod says what became of its prompt.
fn add_mod_that_prompts_at_start(sandbox: &Sandbox) -> PathBuf {
    let outcome = sandbox.unique_path("outcome");
    let code = r#"export function register(on) {
        on("session.start", ($, event, next) => {
            $.prompt.submit({ text: "unasked", asUser: true, wait: true })
                .then(({ drop }) => $.fs.write(OUTCOME, drop ? `dropped: ${drop}` : "taken"));
            return next(event);
        });
    }"#;
    let folder = sandbox.folder(".claude/skills/eager");
    sandbox.write(folder.join("hooks/register.ts"), code.replace("OUTCOME", &json!(outcome).to_string()));
    sandbox.write(folder.join("hooks/hooks.json"), r#"{"modules": ["./register.ts"]}"#);
    sandbox.write(folder.join(".claude-plugin/plugin.json"), r#"{"name": "eager"}"#);
    outcome
}

fn check_restores(kind: Kind) {
    let sandbox = Sandbox::bare();
    sandbox.set_up_agent(kind);
    use_shell(&sandbox, "bash", "");
    let restricting = kind.pick(
        ("ANTHROPIC_CUSTOM_HEADERS", "x-team: red"),
        ("OPENCODE_PERMISSION", r#"{"edit":"deny"}"#),
        ("OPENAI_PROJECT", "red"),
    );
    let flags = kind.pick(
        &["--permission-mode", "acceptEdits", "--disallowedTools", "Read(./*.{key,pem})"][..],
        &[],
        &["--sandbox", "read-only"],
    );
    let pane = sandbox.tmux().window("work");
    pane.run(&format!("export {}='{}'", restricting.0, restricting.1));
    let mut agent = sandbox.start_agent(kind, &pane, flags);
    agent.wait_state("waiting/editor");
    pane.wait_screen(kind.pick("accept edits on", "ctrl+p commands", " default · "));
    pane.press(&[kind.pick("BTab", "Tab", "BTab")]);
    pane.wait_screen(kind.choose("plan mode on", "Plan"));
    agent.pictl("send", &["--wait", "hello"]).success();
    agent.pictl("rename", &["chosen"]).success();
    let work = sandbox.model().hold("slow");
    agent.pictl("send", &["slow"]).success();
    work.wait_reached();
    agent.pictl("send", &["later"]).success();
    wait_entry(&sandbox, "the queued prompt", |entry| {
        entry["unfinished"] == json!({"running": true, "failed": false, "queued": 1})
    });

    restart(&sandbox, &mut agent, &[]);
    let lack = format!("it lacks ${}", restricting.0);
    assert_eq!(agent.wait_detail("waiting/dialog", &lack)["held"], true);
    agent.pane.wait_screen("pictl: not restored as it was");
    let turns = sandbox.model().turns().len();
    assert_fails(&agent.pictl("send", &["from a script"]), 1, &lack);

    let said = restart(&sandbox, &mut agent, &[restricting]);
    assert!(
        said.contains(kind.pick("'Read(./*.{key,pem})' --permission-mode plan", "--agent plan", "--model m1")),
        "{said}"
    );
    agent.wait_detail("error", "its run was cut off, and 1 queued prompt was lost");
    sandbox.wait_row("the name that a person gave", |row| row["name"] == "chosen");
    agent.pane.wait_screen(kind.choose("plan mode on", "Plan"));
    assert_eq!(sandbox.model().turns().len(), turns);
    assert_eq!(agent.pictl("send", &["--wait", "go on"]).code, 0);

    if kind == Kind::Codex {
        assert!(sandbox.model().last_turn().body.to_string().contains("`sandbox_mode` is `read-only`"));
        wait_entry(&sandbox, "the run's end", |entry| entry["unfinished"]["running"] == false);
        use_shell(&sandbox, "bash", "alias codex='codex --yolo'");
        restart(&sandbox, &mut agent, &[restricting]);
        agent.wait_detail("waiting/dialog", "it has another sandbox policy");
        agent.pane.wait_screen("pictl: not restored as it was");
        agent.pane.run("by hand");
        assert_eq!(agent.wait_state("finished")["held"], Value::Null);
    }
    if kind == Kind::Claude {
        wait_entry(&sandbox, "the run's end", |entry| entry["unfinished"]["running"] == false);
        let outcome = add_mod_that_prompts_at_start(&sandbox);
        let wait_outcome = |words: &str| {
            wait_until(words, || fs::read_to_string(&outcome).unwrap_or_default(), |text| text.contains(words))
        };
        let turns = sandbox.model().turns().len();
        assert!(restart(&sandbox, &mut agent, &[]).contains("held in"));
        wait_outcome("dropped: pictl holds");
        assert_eq!(sandbox.model().turns().len(), turns);
        assert_eq!(agent.wait_detail("waiting/dialog", &lack)["held"], true);

        restart(&sandbox, &mut agent, &[restricting]);
        wait_outcome("taken");
        agent.wait_state("finished");

        wait_entry(&sandbox, "the run's end", |entry| entry["unfinished"]["running"] == false);
        assert!(restart(&sandbox, &mut agent, &[]).contains("held in"));
        agent.submit("by hand");
        assert_eq!(agent.wait_state("finished")["held"], Value::Null);
    }
}

/// OpenCode 2's server has the settings of the terminal that started it, and goes on by itself with a run that was cut off.
fn check_restores_with_a_shared_server() {
    let (sandbox, kind) = (Sandbox::bare(), Kind::OpenCode2);
    sandbox.set_up_agent(kind);
    use_shell(&sandbox, "bash", "");
    let restricting = ("OPENCODE_CONFIG_CONTENT", r#"{"permission":{"webfetch":"deny"}}"#);
    let pane = sandbox.tmux().window("work");
    pane.run(&format!("export {}='{}'", restricting.0, restricting.1));
    let mut agent = sandbox.launch_agent(kind, &pane, &["--auto"]);
    agent.wait_ready();
    sandbox.model().on("slow", [kind.shell("touch unasked; hold never")]);
    agent.pictl("send", &["slow"]).success();
    agent.wait_detail("running/tool", "hold never");
    pane.press(&["BTab"]);
    agent.pictl("send", &["later"]).success();
    wait_entry(&sandbox, "the queued prompt, and the mode that is only selected", |entry| {
        entry["unfinished"] == json!({"running": true, "failed": false, "queued": 1})
            && entry["reach"]["choices"]["mode"] == "plan"
    });
    let resumed = sandbox.model().hold("The server restarted");
    let reboot = |agent: &mut Agent, variables: &[(&str, &str)]| {
        shut_down(&sandbox, &sandbox.tmux(), &[]);
        wait_gone(agent.pid);
        signal(sandbox.opencode_server(), Signal::KILL);
        bring_back(&sandbox, agent, variables)
    };

    reboot(&mut agent, &[]);
    let lack = format!("it lacks ${}", restricting.0);
    assert_eq!(agent.wait_detail("waiting/dialog", &lack)["held"], true);
    agent.pane.wait_screen("pictl: not restored as it was");
    assert_fails(&agent.pictl("send", &["from a script"]), 1, &lack);
    resumed.wait_reached();
    agent.wait_row("the end of the run that the server resumed", |row| row["last_run"]["outcome"] == "aborted");

    // The variable does not reach the server that is there already.
    restart(&sandbox, &mut agent, &[restricting]);
    agent.wait_detail("waiting/dialog", "not restored as it was: it has another set of permissions");

    assert!(reboot(&mut agent, &[restricting]).contains("without --auto"));
    agent.wait_detail("error", "its run was cut off, and 1 queued prompt was lost");
    agent.pane.wait_screen("Plan · m1");
    agent.pictl("send", &["--wait", "go on"]).success();
    assert!(sandbox.model().last_turn().body["messages"].to_string().to_lowercase().contains("plan mode"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn claude_code_keeps_its_mode_rules_and_address_or_is_held() {
    offline(|| check_restores(Kind::Claude));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_keeps_its_mode_and_permissions_or_is_held() {
    offline(|| check_restores(Kind::OpenCode));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_keeps_its_mode_and_permissions_or_is_held() {
    offline(check_restores_with_a_shared_server);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn codex_keeps_its_mode_sandbox_and_address_or_is_held() {
    offline(|| check_restores(Kind::Codex));
}
