//! Which branch a task lands on.

use super::*;
use crate::git::{ADD_REMOTE, colleague};

#[test]
fn a_remotes_branch_means_the_local_one_and_nothing_is_pushed() {
    let shop = Shop::new();
    shop.sh("app", ADD_REMOTE);
    colleague(&shop, &commit("theirs"));
    shop.sh("app", "git fetch -q");
    shop.add_on("origin/main", "fix", &format!("{}; {}", commit("a"), commit("b")));
    shop.add_on("origin/main", "other", &commit("c"));
    let remote = shop.sh("app", "git ls-remote origin");
    assert_eq!(shop.task("fix")["base"], "main");

    shop.sh("app", &commit("mine"));
    assert_fails(&shop.pictl(["land", "fix"]), 1, "main has diverged; pull there first");
    shop.sh("app", "git reset -q --hard HEAD~");
    shop.pictl(["land", "fix", "other", "--squash"]).success();
    assert_eq!(shop.log("main"), ["theirs", "a", "c"]);
    assert_eq!(shop.sh("app", "git ls-remote origin"), remote);
}

#[test]
fn a_task_whose_base_has_landed_moves_to_that_ones_base() {
    for way in [&[][..], &["--squash"], &["--squash", "--keep"], &["--merge"]] {
        let shop = Shop::new();
        shop.add("below", &format!("{}; {}", commit_edit(1, "first"), commit_edit(1, "second")));
        shop.add_on("below", "above", &commit_edit(1, "third"));
        shop.sh("app", &commit("later"));
        assert_fails(&shop.pictl(["discard", "below"]), 1, "above was started on below");

        shop.pictl([&["land", "below"], way].concat()).success();
        let above = shop.task("above");
        assert_eq!((&above["base"], &above["conflicts"]), (&json!("main"), &json!([])), "{way:?}");
        assert!(shop.pictl(["diff", "above"]).success().stdout.contains("-second\n+third"), "{way:?}");
        let before = shop.log("main");
        shop.pictl(["land", "above"]).success();
        assert_eq!(shop.log("main"), [before, vec!["third".into()]].concat(), "{way:?}");
    }
}

#[test]
fn a_new_branch_with_the_name_of_a_landed_task_stays_the_base() {
    let shop = Shop::new();
    shop.add("release", &commit("a"));
    shop.pictl(["land", "release"]).success();
    shop.sh("app", "git branch release");
    shop.add_on("release", "fix", &commit("b"));

    assert_eq!(shop.task("fix")["base"], "release");
    shop.pictl(["land", "fix"]).success();
    assert_eq!((shop.log("main").len(), shop.log("release").len()), (1, 2));
}

#[test]
fn a_task_lands_on_another_in_that_ones_worktree() {
    let shop = Shop::new();
    shop.add("below", &commit("a"));
    shop.add_on("below", "above", &commit("b"));
    shop.pictl(["land", "above"]).success();
    assert_eq!((shop.sh("below", "git status --short; cat b"), shop.log("main").len()), ("b".into(), 0));
}

#[test]
fn a_base_that_is_no_branch_has_to_be_named() {
    let shop = Shop::new();
    shop.sh("app", "git tag v1; git branch release");
    shop.add_on("v1", "fix", &commit("a"));
    assert_fails(&shop.pictl(["land", "fix"]), 1, "name one with --base");
    for base in ["v1", "main~0", "refs/tags/v1", "missing"] {
        assert_fails(&shop.pictl(["land", "fix", "--base", base]), 1, "is no other branch");
    }
    shop.pictl(["land", "fix", "--base", "release"]).success();
    assert_eq!((shop.log("release").len(), shop.log("main").len()), (1, 0));
}

#[test]
fn commits_that_were_taken_out_of_the_base_do_not_land_again() {
    for way in [&[][..], &["--squash"]] {
        let shop = Shop::new();
        shop.sh("app", &commit("secret"));
        shop.add("fix", &commit("a"));
        shop.sh("app", &commit("worse"));
        shop.sh("fix", "git rebase -q main");
        shop.sh("app", "git reset -q --hard HEAD~2");
        assert_eq!(shop.task("fix")["changes"]["files"], 1);
        assert_fails(&shop.pictl(["land", "fix", "--merge"]), 1, "not its own");

        let said = shop.pictl([&["land", "fix"], way].concat()).success().stdout;
        assert!(said.contains("Left out, as not its own: 2 commits"), "{said}");
        assert_eq!((shop.log("main"), shop.sh("app", "ls")), (vec!["a".into()], "a\nsrc".into()));
    }
}

#[test]
fn what_was_left_out_is_named_although_the_check_fails_or_the_base_moves() {
    let moves_base = "test -e ~/moved || { touch ~/moved; git -C ~/app commit -qm later --allow-empty; }";
    for (check, code) in [("false", 1), (moves_base, 0)] {
        let shop = Shop::new();
        shop.configure(&format!("check = '{check}'"));
        shop.sh("app", &commit("secret"));
        shop.add("fix", &commit("a"));
        shop.sh("app", "git reset -q --hard HEAD~");

        let output = shop.pictl(["land", "fix"]);

        assert!(output.code == code && output.stdout.contains("Left out, as not its own: 1 commit"), "{output:?}");
    }
}

#[test]
fn the_work_of_another_base_or_of_a_discarded_one_does_not_land_with_it() {
    let shop = Shop::new();
    shop.sh("app", &format!("git switch -qc develop; {}; git switch -q main", commit("unreleased")));
    shop.add_on("develop", "fix", &commit("a"));
    shop.pictl(["land", "fix", "--base", "main"]).success();

    shop.add("below", &commit("bad"));
    shop.add_on("below", "above", &commit("b"));
    shop.pictl(["discard", "above", "below"]).success();
    resume(&shop, "above").success();
    shop.pictl(["land", "above"]).success();
    assert_eq!(shop.log("main"), ["a", "b"]);
}

#[test]
fn work_whose_landing_was_undone_or_reverted_has_not_landed() {
    let shop = Shop::new();
    shop.add("below", &commit("a"));
    shop.add_on("below", "above", &commit("b"));
    shop.pictl(["land", "above", "--keep"]).success();
    shop.sh("below", "git reset -q --hard HEAD~");
    shop.pictl(["land", "below"]).success();
    assert_eq!(shop.states(), ["above committed"]);

    shop.sh("app", "git cherry-pick -x above; git revert --no-edit HEAD");
    shop.pictl(["land", "above"]).success();
    assert_eq!(shop.sh("app", "cat a b"), "a\nb");
}

#[test]
fn a_task_that_tracks_the_same_remote_branch_is_no_base() {
    let shop = Shop::new();
    shop.sh("app", &format!("{ADD_REMOTE}; git push -q origin main:develop"));
    for name in ["one", "two"] {
        shop.add_on("origin/develop", name, &format!("git branch -qu origin/develop; {}", commit(name)));
    }
    assert_fails(&shop.pictl(["land", "one"]), 1, "none tracks it");
}
