//! The work of an agent that has no worktree of its own.

use super::*;

fn notes(sandbox: &Sandbox, id: &str) -> String {
    sandbox.pictl(["diff", id]).success().stderr
}

#[test]
fn what_had_been_changed_is_left_out_and_named_and_no_copy_of_it_is_kept() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    let earlier = "echo draft-8f3a >> src/old; echo draft-8f3a > notes; echo 1 > later; rm gone; touch .gitignore";
    sh(&sandbox, &app, &format!("git switch -qc develop; {}; {}; {earlier}", commit("gone"), commit("developed")));
    let objects = || sh(&sandbox, &app, "git count-objects");
    let objects_before = objects();
    let id = pi_in(&sandbox, &app).id();

    assert_work(&sandbox, &id, &[]);
    assert!(notes(&sandbox, &id).ends_with("(--all has them): gone, later, notes, src/old\n"));
    assert_eq!(objects(), objects_before);
    assert_eq!(sh(&sandbox, &app, "grep -rl draft-8f3a ~/.pi $TMPDIR || true"), "");

    sh(
        &sandbox,
        &app,
        "git stash -qu; git stash pop -q; echo 2 >> later; echo 1 > mine; git add -A; git commit -qm all",
    );
    assert_work(&sandbox, &id, &["+2 -0 later", "+1 -0 mine"]);
    assert!(notes(&sandbox, &id).ends_with("kept or undone: later\n"));
    let whole_branch = files_in(&sandbox, &patch_of(&sandbox, &format!("{id} --all")));
    assert_eq!(whole_branch, ["+1 -0 developed", "+2 -0 later", "+1 -0 mine", "+1 -0 notes", "+1 -0 src/old"]);
}

#[test]
fn a_file_that_is_staged_during_the_first_count_is_still_left_out() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sandbox.write("home/app/notes", "1\n");
    before_git(&sandbox, r#"case "$*" in *ls-files*--others*) mkdir ~/once 2>&- && git -C ~/app add notes; esac"#);

    let id = pi_in(&sandbox, &app).id();

    counted(&sandbox, &id);
    assert_eq!(sh(&sandbox, &app, "git status --short"), "A  notes\n");
    assert_work(&sandbox, &id, &[]);
}

#[test]
fn what_is_pulled_is_left_out_even_in_a_file_of_the_agents_and_what_is_pushed_stays() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(
        &sandbox,
        &app,
        &format!("seq 20 > both; git add both; git commit -qm both; {ADD_REMOTE}; {}", commit("unpushed")),
    );
    let id = pi_in(&sandbox, &app).id();
    let step = |theirs: &str, own: &str, expected: &[&str]| {
        colleague(&sandbox, theirs);
        sh(&sandbox, &app, own);
        assert_work(&sandbox, &id, expected);
    };

    step(&commit("first"), "git pull -q --rebase", &[]);
    let edit = "sed -i.old 1s/.*/mine/ both; rm both.old; git commit -qam mine";
    step(
        "seq 30 > both; git commit -qam more",
        &format!("{edit}; git pull -q --no-rebase; git push -q"),
        &["+1 -1 both"],
    );
    step(
        "echo 31 >> both; git commit -qam again",
        &format!("git pull -q; {}", commit("mine")),
        &["+1 -1 both", "+1 -0 mine"],
    );
    assert!(notes(&sandbox, &id).contains("only pulled or merged in (--all has it): 3 commits"));

    // A merge that throws their work away has removed it.
    step(&commit("lost"), "git pull -q --no-rebase -s ours", &["+1 -1 both", "+0 -1 lost", "+1 -0 mine"]);
    sh(&sandbox, &app, "git switch -qc older $(git rev-list --max-parents=0 HEAD)");
    assert_work(&sandbox, &id, &[]);
}

#[test]
fn what_it_does_before_its_first_count_is_its_own_and_a_restore_keeps_where_it_began() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sandbox.write("home/app/earlier", "the user's\n");
    before_git(&sandbox, "[ ! -e ~/broken ] || exit 9");
    let broken = sandbox.write("home/broken", "");
    let pi = pi_in(&sandbox, &app);
    pi.wait_row("a failed count", |row| row["changes_unknown"].is_string());
    let began = pi.record()["started_at"].as_u64().unwrap();
    wait_until("a later second, which is all that a reflog has", now_ms, |now| now / 1000 > began / 1000);
    sh(&sandbox, &app, &format!("echo 1 > edit; PATH=${{PATH#*:}}; {}", commit("mine")));
    fs::remove_file(broken).unwrap();
    assert_work(&sandbox, &pi.id(), &["+1 -0 edit", "+1 -0 mine"]);

    pi.run("hello");
    let has_place = |entries: &Vec<Value>| entries.iter().any(|entry| entry["tmux"].is_object());
    wait_until("its restore entry", || sandbox.restore_entries(), has_place);
    sandbox.tmux().kill();
    sandbox.wait_rows(0);
    // Only what nothing needs any more is deleted.
    let beginnings = sandbox.pictl_home().join("state/beginnings");
    sh(&sandbox, &beginnings, "cp *.json ended.json; touch -t 202001010000 *.json");
    let other = pi_in(&sandbox, &add_worktree(&sandbox));
    counted(&sandbox, &other.id());
    assert!(!beginnings.join("ended.json").exists());

    sandbox.pictl(["restore"]).success();
    let restored = sandbox.wait_row("the restored Pi", |row| row["cwd"] == json!(app));
    assert_work(&sandbox, restored["id"].as_str().unwrap(), &["+1 -0 edit", "+1 -0 mine"]);
}

#[test]
fn before_the_first_count_a_diff_begins_with_the_agent_and_not_with_the_shell_that_became_it() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    let pane = sandbox.tmux().window("work");
    before_git(&sandbox, r#"[ -z "$OF_PI" ] || exit 9"#);
    pane.run("echo mine > earlier; export OF_PI=1; exec pi");
    let row = sandbox.wait_row("a failed count", |row| row["changes_unknown"].is_string());
    sh(&sandbox, &app, "echo 1 > edit");

    assert_eq!(files_in(&sandbox, &patch_of(&sandbox, row["id"].as_str().unwrap())), ["+1 -0 edit"]);
    let records = wait_until("its record", || sandbox.records(), |records| !records.is_empty());
    assert_eq!(row["started_at"], records[0]["started_at"]);
}

#[test]
fn the_row_and_the_diff_say_while_a_checkout_is_shared() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    let (first, second) = (pi_in(&sandbox, &app), pi_in(&sandbox, &app.join("src")));
    sandbox.write("home/app/new", "1\n");
    first.wait_row("the other", |row| row["shares_checkout"] == true);
    counted(&sandbox, &first.id());

    assert!(sandbox.pictl(["ls"]).stdout.contains("+1 -0 shared"));
    assert!(notes(&sandbox, &first.id()).contains("shared with another agent"));
    second.quit();
    first.wait_row("it alone", |row| row["shares_checkout"].is_null());
    assert_eq!(notes(&sandbox, &first.id()), "");
}

#[test]
fn the_frozen_beginning_and_worktree_note_are_read() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(&sandbox, &app, &format!("git switch -qc release; {}; git switch -q main", commit("released")));
    sh(&sandbox, &app, "git worktree add -q --detach ../tree release");
    let tree = sandbox.folder("tree");
    let (in_main, in_tree) = (pi_in(&sandbox, &app).id(), pi_in(&sandbox, &tree).id());
    counted(&sandbox, &in_main);
    let thaw = |name: &str| {
        fs::read_to_string(fixture("v1").join(name)).unwrap().replace("/home/u", sandbox.path("home").to_str().unwrap())
    };
    sandbox.write(sandbox.pictl_home().join(format!("state/beginnings/{in_main}.json")), thaw("beginning.json"));
    sandbox.write(app.join(".git/worktrees/tree/pictl.json"), thaw("worktree-note.json"));

    // That beginning is from before the first commit.
    let all = ["+2 -0 .gitignore", "+1 -0 mine", "+2 -0 src/old"];
    for (id, folder, work) in [(in_main, app, &all[..]), (in_tree, tree, &all[1..2])] {
        sh(&sandbox, &folder, "echo earlier > notes; echo 1 > mine");
        assert_work(&sandbox, &id, work);
    }
}

#[test]
fn commits_that_are_left_behind_or_replayed_are_not_its_work_and_its_own_stay_so_when_rewritten() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(&sandbox, &app, &format!("git tag v1; {ADD_REMOTE}"));
    colleague(&sandbox, &commit("dropped"));
    sh(&sandbox, &app, "git pull -q");
    let id = pi_in(&sandbox, &app).id();
    let step = |id: &str, script: &str, expected: &[&str]| {
        sh(&sandbox, &app, script);
        assert_work(&sandbox, id, expected);
    };
    // Its first count notes where it began, which must be before the checkout moves.
    assert_work(&sandbox, &id, &[]);
    step(&id, "git checkout -q v1", &[]);
    step(&id, "git switch -q main; git reset -q --hard HEAD~", &["+0 -1 dropped"]);
    step(&id, "git pull -q; git -C ../theirs push -qf origin HEAD~:main; git pull -q --rebase", &[]);

    sh(&sandbox, &app, &format!("git -C ../theirs reset -q --hard HEAD~; {}", commit("unpushed")));
    let id = pi_in(&sandbox, &app).id();
    colleague(&sandbox, &commit("first"));
    step(&id, &format!("git switch -qc fix; {}; git pull -q --rebase origin main", commit("mine")), &["+1 -0 mine"]);
    sh(&sandbox, &app, "git push -qu origin fix");
    colleague(&sandbox, &format!("{}; git push -q; git switch -q fix; git rebase -q main", commit("second")));
    step(&id, "git pull -q --rebase", &["+1 -0 mine"]);
}
