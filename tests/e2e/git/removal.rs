//! Removing a worktree loses nothing, and is never half done. `finishing/worktrees.rs` has the plainer kinds of work.

use super::*;
use crate::finishing::worktrees::assert_each_keeps_it;

#[test]
fn filtered_content_and_any_commit_that_only_it_knows_keep_a_worktree() {
    let sandbox = with_repository();
    let filters = "git config filter.strip.clean 'sed /RESULT/d'; git config filter.code.clean 'tr a-m n-z'; git config filter.code.smudge 'tr n-z a-m'
        printf 'book filter=strip\\ncoded filter=code\\n' > .gitattributes; echo abc | tee book coded; git add .; git commit -qm filters";
    sh(&sandbox, &sandbox.folder("app"), filters);
    let tree = add_worktree(&sandbox);
    let pi = pi_in(&sandbox, &tree);
    let detached = |name: &str| format!("git switch -q --detach; {}; git rev-parse HEAD > ~/lost", commit(name));
    let keep = "git tag kept-$(cat ~/lost) $(cat ~/lost); git switch -q tree";
    let pushed_inside = "git init -q --bare build/r.git; git clone -q build/r.git build/r; cd build/r; git commit -qm own --allow-empty; git push -q origin HEAD";
    let cases = [
        (
            "printf 'more\\nRESULT\\n' >> book; git commit -qam more",
            "a filter keeps part of book",
            "mv book ~; git restore book",
        ),
        (&format!("{}; git rebase -q main tree", detached("a")), "no branch has its commit", keep),
        (&format!("{}; git reset -q --hard HEAD~", detached("b")), "no branch has its commit", keep),
        (
            &format!("{}; git switch -qc brief; git switch -q tree; git branch -qD brief", detached("c")),
            "no branch has its commit",
            keep,
        ),
        (pushed_inside, "only in a remote that would go too", "rm -rf build"),
        ("chmod +x src/old", "uncommitted work in src/old", "chmod -x src/old"),
    ];
    assert_each_keeps_it(&pi, &tree, &cases);

    // Other line endings, a commit that was only fetched, and the drafts of a rebase are not work.
    let fetched =
        "git fetch -q . $(git commit-tree -m theirs HEAD^{tree}); git checkout -q FETCH_HEAD; git switch -q tree";
    let split = "GIT_SEQUENCE_EDITOR='sed -i.old 1s/pick/edit/' git rebase -qif main; git reset -q HEAD~; git commit -qam part; git rebase --continue";
    sh(&sandbox, &tree, &format!("{fetched}; {split}"));
    let squash = "GIT_EDITOR=true GIT_SEQUENCE_EDITOR='sed -i.old 2,3s/pick/squash/' git rebase -qi main";
    sh(&sandbox, &tree, &format!("{}; {}; {squash}", commit("d"), commit("e")));
    sh(&sandbox, &tree, "git config core.autocrlf input; printf '1\\r\\n2\\r\\n' > src/old");
    let unlogged = format!(
        "git config core.logAllRefUpdates false; rm -r ../app/.git/worktrees/tree/logs; {}; git switch -q tree",
        detached("f")
    );
    sandbox.connect().call("instances.close", json!({"targets": [pi.id()], "worktree": true, "dry_run": true}));
    assert_each_keeps_it(
        &pi,
        &tree,
        &[(&unlogged, "no branch has its commit", "git fsck | awk '/commit/ { print \"git tag t\" $3, $3 }' | sh")],
    );
}

#[test]
fn another_process_or_pane_and_an_interrupted_agent_keep_a_worktree_but_the_callers_own_do_not() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    let interrupted = pi_in(&sandbox, &tree);
    interrupted.run("hello");
    wait_until("its restore entry", || sandbox.restore_entries(), |entries| entries.len() == 1);
    signal(interrupted.pid, Signal::KILL);
    sandbox.wait_rows(0);
    let pi = pi_in(&sandbox, &tree);
    let close = || sandbox.pictl(["close", "-wfy", &pi.id()]);

    let refused = close();
    assert_fails(&refused, 1, "an agent that was cut off needs it");
    sh(&sandbox, &sandbox.folder("app"), refused.stderr.split_once("or run: ").unwrap().1);
    assert_fails(&close(), 1, &format!("in pane {}); end that", interrupted.pane.id));
    let mut server = sandbox.spawn(sandbox.command("sleep").arg("600").current_dir(tree.join("src")));
    interrupted.pane.run("pictl close -w --json $(pictl ls --json | jq -r .[0].id) | jq .[0].removed");
    interrupted.pane.wait_screen(&format!("`sleep` works in it (pid {})", server.pid()));
    assert!(is_alive(pi.pid));

    signal(server.pid(), Signal::KILL);
    server.finish();
    interrupted.pane.press(&["Up", "Enter"]);
    interrupted.pane.wait_screen("true");
    assert!(!tree.exists());
}

#[test]
fn a_conversation_that_is_saved_in_it_moves_to_the_main_checkout() {
    let sandbox = with_repository();
    let (id, tree) = new(&sandbox, &["-w", "fix", "the design talk", "--", "--session-dir", "build/sessions"]);
    sandbox.pictl(["wait", &id]).success();
    let saved = PathBuf::from(sandbox.rows()[0]["session_file"].as_str().unwrap());
    let moved = sandbox.folder("app").join(saved.strip_prefix(&tree).unwrap());

    sandbox.write(&moved, "another");
    assert_fails(&sandbox.pictl(["close", "-wfy", &id]), 1, "move it out");
    fs::remove_file(&moved).unwrap();
    let said = sandbox.pictl(["close", "-wf", &id]).success().stdout;
    assert!(said.contains(&format!("Moved a saved conversation to {}.", moved.display())), "{said}");
    assert!(!tree.exists() && fs::read_to_string(moved).unwrap().contains("the design talk"));
}

#[test]
fn fetched_dependencies_its_own_lock_a_read_only_cache_and_many_files_do_not_keep_a_worktree() {
    let sandbox = with_repository();
    let dependency = format!(
        "git init -qb main dep; cd dep; export GIT_COMMITTER_DATE=2020-01-01T00:00:00; {}; {}; git tag v1; {}
        git switch -q --detach; {}; git tag aside; git switch -q main",
        commit("a"),
        commit("b"),
        commit("c"),
        commit("d")
    );
    sh(&sandbox, &sandbox.folder(""), &dependency);
    sandbox.write(CONFIG, "[worktrees.repos.'~/app']\nsetup = 'ln -s ~/dep linked'");
    let (id, tree) = new(&sandbox, &["-w", "fix"]);
    let fetch = "git clone -q --depth 2 --branch v1 file://$HOME/dep build/tag; git clone -q file://$HOME/dep build/whole
        git init -q build/pinned; git -C build/pinned fetch -q --depth 1 file://$HOME/dep v1; git -C build/pinned checkout -q FETCH_HEAD
        touch build/tag/.cargo-ok; mkdir build/package; echo 'gitdir: ../nowhere' > build/package/.git
        mkdir build/cache; touch build/cache/module; chmod 500 build/cache
        echo '*.o' > ../../app/.git/info/exclude; seq 10001 | sed 's/$/.o/' | xargs touch";
    sh(&sandbox, &tree, fetch);
    let lock = |pid: &Value| {
        sh(&sandbox, &tree, &format!("git worktree unlock . || :; git worktree lock --reason 'session (pid {pid})' ."))
    };

    lock(&json!(1));
    assert_fails(&sandbox.pictl(["close", "-wy", &id]), 1, "it is locked (session (pid 1))");
    lock(&sandbox.rows()[0]["pid"]);
    assert_eq!(sandbox.pictl(["close", "-wy", "--json", &id]).json()[0]["ignored"], json!([tree.join("")]));
    assert_eq!(
        sh(&sandbox, &sandbox.folder("app"), "ls -A ../app-worktrees; git worktree list | grep -c .; cat ../dep/a"),
        "1\na\n"
    );
}

#[test]
fn a_file_that_comes_after_the_last_check_keeps_the_worktree_whole() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    // This is among the last things that git is asked, and the record goes when Pi has exited.
    before_git(
        &sandbox,
        "case $* in *--abbrev-commit*) ls ~/.pi/pictl/live | grep -q json || echo late > ~/tree/late;; esac",
    );
    let pi = pi_in(&sandbox, &tree);
    counted(&sandbox, &pi.id());

    assert_fails(&sandbox.pictl(["close", "-wy", &pi.id()]), 1, "is kept: something wrote in it");
    assert_eq!(sh(&sandbox, &tree, "git status --short; ls -A .. | grep pictl || true"), "?? late\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_that_is_killed_during_a_removal_leaves_the_worktree_whole() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    sandbox.write(tree.join(".env"), "kept\n");
    let id = pi_in(&sandbox, &tree).id();
    counted(&sandbox, &id);
    let daemon = sandbox.daemon_pid();
    let held = sandbox.hold_after_moving(daemon, &tree);
    let mut close = sandbox.start_pictl(["close", "-wy", &id]);
    wait_until("the worktree to be moved aside", || tree.exists(), |is_there| !is_there);

    signal(daemon, Signal::KILL);
    drop(held);

    assert_ne!(close.finish().code, 0);
    wait_until("the worktree to be back", || tree.exists(), |is_there| *is_there);
    assert_eq!(sh(&sandbox, &tree, "git status -sb; cat .env; ls -A .. | grep pictl || true"), "## tree\nkept\n");
}
