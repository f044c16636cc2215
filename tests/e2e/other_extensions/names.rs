//! Commands, tools and the system prompt, where another extension wants the same.

use super::*;

fn command(name: &str) -> String {
    format!(r#"pi.registerCommand("{name}", {{ handler: (_, ctx) => ctx.ui.notify("their {name}") }})"#)
}

#[test]
fn a_taken_command_stays_theirs_and_ours_gets_another_name_that_doctor_gives() {
    let sandbox = Sandbox::new();
    add_extension(&sandbox, "early", &command("agents"));
    add_extension(&sandbox, "slow", &format!(r#"pi.on("session_start", () => {})"#, command("dashboard")));
    sandbox.write(sandbox.agent_dir().join("prompts/complete.md"), "finish the todos");
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    let renamed = json!({"/agents": "/pictl:agents", "/complete": "/pictl:complete", "/dashboard": "/pictl:dashboard"});
    pi.wait_row("the names", |row| row["renamed"] == renamed);

    for (typed, shown) in [
        ("/agents ", "their agents"),
        ("/dashboard ", "their dashboard"),
        ("/complete ", "echo: finish the todos"),
        ("/pictl:agents ", "/pictl:agents: this Pi is in no profile"),
    ] {
        pi.submit(typed);
        pi.pane.wait_screen(shown);
    }
    let doctor = sandbox.pictl(["doctor"]).stdout;
    assert!(doctor.contains("a prompt template has /complete, so pictl's is /pictl:complete"), "{doctor}");

    // A reload gives a free name back, and gives up one that is newly taken.
    pi.wait_state("finished");
    std::fs::remove_file(sandbox.agent_dir().join("prompts/complete.md")).unwrap();
    add_extension(&sandbox, "early", &command("rs"));
    pi.reload();
    let renamed = json!({"/rs": "/pictl:rs", "/dashboard": "/pictl:dashboard"});
    pi.wait_record("both new names", |record| record["renamed"] == renamed);
    pi.submit("/rs ");
    pi.pane.wait_screen("their rs");
}

#[test]
fn a_name_is_given_up_to_a_command_or_a_template_that_comes_after_ours() {
    let sandbox = Sandbox::new();
    let template = sandbox.write("home/profile.md", "measure $1");
    let add_template = format!(r#"pi.on("resources_discover", () => ({{ promptPaths: [{}] }}));"#, json!(template));
    let add_command = format!(r#"pi.registerCommand("more", {{ handler: () => {} }});"#, command("rn"));
    add_extension(&sandbox, "slow", &(add_template + &add_command));
    let mut pi = sandbox.pi().rpc();

    prompt(&mut pi, "/profile startup");
    wait_turn(&sandbox, "measure startup");
    prompt(&mut pi, "/more");

    let names = wait_until("our other name", || command_names(&mut pi), |names| names.contains(&"pictl:rn".into()));
    assert!(names.contains(&"rn".into()) && names.contains(&"pictl:profile".into()), "{names:?}");
}

#[test]
fn sessions_still_change_when_the_commands_that_change_them_are_taken() {
    let sandbox = Sandbox::new();
    add_extension(&sandbox, "early", &command("r1"));
    let [held, free] = [0, 1].map(|hours| sandbox.session("app").user("hello").hours_old(hours).save());
    let _holder = sandbox.fake().with(json!({"session_file": held})).start();
    sandbox.wait_rows(1);

    let mut pi = sandbox.pi().args(["-c"]).rpc();

    assert_eq!(pi.call(json!({"type": "get_state"}))["data"]["sessionFile"], json!(free));
}

#[test]
fn a_taken_tool_stays_theirs_and_a_replaced_system_prompt_still_tells_of_the_profile() {
    let sandbox = Sandbox::new();
    sandbox.pictl(["profile", "create", "work"]).success();
    let tool = r#"pi.on("session_start", () => pi.registerTool({ name: "tell_parent", label: "", description: "theirs",
        parameters: { type: "object", properties: {} }, execute() {} }))"#;
    add_extension(&sandbox, "slow", tool);
    let rules = r#"pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + "THEIR RULES" }))"#;
    add_extension(&sandbox, "early", rules);
    let _owner = sandbox.pi().args(["--pictl-profile", "work"]).rpc();
    let mut window = sandbox.pi().args(["--pictl-profile", "work"]).rpc();

    prompt(&mut window, "hello");

    let turn = wait_turn(&sandbox, "hello");
    assert!(turn.tools().contains(&"pictl_tell_parent"), "{:?}", turn.tools());
    assert!(turn.body["tools"].to_string().contains(r#""theirs""#));
    let system = turn.texts("system").concat();
    assert!(system.contains("THEIR RULES") && system.contains("use pictl_tell_parent"), "{system}");
    assert_eq!(system.matches("<profile>").count(), 1);
}
