//! What `pictl tasks` says.

use super::*;
use crate::git::{ADD_REMOTE, before_git, colleague, use_git};

#[test]
fn each_state_is_told_from_git() {
    let shop = Shop::new();
    shop.sh("app", ADD_REMOTE);
    shop.add("idle", "echo secret > .env");
    shop.add("followed", "true");
    shop.add("dirty", "echo new > notes");
    shop.add("done", &commit("a"));
    shop.add("merged", &commit("b"));
    shop.add("squashed", &format!("{}; {}", commit_edit(1, "one"), commit("c")));
    shop.add("remote", &format!("{}; git push -q origin remote", commit("d")));
    shop.sh(
        "app",
        &format!("git merge -q merged; git merge -q --squash squashed; git commit -qm s; {}", commit_edit(1, "again")),
    );
    shop.sh("followed", "git rebase -q main");
    colleague(&shop, "git merge -q --squash origin/remote; git commit -qm theirs");
    shop.sh("app", "git fetch -q");

    let expected = [
        "idle empty",
        "followed empty",
        "dirty uncommitted",
        "done committed",
        "merged landed",
        "squashed landed",
        "remote landed",
    ];
    assert_eq!(shop.states(), expected);
    let done = shop.task("done");
    let wanted = json!({"repo": "app", "folder": shop.place("done"), "base": "main", "behind": 3, "conflicts": [], "instances": [], "cost": null});
    wanted.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(done[key], *value, "{key}"));
    assert_eq!(done["changes"], json!({"files": 1, "added": 1, "removed": 0}));

    shop.sh("squashed", &commit("more"));
    let squashed = shop.task("squashed");
    assert_eq!(
        (&squashed["state"], &squashed["conflicts"], &squashed["changes"]["files"]),
        (&json!("committed"), &json!([]), &json!(1))
    );
    shop.pictl(["land", "squashed"]).success();
    assert_eq!(shop.log("main"), ["b", "s", "again", "more"]);
}

#[test]
fn conflicts_are_foreseen_by_a_merge_that_changes_nothing() {
    for git in ["git-2.34", "git-latest"] {
        let shop = Shop::new();
        use_git(&shop, git);
        shop.sh(
            "app",
            "echo '* merge=own' > .git/info/attributes; git config merge.own.driver 'touch ~/driver; false'",
        );
        shop.add("one", &commit_edit(1, "one"));
        shop.add("dirty", &edit(1, "dirty"));
        shop.add("far", &edit(10, "far"));
        shop.add("late", &commit_edit(20, "late"));
        shop.add("file", "echo a > thing");
        shop.add("folder", "mkdir thing; echo b > thing/inside");
        shop.sh("app", &commit_edit(20, "main"));
        let everything = || shop.sh("app", "find .git -type f -exec cksum {} + | sort") + &shop.snapshot();
        shop.snapshot();
        let before = everything();

        let with = |name: &str| json!([{"with": name, "files": ["src/old"]}]);
        let conflicts: Vec<_> = shop.tasks().iter().map(|task| task["conflicts"].clone()).collect();
        assert_eq!(conflicts[..4], [with("dirty"), with("one"), json!([]), with("main")], "{git}");
        assert_eq!((&conflicts[4][0]["with"], &conflicts[5][0]["with"]), (&json!("folder"), &json!("file")), "{git}");
        assert_eq!(everything(), before);
        assert!(!shop.path("home/driver").exists());

        shop.sh("dirty", &format!("git checkout -q .; {}", edit(5, "apart")));
        assert_eq!(shop.task("one")["conflicts"], json!([]));
    }
}

#[test]
fn a_failure_is_unknown_and_costs_only_its_own_task() {
    let shop = Shop::new();
    shop.add("broken", &commit_edit(1, "broken"));
    shop.add("sound", &commit_edit(1, "one"));
    shop.add("other", &commit_edit(1, "other"));
    shop.sh("app", "echo junk > .git/worktrees/broken/index");
    before_git(
        &shop,
        r#"case "$*" in *merge-tree*) [ -e ~/mended ] || { echo "fatal: out of luck" >&2; exit 128; };; esac"#,
    );

    let tasks = shop.tasks();
    assert_eq!((&tasks[0]["state"], &tasks[0]["conflicts"]), (&json!("unknown"), &Value::Null));
    assert_eq!((&tasks[1]["state"], &tasks[1]["conflicts"]), (&json!("committed"), &Value::Null));
    assert!(tasks[1]["unknown"].as_str().unwrap().contains("out of luck"));

    shop.write("home/mended", "");
    let conflicts = shop.task("sound")["conflicts"].take();
    assert_eq!((&conflicts[0]["with"], &conflicts[1]["with"]), (&json!("broken"), &json!("other")));
}

#[test]
fn the_store_follows_plain_git() {
    let shop = Shop::new();
    for name in ["renamed", "moved", "bare", "deleted", "erased"] {
        shop.add(name, &commit(name));
    }
    shop.add("nothing", "true");
    shop.add_on("renamed", "above", &commit("above"));
    let (id, port) = (shop.task("renamed")["id"].take(), shop.task("renamed")["port"].take());
    shop.sh(
        "app",
        "git branch -m renamed better; git worktree move ../app-worktrees/moved ../elsewhere; rm -r ../app-worktrees/erased
        for name in bare deleted nothing; do git worktree remove ../app-worktrees/$name; done; git branch -qD deleted; git branch -m bare last",
    );

    assert_eq!(shop.pictl(["path", "better"]).success().stdout.trim_end(), shop.place("renamed").to_str().unwrap());
    assert_eq!(
        shop.states(),
        ["better committed", "moved committed", "last committed", "erased committed", "above committed"]
    );
    assert_eq!((shop.task("better")["id"].take(), shop.task("better")["port"].take()), (id, port));
    assert_eq!(shop.task("above")["base"], "better");
    assert_eq!(shop.task("moved")["folder"], json!(shop.path("home/elsewhere")));
    assert!(shop.task("last")["folder"].is_null());
    assert!(shop.pictl(["diff", "last"]).success().stdout.contains("+bare"));
    assert_fails(&shop.pictl(["path", "last"]), 1, "pictl resume last");

    shop.kill_daemon();
    shop.pictl(["land", "last", "erased", "moved"]).success();
    assert_eq!(shop.log("main"), ["bare", "erased", "moved"]);
    assert_eq!(shop.states(), ["better committed", "above committed"]);
}

#[test]
fn a_damaged_store_is_named_and_left_as_it_is() {
    let shop = Shop::new();
    shop.add("fix", &commit("a"));
    shop.kill_daemon();
    shop.sh("app", "cd ~/.pi/pictl/state/tasks; cp *.json ~/whole; for file in *.json; do echo '{' > $file; done");

    assert!(shop.pictl(["tasks"]).success().stderr.contains("is damaged"));
    assert!(shop.pictl(["new", "-w", "other"]).success().stderr.contains("it is no task"));
    assert_eq!(shop.sh("app", "cd ~/.pi/pictl/state/tasks; cat *.json; cp ~/whole *.json"), "{");
    assert_eq!(shop.states()[0], "fix committed");
}

#[test]
fn the_store_of_version_1_opens_whole() {
    let shop = Shop::new();
    shop.sh(
        "app",
        &format!("git worktree add -q ../app-worktrees/refunds; cd ../app-worktrees/refunds; {}", commit("a")),
    );
    let frozen =
        std::fs::read_to_string(fixture("v1/tasks.json")).unwrap().replace("HOME", shop.path("home").to_str().unwrap());
    let path = shop.write("home/.pi/pictl/state/tasks/frozen.json", &frozen);

    let task = shop.task("refunds");
    assert_eq!((&task["state"], &task["port"], &task["cost"]), (&json!("committed"), &json!(20010), &json!(0.5)));
    assert_fails(&shop.pictl(["path", "first-try"]), 3, "first-try was discarded");
    shop.add("another", "true");
    let (old, new): (Value, Value) = (frozen.parse().unwrap(), std::fs::read_to_string(path).unwrap().parse().unwrap());
    (0..2).for_each(|at| crate::formats::assert_keeps(&old["tasks"][at], &new["tasks"][at], "task"));
    assert_ne!(new["tasks"][2]["port"], 20010);
}

#[test]
fn a_tasks_conversation_is_read_where_its_agent_kept_its_sessions_at_its_set_up() {
    let shop = Shop::new();
    shop.sh("app", "git worktree add -q ../app-worktrees/refunds");
    let frozen = std::fs::read_to_string(fixture("v1/tasks.json")).unwrap();
    let of_codex = frozen.replace("claude", "codex").replace("5f0c2a91", saved::CODEXS);
    shop.write("home/.pi/pictl/state/tasks/a.json", of_codex.replace("HOME", shop.path("home").to_str().unwrap()));
    shop.task("refunds");
    shop.save_codexs_sessions("app");
    std::fs::rename(shop.path("home/.codex"), shop.path("home/moved")).unwrap();
    assert_fails(&shop.pictl(["read", "refunds", "--last", "1"]), 1, "no saved conversation");

    shop.thaw_codexs_marker();

    assert!(shop.pictl(["read", "refunds", "--last", "1"]).success().stdout.contains("Here it is."));
}
