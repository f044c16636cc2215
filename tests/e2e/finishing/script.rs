//! The script in the manual.

use std::fs;

use super::*;
use crate::support::sandbox::REPOSITORY;

const TASKS: [&str; 4] = ["lint", "tests", "docs", "deps"];

/// Asks before a commit, as a permission extension would.
const COMMIT_GATE: &str = r#"export default (pi) => pi.on("tool_call", async ({ input }, ctx) => {
  if (input.command?.includes("git commit") && !(await ctx.ui.confirm("Permission", "Commit?"))) return { block: true };
});"#;

#[test]
fn the_manuals_script_runs_four_tasks_in_worktrees_and_cleans_up() {
    let sandbox = with_repository();
    sandbox.write("home/.pi/agent/extensions/commit-gate.js", COMMIT_GATE);
    for task in TASKS {
        let edit = Reply::bash(&format!("echo tidy {task} >> src/old"));
        let answer = Reply::text(&format!("The {task} task is done."));
        sandbox.model().on(&format!("Tidy the {task},"), [edit, Reply::bash("git commit -am tidy"), answer]);
    }
    let page = fs::read_to_string(Path::new(REPOSITORY).join("docs/talking.md")).unwrap();
    let (script, _) = page.split_once("```bash\n").unwrap().1.split_once("```").unwrap();
    let app = sandbox.folder("app");

    let mut run = sandbox.spawn(sandbox.command("bash").args(["-c", script]).current_dir(&app));
    // Each wait has the whole deadline.
    for task in TASKS {
        wait_until(task, || run.stdout() + &run.stderr(), |printed| printed.contains(&format!("+tidy {task}\n")));
    }

    let printed = run.finish().success().stdout;
    for task in TASKS {
        assert!(printed.contains(&format!("The {task} task is done.\n")), "{printed}");
        assert_eq!(sh(&sandbox, &app, &format!("git show chore/{task}:src/old")), format!("1\n2\ntidy {task}\n"));
    }
    assert_eq!(sh(&sandbox, &app, "git worktree list").lines().count(), 1);
    assert_eq!(sandbox.rows(), Vec::<Value>::new());
    assert_eq!(sandbox.tmux().try_run(["list-panes", "-a"]).stdout, "");
}
