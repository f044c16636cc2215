//! Where a new Pi is put, and what it inherits.

use super::*;

#[test]
fn in_tmux_it_opens_behind_the_caller_with_the_shells_environment_and_jump_goes_there() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let client = tmux.attach("work");
    let rc = sandbox.write("home/rc", "export FROM_RC=zeppelin");
    tmux.run(["set", "-g", "default-command", &format!("exec bash --rcfile {}", rc.display())]);
    sandbox.model().on("look", [Reply::bash("echo $FROM_RC"), Reply::text("seen")]);
    let folder = sandbox.folder("it's #{x} here");

    shell.run("pictl new look -C \"../it's #{x} here\" --name 'a #(b);' -- --model mock/m2; echo exit=$?");
    shell.wait_screen("exit=0");
    let row = sandbox.wait_row("its label and answer", |row| state(row) == "finished");
    assert_eq!((&row["cwd"], &row["name"], &row["model"]), (&json!(folder), &json!("a #(b);"), &json!("mock/m2")));
    assert_eq!((&row["tmux"]["session"], &row["tmux"]["window"]), (&json!("work"), &json!("a #(b);")));
    assert_eq!(sandbox.model().last_turn().texts("tool")[0].trim(), "zeppelin");
    assert_eq!(client.pane_id(), shell.id);

    shell.run("pictl new --jump");
    let idle = sandbox.wait_row("the second Pi", |other| other["id"] != row["id"] && other["launch"].is_object());
    client.wait_viewing(&pane_of(&sandbox, &idle));
    assert_eq!(state(&idle), "waiting/editor");
}

#[test]
fn twenty_at_once_start_one_server_and_each_gets_its_own_worktree_and_prompt() {
    let sandbox = sandbox();
    worktrees::repository(&sandbox, "app");
    let start = |number| {
        let task = format!("task-{number}");
        sandbox.spawn(sandbox.command("pictl").args(["new", "--json", "-w", &task, &task]))
    };
    let mut processes: Vec<Process> = (0..20).map(start).collect();
    // One deadline for each that ends, because all of them together may need longer than one.
    for ended in 1..=20 {
        let count_ended = || processes.iter_mut().map(Process::has_exited).filter(|&has_ended| has_ended).count();
        wait_until("another to end", count_ended, |&count| count >= ended);
    }

    for (number, process) in processes.iter_mut().enumerate() {
        let row = wait_finished(&sandbox, &process.finish().json());
        assert_eq!(row["branch"], format!("task-{number}"));
        assert_eq!(row["detail"], format!("echo: task-{number}"));
        assert_eq!(row["tmux"]["session"], "app");
    }
    assert_eq!(prompts_run(&sandbox).len(), 20);
    assert_eq!(sandbox.tmux().run(["list-panes", "-a"]).lines().count(), 20);
}

#[test]
fn outside_tmux_it_says_where_the_agent_is_and_its_command_goes_there() {
    let sandbox = sandbox();
    let shell = sandbox.tmux().window("app");

    let output = sandbox.pictl(["new"]).success();

    let row = &sandbox.rows()[0];
    assert_eq!(output.stdout.trim_end(), row["id"]);
    let (place, command) = output.stderr.trim_end().split_once("; go there with: ").unwrap();
    assert_eq!(place, "pictl: Pi is in window 1 of the tmux session app");
    sandbox.terminal().run(command);
    let viewed = || sandbox.tmux().run(["list-clients", "-F", "#{pane_id}"]);
    wait_until("a client at its pane", viewed, |pane| pane.trim() == row["tmux"]["pane"]);

    shell.run("pictl new; echo exit=$?");
    assert!(!shell.wait_screen("exit=0").contains("go there"));
}
