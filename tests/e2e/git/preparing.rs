//! A new worktree is ready, or it is not used.

use std::os::unix::fs::PermissionsExt;

use super::*;

/// A script that says that it has begun, and goes on once `~/go` is there.
const HOLD: &str = "echo $$ >> ~/begun; until [ -e ~/go ]; do sleep 0.05; done";

fn start(sandbox: &Sandbox) -> Process {
    let mut process = sandbox.start_pictl(["new", "-w", "fix", "--json"]);
    process.close_input();
    process
}

/// Returns the pid of the script that has reached [`HOLD`] for the `count`th time.
fn wait_held(sandbox: &Sandbox, count: usize) -> u32 {
    let begun = || fs::read_to_string(sandbox.path("home/begun")).unwrap_or_default();
    wait_until("the held step", begun, |pids| pids.lines().count() == count).lines().last().unwrap().parse().unwrap()
}

#[track_caller]
fn notes(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.pictl([&["new", "--json"], arguments].concat()).success().stderr
}

#[test]
fn a_checkout_that_is_cancelled_is_undone_and_one_that_is_killed_is_finished_by_the_next_start() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    let filter = quote(sandbox.script("home/filter", &format!("{HOLD}; cat")));
    sh(
        &sandbox,
        &app,
        &format!("git config filter.slow.smudge {filter}; echo 'old filter=slow' > .git/info/attributes"),
    );

    let mut first = start(&sandbox);
    let filter = wait_held(&sandbox, 1);
    signal(first.pid(), Signal::TERM);
    assert_fails(&first.finish(), 1, "the start was cancelled");
    wait_gone(filter);
    assert_eq!(
        sh(&sandbox, &app, "git branch --format='%(refname)'; git worktree list | grep -c ."),
        "refs/heads/main\n1\n"
    );

    let second = start(&sandbox);
    let filter = wait_held(&sandbox, 2);
    signal(second.pid(), Signal::KILL);
    wait_gone(filter);
    sandbox.write("home/go", "");
    let third = start(&sandbox).finish().success();
    assert!(third.stderr.contains("was not ready"), "{third:?}");
    assert_eq!(sh(&sandbox, &sandbox.folder("app-worktrees/fix"), "git status --short; cat src/old"), "1\n2\n");
}

#[test]
fn a_second_start_waits_for_the_set_up_and_loses_nothing_if_the_first_is_cancelled_or_killed() {
    for ending in [Signal::TERM, Signal::KILL] {
        let sandbox = with_repository();
        sandbox.write(CONFIG, format!("[worktrees.repos.'~/app']\nsetup = '{HOLD}; echo ready >> .env'"));
        let mut first = start(&sandbox);
        wait_held(&sandbox, 1);
        let mut second = start(&sandbox);
        wait_until("the second to wait", || second.stderr(), |said| said.contains("waiting for another start"));

        signal(first.pid(), ending);
        first.finish();
        // A killed start leaves its set-up running, and that is waited for.
        wait_held(&sandbox, if ending == Signal::TERM { 2 } else { 1 });
        assert!(!second.has_exited() && sandbox.rows().is_empty());
        sandbox.write("home/go", "");
        let tree = PathBuf::from(second.finish().json()["cwd"].as_str().unwrap());
        assert_eq!(fs::read_to_string(tree.join(".env")).unwrap(), "ready\n");
    }
}

#[test]
fn a_long_set_up_is_named_with_its_window() {
    let sandbox = with_repository();
    let clock = sandbox.client_clock();
    sandbox.write(CONFIG, format!("[worktrees.repos.'~/app']\nsetup = '{HOLD}'"));
    let new = start(&sandbox);
    wait_held(&sandbox, 1);
    let is_told = |said: &String| said.contains("waiting for the set-up command, in window app:");
    clock.advance_until("the note", seconds(10), || new.stderr(), is_told);
}

#[test]
fn a_set_up_that_failed_is_run_again_at_the_top_and_the_agent_starts_in_the_users_subfolder() {
    let sandbox = with_repository();
    sandbox.write(CONFIG, "[worktrees.repos.'~/app']\nsetup = 'echo try >> lock; test -e ~/online'");
    assert_fails(&sandbox.pictl(["new", "-w", "fix"]), 1, "stays");
    sandbox.write("home/online", "");
    sandbox.write("home/app-worktrees/fix/meanwhile", "someone's work\n");

    let (id, folder) = new(&sandbox, &["-C", "src", "-w", "fix"]);
    assert_eq!(folder, sandbox.path("home/app-worktrees/fix/src"));
    sandbox.folder("app/untracked");
    let said = notes(&sandbox, &["-C", "untracked", "-w", "fix"]);
    assert!(
        said.contains("has no folder untracked") && said.contains(&format!("Pi {} already works", &id[..6])),
        "{said}"
    );
    assert_eq!(fs::read_to_string(folder.join("../lock")).unwrap(), "try\ntry\n");
    assert_work(&sandbox, &id, &["+1 -0 meanwhile"]);
}

#[test]
fn a_login_is_answered_on_a_terminal_and_without_one_the_way_out_is_named() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    // It asks as git-lfs does, through git.
    let filter = "printf 'protocol=https\\nhost=example.invalid\\n' | git credential fill > ~/login || exit; cat";
    let filter = quote(sandbox.script("home/filter", filter));
    let configure = "git config filter.login.required true; git config filter.login.clean cat; echo 'old filter=login' > .git/info/attributes";
    sh(&sandbox, &app, &format!("git config filter.login.smudge {filter}; {configure}"));

    let refused = sandbox.pictl(["new", "-w", "fix"]);
    assert_fails(&refused, 1, "terminal prompts disabled");
    assert_fails(&refused, 1, "git worktree add --no-checkout");

    let shell = sandbox.tmux().window("shell");
    shell.run("pictl new -w fix");
    for (prompt, answer) in [("Username for", "me"), ("Password for", "secret")] {
        shell.wait_screen(prompt);
        shell.run(answer);
    }
    sandbox.wait_row("its Pi", |row| row["branch"] == "fix");
    assert!(fs::read_to_string(sandbox.path("home/login")).unwrap().contains("username=me\npassword=secret"));
}

#[test]
fn the_users_own_hooks_run_as_git_runs_them_and_one_of_the_repositorys_is_named_and_not_run() {
    let sandbox = with_repository();
    use_git(&sandbox, "git-latest");
    let app = sandbox.folder("app");
    let hook = sandbox.script(
        "home/app/.git/hooks/post-checkout",
        &format!("echo \"$* ${{GIT_DIR-}}\" >> .env; ({HOLD}; echo installing; touch installed) &"),
    );
    let configured =
        "git config hook.own.event post-checkout; git config hook.own.command 'echo configured >> .env; :'";
    sh(&sandbox, &app, &format!("{configured}; git worktree add -q ../by-hand > /dev/null 2>&1"));
    let ran_in = |tree: &str| fs::read_to_string(sandbox.path("home").join(tree).join(".env")).unwrap();

    assert_eq!(notes(&sandbox, &["-w", "own"]), "");
    assert_eq!(ran_in("app-worktrees/own"), ran_in("by-hand"));
    sandbox.write("home/go", "");
    wait_until(
        "the hook's own job",
        || sandbox.path("home/app-worktrees/own/installed").exists(),
        |is_there| *is_there,
    );

    let refusing = sandbox.script("home/app/.git/hooks/reference-transaction", "! grep -q refs/heads/barred");
    assert_fails(&sandbox.pictl(["new", "-w", "barred"]), 1, "hook");
    fs::remove_file(refusing).unwrap();

    let of_branch = format!(
        "mkdir hooks; cp {} hooks; git add hooks; git commit -qm hooks; git config core.hooksPath hooks",
        quote(hook)
    );
    sh(&sandbox, &app, &of_branch);
    assert!(notes(&sandbox, &["-w", "theirs"]).contains("hooks/post-checkout was not run"));
    assert_eq!(ran_in("app-worktrees/theirs"), "configured\n");
}

#[test]
fn nothing_in_a_worktree_is_more_open_than_its_original_and_no_checkout_around_it_takes_it_in() {
    let sandbox = with_repository();
    let home = sandbox.folder("");
    let make = "umask 022; git init -q outer; git clone -q app outer/app; cd outer/app; mkdir -m 700 build
        echo key > build/key; chmod 750 .; chmod 700 src; chmod 640 .gitignore";
    sh(&sandbox, &home, make);
    let mode = |path: &str| home.join(path).metadata().unwrap().permissions().mode() & 0o777;
    let start = |branch: &str| sh(&sandbox, &home, &format!("umask 022; pictl new -C outer/app -w {branch}"));

    sandbox.write(CONFIG, "[worktrees.repos.'~/outer/app']\ncopy = ['build/key']");
    start("fix");
    let modes = ["", "/fix", "/fix/src", "/fix/.gitignore", "/fix/build"]
        .map(|path| mode(&format!("outer/app-worktrees{path}")));
    assert_eq!(modes, [0o750, 0o750, 0o700, 0o640, 0o700]);
    assert_eq!(sh(&sandbox, &home.join("outer"), "git status --short"), "?? app/\n");

    sh(&sandbox, &home, "chmod 700 outer");
    sandbox.write(CONFIG, "[worktrees]\nfolder = '~/open'");
    start("far");
    assert_eq!(mode("open/far"), 0o700);
}

#[test]
fn another_start_point_an_old_branch_and_a_question_of_trust_are_named() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(
        &sandbox,
        &app,
        &format!("git switch -qc old; {}; git switch -q main; {}; git switch -qc develop", commit("a"), commit("b")),
    );

    assert!(
        notes(&sandbox, &["-w", "old"])
            .contains("the branch old exists, and is taken as it is: 1 commit ahead of main, and 1 behind")
    );
    sh(
        &sandbox,
        &app,
        "mkdir -p .pi/extensions; echo 'export default () => {}' > .pi/extensions/a.ts; git add .; git commit -qm pi",
    );
    let said = notes(&sandbox, &["-w", "fix"]);
    assert!(said.contains("fix starts from develop") && said.contains("trust the parent folder"), "{said}");
}

#[test]
fn a_task_from_the_dashboard_takes_nothing_of_the_selected_one() {
    let sandbox = with_repository();
    let (_, tree) = new(&sandbox, &["-C", "src", "-w", "taxes", "--name", "selected"]);
    sh(&sandbox, &tree, &commit("unreviewed"));
    let desk = sandbox.tmux().window("desk");
    let pi = pi_in(&sandbox, &sandbox.folder("elsewhere"));

    for (screen, open, [chosen, started], branch, folder) in [
        (&desk, "clear; pictl", ["worktrees/taxes", "started"], "coupons", "home/app-worktrees/coupons/src"),
        (&desk, "clear; pictl", ["worktrees/taxes", "started"], "", "home/app/src"),
        (&pi.pane, "/dashboard", ["1 of 1", "started"], "refunds", "home/app-worktrees/refunds/src"),
    ] {
        screen.run(open);
        screen.wait_screen("selected");
        screen.type_text("selected");
        screen.wait_frame(&[chosen], &["coupons"]);
        screen.press(&["C-a"]);
        screen.wait_screen("~/app/src");
        screen.press(&["Tab", "Tab"]);
        screen.run(branch);
        screen.wait_screen(started);
        sandbox.wait_row("the new one", |row| row["cwd"] == json!(sandbox.path(folder)));
        assert!(!sandbox.path(folder).join("unreviewed").exists());
        screen.press(&["C-c"]);
        screen.wait_frame(&[], &["selected"]);
    }
}

#[test]
fn a_worktree_of_the_users_with_files_and_no_index_is_left_as_it_is() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(&sandbox, &app, "git worktree add -q --no-checkout -b fix ../own; echo mine > ../own/edit");

    assert_fails(&sandbox.pictl(["new", "-w", "fix"]), 1, "move out any file of yours, and run: git worktree remove");
    assert_eq!(sh(&sandbox, &app, "cat ../own/*").trim(), "mine");
}
