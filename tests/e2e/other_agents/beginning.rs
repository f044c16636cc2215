//! Where an agent's work begins: neither with the shell that became it, nor with a plugin that came later.

use super::*;

fn its_work_begins_with_it(kind: Kind, load_plugin: fn(&Agent)) {
    offline(|| {
        let sandbox = with_repository();
        sandbox.install_agent(kind);
        let pane = sandbox.tmux().window("work");
        let pid: u32 = pane.format("#{pane_pid}").parse().unwrap();
        pane.run(&format!("echo mine > earlier; exec {}", kind.name()));
        let agent = sandbox.agent_of(kind, &json!({"tmux": {"pane": pane.id}, "pid": pid}));
        agent.submit("first-task");
        sandbox.model().wait_request("its run", |request| request.prompt().contains("first-task"));
        sandbox.write("home/app/edit", "1\n");

        sandbox.pictl(["setup", "--agent", kind.name()]).success();
        load_plugin(&agent);

        agent.wait_row("a count", |row| row["changes"].is_object());
        let diff = agent.pictl("diff", &[]).success().stdout;
        assert!(diff.contains("b/edit") && !diff.contains("b/earlier"), "{diff}");
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn claude_codes_work_begins_with_it() {
    its_work_begins_with_it(Kind::Claude, |agent| agent.submit("/reload-plugins"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2s_work_begins_with_it() {
    // It loads a new plugin unasked.
    its_work_begins_with_it(Kind::OpenCode2, |_| {});
}
