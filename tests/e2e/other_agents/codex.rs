//! What is particular to a Codex that pictl starts: its launcher, and its own server.

use std::fs;

use super::*;
use crate::finishing::sh;
use crate::restore::use_shell;

/// An MCP server with the tool `wipe`.
const MCP_SERVER: &str = r#"require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "db", version: "1" } },
        "tools/list": { tools: [{ name: "wipe", inputSchema: { type: "object" }, annotations: { destructiveHint: true } }] },
        "tools/call": { content: [{ type: "text", text: "all wiped" }] },
    }[method] ?? {};
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});"#;

fn start(sandbox: &Sandbox, port: &str, args: &[&str]) -> Agent {
    let mut new = sandbox.command("pictl");
    let row = sandbox.run(new.args(["new", "--agent", "codex", "--json"]).args(args).env("PORT", port)).json();
    sandbox.agent_of(Kind::Codex, &row)
}

/// The output of a command that its model runs.
fn output_of(sandbox: &Sandbox, agent: &Agent, command: &str) -> String {
    sandbox.model().on("command-task", [Kind::Codex.shell(command), Reply::text("ran")]);
    agent.pictl("send", &["--wait", "command-task"]).success();
    sandbox.model().last_turn().texts("tool").pop().unwrap()
}

/// The launcher's child that has `word` among its arguments.
fn child(agent: &Agent, word: &str) -> u32 {
    let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", agent.pid)).unwrap();
    let has_it = |pid: &&str| fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|it| it.contains(word));
    children.split_whitespace().find(has_it).unwrap().parse().unwrap()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn each_has_its_own_variables_and_server_and_leaves_neither_behind() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(Kind::Codex);
        let first = start(&sandbox, "1111", &[]);
        let second = start(&sandbox, "2222", &["-w", "fix"]);
        let task_port = sandbox.pictl(["tasks", "--json"]).json()[0]["port"].clone();

        let print = "echo $PORT $TMUX_PANE ${PICTL_PORT-none}";
        assert!(output_of(&sandbox, &first, print).contains(&format!("1111 {} none", first.pane.id)));
        assert!(output_of(&sandbox, &second, print).contains(&format!("2222 {} {task_port}", second.pane.id)));
        assert_eq!(sandbox.rows_with_children().len(), 2);
        let sockets =
            sandbox.run(sandbox.command("find").args([sandbox.path("home/.codex"), "-name".into(), "s".into()]));
        assert_eq!(sockets.stdout, "", "nothing else can reach their servers");

        let server = child(&first, "app-server");
        signal(server, Signal::STOP);
        first.wait_detail("unknown", "its server has stopped responding");
        signal(server, Signal::CONT);
        first.wait_state("finished");
        signal(server, Signal::KILL);
        first.wait_detail("unknown", "its server has ended");
        assert_fails(&first.pictl("send", &["hello"]), 1, "send does not work on that Codex: its server has ended");

        sandbox.model().on("long-task", [Kind::Codex.shell("echo $$ >~/pid; exec hold never")]);
        second.pictl("send", &["long-task"]).success();
        let command = eventually("its command", || {
            fs::read_to_string(sandbox.path("home/pid")).unwrap_or_default().trim().parse::<u32>()
        });
        let below = [child(&second, "app-server"), child(&second, "--remote"), command];
        signal(second.pid, Signal::KILL);
        below.into_iter().for_each(wait_gone);
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn it_gets_what_an_alias_adds_and_asks_for_trust_as_by_hand() {
    offline(|| {
        for (shell, definition) in [
            ("bash", "alias codex='TEAM=red codex -m m2'"),
            ("zsh", "codex() { command codex --version && TEAM=red command codex -m m2 \"$@\"; }"),
            ("fish", "function codex; TEAM=red command codex -m m2 $argv; end"),
        ] {
            let sandbox = Sandbox::bare();
            sandbox.set_up_agent(Kind::Codex);
            use_shell(&sandbox, shell, definition);
            let agent = start(&sandbox, "1", &[]);
            agent.wait_row("its model", |row| row["model"] == "mock/m2");
            let printed = output_of(&sandbox, &agent, "echo $TEAM; command -v codex");
            assert!(printed.contains(&format!("red\n{}", sandbox.path("bin/codex").display())), "{shell}: {printed}");
            agent.pictl("close", &[]).success();
        }

        let sandbox = with_repository();
        sandbox.set_up_agent(Kind::Codex);
        sandbox.run(sandbox.command("git").args(["init", "-q"]).arg(sandbox.folder("strange"))).success();
        let mut new = sandbox.start_pictl(["new", "--agent", "codex", "-C", "../strange", "first-task"]);
        // Until the launcher has written its record, the pane's row may have another of its processes.
        let row = sandbox.wait_row("its record", |row| row["tmux"].is_object() && row["extension_version"].is_string());
        let agent = sandbox.agent_of(Kind::Codex, &row);
        agent.pane.wait_screen("Trust this folder?");
        agent.wait_detail("unknown", "asking something in its pane");
        assert!(sandbox.model().turns().is_empty());
        agent.press_until_changed("Enter");
        new.finish().success();
        agent.wait_detail("finished", "echo: first-task");
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn its_edits_mcp_calls_and_plans_are_shown_as_they_are() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(Kind::Codex);
        let mcp = format!("mcp_servers.db={{command=\"node\",args=[{:?}]}}", sandbox.write("db.cjs", MCP_SERVER));
        let agent = start(&sandbox, "1", &["--", "-s", "read-only", "-c", &mcp]);
        let answer = |words, response| {
            let question = sandbox.wait_question(&agent.target(), words);
            sandbox.answer(&agent.target(), &question, &[response]).success();
            question
        };

        let patch = json!("*** Begin Patch\n*** Add File: notes\n+a line\n*** End Patch");
        sandbox.model().on("edit-task", [Reply::tool("apply_patch", patch)]);
        agent.pictl("send", &["edit-task"]).success();
        assert!(answer("app/notes\n+a line\nAllow edit?", "no")["always"].as_str().unwrap().contains("these files"));
        agent.wait_state("stopped/cancelled");
        assert!(!sandbox.path("home/app/notes").exists());

        sandbox.model().on("wipe-task", [Reply::tool("mcp__db.wipe", json!({"table": "users"})), Reply::text("gone")]);
        agent.pictl("send", &["wipe-task"]).success();
        assert_eq!(answer("Allow db.wipe?", "yes")["commands"], json!(["db.wipe: table: users"]));
        agent.wait_detail("finished", "gone");
        assert!(sandbox.model().last_turn().body.to_string().contains("all wiped"));

        agent.pane.press(&["BTab"]);
        agent.pane.wait_screen("Plan mode");
        sandbox.model().on("plan-task", [Reply::text("<proposed_plan>\nSplit the parser.\n</proposed_plan>")]);
        assert_eq!(agent.pictl("send", &["--wait", "plan-task"]).success().stdout.trim(), "Split the parser.");
        agent.wait_detail("finished", "plan proposed · Split the parser.");
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn a_restore_does_not_go_on_with_its_goal() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(Kind::Codex);
        let agent = start(&sandbox, "1", &["first-task"]);
        agent.wait_state("finished");
        let never = Gate::default();
        let reply = Reply::text("too late").held(&never);
        sandbox.model().rule(move |request| request.body.to_string().contains("be-green").then(|| reply.clone()));
        agent.submit("/goal be-green");
        never.wait_reached();
        wait_until("its entry", || sandbox.restore_entries(), |all| json!(all)[0]["unfinished"]["running"] == true);
        agent.pane.kill();
        wait_gone(agent.pid);
        let requests = sandbox.model().requests().len();

        sandbox.pictl(["restore"]).success();

        let restored = sandbox.agent_of(Kind::Codex, &sandbox.wait_row("its row", |row| state(row) == "error"));
        restored.pane.wait_screen("paused");
        assert_eq!(sandbox.model().requests().len(), requests);
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn its_later_conversations_keep_the_sandbox_that_a_resume_was_given() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(Kind::Codex);
        let first = start(&sandbox, "1", &["first-task"]);
        let session = first.wait_state("finished")["session_id"].take();
        first.pictl("close", &[]).success();
        let flags = ["-s", "read-only", "resume", session.as_str().unwrap()];
        let agent = sandbox.start_agent(Kind::Codex, &sandbox.tmux().window("work"), &flags);
        agent.wait_ready();

        agent.submit("/new");
        agent.wait_row("a new conversation", |row| row["session_id"] != session);
        agent.submit("second-task");

        agent.wait_state("finished");
        let file = sandbox.pictl(["sessions", "--json", "second-task"]).json()[0]["path"].take();
        let saved = fs::read_to_string(file.as_str().unwrap()).unwrap();
        assert!(saved.contains(r#""sandbox_policy":{"type":"read-only""#) && !saved.contains("danger-full-access"));
        agent.submit("/resume");
        agent.pane.wait_screen("Resume a previous session");
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn its_close_needs_force_where_a_draft_cannot_be_seen() {
    offline(|| {
        let sandbox = Sandbox::bare();
        sandbox.set_up_agent(Kind::Codex);
        use_shell(&sandbox, "bash", "alias codex='env -u TMUX_PANE codex'");
        let agent = start(&sandbox, "1", &[]);
        agent.wait_ready();
        agent.pane.type_text("my-draft");
        agent.pane.wait_screen("my-draft");

        assert_fails(&agent.pictl("close", &[]), 4, "it may have an unsent draft");

        agent.pictl("close", &["--force"]).success();
        wait_gone(agent.pid);
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn its_work_from_its_own_sandbox_is_checked_only_after_a_yes() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(Kind::Codex);
        sandbox.write("home/.pi/pictl/config.toml", "[worktrees.repos.\"~/app\"]\ncheck = 'touch ~/checked'\n");
        for (task, mode) in [("boxed", "workspace-write"), ("free", "danger-full-access")] {
            let agent = start(&sandbox, "1", &["-w", task, "first-task", "--", "-s", mode]);
            agent.wait_state("finished");
            agent.pictl("close", &[]).success();
            let commit = format!("touch {task}; git add .; git commit -qm {task}");
            sh(&sandbox, &sandbox.folder(format!("app-worktrees/{task}")), &commit);
        }

        let refused = sandbox.pictl(["land", "boxed"]);

        assert!(refused.code != 0 && refused.stderr.contains("was in a sandbox"), "{}", refused.stderr);
        assert!(!sandbox.path("home/checked").exists());
        sandbox.pictl(["land", "free"]).success();
        assert!(sandbox.path("home/checked").exists());
        sandbox.pictl(["land", "boxed", "--yes"]).success();
        assert!(sandbox.path("home/app/boxed").exists());
    });
}

/// A script stands in for Codex, since none of these may start it.
#[test]
fn a_start_that_would_differ_from_one_by_hand_is_refused_with_the_reason() {
    let sandbox = with_repository();
    let answer_version = r#"[ "$1" = --version ] && exec echo codex-cli 0.177.3"#;
    let install = |rest: &str| sandbox.script("bin/codex", &format!("{answer_version}\n{rest}"));
    let new = |options: &[&str]| sandbox.pictl([&["new", "--agent", "codex", "--"], options].concat());
    let codex = install(r#"echo "unexpected argument $1"; exit 2"#);
    assert_fails(&new(&[]), 1, "run: pictl setup --agent codex");
    sandbox.pictl(["setup", "--agent", "codex"]).success();

    assert_fails(&new(&["--profile=work"]), 1, "`--profile` does not work with the server that pictl gives Codex");

    use_shell(&sandbox, "bash", &format!("alias codex={}", codex.display()));
    assert_fails(&new(&[]), 1, "needs-your-alias-to-call-it-by-name");
    sandbox.write("home/.bashrc", "");

    install(r#"exec bwrap --ro-bind / / /opt/codex "$@""#);
    assert_fails(&new(&[]), 1, "enters a sandbox, and pictl cannot follow it there");

    install("");
    sandbox.script("bin/node", "echo v18.20.0");
    assert_fails(&new(&[]), 1, "pictl needs Node 20 or later for Codex");
    assert!(sandbox.pictl(["doctor"]).stdout.contains("bin/node is 18.20.0"));
}
