//! All that `pictl` does with an agent. No key is typed into it, but for a draft that has to survive, and to select a mode.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::finishing::{pi_in, sh};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn claude_code_is_started_prompted_answered_and_closed() {
    offline(|| every_verb(Kind::Claude));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_is_started_prompted_answered_and_closed() {
    offline(|| every_verb(Kind::OpenCode));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_is_started_prompted_answered_and_closed() {
    offline(|| every_verb(Kind::OpenCode2));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn codex_is_started_prompted_answered_and_closed() {
    offline(|| every_verb(Kind::Codex));
}

fn every_verb(kind: Kind) {
    let sandbox = with_repository();
    sandbox.set_up_agent(kind);
    let commands = kind.choose("home/.claude/commands", "home/.config/opencode/commands");
    sandbox.write(format!("{commands}/look.md"), "Look at $ARGUMENTS");
    let agent = start_in_a_worktree(&sandbox, kind);
    agent.wait_editor();
    agent.pane.type_text("my-draft");
    agent.pane.wait_screen("my-draft");

    send_and_read(&agent);
    run_slash_commands(&agent);
    queue_and_steer(&sandbox, &agent);
    answer_permissions(&sandbox, &agent);
    answer_a_question(&sandbox, &agent);
    see_the_changes(&agent);
    answer_parallel_permissions(&sandbox, &agent);
    keep_its_commands_from_answering(&sandbox, &agent);
    send_in_the_mode_on_the_screen(&sandbox, &agent);
    agent.pane.wait_screen("my-draft");
    assert_fails(&agent.pictl("close", &[]), 4, "it has an unsent draft");
    if matches!(kind, Kind::OpenCode | Kind::OpenCode2) {
        agent.pane.press(&["C-p"]);
        agent.pane.wait_screen("Commands");
        assert_fails(&agent.pictl("close", &[]), 4, "it has an unsent draft");
        agent.pane.press(&["Escape"]);
        agent.pane.wait_screen_that("no menu", |screen| !screen.contains("Commands"));
    }
    if matches!(kind, Kind::Claude | Kind::Codex) {
        run_a_background_command(&sandbox, &agent);
    }
    interrupt(&sandbox, &agent);
    work_without_the_daemon(&sandbox, &agent);
    rename_and_close(&sandbox, &agent);
    keep_its_conversation(&sandbox, kind);
}

fn start_in_a_worktree(sandbox: &Sandbox, kind: Kind) -> Agent {
    let first = sandbox.model().hold("first-task");
    let row =
        sandbox.pictl(["new", "--agent", kind.name(), "-w", "fix", "--name", "mine", "--json", "first-task"]).json();
    assert_eq!((&row["agent"], &row["launch"]["base"]), (&json!(kind.name()), &json!("main")));
    let verbs = ["jump", "wait", "send", "interrupt", "read", "answer", "attach", "diff", "rename", "close"];
    assert_eq!(row["can"], json!(verbs));
    let agent = sandbox.agent_of(kind, &row);
    first.wait_reached();
    assert_eq!(agent.pictl("wait", &["--timeout", "300ms"]).code, 124);
    first.release();
    assert_eq!(agent.pictl("wait", &[]).success().stdout, "finished\n");
    agent.wait_row("its name and checkout", |row| {
        row["name"] == "mine" && row["repo"] == "app" && row["branch"] == "fix"
    });
    agent
}

fn send_and_read(agent: &Agent) {
    let text = "two\nlines, with é, `$(x)` and 日本語";
    assert_eq!(agent.pictl("send", &["--wait", text]).success().stdout, format!("echo: {text}\n"));
    assert_eq!(state(&agent.wait_row("its row", |_| true)), "finished");
    assert_eq!(agent.pictl("read", &[]).success().stdout, format!("echo: {text}\n"));
    let chat = agent.pictl("read", &["--last", "4"]).success().stdout;
    assert!(chat.starts_with("> first-task\n\nreleased\n\n> two\n"), "{chat}");

    let command = agent.pictl("send", &["--wait", "/exit"]);
    match agent.kind {
        Kind::Claude => assert_fails(&command, 1, "that Claude Code did not take the prompt: it takes none"),
        _ => assert_eq!(command.success().stdout, "echo: /exit\n"),
    }
}

fn run_slash_commands(agent: &Agent) {
    let run = |text| agent.pictl("send", &["--command", "--wait", text]);
    assert_fails(&run("/nonesuch"), 1, "has no command /nonesuch");
    if agent.kind == Kind::Codex {
        assert_eq!(run("/compact").success().stdout, "", "it starts no run");
        return assert_fails(&run("/model"), 1, "only from its own editor");
    }
    let answer = run("/look the tests").success().stdout;
    assert!(answer.starts_with("echo: ") && answer.contains("Look at the tests"), "{answer}");
    match agent.kind {
        Kind::Claude => {
            assert_eq!(run("/rename ours").success().stdout, "", "it starts no run");
            agent.wait_row("its new name", |row| row["name"] == "ours");
            agent.pictl("send", &["--command", "/model"]).success();
            agent.wait_state("waiting/dialog");
            agent.press_until_changed("Escape");
            agent.pictl("wait", &[]).success();
        }
        _ => assert_fails(&run("/models"), 1, "only from its own editor"),
    }
}

fn queue_and_steer(sandbox: &Sandbox, agent: &Agent) {
    sandbox.model().on("busy-task", [agent.kind.shell("hold busy")]);
    agent.pictl("send", &["busy-task"]).success();
    agent.wait_detail("running/tool", "hold busy");
    let look = ("/look later", "Look at later");
    let (command, its_prompt) = agent.kind.pick(look, look, ("/compact", "CHECKPOINT COMPACTION"));
    assert_eq!(agent.pictl("send", &["--command", command]).success().stdout, "queued behind the present work\n");
    assert_eq!(agent.pictl("send", &["next-task"]).success().stdout, "queued behind the present work\n");
    agent.pictl("send", &["--steer", "turn-left"]).success();
    assert_fails(&agent.pictl("close", &[]), 4, "it is working");

    sandbox.end_hold("busy");
    agent.pictl("wait", &[]).success();

    assert_eq!(agent.pictl("read", &[]).success().stdout, "echo: next-task\n");
    let has = |turn: &model::Request, text| turn.body.to_string().contains(text);
    let turns = sandbox.model().requests();
    assert!(turns.iter().any(|turn| has(turn, "turn-left") && !has(turn, "next-task")), "the steer comes first");
    assert!(
        turns.iter().any(|turn| has(turn, its_prompt) && has(turn, "turn-left") && !has(turn, "next-task")),
        "the command comes next"
    );
}

fn answer_permissions(sandbox: &Sandbox, agent: &Agent) {
    let kind = agent.kind;
    let command = "touch empty; sed -i 2a3 old; true x\u{200b}";
    sandbox.model().on("edit-task", [kind.shell(command), kind.shell("touch refused")]);
    agent.pictl("send", &["edit-task"]).success();
    let first = sandbox.wait_question(&agent.target(), "Allow");
    assert!(first["commands"][0].as_str().unwrap().contains("touch empty; sed -i 2a3 old; true x<U+200B>"), "{first}");
    sandbox.answer(&agent.target(), &first, &["yes"]).success();

    agent.wait_detail("waiting/dialog", "touch refused");
    assert_fails(&sandbox.answer(&agent.target(), &first, &["yes"]), 3, "nothing was answered");
    let second = sandbox.wait_question(&agent.target(), "Allow");
    sandbox.answer(&agent.target(), &second, &["no"]).success();
    agent.wait_state("stopped/cancelled");
}

fn answer_a_question(sandbox: &Sandbox, agent: &Agent) {
    sandbox.model().on("ask-task", [agent.kind.question(), Reply::text("noted")]);
    agent.pictl("send", &["ask-task"]).success();
    let question = sandbox.wait_question(&agent.target(), "Which colour?");
    assert_eq!(question["options"], json!(["Red", "Blue"]));
    sandbox.answer(&agent.target(), &question, &["2"]).success();
    agent.wait_detail("finished", "noted");
    let given = r#""Which colour?"="Blue""#;
    let result = sandbox.model().last_turn().body.to_string().replace('\\', "");
    assert!(result.contains(agent.kind.pick(given, given, r#""part_0":{"answers":["Blue"]}"#)), "{result}");
}

/// The command that was refused has made no file.
fn see_the_changes(agent: &Agent) {
    agent.wait_row("its changes", |row| row["changes"] == json!({"files": 2, "added": 1, "removed": 0}));
    let diff = agent.pictl("diff", &[]).success().stdout;
    assert!(diff.contains("\n+3\n") && diff.contains("b/empty"), "{diff}");
}

fn answer_parallel_permissions(sandbox: &Sandbox, agent: &Agent) {
    let (tool, key) = agent.kind.choose(("Read", "file_path"), ("read", "filePath"));
    let key = if agent.kind == Kind::OpenCode2 { "path" } else { key };
    let files = ["one", "two"].map(|name| sandbox.write(format!("scratch/{name}/file"), format!("text-of-{name}")));
    let call = |file: &PathBuf| match agent.kind {
        Kind::Codex => ("exec_command", json!({"cmd": format!("touch {}", file.display())})),
        _ => (tool, json!({key: file})),
    };
    let calls = files.iter().map(call);
    sandbox.model().on("parallel-task", [Reply::tools(calls), Reply::text("read both")]);
    agent.pictl("send", &["parallel-task"]).success();

    let mut asked = [(); 2].map(|()| {
        let question = sandbox.wait_question(&agent.target(), "Allow");
        sandbox.answer(&agent.target(), &question, &["yes"]).success();
        question["commands"].as_array().unwrap().iter().map(|call| call.as_str().unwrap()).collect::<String>()
    });

    asked.sort();
    let folder = sandbox.folder("app-worktrees/fix");
    let shown = |file: PathBuf| match agent.kind {
        Kind::Codex => format!("shell: touch {}\nfolder: {}", file.display(), folder.display()),
        _ => format!("{tool}: {}", file.display()),
    };
    assert_eq!(asked.map(|call| call.split("\nreason: ").next().unwrap().to_owned()), files.map(shown));
    agent.wait_detail("finished", "read both");
}

/// The script is no longer below the agent's process when it answers.
fn keep_its_commands_from_answering(sandbox: &Sandbox, agent: &Agent) {
    let [id, output] = ["id", "output"].map(|name| sandbox.path(format!("scratch/{name}")).display().to_string());
    let answer = format!("pictl answer {} --question \"$(cat {id})\" yes", agent.target());
    sandbox.script("bin/sly", &format!("echo begun; hold later; {answer}; echo exit $?"));
    // Codex ends all that is in a command's session.
    sandbox.script("bin/later", &format!("setsid -f sly >{output} 2>&1 </dev/null; until [ -s {output} ]; do :; done"));
    sandbox.model().on("sly-task", [agent.kind.shell("touch empty; later"), agent.kind.shell("touch unseen")]);
    agent.pictl("send", &["sly-task"]).success();
    sandbox.answer(&agent.target(), &sandbox.wait_question(&agent.target(), "Allow"), &["yes"]).success();
    agent.wait_detail("waiting/dialog", "touch unseen");
    let question = sandbox.wait_question(&agent.target(), "Allow");
    sandbox.write("scratch/id", question["id"].as_str().unwrap());

    sandbox.end_hold("later");

    let printed = wait_until("its end", || fs::read_to_string(&output).unwrap(), |text| text.contains("exit "));
    assert!(printed.contains("an agent's own tools") && printed.ends_with("exit 1\n"), "{printed}");
    sandbox.answer(&agent.target(), &question, &["no"]).success();
    agent.wait_state("stopped/cancelled");
}

/// The mode and the model are only selected. No prompt has been typed with them.
fn send_in_the_mode_on_the_screen(sandbox: &Sandbox, agent: &Agent) {
    let next_mode = if agent.kind == Kind::OpenCode { "Tab" } else { "BTab" };
    let select = |steps: &[(&[&str], &str)]| {
        for (keys, shown) in steps {
            agent.pane.press(keys);
            agent.pane.wait_screen(shown);
        }
    };
    match agent.kind {
        Kind::Claude => select(&[(&["BTab"], "accept edits on"), (&["BTab"], "plan mode on")]),
        Kind::Codex => select(&[(&["BTab"], "Plan mode")]),
        _ => {
            select(&[(&[next_mode], "Plan · m1"), (&["C-x", "m"], "Select model"), (&["Down", "Enter"], "Plan · m2")]);
            if agent.kind == Kind::OpenCode2 {
                agent.pane.wait_screen("Select variant");
                agent.pane.press(&["Enter"]);
                agent.pane.wait_screen_that("no menu", |screen| !screen.contains("Select variant"));
            }
        }
    }

    agent.pictl("send", &["--wait", "careful-task"]).success();

    let turn = sandbox.model().last_turn().body;
    let (key, words) = agent.kind.pick(("messages", "plan mode"), ("messages", "plan mode"), ("input", "# plan mode"));
    assert!(turn[key].to_string().to_lowercase().contains(words), "{turn}");
    match agent.kind {
        Kind::Claude => {
            // Behind a gateway, Claude Code asks about this without running any hook.
            sandbox.model().on("planned-task", [agent.kind.shell("touch planned")]);
            agent.pictl("send", &["planned-task"]).success();
            agent.wait_detail("waiting/dialog", "Allow Bash: touch planned");
            agent.pictl("interrupt", &[]).success();
            select(&[(&["BTab"], "auto mode on"), (&["BTab"], "manual mode on")]);
        }
        Kind::Codex => select(&[(&["BTab"], " default · ")]),
        _ => {
            assert_eq!(turn["model"], "m2");
            select(&[(&[next_mode], "Build · m1")]);
        }
    }
}

fn run_a_background_command(sandbox: &Sandbox, agent: &Agent) {
    let server = match agent.kind {
        Kind::Codex => Reply::tool("exec_command", json!({"cmd": "hold server", "yield_time_ms": 250})),
        _ => Reply::tool("Bash", json!({"command": "hold server", "run_in_background": true})),
    };
    sandbox.model().on("serve-task", [server, Reply::text("it is up")]);

    agent.pictl("send", &["--wait", "serve-task"]).success();

    assert_fails(&agent.pictl("close", &[]), 4, "it still runs hold server in the background");
    assert_eq!(agent.pictl("wait", &[]).success().stdout, "finished\n");
    let before = agent.wait_detail("finished", "in the background: hold server · it is up");
    sandbox.end_hold("server");
    // Claude Code tells the model that the command has ended.
    let key = if agent.kind == Kind::Claude { "last_run" } else { "detail" };
    let after = agent.wait_row("its end", |row| state(row) == "finished" && row[key] != before[key]);
    assert!(!after["detail"].to_string().contains("in the background:"), "{after}");
}

fn interrupt(sandbox: &Sandbox, agent: &Agent) {
    sandbox.model().on("stuck-task", [agent.kind.shell("touch never")]);
    agent.pictl("send", &["stuck-task"]).success();
    agent.wait_detail("waiting/dialog", "touch never");
    assert_eq!(agent.pictl("send", &["not-lost"]).success().stdout, "queued until a dialog is answered\n");

    let printed = agent.pictl("interrupt", &[]).success().stdout;

    let moved = "moved 1 queued message to its editor";
    assert!(printed.contains(agent.kind.pick(moved, moved, "dropped 1 queued prompt\n> not-lost")), "{printed}");
    agent.wait_state("stopped/cancelled");
    if agent.kind == Kind::Codex {
        // After Esc, there is no caller to give it to.
        sandbox.model().on("stuck-again", [agent.kind.shell("touch never")]);
        agent.pictl("send", &["stuck-again"]).success();
        agent.wait_detail("waiting/dialog", "touch never");
        agent.pictl("send", &["also-not-lost"]).success();
        agent.press_until_changed("Escape");
    }
    agent.pane.wait_screen(agent.kind.pick("not-lost", "not-lost", "also-not-lost"));
}

fn work_without_the_daemon(sandbox: &Sandbox, agent: &Agent) {
    sandbox.model().on("alone-task", [agent.kind.shell("hold alone"), Reply::text("done alone")]);
    agent.pictl("send", &["alone-task"]).success();
    agent.wait_detail("running/tool", "hold alone");
    let paused = sandbox.pause_daemon();
    sandbox.end_hold("alone");
    agent.pane.wait_screen("done alone");
    sandbox.wait_record("the run's end", |record| record["status"] == "finished");
    drop(paused);

    sandbox.kill_daemon();
    // Only the plugin can bring the daemon back, and only it has the detail.
    wait_until("a new daemon", || sandbox.daemon_listens(), |listens| *listens);
    agent.wait_detail("finished", "done alone");
}

fn rename_and_close(sandbox: &Sandbox, agent: &Agent) {
    agent.pictl("rename", &["new name"]).success();
    agent.wait_row("its new name", |row| row["name"] == "new name");
    wait_until(
        "its entry",
        || sandbox.restore_entries(),
        |entries| entries.iter().any(|entry| entry["name"] == "new name" && entry["launch"]["base"] == "main"),
    );
    let never = sandbox.model().hold("endless-task");
    agent.pictl("send", &["endless-task"]).success();
    never.wait_reached();

    agent.pictl("send", &["never-run"]).success();
    let said = agent.pictl("close", &["--force"]).success().stderr;

    assert!(said.contains("dropped 1 queued prompt and an unsent draft of fix new name:\n> never-run\n"), "{said}");
    assert!(said.contains("my-draft") && (agent.kind == Kind::Codex || said.contains("not-lost")), "{said}");
    assert!(!said.contains("my-draftnot-lost"), "{said}");
    assert!(!is_alive(agent.pid) && sandbox.rows().is_empty());
    assert_eq!(sandbox.restore_entries(), [] as [Value; 0]);
}

/// A user may have the agent save its conversations in the worktree. Here they are moved there.
fn keep_its_conversation(sandbox: &Sandbox, kind: Kind) {
    let (app, tree) = (sandbox.folder("app"), sandbox.folder("app-worktrees/fix"));
    let store = kind.pick(".claude/projects", ".local/share/opencode", ".codex/sessions");
    if kind == Kind::OpenCode2 {
        // It has the database open.
        signal(sandbox.opencode_server(), Signal::KILL);
    }
    let ignore = "git stash -qu; echo saved >> ~/app/.git/info/exclude";
    sh(sandbox, &tree, &format!("{ignore}; mv ~/{store} saved"));
    let list =
        format!("find saved -name '{}' -exec cksum {{}} + | sort", kind.pick("*.jsonl", "opencode.db*", "*.jsonl"));
    let saved = sh(sandbox, &tree, &list);
    assert_ne!(saved, "");

    sandbox.pictl(["close", "-wy", &pi_in(sandbox, &tree).id()]).success();

    assert!(!tree.exists());
    assert_eq!(sh(sandbox, &app, &list), saved);
}
