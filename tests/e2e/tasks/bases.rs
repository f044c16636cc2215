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
    shop.pictl(["land", "fix", "--base", "release"]).success();
    assert_eq!((shop.log("release").len(), shop.log("main").len()), (1, 0));
}
