//! A task of another agent is discarded, resumed, fixed and landed.

use super::*;
use crate::finishing::sh;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn claude_codes_task_outlives_it_and_lands() {
    offline(|| from_prompt_to_main(Kind::Claude));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencodes_task_outlives_it_and_lands() {
    offline(|| from_prompt_to_main(Kind::OpenCode));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_has_a_task_that_outlives_it_and_lands() {
    offline(|| from_prompt_to_main(Kind::OpenCode2));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn codexs_task_outlives_it_and_lands() {
    offline(|| from_prompt_to_main(Kind::Codex));
}

fn from_prompt_to_main(kind: Kind) {
    let sandbox = with_repository();
    sandbox.set_up_agent(kind);
    sandbox.pictl(["new", "--agent", kind.name(), "-w", "fix", "first-task"]).success();
    let first = sandbox.pictl(["wait", "fix", "--json"]).json();
    let pane = sandbox.tmux().pane(first["tmux"]["pane"].as_str().unwrap());
    wait_until("its window's name", || pane.format("#{window_name}"), |name| name == "fix");
    sh(&sandbox, &sandbox.folder("app-worktrees/fix"), "echo work > notes");

    sandbox.pictl(["discard", "fix", "--yes"]).success();
    assert!(sandbox.pictl(["read", "fix"]).success().stdout.contains("first-task"));
    sandbox.tmux().window("again").run("pictl resume fix");
    let row = sandbox
        .wait_row("its conversation", |row| row["session_id"] == first["session_id"] && row["work"]["name"] == "fix");
    let agent = sandbox.agent_of(kind, &row);
    agent.wait_ready();

    sandbox
        .model()
        .on("not committed: notes", [kind.shell("git add notes && git commit -qm notes"), Reply::text("Done.")]);
    let mut land = sandbox.start_pictl(["land", "fix", "--fix", "--yes"]);
    // The others run the command unasked.
    if kind == Kind::Claude {
        wait_until("the question", || land.stderr(), |said| said.contains("waiting for an answer"));
        sandbox.answer("fix", &sandbox.wait_question("fix", ""), &["yes"]).success();
    }
    assert!(land.finish().success().stdout.contains("Cleared fix away"));
    assert_eq!(sh(&sandbox, &sandbox.folder("app"), "cat notes"), "work\n");
    assert!(!is_alive(agent.pid));
}
