//! One Pi with all the popular extensions at once.

use super::*;

#[test]
fn status_dialogs_children_commands_and_keys_all_work() {
    let sandbox = Sandbox::new();
    let agent = Reply::tools([background_agent("the job", true)]);
    sandbox.model().on("get going", [Reply::bash("echo allowed"), agent, Reply::text("under way")]);
    let job = sandbox.model().hold("the job");
    let pi = sandbox.pi_with_popular_extensions().in_pane(&sandbox.tmux().window("work"));
    let id = &pi.id();
    pi.wait_state("waiting/editor");

    pi.submit("get going");
    let question = sandbox.wait_question(id, "echo allowed");
    pi.wait_state("waiting/dialog");
    sandbox.answer(id, &question, &["--keys", "y", "y"]).success();
    job.wait_reached();
    pi.wait_row("an agent", |row| row["status"] == "finished" && row["children"]["running"] == 1);
    assert_eq!(pi.wait_label()["label"], model::LABEL);
    job.release();
    sandbox.pictl(["wait", id]).success();
    assert_eq!(sandbox.pictl(["send", id, "ping", "--wait"]).success().stdout.trim(), "echo: ping");

    pi.pane.press(&["C-M-p"]);
    pi.pane.wait_screen("Plan mode enabled");
    assert_eq!(pi.row()["renamed"], json!({"/agents": "/pictl:agents"}));
    pi.submit("/agents ");
    sandbox.answer(id, &sandbox.wait_question(id, "Agents"), &["--cancel"]).success();
    pi.submit("/dashboard ");
    pi.pane.wait_screen(model::LABEL);
    assert_eq!(sandbox.problems(), [] as [Value; 0]);
}

#[test]
fn installing_pictl_takes_no_command_tool_or_flag() {
    let sandbox = Sandbox::bare();
    sandbox.install_popular_extensions();
    let offer = |text: &str| {
        let mut pi = sandbox.pi().rpc();
        prompt(&mut pi, text);
        let tools = wait_turn(&sandbox, text).body["tools"].take();
        let help = sandbox.pi().args(["--help"]).spawn().finish().success().stdout;
        let flags: Vec<_> = help.split_whitespace().filter(|word| word.starts_with("--")).map(String::from).collect();
        ([command_names(&mut pi), flags].concat(), tools)
    };
    let (names_before, tools_before) = offer("before");
    sandbox.setup();

    let (names, tools) = offer("after");

    assert!(["agents", "subagents", "mcp", "--plan"].iter().all(|name| names_before.contains(&name.to_string())));
    let lost: Vec<_> = names_before.iter().filter(|name| !names.contains(name)).collect();
    assert!(lost.is_empty(), "{lost:?}");
    assert!(names.contains(&"pictl:agents".into()) && names.contains(&"dashboard".into()), "{names:?}");
    assert_eq!(tools, tools_before);
}
