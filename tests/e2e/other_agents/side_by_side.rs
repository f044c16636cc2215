//! One list for all three.

use std::fs;

use super::*;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn next_visits_a_pi_a_claude_code_and_an_opencode_that_each_ask_for_permission() {
    offline(|| {
        let sandbox = with_repository();
        let tmux = sandbox.tmux();
        let told = sandbox.path("scratch/told");
        let notify = sandbox.script("bin/tell", &format!("jq -r .title >>{}", told.display()));
        sandbox.write(sandbox.pictl_home().join("config.toml"), format!("[notify]\ncommand = [{}]\n", json!(notify)));
        let shell = tmux.window("work");
        let others = [Kind::Claude, Kind::OpenCode].map(|kind| {
            sandbox.set_up_agent(kind);
            sandbox.launch_agent(kind, &tmux.window("work"), &[])
        });
        let pi = sandbox.pi().with_gate().in_pane(&tmux.window("work"));
        let client = tmux.attach("work");
        client.wait_viewing(&shell);

        sandbox.model().on("task-for-pi", [Reply::bash("touch by-pi")]);
        pi.submit("task-for-pi");
        pi.wait_state("waiting/dialog");
        wait_told(&told, "Pi needs an answer");
        for agent in &others {
            let name = agent.kind.name();
            sandbox.model().on(&format!("task-for-{name}"), [agent.kind.shell(&format!("touch by-{name}"))]);
            agent.wait_ready();
            agent.submit(&format!("task-for-{name}"));
            agent.wait_detail("waiting/dialog", &format!("touch by-{name}"));
            wait_told(&told, &format!("{} needs an answer", agent.kind.title()));
        }

        let list = sandbox.pictl(["ls"]).success().stdout;
        for question in
            ["bash: touch by-pi", "claude · Allow Bash: touch by-claude", "opencode · Allow bash: touch by-opencode"]
        {
            assert!(list.contains(question), "{list}");
        }
        assert_eq!(sandbox.pictl(["status"]).success().stdout, "3 dialogs\n");
        for pane in [&pi.pane, &others[0].pane, &others[1].pane] {
            sandbox.pictl(["next", "--client", &client.name]).success();
            client.wait_viewing(pane);
        }

        doctor_finds_both(&sandbox);
        answer_from_another_machine(&sandbox, &others);
        keep_their_sessions_when_tmux_ends(&sandbox, &tmux);
    });
}

fn wait_told(file: &std::path::Path, title: &str) {
    wait_until(title, || fs::read_to_string(file).unwrap_or_default(), |titles| titles.contains(title));
}

fn doctor_finds_both(sandbox: &Sandbox) {
    let findings = sandbox.pictl(["doctor"]).stdout;
    for line in ["ok    claude       2.1.358 at", "ok    opencode     1.19.5 at", "ok    opencode     the plugin is"] {
        assert!(findings.contains(line), "{findings}");
    }
}

fn answer_from_another_machine(far: &Sandbox, agents: &[Agent]) {
    let near = Sandbox::bare();
    let _sshd = Sshd::start(&near, "box", far);
    for agent in agents {
        let name = agent.kind.name();
        let row = near.wait_row(name, |row| row["agent"] == name && row["host"] == "box");
        let id = row["id"].as_str().unwrap();
        let screen = near.connect().call("instances.preview", json!({"target": id, "plain": true}));
        assert!(screen["screen"].as_str().unwrap().contains(&format!("touch by-{name}")), "{screen}");
        near.answer(id, &near.wait_question(id, "Allow"), &["yes"]).success();
        near.pictl(["wait", id]).success();
        assert!(far.path(format!("home/app/by-{name}")).exists());
        assert_eq!(near.pictl(["send", id, "--wait", "from afar"]).success().stdout, "echo: from afar\n");
    }
}

fn keep_their_sessions_when_tmux_ends(sandbox: &Sandbox, tmux: &Tmux) {
    wait_until("three entries", || sandbox.restore_entries(), |entries| entries.len() == 3);
    let pids: Vec<_> = sandbox.rows().iter().map(|row| row["pid"].as_u64().unwrap().try_into().unwrap()).collect();
    tmux.kill();
    pids.into_iter().for_each(wait_gone);
    let states = || sandbox.restore_entries().iter().map(|entry| entry["state"].clone()).collect::<Vec<_>>();
    wait_until("three interrupted", states, |states| *states == ["interrupted"; 3]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn an_agent_without_its_plugin_and_codex_are_unknown_rows_once_any_is_set_up() {
    offline(|| {
        let sandbox = Sandbox::bare();
        let tmux = sandbox.tmux();
        sandbox.install_agent(Kind::Claude);
        let claude = sandbox.launch_agent(Kind::Claude, &tmux.window("work"), &[]);
        // Codex is stood in for by shells of its name: the terminal program, and its server below it.
        let codex = sandbox.path("bin/codex");
        std::os::unix::fs::symlink("/bin/sh", &codex).unwrap();
        let codex_pane = tmux.window("work");
        codex_pane.launch(sandbox.command(&codex).args(["-c", "codex -c 'echo serving; read line'; true"]));
        codex_pane.wait_screen("serving");
        let _pi = sandbox.fake().in_pane(&tmux.window("work")).named_pi().without_record().start();
        claude.wait_editor();
        assert_eq!(sandbox.wait_rows(1)[0]["agent"], "pi");

        sandbox.pictl(["setup", "--agent", "opencode"]).success();

        sandbox.wait_rows(3);
        let row = claude.wait_state("unknown/no_extension");
        assert_eq!(
            (&row["agent"], &row["tmux"]["pane"], &row["can"]),
            (&json!("claude"), &json!(claude.pane.id), &json!(["jump"]))
        );
        let doctor = sandbox.pictl(["doctor"]).stdout;
        assert!(doctor.contains("pictl setup --agent claude, then restart it"), "{doctor}");
        for verb in ["read", "wait", "interrupt", "diff", "close"] {
            assert_fails(
                &claude.pictl(verb, &[]),
                1,
                "Claude Code: it has not loaded the plugin; `pictl doctor` says why",
            );
        }
        assert_fails(
            &sandbox.pictl(["send", &codex_pane.id, "hello"]),
            1,
            "send does not work on that Codex: its conversation is not known",
        );

        sandbox.pictl(["setup", "--agent", "opencode", "--remove"]).success();
        sandbox.wait_rows(1);
    });
}
