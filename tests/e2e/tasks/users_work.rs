//! A landing loses nothing of the user's, whatever their settings, and whenever it is killed.

use super::*;
use crate::git::before_git;

const RISKY_SETTINGS: &str =
    "for setting in merge.autoStash rebase.autoStash rebase.updateRefs rebase.autoSquash rerere.enabled; do
    git config $setting true; done; git config merge.ff false; git config branch.main.mergeOptions --squash";

fn shop_with(work: &str) -> Shop {
    let shop = Shop::new();
    shop.add("fix", work);
    shop.sh("app", &format!("{}; {RISKY_SETTINGS}", commit("later")));
    shop
}

#[test]
fn edits_where_the_base_is_checked_out_stay_and_are_never_stashed() {
    let shop = shop_with(&format!("{}; git branch marker; {}", commit("a"), commit_edit(1, "agents")));
    let marker = shop.sh("app", "git rev-parse marker");
    shop.sh("app", &format!("{}; echo staged > later; git add later; echo loose > notes", edit(20, "mine")));
    let mine = || shop.sh("app", "git status --short; git stash list; git diff HEAD");
    let before = mine();
    let refusal = shop.pictl(["land", "fix"]);
    assert_fails(&refusal, 1, "src/old");
    assert!(refusal.stderr.ends_with("before you merge.\n"), "{refusal:?}");
    assert_eq!((mine(), shop.log("main").len()), (before, 1));

    shop.sh("app", "git checkout -q src/old");
    let before = mine();
    shop.pictl(["land", "fix"]).success();
    assert_eq!((mine(), shop.log("main").len()), (before, 3));
    assert_eq!(shop.sh("app", "git rev-parse marker"), marker);
}

#[test]
fn an_ignored_file_is_never_overwritten() {
    let shop = shop_with("echo agents > .env; git add -f .env; git commit -qm env");
    shop.add("other", &format!("{}; echo its own > .env", commit("a")));
    shop.sh("app", "echo secret > .env");
    assert_fails(&shop.pictl(["land", "fix"]), 1, ".env");
    assert_eq!((shop.sh("app", "cat .env"), shop.log("main").len()), ("secret".into(), 1));

    shop.sh("app", "rm .env");
    shop.pictl(["land", "fix"]).success();
    assert_fails(&shop.pictl(["land", "other"]), 1, ".env");
    assert_eq!(shop.sh("other", "cat .env"), "its own");
}

#[test]
fn an_ignored_file_that_was_once_committed_outlasts_the_rebase() {
    let shop = shop_with(&format!(
        "echo old > .env; git add -f .env; git commit -qm oops; git rm -q --cached .env; git commit -qm undo; {}; echo new > .env",
        commit("a")
    ));
    shop.pictl(["land", "fix", "--keep"]).success();
    assert_eq!(shop.sh("fix", "cat .env"), "new");
}

#[test]
fn an_open_rebase_or_merge_is_left_as_it_is() {
    let shop = shop_with(&commit("a"));
    let stop = "GIT_SEQUENCE_EDITOR='sed -i.bak s/^pick/edit/' git rebase -qi HEAD~";
    shop.sh("app", "git branch side HEAD~");
    for (place, begin, end, words) in [
        ("app", stop, "git rebase --abort", "a rebase of main is under way"),
        ("app", "git bisect start -- >/dev/null; git checkout -q --detach", "git bisect reset", "a bisection of main"),
        ("app", "git revert -n HEAD", "git revert --abort", "a revert is under way"),
        ("fix", stop, "git rebase --abort", "a rebase is under way"),
        (
            "fix",
            "git checkout -q --detach; git commit -q --allow-empty -m loose",
            "git switch -q fix",
            "not on its branch",
        ),
    ] {
        shop.sh(place, begin);
        let before = shop.snapshot();
        assert_fails(&shop.pictl(["land", "fix", "--yes"]), 1, words);
        assert_eq!(shop.snapshot(), before);
        shop.sh(place, end);
    }
    let output = shop.pictl(["land", "fix", "--yes"]).success();
    assert!(output.stdout.contains("no branch has its commit"), "{output:?}");
}

#[test]
fn the_base_may_be_checked_out_elsewhere_or_nowhere() {
    let shop = shop_with(&commit("a"));
    shop.add("other", &commit("b"));
    shop.sh("app", "git switch -qc mine; echo mine > a");
    shop.pictl(["land", "fix"]).success();
    shop.sh("app", "git worktree add -q ../main main");
    shop.pictl(["land", "other"]).success();
    assert_eq!(
        shop.sh("app", "git status --short; cat a; cd ../main; git status --short; cat a b"),
        "?? a\nmine\na\nb"
    );
}

#[test]
fn killed_at_any_git_command_the_base_has_all_or_none_and_another_run_finishes() {
    let shop = Shop::new();
    // Only the landing has the variable, so the daemon's gits are not counted.
    before_git(
        &shop,
        r#"[ -z "$KILL_AT" ] || { echo >> ~/count; [ "$(wc -l < ~/count)" -ne "$KILL_AT" ] || kill -KILL "$(cat ~/pid)"; }"#,
    );
    for way in ["--keep", "--squash"] {
        for step in 1.. {
            let name = format!("t{way}{step}");
            shop.add(&name, &format!("{}; {}", commit(&format!("{name}a")), commit(&format!("{name}b"))));
            shop.sh("app", &format!("{}; : > ~/count", commit(&format!("{name}c"))));
            let land = format!(
                "KILL_AT={step} sh -c 'echo $$ > ~/pid; exec pictl land {name} {way}' >/dev/null 2>&1 || echo killed"
            );
            let was_killed = shop.sh("app", &land) == "killed";
            let has = || shop.sh("app", &format!("git ls-tree --name-only main {name}a {name}b")).lines().count();
            assert_ne!(has(), 1, "{name}");

            let again = shop.pictl(["land", &name]).success();
            assert_eq!(
                (has(), shop.sh("app", "git status --short; git branch")),
                (2, "* main".into()),
                "{name}: {again:?}"
            );
            if !was_killed {
                assert!(step > 10);
                break;
            }
        }
    }
}

#[test]
fn more_work_after_a_squash_that_was_killed_does_not_conflict_with_it() {
    let shop = shop_with(&format!("{}; {}", commit_edit(1, "one"), commit_edit(1, "two")));
    shop.script("home/app/.git/hooks/post-merge", r#"rm "$0"; kill -KILL "$(cat ~/pid)""#);
    shop.sh("app", "! sh -c 'echo $$ > ~/pid; exec pictl land fix --squash'");
    shop.sh("fix", &commit_edit(1, "three"));
    shop.pictl(["land", "fix"]).success();
    assert_eq!(shop.log("main"), ["later", "one", "three"]);
}

#[test]
fn killed_while_it_makes_a_worktree_again_it_leaves_no_lock_and_another_run_finishes() {
    let shop = shop_with(&commit("a"));
    shop.pictl(["close", "-w", "fix"]).success();
    let hook = r#"[ "$1" = prepared ] && [ -e a ] && grep -q refs/heads/fix || exit 0
        rm "$0"; echo $PPID > ~/git; kill -KILL "$(cat ~/pid)"; exec sleep 60"#;
    shop.script("home/app/.git/hooks/reference-transaction", hook);
    shop.sh("app", "! sh -c 'echo $$ > ~/pid; exec pictl land fix'");
    wait_gone(shop.sh("app", "cat ~/git").parse().unwrap());
    assert_eq!(shop.sh("app", "find .git -name '*.lock'"), "");

    // That worktree is not this landing's own, so it has to ask.
    shop.sh("fix", "echo secret > .env");
    shop.pictl(["land", "fix"]).success();
    assert_eq!((shop.log("main").len(), shop.sh("fix", "cat .env")), (2, "secret".into()));
}

#[test]
fn interrupted_while_git_holds_a_lock_it_leaves_none_and_another_run_finishes() {
    let shop = shop_with(&commit("a"));
    shop.pictl(["close", "-w", "fix"]).success();
    let hook = r#"[ "$1" = prepared ] && [ -e a ] && grep -q refs/heads/fix || exit 0
        rm "$0"; kill -INT "$(cat ~/pid)"; exec sleep 60"#;
    shop.script("home/app/.git/hooks/reference-transaction", hook);
    shop.sh("app", "! sh -c 'echo $$ > ~/pid; exec pictl land fix'");
    assert_eq!(shop.sh("app", "find .git -name '*.lock'"), "");

    shop.pictl(["land", "fix"]).success();
    assert_eq!(shop.log("main").len(), 2);
}

#[test]
fn the_git_of_a_killed_landing_has_another_workbench_than_the_next_which_removes_it() {
    let shop = shop_with(&commit("a"));
    let hook = r#"echo "$GIT_DIR" >> ~/benches; [ ! -e ~/pid ] || kill -KILL "$(cat ~/pid; rm ~/pid)""#;
    shop.script("home/app/.git/hooks/post-commit", hook);
    shop.sh("app", "! sh -c 'echo $$ > ~/pid; exec pictl land fix --squash'");
    shop.pictl(["land", "fix", "--squash"]).success();
    assert_eq!(shop.sh("app", "sort -u ~/benches").lines().count(), 2);
    assert_eq!(shop.sh("app", "find .git -name 'pictl-landing*'"), "");
}
