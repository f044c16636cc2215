//! `pictl land`: its three ways, its queue and its check.

use super::*;
use crate::git::use_git;

/// A task with the commits `a` and `b`, whose base has moved on by `later`.
fn behind() -> Shop {
    let shop = Shop::new();
    shop.add("fix", &format!("{}; {}", commit("a"), commit("b")));
    shop.sh("app", &commit("later"));
    shop
}

#[test]
fn a_task_is_rebased_checked_landed_and_cleared_away() {
    for git in ["git-2.34", "git-latest"] {
        let shop = behind();
        use_git(&shop, git);
        shop.configure(r#"check = 'ls a b later && echo "port $PICTL_PORT"'"#);
        let (port, old) = (shop.task("fix")["port"].take(), shop.sh("app", "git rev-parse fix"));
        let before = shop.snapshot();
        let plan = shop.pictl(["land", "fix", "--dry-run"]).success().stdout;
        assert!(plan.contains("rebase it on main, then run `ls a b"), "{plan}");
        assert_eq!(shop.snapshot(), before);

        let output = shop.pictl(["land", "fix", "--json"]);
        assert!(
            output.stderr.contains("fix: rebasing on main") && output.stderr.contains(&format!("  port {port}")),
            "{output:?}"
        );
        let landed = &output.json()[0];
        assert_eq!((&landed["landed"], &landed["cleared"]), (&json!(true), &json!(true)));
        assert_eq!(shop.log("main"), ["later", "a", "b"]);
        assert_eq!(
            shop.sh("app", "git status --short; git branch; git worktree list | wc -l | tr -d ' '"),
            "* main\n1"
        );
        assert_eq!(shop.sh("app", &format!("git rev-parse {}", landed["kept_as"].as_str().unwrap())), old);
        assert!(shop.tasks().is_empty());
        assert!(shop.pictl(["land", "fix"]).success().stdout.contains("already"));
    }
}

#[test]
fn a_repository_with_reftable_lands_too() {
    let shop = Shop::new();
    use_git(&shop, "git-latest");
    shop.sh("app", "git refs migrate --ref-format=reftable");
    shop.add("one", &commit("a"));
    shop.add("two", &commit("b"));
    shop.sh("app", &commit("later"));
    shop.pictl(["land", "one"]).success();
    shop.pictl(["land", "two", "--squash"]).success();
    assert_eq!(shop.log("main"), ["later", "a", "b"]);
}

#[test]
fn a_squash_is_one_commit_on_which_work_can_go_on() {
    let shop = behind();
    shop.pictl(["land", "fix", "--squash", "--keep"]).success();
    assert_eq!(shop.sh("app", "git log -1 --format=%B; ls"), "a\n\nb\n\na\nb\nlater\nsrc");
    assert_eq!(shop.states(), ["fix landed"]);

    shop.sh("fix", "echo more >> a; git commit -qam more");
    shop.pictl(["land", "fix"]).success();
    assert_eq!(shop.log("main"), ["later", "a", "more"]);
}

#[test]
fn a_merge_rewrites_nothing() {
    let shop = behind();
    let parents = shop.sh("app", "git rev-parse main fix");
    shop.pictl(["land", "fix", "--merge"]).success();
    assert_eq!(shop.sh("app", "git rev-parse main^1 main^2"), parents);
    assert_eq!(
        shop.sh("app", "git log -1 --format=%s; git status --short; ls"),
        "Merge branch 'fix'\na\nb\nlater\nsrc"
    );
}

#[test]
fn the_users_hooks_and_signing_are_used() {
    for way in [&[][..], &["--squash"], &["--merge"]] {
        let shop = behind();
        for hook in ["pre-rebase", "post-rewrite", "pre-commit", "commit-msg", "post-merge"] {
            shop.script(format!("home/app/.git/hooks/{hook}"), &format!("test -e a && echo {hook} $MARK >> ~/hooks"));
        }
        // The key is set only for repositories below the home.
        shop.sh(
            "app",
            r#"ssh-keygen -qt ed25519 -N '' -f ~/key; git config --global includeIf.gitdir:~/app/.path ~/signing
            printf '[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n[user]\nsigningKey = ~/key\n' > ~/signing"#,
        );
        shop.run(shop.command("pictl").args(["land", "fix"]).args(way).env("MARK", "mine")).success();
        let expected =
            if way.is_empty() { "pre-rebase mine\npost-rewrite mine" } else { "pre-commit mine\ncommit-msg mine" };
        assert_eq!(shop.sh("app", "cat ~/hooks"), format!("{expected}\npost-merge mine"), "{way:?}");
        assert!(shop.sh("app", "git cat-file commit main").contains("gpgsig"), "{way:?}");
    }
}

#[test]
fn hooks_that_are_defined_in_settings_run_once_and_among_the_tasks_files() {
    for (way, expected) in [(&[][..], "pre-rebase a 0\npost-rewrite a 2"), (&["--squash"], "pre-commit a 0")] {
        let shop = behind();
        crate::git::use_git(&shop, "git-latest");
        for event in ["pre-rebase", "post-rewrite", "pre-commit"] {
            let hook = shop.script(format!("home/{event}"), &format!("echo {event} $(ls a) $(wc -l) >> ~/hooks"));
            let set = format!("git config hook.my-{event}");
            shop.sh("app", &format!("{set}.event {event}; {set}.command {}", hook.display()));
        }
        shop.pictl([&["land", "fix"], way].concat()).success();
        assert_eq!(shop.sh("app", "cat ~/hooks"), expected, "{way:?}");
    }
}

#[test]
fn a_hook_that_refuses_or_a_key_that_fails_lands_nothing() {
    let shop = behind();
    shop.sh("app", "git config commit.gpgSign true; git config gpg.program false");
    let before = shop.snapshot();
    assert_fails(&shop.pictl(["land", "fix"]), 1, "sign");
    assert_eq!(shop.snapshot(), before);

    shop.sh("app", "git config commit.gpgSign false");
    shop.script("home/app/.git/hooks/commit-msg", "echo name a ticket; exit 1");
    assert_fails(&shop.pictl(["land", "fix", "--squash"]), 1, "name a ticket");
    assert_eq!(shop.log("main"), ["later"]);
}

#[test]
fn each_of_a_queue_is_checked_on_the_tree_that_will_land_and_a_failure_stops_no_other() {
    let shop = Shop::new();
    shop.configure("check = 'if [ -e a ] && [ -e b ]; then echo a and b clash; exit 3; fi'");
    shop.add("a", &format!("{}; {}", commit("a"), commit_edit(1, "one")));
    shop.add("b", &commit("b"));
    shop.add("clash", &commit_edit(1, "other"));
    shop.add("dirty", &format!("{}; echo more > notes", commit("d")));
    shop.add("idle", "true");
    shop.add("c", &commit("c"));
    let clash = shop.sh("clash", "git rev-parse HEAD; git reflog");

    assert!(
        shop.pictl(["land", "a", "--dry-run"]).success().stderr.contains("conflicts with the task clash in src/old")
    );
    let output = shop.pictl(["land", "a", "b", "clash", "dirty", "idle", "c"]);
    for words in [
        "a and b clash",
        "b: the check",
        "clash: it conflicts with main in src/old",
        "uncommitted work in notes",
        "no work",
    ] {
        assert_fails(&output, 1, words);
    }
    assert_eq!(shop.log("main"), ["a", "one", "c"]);
    assert_eq!(shop.sh("clash", "git rev-parse HEAD; git reflog; git status --short"), clash);
    assert_eq!(shop.states(), ["b committed", "clash committed", "dirty uncommitted", "idle empty"]);
}

#[test]
fn a_base_that_moves_during_the_check_is_checked_again() {
    let shop = behind();
    let check = format!("ls >> ~/seen; [ -e moved ] || (cd ~/app; {})", commit("moved"));
    shop.configure(&format!("check = '{check}'"));
    shop.pictl(["land", "fix"]).success();
    assert_eq!(shop.log("main"), ["later", "moved", "a", "b"]);
    assert_eq!(shop.sh("app", "grep -c -e later ~/seen; grep -c moved ~/seen"), "2\n1");
}

#[test]
fn a_check_that_changes_the_files_has_not_checked_what_would_land() {
    let shop = behind();
    shop.configure("check = 'echo formatted > a'");
    assert_fails(&shop.pictl(["land", "fix"]), 1, "uncommitted work in a");
    assert_eq!(shop.log("main"), ["later"]);
}

#[test]
fn two_landings_at_once_take_turns() {
    let shop = behind();
    shop.add("other", &commit("c"));
    shop.configure("check = 'until [ -e ~/go ]; do sleep 0.05; done'");
    let mut first = shop.start_pictl(["land", "fix"]);
    wait_until("the check", || first.stderr(), |said| said.contains("running"));
    let mut second = shop.start_pictl(["land", "other"]);
    wait_until("the wait", || second.stderr(), |said| said.contains("waiting for another landing"));
    shop.write("home/go", "");
    first.finish().success();
    second.finish().success();
    assert_eq!(shop.log("main"), ["later", "a", "b", "c"]);
}

#[test]
fn when_it_cannot_be_cleared_away_the_landing_stands() {
    let shop = behind();
    shop.sh("fix", "echo secret > .env");
    let output = shop.pictl(["land", "fix"]).success();
    assert!(output.stdout.contains("The task fix is left") && output.stderr.contains("fix/.env"), "{output:?}");
    assert_eq!((shop.log("main").len(), shop.sh("fix", "cat .env")), (3, "secret".into()));

    shop.pictl(["land", "fix", "--yes"]).success();
    assert!(!shop.place("fix").exists());
}

#[test]
fn a_rebase_never_drops_what_was_done_in_a_merge() {
    let shop = behind();
    shop.sh("fix", "git merge -q --no-commit main; echo fitted > a; git commit -qam merge");
    shop.sh("app", &commit("latest"));
    assert_fails(&shop.pictl(["land", "fix"]), 1, "land it with --merge or --squash");
    shop.pictl(["land", "fix", "--squash"]).success();
    assert_eq!(shop.sh("app", "cat a"), "fitted");
}

#[test]
fn a_check_may_leave_a_report_but_must_not_see_changes_that_git_hides() {
    let shop = behind();
    shop.configure("check = 'date > report; grep -q good a'");
    assert_fails(&shop.pictl(["land", "fix"]), 1, "the check");
    shop.sh("fix", "git update-index --assume-unchanged a; echo good > a");
    assert_fails(&shop.pictl(["land", "fix"]), 1, "not to look at its changes in a");
    shop.sh("fix", "git update-index --no-assume-unchanged a; git commit -qam good");
    shop.pictl(["land", "fix", "--keep"]).success();
    assert_eq!(shop.log("main"), ["later", "a", "b", "good"]);
}

#[test]
fn a_branch_that_has_had_commits_since_it_landed_is_not_called_landed() {
    let shop = behind();
    shop.pictl(["land", "fix", "--keep"]).success();
    shop.pictl(["close", "-w", "fix"]).success();
    shop.sh("app", &format!("git switch -q fix; {}; git switch -q main", commit("more")));
    assert_fails(&shop.pictl(["land", "fix"]), 1, "has had commits since");
    resume(&shop, "fix").success();
    shop.pictl(["land", "fix"]).success();
    assert_eq!(shop.log("main").last().unwrap(), "more");
}

#[test]
fn a_landed_task_begins_afresh_although_its_first_resume_was_cut_short() {
    let shop = behind();
    shop.pictl(["land", "fix", "--squash"]).success();
    let failing = "git config filter.bad.smudge false; git config filter.bad.required true";
    shop.sh("app", &format!("{failing}; echo 'a filter=bad' > .git/info/attributes"));
    assert_eq!(resume(&shop, "fix").code, 1);
    shop.sh("app", "git rev-parse --verify fix; rm .git/info/attributes");

    resume(&shop, "fix").success();

    assert_eq!(shop.states(), ["fix empty"]);
}
