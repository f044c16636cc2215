//! Starting, comparing, renaming and closing from the two dashboards and from Neovim.

use super::*;

/// The new Pi edits a file, leaves an ignored one, and commits.
fn with_task() -> Sandbox {
    let sandbox = with_repository();
    let work = Reply::bash("echo fresh line >> src/old; git commit -qam work; touch .env");
    sandbox.model().on("fix 'it' $now", [work, Reply::text("It is fixed.")]);
    sandbox
}

#[track_caller]
fn wait_task_done(sandbox: &Sandbox) -> PathBuf {
    let row = sandbox.wait_row("the task's end", |row| row["branch"] == "fix/it" && state(row) == "finished");
    row["cwd"].as_str().unwrap().into()
}

/// Both dashboards have the same keys and words.
fn run_a_task_from_start_to_end(sandbox: &Sandbox, screen: &Pane, out_of_diff: &str) {
    screen.press(&["+"]);
    screen.wait_screen("~/app");
    screen.type_text("fix 'it' $now\t\t");
    screen.run("no..branch");
    screen.wait_frame(&["no..branch\"", "fix 'it' $now", "branch     › no..branch"], &[]);
    screen.press(&["C-u"]);
    screen.run("fix/it");
    let tree = wait_task_done(sandbox);

    screen.type_text("fix/it");
    screen.wait_screen("It is fixed.");
    screen.press(&["C-d"]);
    // The preview has the same words, in the command that wrote them.
    screen.wait_frame(&["fresh line"], &["echo fresh line"]);
    screen.press(&[out_of_diff]);
    screen.wait_frame(&["> fix 'it' $now", "echo fresh line"], &[]);
    screen.press(&["C-e"]);
    screen.wait_screen("rename");
    screen.press(&["C-u"]);
    screen.run("second name");
    let id = sandbox.wait_row("the name", |row| row["name"] == "second name")["id"].clone();

    let busy = sandbox.model().hold("more work");
    sandbox.pictl(["send", id.as_str().unwrap(), "more work"]).success();
    busy.wait_reached();
    sandbox.pictl(["send", id.as_str().unwrap(), "and then"]).success();
    screen.press(&["C-q"]);
    screen.wait_screen("w removes its worktree too");
    screen.run("w");
    screen.wait_frame(&["interrupt any work, and close it?", "> and then"], &[]);
    screen.run("y");
    screen.wait_screen("fix-it/.env");
    assert!(tree.join(".env").exists());
    screen.run("y");
    screen.wait_screen("its worktree removed");
    assert!(!tree.exists() && sandbox.rows().iter().all(|row| row["id"] != id));
}

#[test]
fn the_dashboard_starts_compares_renames_and_closes() {
    let sandbox = with_task();
    let screen = sandbox.tmux().window_in("work", &sandbox.folder("app"));
    screen.run("pictl");
    screen.wait_screen("No agent is running");

    run_a_task_from_start_to_end(&sandbox, &screen, "q");
}

#[test]
fn the_dashboard_in_pi_starts_compares_renames_and_closes() {
    let sandbox = with_task();
    let pi = pi_in(&sandbox, &sandbox.folder("app"));
    pi.submit("/dashboard");
    pi.pane.wait_screen("1 of 1");
    let paused = sandbox.pause_daemon();
    pi.pane.wait_screen("the pictl daemon is not answering");
    drop(paused);
    pi.pane.wait_screen("1 of 1");

    run_a_task_from_start_to_end(&sandbox, &pi.pane, "C-d");
}

#[test]
fn a_start_goes_on_when_its_popup_is_closed() {
    let sandbox = with_task();
    let tmux = sandbox.tmux();
    tmux.window_in("work", &sandbox.folder("app"));
    let gate = sandbox.path("go");
    let config =
        format!("[worktrees.repos.\"~/app\"]\nsetup = 'until [ -e {} ]; do sleep 0.1; done'\n", gate.display());
    sandbox.write(sandbox.pictl_home().join("config.toml"), config);
    let plugin = sandbox.write("plugin.conf", sandbox.pictl(["tmux"]).success().stdout);
    tmux.run(["source-file", plugin.to_str().unwrap()]);
    let client = tmux.attach("work");
    let screen = &client.terminal;
    screen.press(&["C-b", "a"]);
    screen.wait_screen("No agent is running");

    screen.press(&["+"]);
    screen.run("fix 'it' $now\t\tfix/it");
    wait_until("its window", || tmux.run(["list-windows", "-t", "work"]), |windows| windows.lines().count() == 2);
    screen.press(&["Escape"]);
    screen.wait_screen_that("no popup", |screen| !screen.contains("Live"));
    sandbox.write(gate, "");

    wait_task_done(&sandbox);
}

#[test]
fn neovim_starts_awaits_compares_renames_and_closes() {
    let sandbox = with_task();
    let script = r#"
        local function run(command, notice)
          notices = {}
          vim.cmd(command)
          await(command, function() return #notices > 0 end)
          assert(notices[1]:find(notice, 1, true), notices[1])
        end
        choose("app")
        run("PictlNew -w no..branch anything", "no..branch")
        run("PictlNew -w fix/it fix 'it' $now", "started")
        run("PictlWait", "It is fixed.")
        vim.cmd("PictlDiff")
        await("the diff", function() return vim.bo.filetype == "diff" end)
        io.stdout:write(vim.fn.getline("$"), "\n")
        run("PictlRename second name", "renamed")
        choose("second name")
        vim.ui.input = function(_, on_text)
          io.stdout:write(table.concat(vim.fn.getline(1, "$"), "\n"))
          on_text("y")
        end
        run("PictlClose worktree", "closed")"#;

    let printed = sandbox.run(sandbox.neovim(script).current_dir(sandbox.folder("app"))).success().stdout;

    assert!(printed.starts_with("+fresh line\n") && printed.contains("fix-it/.env\n"), "{printed}");
    assert!(sandbox.rows().is_empty() && !sandbox.path("home/app-worktrees/fix-it").exists());
}
