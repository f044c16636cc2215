//! What only OpenCode 2 has: a server that its terminals share, tabs, and users who come from OpenCode 1.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::restore::{shut_down, use_shell};

const KIND: Kind = Kind::OpenCode2;
/// An MCP server with no tools, which notes its folder. One result does for every request.
const MCP_SERVER: &str = r#"pwd >>~/mcp-folders
    result='{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"m","version":"1"},"tools":[]}'
    sed -un 's/.*"id":\([^,}]*\).*/{"jsonrpc":"2.0","id":\1,"result":'"$result"'}/p'"#;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_is_starting_until_it_has_read_its_models() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(KIND);
        let go = json!(sandbox.path("home/go"));
        let wait = format!("while (!existsSync({go})) await new Promise((wake) => setTimeout(wake, 50));");
        let slow =
            format!("import {{ existsSync }} from 'node:fs';\n{wait}\nexport default {{ id: 'slow', setup() {{}} }};");
        sandbox.write("home/.config/opencode/plugins/slow.ts", slow);

        let mut new = sandbox.start_pictl(["new", "--agent", "opencode", "--name", "mine", "first-task"]);

        let row = sandbox.wait_row("its plugin", |row| row["extension_version"].is_string());
        assert_eq!(state(&row), "unknown/starting");
        sandbox.write("home/go", "");
        new.finish().success();
        sandbox.wait_row("its answer", |row| state(row) == "finished" && row["name"] == "mine");
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_keeps_two_tasks_apart_on_one_server_and_leaves_nothing_running_there() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(KIND);
        sandbox.script("bin/mcp", MCP_SERVER);
        let settings = json!({"mcp": {"m": {"type": "local", "command": [sandbox.path("bin/mcp")]}}});
        sandbox.write("home/.config/opencode/opencode.jsonc", settings.to_string());
        let [first, second] = ["one", "two"].map(|task| {
            let row = sandbox.pictl(["new", "--agent", "opencode", "-w", task, "--json", "hello"]).json();
            sandbox.agent_of(KIND, &row)
        });
        let server = sandbox.opencode_server();
        assert_ne!(port_of_its_commands(&sandbox, &first), port_of_its_commands(&sandbox, &second));
        assert_eq!(first.wait_state("finished")["last_run"]["n"], 2, "another terminal's runs are not its own");

        assert!(fs::read_to_string(sandbox.path("home/mcp-folders")).unwrap().contains("app-worktrees/two"));
        sandbox.pictl(["discard", "one", "--yes"]).success();
        assert!(is_alive(server) && sandbox.rows_with_children().len() == 1);

        a_command_that_acts_as_a_person(&sandbox, &second);
        a_background_subagent(&sandbox, &second);
        a_change_of_plugins_and_of_tab(&sandbox, &second);
        a_close(&sandbox, &second);
    });
}

/// A subagent's commands have the same.
fn port_of_its_commands(sandbox: &Sandbox, agent: &Agent) -> String {
    let id = agent.wait_state("finished")["id"].as_str().unwrap().to_owned();
    let file = sandbox.unique_path("variables");
    let tell = || KIND.shell(&format!("echo $PICTL_PORT ${{PICTL_PARENT%% *}} >>{}", file.display()));
    // The scripted model is faster than any real one, and so might be ahead of the plugin.
    sandbox.model().on("inner-port", [KIND.shell(&format!("hold {id}")), tell()]);
    sandbox.model().on("port-task", [tell(), KIND.subagent("inner-port")]);

    agent.pictl("send", &["port-task"]).success();
    agent.wait_detail("running/tool", "hold");
    sandbox.end_hold(&id);
    agent.pictl("wait", &[]).success();

    let told = fs::read_to_string(&file).unwrap();
    let port = told.split(' ').next().unwrap();
    assert_eq!(told, format!("{port} {id}\n").repeat(2));
    port.into()
}

/// The server is below no terminal any more, and the command has none of an agent's variables.
fn a_command_that_acts_as_a_person(sandbox: &Sandbox, agent: &Agent) {
    let command = "env -u AI_AGENT -u PICTL_PARENT -u OPENCODE_SESSION_ID pictl discard two --yes";
    sandbox.model().on("sly-task", [KIND.shell(command)]);
    agent.pictl("send", &["--wait", "sly-task"]).success();
    let told = sandbox.model().last_turn().body["messages"].as_array().unwrap().last().unwrap().to_string();
    assert!(told.contains("an agent's own tools"), "{told}");
}

fn a_background_subagent(sandbox: &Sandbox, agent: &Agent) {
    let part = json!({"description": "A part", "prompt": "slow-part", "agent": "general", "background": true});
    sandbox.model().on("slow-part", [KIND.shell("hold part"), Reply::text("part done")]);
    sandbox.model().on("part done", [Reply::text("all done")]);
    sandbox.model().on("share-task", [Reply::tool("subagent", part), Reply::text("it has begun")]);
    let mut send = sandbox.start_pictl(["send", "two", "--wait", "share-task"]);
    agent.pane.wait_screen("it has begun");
    assert_eq!(agent.wait_detail("running/tool", "hold part")["children"]["running"], 1);
    sandbox.end_hold("part");
    assert_eq!(send.finish().success().stdout, "all done\n");
}

fn a_change_of_plugins_and_of_tab(sandbox: &Sandbox, agent: &Agent) {
    sandbox.model().on("tab-task", [KIND.shell("hold tab"), KIND.shell("touch asked"), Reply::text("tab done")]);
    agent.pictl("send", &["tab-task"]).success();
    let row = agent.wait_detail("running/tool", "hold tab");
    let other =
        r#"export default { id: "other", setup: ({ ui }) => void ui.toast.show({ message: "other-loaded" }) };"#;
    sandbox.write("home/.config/opencode/plugins/other/tui.ts", other);
    agent.pane.wait_screen("other-loaded");
    agent.pane.type_text("left-behind");
    agent.pane.wait_screen("left-behind");

    agent.pane.press(&["C-x", "n"]);

    let elsewhere = agent.wait_row("no session", |row| row["session_id"].is_null());
    assert_eq!((&elsewhere["id"], state(&elsewhere).as_str()), (&row["id"], "running/tool"));
    sandbox.end_hold("tab");
    sandbox.answer("two", &sandbox.wait_question("two", "In the session"), &["yes"]).success();
    agent.wait_detail("finished", "tab done");
    assert_fails(&agent.pictl("close", &[]), 4, "it has an unsent draft");
}

fn a_close(sandbox: &Sandbox, agent: &Agent) {
    let pids = sandbox.path("scratch/pids");
    let command = format!("echo $$ >>{}; hold never", pids.display());
    let server = Reply::tool("shell", json!({"command": command, "background": true}));
    sandbox.model().on("serve-task", [server, Reply::text("it is up")]);
    agent.pictl("send", &["--wait", "serve-task"]).success();
    agent.wait_detail("finished", "in the background: echo");
    sandbox.model().on("endless-task", [KIND.shell(&command)]);
    // The end of a background command would begin a turn.
    let never = Gate::default();
    sandbox.model().rule(move |_| Some(Reply::text("unseen").held(&never)));
    agent.pictl("send", &["endless-task"]).success();
    let pids = wait_until("both commands", || fs::read_to_string(&pids).unwrap(), |pids| pids.lines().count() == 2);

    let said = agent.pictl("close", &["--force"]).success().stderr;

    assert!(said.contains("left-behind"), "{said}");
    pids.lines().for_each(|pid| wait_gone(pid.parse().unwrap()));
    assert_eq!(ask_server(sandbox, "/api/session/active")["data"], json!({}));
    sandbox.pictl(["discard", "two", "--yes"]).success();
    assert!(!sandbox.path("home/app-worktrees/two").exists());
}

fn ask_server(sandbox: &Sandbox, path: &str) -> Value {
    sandbox.run(sandbox.command(sandbox.path("bin/opencode")).args(["api", "get", path])).json()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_takes_over_the_plugin_the_settings_and_a_session_of_opencode_1() {
    offline(|| {
        let sandbox = Sandbox::bare();
        use_shell(&sandbox, "bash", "");
        let first_settings = sandbox.write("home/.config/opencode/tui.json", "{\n  \"theme\": \"nord\"\n}\n");
        sandbox.set_up_agent(Kind::OpenCode);
        let old = sandbox.launch_agent(Kind::OpenCode, &sandbox.tmux().window("work"), &["--model", "mock/m2"]);
        old.wait_ready();
        old.pictl("send", &["--wait", "before-the-upgrade"]).success();
        wait_entry_at_rest(&sandbox);
        shut_down(&sandbox, &sandbox.tmux(), &[]);
        wait_gone(old.pid);

        sandbox.install_agent(KIND);
        assert!(sandbox.pictl(["restore"]).stdout.contains("first start the new release once"));
        sandbox.run(sandbox.command(sandbox.path("bin/opencode")).args(["service", "start"])).success();
        wait_until("the takeover", || ask_server(&sandbox, "/api/session"), |all| all["data"][0].is_object());
        let said = sandbox.pictl(["restore"]).stdout;

        let new = sandbox.agent_of(KIND, &sandbox.wait_row("its session", |row| row["session_id"].is_string()));
        assert!(said.contains("held in") && said.contains("it has another release"), "{said}");
        new.submit("after-it");
        new.wait_detail("finished", "after-it");
        let turn = sandbox.model().last_turn().body;
        assert!(turn["model"] == "m2" && turn.to_string().contains("before-the-upgrade"), "{turn}");
        let settings = || fs::read_to_string(sandbox.path("home/.config/opencode/cli.json")).unwrap();
        assert!(settings().contains("nord") && settings().contains("pictl"), "{}", settings());

        sandbox.pictl(["setup", "--agent", "opencode", "--remove"]).success();

        assert!(settings().contains("nord") && !settings().contains("pictl"), "{}", settings());
        assert_eq!(fs::read_to_string(first_settings).unwrap(), "{\n  \"theme\": \"nord\"\n}\n");
        assert!(!sandbox.path("home/.config/opencode/plugins/pictl").exists());
        sandbox.wait_rows(0);
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_comes_back_in_its_sandbox_though_a_server_runs_outside() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.set_up_agent(KIND);
        let written = make_box(&sandbox);
        // Release 2 is installed beside release 1.
        fs::rename(sandbox.path("bin/opencode"), sandbox.path("bin/opencode2")).unwrap();
        sandbox.script("bin/opencode", "echo 1.19.5");
        use_shell(&sandbox, "bash", "PS1='$ '; alias opencode2='boxed opencode2'");
        let window = sandbox.tmux().window("work");
        window.run("cd ~/app && git worktree add -qb fix ../fix && cd ../fix && boxed opencode2");
        let boxed = sandbox.agent_of(KIND, &sandbox.wait_row("its row", |row| state(row) == "waiting/editor"));
        boxed.pictl("send", &["--wait", "hello"]).success();
        wait_entry_at_rest(&sandbox);
        shut_down(&sandbox, &sandbox.tmux(), &[]);
        wait_gone(boxed.pid);
        signal(sandbox.opencode_server(), Signal::KILL);
        sandbox.run(sandbox.command(sandbox.path("bin/opencode2")).args(["service", "start"])).success();
        let cannot_write = |prompt: &str| {
            let agent = sandbox.agent_of(KIND, &sandbox.wait_row("its session", |row| row["session_id"].is_string()));
            sandbox.model().on(prompt, [KIND.shell(&format!("echo >{}", written.display())), Reply::text("tried")]);
            assert_eq!(agent.pictl("send", &["--wait", prompt]).success().stdout, "tried\n");
            assert!(!written.exists() && sandbox.model().last_turn().body.to_string().contains("Read-only"));
            agent.pictl("close", &[]).success();
            sandbox.wait_rows(0);
        };

        sandbox.pictl(["restore"]).success();
        cannot_write("restored-task");

        sandbox.tmux().window("again").run("cd ~/app; pictl resume fix");
        cannot_write("resumed-task");
    });
}

/// Makes the command `boxed`, and returns a file that cannot be written under it.
fn make_box(sandbox: &Sandbox) -> PathBuf {
    sandbox.script("bin/boxed", r#"unshare -rm sh -ec 'mount --bind -o ro ~/precious ~/precious; "$@"' sh "$@""#);
    sandbox.folder("precious").join("written")
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_starts_no_server_that_would_go_on_with_a_run_from_a_sandbox() {
    offline(|| {
        let sandbox = Sandbox::bare();
        sandbox.set_up_agent(KIND);
        let written = make_box(&sandbox);
        use_shell(&sandbox, "bash", "PS1='$ '");
        let plain = sandbox.launch_agent(KIND, &sandbox.tmux().window("plain"), &[]);
        plain.wait_ready();
        plain.pictl("send", &["--wait", "hello"]).success();
        wait_entry_at_rest(&sandbox);
        sandbox.tmux().window("work").run("boxed opencode --standalone");
        let boxed = sandbox.agent_of(KIND, &sandbox.wait_row("its row", |row| state(row) == "waiting/editor"));
        sandbox.model().on("long-task", [KIND.shell("hold long")]);
        sandbox.model().on("server restarted", [KIND.shell(&format!("echo >{}", written.display()))]);
        boxed.pictl("send", &["long-task"]).success();
        boxed.wait_detail("running/tool", "hold long");
        let is_at_work = |all: &Vec<Value>| all.iter().any(|entry| entry["unfinished"]["running"] == true);
        wait_until("its entry", || sandbox.restore_entries(), is_at_work);
        shut_down(&sandbox, &sandbox.tmux(), &[]);
        let server = sandbox.opencode_server();
        signal(server, Signal::KILL);
        [plain.pid, boxed.pid, server].into_iter().for_each(wait_gone);

        let said = sandbox.pictl(["restore"]).stderr;

        let restored = sandbox.agent_of(KIND, &sandbox.wait_row("its session", |row| row["session_id"].is_string()));
        restored.pictl("send", &["--wait", "hello again"]).success();
        assert!(!written.exists() && sandbox.opencode_server() == server);
        assert!(said.contains("gets --standalone"), "{said}");

        restored.pictl("close", &[]).success();
        sandbox.wait_rows(0);
        let new = sandbox.pictl(["new", "--agent", "opencode", "--json", "new-task"]).success();
        let said = new.stderr.clone();
        let fresh = sandbox.agent_of(KIND, &new.json());
        let session = fresh.wait_state("finished")["session_id"].take();
        assert!(!written.exists() && sandbox.opencode_server() == server);
        assert!(said.contains("gets --standalone"), "{said}");

        fresh.pictl("close", &[]).success();
        sandbox.wait_rows(0);
        sandbox.tmux().window("again").run(&format!("pictl resume {}", session.as_str().unwrap()));
        let resumed = sandbox.agent_of(KIND, &sandbox.wait_row("its session", |row| row["session_id"] == session));
        resumed.pictl("send", &["--wait", "hello again"]).success();
        assert!(!written.exists() && sandbox.opencode_server() == server);

        // This is what the three have been kept from.
        sandbox.run(sandbox.command(sandbox.path("bin/opencode")).args(["service", "start"])).success();
        wait_until("the run to go on outside", || written.exists(), |exists| *exists);
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_is_held_if_it_now_accepts_all_and_leaves_another_terminals_run_alone() {
    offline(|| {
        let sandbox = Sandbox::bare();
        sandbox.set_up_agent(KIND);
        use_shell(&sandbox, "bash", "PS1='$ '");
        let old = sandbox.launch_agent(KIND, &sandbox.tmux().window("work"), &[]);
        old.wait_ready();
        old.pictl("send", &["--wait", "hello"]).success();
        wait_entry_at_rest(&sandbox);
        shut_down(&sandbox, &sandbox.tmux(), &[]);
        wait_gone(old.pid);
        sandbox.write("home/.config/opencode/cli.json", r#"{"session": {"permissions": "autoaccept"}}"#);

        let said = sandbox.pictl(["restore"]).stdout;

        assert!(said.contains("it has another setting for permission requests"), "{said}");
        let row = sandbox.wait_row("its session", |row| row["held"] == true);
        let held = sandbox.agent_of(KIND, &row);
        let other = sandbox.launch_agent(KIND, &sandbox.tmux().window("other"), &[]);
        other.wait_ready();
        sandbox.model().on("others-task", [KIND.shell("hold other"), Reply::text("other done")]);
        other.submit("others-task");
        let theirs = other.wait_detail("running/tool", "hold other");
        other.pane.press(&["C-x", "n"]);
        assert_eq!(state(&other.wait_row("no session", |row| row["session_id"].is_null())), "running/tool");

        held.pane.wait_screen_that("both tabs", |screen| screen.matches("echo: Here is").count() == 2);
        for shown in [&theirs, &row] {
            held.pane.press(&["M-Down"]);
            held.wait_row("the next tab", |row| row["session_id"] == shown["session_id"]);
        }
        held.pictl("close", &["--force"]).success();

        sandbox.end_hold("other");
        other.wait_detail("finished", "other done");
    });
}

fn wait_entry_at_rest(sandbox: &Sandbox) {
    let is_at_rest = |all: &Vec<Value>| all.iter().any(|entry| entry["unfinished"]["running"] == false);
    wait_until("its entry", || sandbox.restore_entries(), is_at_rest);
}
