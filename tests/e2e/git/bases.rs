//! Where the work of a linked worktree starts.

use super::*;

const MINE: [&str; 1] = ["+1 -0 mine"];

#[test]
fn the_base_follows_rebases_merges_and_amends_of_the_base_and_its_upstream() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(&sandbox, &app, &format!("{ADD_REMOTE}; {}", commit("unpushed")));
    let (id, tree) = new(&sandbox, &["-w", "fix"]);
    let step = |script: &str| {
        sh(&sandbox, &tree, script);
        assert_work(&sandbox, &id, &MINE);
    };
    step(&format!("{}; git push -q origin fix", commit("mine")));

    // The local main and the remote's are now both bases, and neither has the other.
    colleague(&sandbox, &commit("first"));
    step("git fetch -q; git merge -q --no-commit origin/main 2>&1");
    step("git commit -qm merge");
    colleague(&sandbox, &commit("second"));
    step("git pull -q --rebase origin main");
    colleague(&sandbox, "echo amended > second; git commit -qa --amend -m amended");
    step("git fetch -q");

    // A landing that was undone leaves the work as it was.
    step("git -C ../../app merge -q fix -m landed; git -C ../../app reset -q --hard HEAD@{1}");
    sh(&sandbox, &app, "git merge -q fix -m landed");
    assert_work(&sandbox, &id, &[]);
}

#[test]
fn a_base_that_is_amended_or_squashed_and_deleted_is_not_the_agents_work() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(&sandbox, &app, &format!("git switch -qc lower; {}", commit("lower")));
    let (id, tree) = new(&sandbox, &["-w", "upper"]);
    sh(&sandbox, &tree, &commit("mine"));

    for script in [
        "echo more >> lower; git commit -qa --amend -m lower",
        "git switch -q main; git merge -q --squash lower; git commit -qm squashed; git branch -qD lower",
        "git -C ../app-worktrees/upper rebase -q --onto main HEAD~",
    ] {
        sh(&sandbox, &app, script);
        assert_work(&sandbox, &id, &MINE);
    }
}

#[test]
fn a_worktree_that_was_made_by_hand_finds_its_base_in_a_fork_or_on_another_branch() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(&sandbox, &app, &format!("{ADD_REMOTE}; git clone -q --bare . ../fork.git"));
    colleague(&sandbox, &commit("first"));
    let fork = "git remote rename origin upstream; git remote add origin ../fork.git; git fetch -q --all
        git branch -qu origin/main; git worktree add -q -b fix ../fix upstream/main";
    sh(&sandbox, &app, &format!("{fork}; git switch -qc develop; {}", commit("developed")));
    let (in_fork, tree) = (sandbox.folder("fix"), add_worktree(&sandbox));
    colleague(&sandbox, &commit("second"));
    sh(&sandbox, &app, &commit("later"));

    for (folder, update) in [(in_fork, "git pull -q --rebase"), (tree, "git rebase -q develop")] {
        let id = pi_in(&sandbox, &folder).id();
        for script in [&commit("mine"), update, "git switch -qc $(basename $PWD)-2"] {
            sh(&sandbox, &folder, script);
            assert_work(&sandbox, &id, &MINE);
        }
    }
}

#[test]
fn a_base_whose_name_ends_in_the_branchs_own_is_no_copy_of_it() {
    let sandbox = with_repository();
    let script = format!("git switch -qc feature/login; {}; git switch -q main", commit("earlier"));
    sh(&sandbox, &sandbox.folder("app"), &format!("{script}; git worktree add -qb login ../login feature/login"));
    let tree = sandbox.folder("login");
    let id = pi_in(&sandbox, &tree).id();

    sh(&sandbox, &tree, &commit("mine"));

    assert_work(&sandbox, &id, &MINE);
}

#[test]
fn a_copy_and_what_the_set_up_made_are_left_out_until_they_are_changed_or_added() {
    let sandbox = with_repository();
    sandbox.write("home/app/local", "secret\n");
    sandbox.write(CONFIG, "[worktrees.repos.'~/app']\ncopy = ['local']\nsetup = 'echo 1 > lock; echo 3 >> src/old'");
    let (id, tree) = new(&sandbox, &["-w", "fix"]);

    assert_work(&sandbox, &id, &[]);
    assert_eq!(sandbox.pictl(["diff", &id, "--json"]).json()["left_out"], json!(["local", "lock", "src/old"]));
    assert_eq!(files_in(&sandbox, &patch_of(&sandbox, &format!("{id} --all"))).len(), 3);
    sh(&sandbox, &tree, "git add local; git commit -qm oops; echo 2 >> lock");
    assert_work(&sandbox, &id, &["+1 -0 local", "+2 -0 lock"]);
}

#[test]
fn a_worktree_keeps_its_base_while_it_is_detached_and_is_found_during_a_rebase() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(
        &sandbox,
        &app,
        &format!("git switch -qc develop; {}; git worktree add -q -b fix ../fix develop", commit("developed")),
    );
    sh(&sandbox, &app, &format!("git worktree add -q --detach ../detached; {}", commit("later")));
    assert_work(&sandbox, &pi_in(&sandbox, &sandbox.folder("detached")).id(), &[]);

    let tree = sandbox.folder("fix");
    sh(&sandbox, &tree, &format!("{}; git rebase -q --exec false develop || :", commit("mine")));
    let (id, folder) = new(&sandbox, &["-w", "fix"]);
    assert_eq!(folder, tree);
    assert_work(&sandbox, &id, &MINE);
    assert!(sandbox.pictl(["diff", &id]).stderr.starts_with("A rebase is under way"));
}
