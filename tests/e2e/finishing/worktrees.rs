//! `close --worktree`: what keeps a worktree, and what does not.

use std::fs;

use super::*;

const ADD_SUBMODULE: &str = "git init -qb main ../lib; echo '*.o' > ../lib/.gitignore; git -C ../lib add .
    git -C ../lib commit -qm lib; git submodule add -q ../lib lib; git commit -qm submodule";

/// Each case is a script that makes some work, words of the refusal, and a script that undoes it.
#[track_caller]
pub fn assert_each_keeps_it(pi: &Pi, tree: &Path, cases: &[(&str, &str, &str)]) {
    let sandbox = pi.pane.tmux.sandbox();
    let id = pi.id();
    for (make, words, undo) in cases {
        sh(sandbox, tree, make);
        assert_fails(&sandbox.pictl(["close", &id, "--worktree", "--force", "--yes"]), 1, words);
        sh(sandbox, tree, undo);
        let dry_run = json!({"targets": [id], "worktree": true, "dry_run": true});
        sandbox.connect().call("instances.close", dry_run);
    }
    assert!(is_alive(pi.pid));
}

/// Starts a Pi in a worktree into which `pictl new` has copied three files: two ignored, and one not.
fn new_with_copies(sandbox: &Sandbox) -> (String, PathBuf) {
    let copies = [".env", "build/key", "src/local"];
    for path in copies {
        sandbox.write(Path::new("home/app").join(path), "original");
    }
    let config = format!("[worktrees.repos.'~/app']\ncopy = {}", json!(copies));
    sandbox.write(sandbox.pictl_home().join("config.toml"), config);
    let row = sandbox.pictl(["new", "-w", "fix/it", "--json"]).json();
    (row["id"].as_str().unwrap().into(), row["cwd"].as_str().unwrap().into())
}

#[test]
fn the_worktree_and_pane_that_new_made_go_and_the_branch_and_conversation_stay() {
    let sandbox = with_repository();
    let shell = sandbox.tmux().window("app");
    let (id, tree) = new_with_copies(&sandbox);
    sandbox.model().on("work", [Reply::bash("echo a > done; git add done; git commit -qm work"), Reply::text("ok")]);
    sandbox.pictl(["send", &id, "work", "--wait"]).success();
    let row = sandbox.wait_row("the end of its run", |row| state(row) == "finished" && row["name"] == model::LABEL);

    // It goes by its task everywhere, as it does in the list.
    assert!(sandbox.pictl(["sessions", "--all"]).success().stdout.contains("fix/it · scripted-label"));
    wait_until("its entry", || sandbox.pictl(["restore", "--list"]).stdout, |list| list.contains("  fix/it (~/"));

    let output = sandbox.pictl(["close", &id, "--worktree"]).success();

    assert_eq!(output.stdout, format!("Closed fix/it.\nRemoved {}.\n", tree.display()));
    assert!(!tree.exists());
    assert_eq!(sandbox.tmux().run(["list-panes", "-aF", "#{pane_id}"]), shell.id);
    assert_eq!(sh(&sandbox, &sandbox.folder("app"), "git show fix/it:done; git worktree list | grep -c ."), "a\n1\n");
    shell.run(&format!("pictl resume {}", row["session_id"].as_str().unwrap()));
    sandbox.wait_row("the same session", |now| now["session_id"] == row["session_id"] && now["cwd"] == row["cwd"]);
}

#[test]
fn ignored_files_and_changed_copies_are_listed_and_need_a_yes() {
    let sandbox = with_repository();
    let (id, tree) = new_with_copies(&sandbox);
    let close = || sandbox.pictl(["close", &id, "--worktree", "--force"]);
    sh(&sandbox, &tree, "echo changed > src/local");
    assert_fails(&close(), 1, "uncommitted work in src/local");

    sh(&sandbox, &tree, "cp ~/app/src/local src; echo changed > .env; touch build/output");
    let listed =
        format!("\n  {0}/.env\n  {0}/build/\npictl: there is no terminal to ask on; add --yes", tree.display());
    assert_fails(&close(), 1, &listed);
    let unasked = sandbox.connect().try_call("instances.close", json!({"targets": [id], "worktree": true}));
    assert_eq!(unasked.unwrap_err()["data"]["kind"], "refused");

    let shell = sandbox.tmux().window("shell");
    let answer = |meanwhile: &str, reply: &str, words: &str| {
        shell.run(&format!("clear; pictl close {id} --worktree"));
        shell.wait_screen_that("the question", |screen| screen.trim_end().ends_with("Delete them? [y/N]"));
        sh(&sandbox, &tree, meanwhile);
        shell.run(reply);
        shell.wait_screen(words);
    };
    answer("true", "n", "nothing was closed");
    answer("touch src/.env", "y", "without a yes");
    assert_eq!(sandbox.rows().len(), 1);
    answer("true", "y", "Removed");
    assert!(!tree.exists());
}

#[test]
fn uncommitted_work_keeps_a_worktree_whatever_git_is_told_to_overlook() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    sh(&sandbox, &tree, "git config status.showUntrackedFiles no");
    let pi = pi_in(&sandbox, &tree.join("src"));
    let reset = "git reset -q --hard";
    let assume = "git update-index --assume-unchanged src/old; echo x > src/old";
    let skip = "git update-index --skip-worktree src/old; echo x > src/old";
    let cases = [
        ("echo x > src/old", "uncommitted work in src/old", reset),
        ("echo x > new; git add new; rm new", "uncommitted work in new", reset),
        ("rm src/old", "uncommitted work in src/old", reset),
        ("mkdir a; echo x > 'a/b c'", "uncommitted work in a/b c", "rm -r a"),
        (assume, "uncommitted work in src/old", "printf '1\\n2\\n' > src/old"),
        (skip, "uncommitted work in src/old", "printf '1\\n2\\n' > src/old"),
        ("git worktree lock .", "git worktree unlock", "git worktree unlock ."),
    ];
    assert_each_keeps_it(&pi, &tree, &cases);

    let in_main = pi_in(&sandbox, &sandbox.folder("app"));
    assert_fails(&sandbox.pictl(["close", "-wfy", &pi.id(), &in_main.id()]), 1, "is the main checkout");
    sandbox.pictl(["close", "-w", &pi.id()]).success();
    assert!(!tree.exists());
}

#[test]
fn a_commit_that_no_branch_has_and_an_unfinished_operation_keep_a_worktree() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    let pi = pi_in(&sandbox, &tree);
    let commit = |name: &str| format!("git switch -q --detach; git commit -q --allow-empty -m {name}");
    let left_behind = commit("left") + "; git switch -q tree";
    let left_by_rebase = commit("lost")
        + "; git rev-parse HEAD > ../detached; git -C ../app commit -q --allow-empty -m on; git rebase -q main tree";
    let own_ref = "git update-ref refs/worktree/mine $(git commit-tree -m mine HEAD^{tree})";
    let rebase = "git commit -q --allow-empty -m more; GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi main";
    let cases = [
        (&*commit("detached"), "no branch has its commit", "git branch kept"),
        (&left_behind, "no branch has its commit", "git branch found HEAD@{1}"),
        (&left_by_rebase, "no branch has its commit", "git branch rebased $(cat ../detached)"),
        (own_ref, "no branch has its commit", "git update-ref -d refs/worktree/mine"),
        (rebase, "a rebase is under way", "git rebase --abort"),
        ("git merge -q --no-commit --no-ff kept", "a merge is under way", "git merge --abort"),
        ("git bisect start", "a bisection is under way", "git bisect reset"),
    ];
    assert_each_keeps_it(&pi, &tree, &cases);

    // A commit that was amended is not work, and a stash outlasts its worktree.
    sh(&sandbox, &tree, "git switch -q --detach; git switch -q tree; git commit -q --amend --allow-empty -m better");
    sh(&sandbox, &tree, "echo x > src/old; git stash -q; git switch -q --detach");
    sandbox.pictl(["close", "-w", &pi.id()]).success();
    assert_eq!(sh(&sandbox, &sandbox.folder("app"), "git show stash:src/old"), "x\n");
}

#[test]
fn work_in_a_submodule_or_a_nested_repository_keeps_a_worktree() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    sh(&sandbox, &tree, ADD_SUBMODULE);
    sh(&sandbox, &tree, "git config submodule.lib.ignore all");
    let pi = pi_in(&sandbox, &tree);
    let commit = "git -C lib commit -q --allow-empty -m own; git add -f lib; git commit -qm newer --allow-empty";
    let push = "git -C lib push -q origin HEAD:refs/heads/pushed";
    let emptied = "git -C lib branch side $(git -C lib commit-tree -m side HEAD^{tree}); git submodule deinit -q lib";
    let in_tracked = "git init -q src; git -C src add .; git -C src commit -qm own";
    let left_behind =
        "git -C lib switch -q --detach; git -C lib commit -q --allow-empty -m left; git submodule update -q";
    // The main checkout's copy of the submodule has this tag too.
    let fetched_tag = "git -C ../lib tag v1 $(git -C ../lib commit-tree -m v1 HEAD^{tree}); git -C lib fetch -q --tags
        mkdir ../app/.git/modules; git clone -q --bare ../lib ../app/.git/modules/lib";
    sh(&sandbox, &tree, fetched_tag);
    let cases = [
        (left_behind, "no remote has", "git -C lib push -q origin HEAD@{1}:refs/heads/left"),
        ("git -C lib tag own $(git -C lib commit-tree -m tag HEAD^{tree})", "no remote has", "git -C lib tag -d own"),
        (
            "git submodule deinit -q lib; echo x > lib/patch",
            "uncommitted work in lib/",
            "rm lib/patch; git submodule update -q --init",
        ),
        ("echo x > lib/new", "uncommitted work in lib", "rm lib/new"),
        ("echo x > lib/.gitignore; git -C lib stash -q", "no remote has its commit or stash", "git -C lib stash drop"),
        (commit, "no remote has", push),
        (
            emptied,
            "modules/lib would go with it: no remote has",
            "git submodule update -q --init; git -C lib branch -D side",
        ),
        ("git init -q nested", "uncommitted work in nested/", "rm -rf nested"),
        (
            "git clone -q --no-tags ../lib build/clone; touch build/clone/new",
            "uncommitted work in new",
            "rm build/clone/new",
        ),
        (in_tracked, "tree/src would go with it: no remote has", "rm -rf src/.git"),
        ("git worktree add -q build/inner", "it is a worktree too", "git worktree remove build/inner"),
    ];
    assert_each_keeps_it(&pi, &tree, &cases);

    sh(&sandbox, &tree, "touch lib/a.o build/clone/b.o");
    let closed = sandbox.pictl(["close", "-w", "--yes", "--json", &pi.id()]).json();
    assert_eq!(closed[0]["ignored"], json!([tree.join("build/"), tree.join("lib/a.o")]));
    assert!(!tree.exists());
}

#[test]
fn another_pi_keeps_a_worktree_unless_it_is_closed_too() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    let pi = pi_in(&sandbox, &tree);
    let close = || sandbox.pictl(["close", "-wfy", &pi.id()]);
    sh(&sandbox, &tree, "ln -s tree/src ../link");
    let link = sandbox.path("home/link");
    let _beside = sandbox.fake().with(json!({"cwd": sandbox.folder("tree-2")})).start();

    let mut by_link = sandbox.fake().with(json!({"cwd": link})).start();
    assert_fails(&close(), 1, "another Pi uses it");
    by_link.kill();
    let unlisted = sandbox.pi().without_extension().in_pane(&sandbox.tmux().window_in("work", &link));
    assert_fails(&close(), 1, "another Pi uses it");
    unlisted.quit();
    unlisted.pane.kill();
    let below = pi_in(&sandbox, &link);
    assert_fails(&close(), 1, &format!("another Pi uses it, {}", &below.id()[..8]));

    sandbox.pictl(["close", "-w", &pi.id(), &below.id()]).success();
    assert!(!tree.exists());
}

#[test]
fn a_child_that_ends_with_its_parent_does_not_keep_the_worktree() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    let _answer = sandbox.model().hold("slow");
    sandbox.model().on("delegate", [Reply::bash("pi -p slow")]);
    let pi = pi_in(&sandbox, &tree);
    pi.submit("delegate");
    pi.wait_row("a working child", |row| row["children"]["running"] == 1);

    assert_fails(&sandbox.pictl(["close", "-w", &pi.id()]), 4, "agents that it started are working");
    sandbox.pictl(["close", "-wf", &pi.id()]).success();
    assert!(!tree.exists() && sandbox.rows_with_children().is_empty());
}

#[test]
fn what_appears_during_the_shutdown_keeps_the_worktree() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    for (file, words) in [("notes", "uncommitted work in notes"), (".env", "without a yes")] {
        let source = format!(
            "import {{ writeFileSync }} from 'node:fs';
            export default (pi) => pi.on('session_shutdown', () => writeFileSync('{file}', 'late'));"
        );
        let extension = sandbox.write(sandbox.unique_path("late.ts"), source);
        let pi = sandbox.pi().args(["-e"]).args([extension]).in_pane(&sandbox.tmux().window_in("work", &tree));

        let output = sandbox.pictl(["close", "-wf", &pi.id()]);

        assert_fails(&output, 1, words);
        assert!(output.stdout.starts_with("Closed") && !output.stdout.contains("Removed") && !is_alive(pi.pid));
        assert_eq!(fs::read_to_string(tree.join(file)).unwrap(), "late");
        fs::remove_file(tree.join(file)).unwrap();
        pi.pane.run("cd; echo left $PWD");
        pi.pane.wait_screen("left /");
    }
}

#[test]
fn a_pi_can_close_itself_and_remove_the_folder_that_the_command_runs_in() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    let pi = pi_in(&sandbox, &tree);
    sandbox.model().on("finish", [Reply::bash(&format!("pictl close -wf {}", pi.id()))]);
    pi.submit("finish");
    wait_gone(pi.pid);
    wait_until("the worktree to go", || tree.exists(), |exists| !exists);
}

#[test]
fn a_restored_pi_still_takes_its_pane_and_its_unchanged_copies_with_it() {
    let sandbox = with_repository();
    let tmux = sandbox.tmux();
    tmux.window("app");
    let (id, tree) = new_with_copies(&sandbox);
    sandbox.pictl(["send", &id, "hello", "--wait"]).success();
    let before = sandbox.wait_row("its label", |row| row["name"] == model::LABEL);
    let has_place = |entries: &Vec<Value>| entries.iter().any(|entry| entry["tmux"].is_object());
    wait_until("its restore entry", || sandbox.restore_entries(), has_place);
    tmux.kill();
    sandbox.wait_rows(0);
    let shell = tmux.window("other");

    sandbox.pictl(["restore"]).success();
    let after = sandbox.wait_row("the restored Pi", |row| state(row) == "waiting/editor" && row["tmux"].is_object());
    assert_eq!(after["launch"], before["launch"]);
    eventually("the close", || {
        // Its link to the daemon may come a moment after its row.
        let output = sandbox.pictl(["close", model::LABEL, "--worktree"]);
        if output.code == 0 { Ok(()) } else { Err(output.stderr) }
    });

    assert!(!tree.exists());
    assert_eq!(tmux.run(["list-panes", "-aF", "#{pane_id}"]), shell.id);
}
