//! `pictl discard`, and `pictl resume` of what it has thrown away.

use super::*;
use crate::git::{before_git, use_git};

const EVERYTHING: &str = "git rev-parse HEAD; git status --short; git diff --cached; ls -lA . src | cut -c1-10
    find . -name .git -prune -o -type f -exec cksum {} + | sort; readlink link || true";

#[test]
fn all_of_a_discarded_attempt_comes_back() {
    let shop = Shop::new();
    shop.sh("app", "git config filter.strip.clean 'grep -v output'; echo '*.nb filter=strip' > .git/info/attributes");
    let work = format!(
        "{}; {}; {}; printf 'cell\\noutput\\n' > book.nb; git add book.nb; git commit -qm book
        {}; git add src/old; {}; rm a; mkdir a; echo inside > a/file; echo new > 'odd name'; ln -s src/old link
        git update-index --assume-unchanged b; echo hidden > b; echo key > private; chmod 600 private; git rm -q c",
        commit("a"),
        commit("b"),
        commit("c"),
        edit(1, "staged"),
        edit(2, "unstaged"),
    );
    shop.sh("app", "chmod 755 src");
    shop.add("try", &work);
    let before = shop.sh(
        "try",
        &format!("git update-index --no-assume-unchanged b; {EVERYTHING}; git update-index --assume-unchanged b"),
    );

    shop.pictl(["discard", "try"]).success();
    assert!(shop.tasks().is_empty() && !shop.place("try").exists());
    assert_eq!(
        shop.sh("app", "git branch; git stash list; git reflog expire --expire=now --all; git gc -q --prune=now"),
        "* main"
    );
    assert_fails(&shop.pictl(["land", "try"]), 3, "try was discarded; `pictl resume try`");

    resume(&shop, "try").success();
    assert_eq!(shop.sh("try", &format!("git add book.nb; {EVERYTHING}")), before);
    assert_eq!(shop.states(), ["try uncommitted"]);
}

#[test]
fn an_attempt_that_is_stuck_in_a_rebase_can_be_discarded() {
    let shop = Shop::new();
    shop.add("try", &format!("{}; {}", commit("a"), commit_edit(1, "one")));
    shop.sh("app", &commit_edit(1, "main"));
    shop.sh("try", "git rebase -q main >/dev/null 2>&1 || echo resolved > src/old");
    assert_eq!(shop.task("try")["operation"], "rebase");
    shop.pictl(["discard", "try"]).success();
    resume(&shop, "try").success();
    assert_eq!((shop.log("try"), shop.sh("try", "cat src/old")), (vec!["a".into(), "one".into()], "resolved".into()));
}

#[test]
fn work_that_an_open_operation_has_stashed_is_not_thrown_away() {
    let shop = Shop::new();
    shop.add("try", &format!("{}; {}; echo mine > a", commit("a"), commit_edit(1, "one")));
    shop.sh("app", &commit_edit(1, "main"));
    for (operation, option) in [("rebase", "--merge"), ("rebase", "--apply"), ("merge", "")] {
        shop.sh("try", &format!("! git {operation} {option} --autostash main"));
        assert_fails(&shop.pictl(["discard", "try"]), 1, "has stashed uncommitted work");
        assert_eq!(shop.sh("try", &format!("git {operation} --abort >&2; cat a")), "mine");
    }
}

#[test]
fn a_discard_whose_daemon_was_killed_leaves_no_branch() {
    let shop = Shop::new();
    shop.add("try", &format!("{}; echo new > notes", commit("a")));
    let kill = format!("rm ~/armed 2>/dev/null && kill -KILL {} && exit", shop.daemon_pid());
    before_git(&shop, &format!("[ -e ~/app-worktrees/try ] || {{ {kill}; }}"));
    shop.write("home/armed", "");
    assert_ne!(shop.pictl(["discard", "try"]).code, 0);
    assert_eq!(shop.sh("app", "git branch"), "* main\n  try");

    assert_fails(&shop.pictl(["discard", "try"]), 3, "try was discarded");
    assert_eq!(shop.sh("app", "git branch"), "* main");
    resume(&shop, "try").success();
    assert_eq!(shop.sh("try", "cat a notes"), "a\nnew");
}

#[test]
fn ignored_files_and_what_pictl_did_not_make_need_a_yes() {
    let shop = Shop::new();
    shop.add("try", "echo secret > .env");
    assert_fails(&shop.pictl(["discard", "try"]), 1, "try/.env");
    shop.sh("app", "git worktree add -q ../app-worktrees/own");
    shop.connect().call("tasks.open", json!({"folder": shop.place("own")}));
    let named = format!("pictl did not make the worktree {} or the branch own", shop.place("own").display());
    assert_fails(&shop.pictl(["discard", "own"]), 1, &named);
    assert_eq!(shop.tasks().len(), 2);

    let terminal = shop.terminal();
    terminal.run("pictl discard try own");
    terminal.wait_screen("Delete them? [y/N]");
    terminal.run("n");
    terminal.wait_screen("pictl did not make");
    terminal.run("y");
    terminal.wait_screen("Discarded own.");
    assert_eq!(shop.states(), ["try empty"]);
}

#[test]
fn one_command_clears_away_what_has_landed_elsewhere_and_nothing_else() {
    let shop = Shop::new();
    for name in ["merged", "squashed", "bare", "edited", "open"] {
        shop.add(name, &commit(name));
    }
    shop.add("new", "true");
    shop.sh("app", &format!("git worktree add -q ../app-worktrees/own; cd ../app-worktrees/own; {}", commit("own")));
    shop.connect().call("tasks.open", json!({"folder": shop.place("own")}));
    shop.pictl(["close", "-w", "bare"]).success();
    shop.sh("app", "for name in merged bare edited own; do git merge -q --no-edit $name; done; git merge -q --squash squashed; git commit -qm s");
    shop.sh("edited", "echo more > notes");

    assert!(
        shop.pictl(["discard", "--landed", "--yes"])
            .success()
            .stdout
            .contains("The task own is left: pictl did not make")
    );
    assert_eq!(shop.states(), ["edited uncommitted", "open committed", "new empty", "own landed"]);
    assert_eq!(shop.sh("app", "git branch --format='%(refname:short)'"), "edited\nmain\nnew\nopen\nown");
}

#[test]
fn what_is_kept_goes_after_thirty_days() {
    let shop = Shop::new();
    shop.add("try", "echo new > notes");
    let days_ago = |days: u64| format!("$(( ($(date +%s) - {days} * 86400) * 1000 ))");
    let keep = |key: String| {
        format!("key={key}; git update-ref refs/pictl/$key/heads/x HEAD; mkdir -p .git/pictl-kept/$key/files")
    };
    shop.sh("app", &format!("{}; {}", keep(days_ago(29)), keep(days_ago(31))));
    shop.pictl(["discard", "try"]).success();
    assert_eq!(shop.sh("app", "git for-each-ref 'refs/pictl/*/heads/x'; ls .git/pictl-kept").lines().count(), 3);

    shop.sh("app", "git for-each-ref --format='delete %(refname)' refs/pictl | git update-ref --stdin");
    assert_fails(&resume(&shop, "try"), 1, "over 30 days ago");
}

#[test]
fn a_name_that_has_been_used_again_is_not_overwritten() {
    let shop = Shop::new();
    shop.add("try", &commit("a"));
    shop.pictl(["discard", "try"]).success();
    shop.sh("app", "git branch try");
    assert_fails(&resume(&shop, "try"), 1, "another branch is called try now");
    shop.sh("app", "git branch -m try mine");
    resume(&shop, "try").success();
    assert_eq!(shop.log("try"), ["a"]);
}

#[test]
fn a_base_that_is_renamed_meanwhile_is_followed_but_not_a_later_one_of_its_name() {
    for has_reflogs in [true, false] {
        let shop = Shop::new();
        shop.sh("app", &format!("git config core.logAllRefUpdates {has_reflogs}"));
        for (base, name) in [("kept", "one"), ("landed", "two")] {
            shop.add(base, &commit(base));
            shop.add_on(base, name, &commit(name));
            shop.pictl(["discard", name]).success();
        }
        shop.pictl(["land", "landed"]).success();
        shop.add("landed", &commit("again"));
        shop.sh("app", "git branch -m kept better; git branch -m landed other");

        let bases = ["one", "two"].map(|name| {
            resume(&shop, name).success();
            shop.task(name)["base"].take()
        });
        assert_eq!(bases, ["better", "main"]);
    }
}

#[test]
fn the_set_up_does_not_overwrite_what_comes_back_and_each_attempt_of_a_name_can() {
    let shop = Shop::new();
    shop.configure("setup = 'echo made > notes; echo made > src/old'");
    shop.add("try", "echo first > notes; echo staged > src/old; git add src/old");
    shop.pictl(["discard", "try"]).success();
    shop.add("try", "echo second > notes");
    let said = shop.pictl(["discard", "try"]).success().stdout;
    resume(&shop, said.trim_end().rsplit(' ').next().unwrap()).success();
    assert_eq!(shop.sh("try", "cat notes src/old; git status --short"), "first\nstaged\nM  src/old\n?? notes");
}

#[test]
fn the_users_own_branch_is_not_taken_for_a_task_that_had_its_name() {
    let shop = Shop::new();
    shop.sh("app", "export GIT_COMMITTER_DATE='2020-01-01 00:00'; git branch gone; git branch -m gone mine");
    shop.add("gone", "true");
    shop.add("again", "true");
    shop.sh(
        "app",
        "for name in gone again; do git worktree remove ../app-worktrees/$name; git branch -qD $name; done
        GIT_COMMITTER_DATE='2099-01-01 00:00' git worktree add -qb again ../own; touch -t 209901010000 .git/worktrees/own/commondir",
    );
    assert_fails(&shop.pictl(["discard", "again"]), 1, "own or the branch again");
    assert_eq!(shop.states(), ["again empty"]);
}

#[test]
fn the_daemon_runs_no_hook_that_is_defined_in_settings() {
    let shop = Shop::new();
    use_git(&shop, "git-latest");
    shop.add("fix", &format!("{}; echo new > notes; git add notes", commit("a")));
    let events = "reference-transaction post-index-change";
    let hook = "git config hook.own.command 'touch ~/hooked; :'";
    shop.sh("app", &format!("{hook}; for event in {events}; do git config --add hook.own.event $event; done"));

    shop.pictl(["discard", "fix"]).success();
    assert!(!shop.path("home/hooked").exists());
    shop.sh("app", "git branch by-hand");
    assert!(shop.path("home/hooked").exists());
}
