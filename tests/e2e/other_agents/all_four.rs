//! Pi, Claude Code, OpenCode and Codex, each with a task of its own.

use super::*;
use crate::finishing::sh;
use crate::restore::shut_down;

/// `None` is Pi. The word is only in its conversation.
const AGENTS: [(Option<Kind>, &str); 4] = [
    (None, "aardvark"),
    (Some(Kind::Claude), "bandicoot"),
    (Some(Kind::OpenCode2), "capybara"),
    (Some(Kind::Codex), "dormouse"),
];

fn name_of(kind: Option<Kind>) -> &'static str {
    kind.map_or("pi", Kind::name)
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn they_ask_side_by_side_land_their_tasks_and_are_found_by_a_word_after_a_crash() {
    offline(|| {
        let sandbox = with_repository();
        sandbox.model();
        sandbox.write(sandbox.agent_dir().join("extensions/gate.ts"), std::fs::read(fixture("gate.ts")).unwrap());
        AGENTS.iter().filter_map(|(kind, _)| *kind).for_each(|kind| sandbox.set_up_agent(kind));
        sandbox.tmux().window("work");

        start_until_all_ask(&sandbox);
        answer_and_land(&sandbox);
        let sessions = AGENTS.map(|(kind, word)| talk(&sandbox, kind, word));
        crash(&sandbox);
        for ((kind, word), session) in AGENTS.into_iter().zip(sessions) {
            find_and_resume(&sandbox, kind, word, &session);
        }
    });
}

fn start_until_all_ask(sandbox: &Sandbox) {
    for (kind, _) in AGENTS {
        let name = name_of(kind);
        let command = format!("touch {name} && git add {name} && git commit -qm {name}");
        let call = kind.map_or_else(|| Reply::bash(&command), |kind| kind.shell(&command));
        sandbox.model().on(&format!("task-for-{name}"), [call, Reply::text("Committed.")]);
        sandbox.pictl(["new", "--agent", name, "-w", &format!("by-{name}"), &format!("task-for-{name}")]).success();
    }
    wait_until("four dialogs", || sandbox.pictl(["status"]).stdout, |status| status == "4 dialogs\n");
}

fn answer_and_land(sandbox: &Sandbox) {
    for (kind, _) in AGENTS {
        let (name, task) = (name_of(kind), format!("by-{}", name_of(kind)));
        let question = sandbox.wait_question(&task, "");
        assert!(question["commands"].to_string().contains(&format!("touch {name}")), "{question}");
        sandbox.answer(&task, &question, &["yes"]).success();
        assert_eq!(sandbox.pictl(["wait", &task]).success().stdout, "finished\n");
        assert!(sandbox.pictl(["land", &task, "--yes"]).success().stdout.contains(&format!("Cleared {task} away")));
    }
    assert_eq!(sh(sandbox, &sandbox.folder("app"), "git log --format=%s | xargs"), "codex opencode claude pi first\n");
    sandbox.wait_rows(0);
    for (kind, _) in AGENTS {
        assert_eq!(found_by(sandbox, &format!("task-for-{}", name_of(kind)))["agent"], name_of(kind));
    }
}

/// Returns the session's id.
fn talk(sandbox: &Sandbox, kind: Option<Kind>, word: &str) -> Value {
    let row = sandbox.pictl(["new", "--agent", name_of(kind), "--json", &format!("remember the {word}")]).json();
    sandbox.pictl(["wait", row["id"].as_str().unwrap(), "--json"]).json()["session_id"].take()
}

fn crash(sandbox: &Sandbox) {
    wait_until("four entries", || sandbox.restore_entries(), |entries| entries.len() == 4);
    let pids: Vec<u32> = sandbox.rows().iter().map(|row| row["pid"].as_u64().unwrap().try_into().unwrap()).collect();
    pids.iter().chain([&sandbox.opencode_server()]).for_each(|pid| signal(*pid, Signal::KILL));
    shut_down(sandbox, &sandbox.tmux(), &[]);
    pids.into_iter().for_each(wait_gone);
}

fn found_by(sandbox: &Sandbox, word: &str) -> Value {
    let mut found = sandbox.pictl(["sessions", "--all", "--json", word]).json();
    assert_eq!(found.as_array().map(Vec::len), Some(1), "{word}: {found:#}");
    found[0].take()
}

fn find_and_resume(sandbox: &Sandbox, kind: Option<Kind>, word: &str, session: &Value) {
    let found = found_by(sandbox, word);
    assert_eq!((&found["agent"], &found["id"]), (&json!(name_of(kind)), session));

    sandbox.tmux().window("again").run(&format!("pictl resume {}", found["id"].as_str().unwrap()));

    let row = sandbox.wait_row(word, |row| row["session_id"] == *session && row["status"] != "unknown");
    let prompt = format!("which animal, {}?", name_of(kind));
    sandbox.pictl(["send", row["id"].as_str().unwrap(), "--wait", &prompt]).success();
    let turn = sandbox.model().wait_request("its turn", |it| it.is_agent_turn() && it.prompt().contains(&prompt));
    assert!(turn.body.to_string().contains(&format!("remember the {word}")));
}
