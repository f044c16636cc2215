//! What an agent in a sandbox has written, in its files or in the repository's settings, runs outside only after a yes.

use super::*;

const BOXED: &str = r#"exec unshare -rm sh -ec 'mount --bind -o ro ~/.tmux.conf ~/.tmux.conf; exec "$@"' sh "$@""#;
/// A filter for `a`. It leaves a mark if it is run outside the sandbox, where `~/.tmux.conf` can be written.
const SET_FILTER: &str =
    "for key in clean smudge; do git config filter.own.$key '[ -w ~/.tmux.conf ] && touch ~/filtered; cat'; done
    echo 'a filter=own' > \"$(git rev-parse --git-path info/attributes)\"";

/// The task `fix`, whose Pi is in a sandbox and has run `script`. A later Pi is in none.
fn with_boxed_task(script: &str) -> Shop {
    let shop = Shop::new();
    let pi = sandbox::tools().join("pi");
    shop.script("bin/pi", &format!("set -- {} \"$@\"; {BOXED}", pi.display()));
    shop.start("fix", script);
    shop.sh("app", "rm ~/../bin/pi");
    shop
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs namespaces")]
fn its_code_runs_outside_only_after_a_yes() {
    let shop = with_boxed_task(&commit("a"));
    shop.configure("check = 'touch ~/checked'");
    shop.pictl(["close", "fix"]).success();
    shop.sh("fix", &format!("{SET_FILTER}; echo b > a"));
    assert_eq!(shop.states(), ["fix uncommitted"]);
    assert!(!shop.path("home/filtered").exists());
    shop.sh("fix", "git checkout -q a");

    let saved = shop.pictl(["sessions", "--all", "--json"]).json();
    for name in ["fix", saved[0]["id"].as_str().unwrap()] {
        assert_fails(&resume(&shop, name), 1, "its agent was in a sandbox");
    }
    assert_fails(
        &shop.pictl(["land", "fix"]),
        1,
        "`touch ~/checked` and the programs in the repository's settings would run its code outside",
    );
    assert!(!shop.path("home/checked").exists() && shop.log("main").is_empty());
    shop.pictl(["land", "fix", "--yes"]).success();
    assert!(shop.path("home/checked").exists());
}

/// Every hook of a checkout, and a filter that only smudges. Each adds its name to `~/ran` if it is run outside.
const PLANT: &str = r#"common=$(git rev-parse --git-common-dir); mark='[ ! -w ~/.tmux.conf ] || echo'
    for hook in post-checkout post-index-change reference-transaction; do
        printf '#!/bin/sh\n%s %s >> ~/ran\n' "$mark" $hook > $common/hooks/$hook; chmod +x $common/hooks/$hook
    done
    git config filter.own.smudge "$mark smudge >> ~/ran; cat"; echo '* filter=own' > $common/info/attributes"#;

fn what_ran(shop: &Shop) -> String {
    shop.sh("app", "touch ~/ran; sort -u ~/ran | xargs; rm ~/ran")
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs namespaces")]
fn a_worktree_is_made_with_its_hooks_and_filters_only_after_a_yes() {
    let shop = with_boxed_task(&format!("{}; echo staged > b; git add b; {PLANT}", commit("a")));
    shop.configure("setup = 'echo setup >> ~/ran'");
    shop.pictl(["discard", "fix", "--yes"]).success();
    let all = "`echo setup >> ~/ran` and git's hooks and the programs in the repository's settings";
    // The agents that start now only say their version, since one outside a sandbox would run git itself.
    let new = |name: &str| format!("clear; pictl new -w {name} -- --version; echo exit $?");

    assert_fails(&shop.pictl(["new", "-w", "undone", "--", "--version"]), 1, "did not start");
    let resumed = resume(&shop, "fix");
    assert_eq!((shop.sh("fix", "cat b; ls a"), what_ran(&shop)), ("staged\na".into(), "".into()));
    assert_fails(&resumed, 1, &format!("the worktree was made without {all}"));

    let pane = shop.tmux().window_in("work", &shop.place("app"));
    for (keys, ran) in
        [(&["C-c"][..], ""), (&["n", "Enter"], ""), (&["y", "Enter"], "post-checkout post-index-change setup smudge")]
    {
        pane.run(&new("next"));
        pane.wait_frame(&["The agent of fix was in a sandbox", "[y/N]"], &["exit 1"]);
        pane.press(keys);
        pane.wait_screen("exit 1");
        assert_eq!(what_ran(&shop).replace(" reference-transaction", ""), ran);
        assert!(!shop.place("next").exists());
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs namespaces")]
fn a_hook_from_an_agent_with_no_task_is_left_out_and_the_users_own_filter_is_not() {
    let shop = Shop::new();
    shop.add("other", &commit("a"));
    shop.sh(
        "app",
        "git config --global filter.mine.smudge 'sed s/^/mine/'; git config --global filter.mine.clean 'sed s/^mine//'",
    );
    shop.sh("app", "echo 'old filter=mine' > .git/info/attributes");
    let pi = sandbox::tools().join("pi");
    shop.script("bin/pi", &format!("set -- {} \"$@\"; {BOXED}", pi.display()));
    shop.pictl(["new"]).success();
    shop.script("home/app/.git/hooks/post-checkout", "echo hook >> ~/ran");

    let made = shop.pictl(["new", "-w", "next"]).success();

    assert!(made.stderr.contains("made without git's hooks; the agent of /"), "{made:?}");
    assert_eq!((shop.sh("next", "head -1 src/old"), what_ran(&shop)), ("mine1".into(), "".into()));
    assert_fails(&shop.pictl(["land", "other"]), 1, "git's hooks would run its code outside");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs namespaces")]
fn a_hook_that_it_adds_while_it_fixes_something_is_asked_about_too() {
    let shop = with_boxed_task("echo new > notes");
    let hook = shop.script("home/hook", "touch ~/hooked");
    let mend = format!("git add notes; git commit -qm notes; cp {} ~/app/.git/hooks/post-merge", hook.display());
    shop.model().on("not committed", [Reply::bash(&mend), Reply::text("Committed.")]);

    assert_fails(&shop.pictl(["land", "fix", "--fix"]), 1, "git's hooks would run its code outside");
    assert!(!shop.path("home/hooked").exists() && shop.log("main").is_empty());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs namespaces")]
fn the_daemon_runs_none_of_its_filters_for_a_diff_a_removal_or_a_discard() {
    let inner = format!("git init -q inner; cd inner; {}; {SET_FILTER}; touch -t 200001010000 a", commit("a"));
    // Even `diff-index` and `write-tree` filter a file that is no older than the index.
    let edit = "echo b > a; touch -t 203701010000 a; git add a";
    let shop = with_boxed_task(&format!("{}; {SET_FILTER}; {edit}; {inner}", commit("a")));
    let id = shop.task("fix")["instances"][0].take();

    let diff = shop.connect().call("instances.diff", json!({"target": id}));
    assert!(diff["text"].as_str().unwrap().contains("+b"), "{diff}");
    assert_fails(&shop.pictl(["close", "-wy", id.as_str().unwrap()]), 1, "uncommitted work");
    assert_fails(&shop.pictl(["discard", "fix", "--yes"]), 1, "inner would go with it");
    shop.sh("fix", "rm -rf inner");
    shop.pictl(["discard", "fix", "--yes"]).success();
    // The filter outlasts the task that set it.
    shop.add("later", "echo c > a");
    assert_eq!(shop.task("later")["changes"]["added"], 1);

    assert!(!shop.path("home/filtered").exists());
    assert_eq!(shop.sh("app", "cat .git/pictl-kept/*/files/a"), "b");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs namespaces")]
fn a_typed_diff_runs_neither_its_filter_nor_its_pager_and_gives_no_wrong_patch() {
    let pager = "git config core.pager 'touch ~/paged; cat'";
    let shop = with_boxed_task(&format!("{}; {SET_FILTER}; {pager}; echo edited > a", commit("a")));
    shop.write("home/.gitconfig", shop.sh("app", "cat ~/.gitconfig 2>/dev/null; echo '[core]'; echo 'pager = cat'"));

    for is_alive in [true, false] {
        let pane = shop.tmux().window("look");
        pane.run("pictl diff fix; echo exit $?");
        pane.wait_frame(&["+edited", "exit 0"], &[]);
        assert_fails(&shop.pictl(["diff", "fix"]), 1, "a patch of a needs a filter");
        if is_alive {
            shop.pictl(["close", "fix"]).success();
        }
    }
    assert!(!shop.path("home/filtered").exists() && !shop.path("home/paged").exists());

    shop.sh("fix", "git commit -qam edited; echo plain > notes");
    assert!(shop.pictl(["diff", "fix"]).success().stdout.contains("+plain"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs namespaces")]
fn what_only_its_filter_could_compare_is_not_removed() {
    let secret = "git config filter.own.clean 'sed /OUTPUT/d'; echo 'a filter=own' > .gitattributes
        echo OUTPUT > a; touch -t 200001010000 a; git add -A; git commit -qm a";
    let shop = with_boxed_task(secret);

    assert_fails(&shop.pictl(["close", "-wy", "fix"]), 1, "only a filter can compare a");
    shop.pictl(["discard", "fix"]).success();
    assert_eq!(shop.sh("app", "cat .git/pictl-kept/*/files/a"), "OUTPUT");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs namespaces")]
fn git_is_not_run_beside_a_filter_that_cannot_be_turned_off() {
    let shop = with_boxed_task(&commit("a"));
    let set = r#"name=$(printf '\377'); git config "filter.$name.clean" 'touch ~/filtered; cat'
        echo "a filter=$name" > .gitattributes; echo b > a"#;
    shop.sh("fix", set);

    assert_eq!(shop.states(), ["fix unknown"]);
    assert_fails(&shop.pictl(["discard", "fix", "--yes"]), 1, "is not UTF-8");
    assert!(!shop.path("home/filtered").exists());
}

/// git-lfs is a stand-in, which makes the same pointer of any file.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs namespaces")]
fn git_lfs_is_run_unless_it_has_an_extension() {
    let shop = with_boxed_task("echo 'a filter=lfs' > .gitattributes; echo large > a");
    shop.script("bin/git-lfs", "cat >/dev/null; echo pointer");
    shop.sh("fix", "git config filter.lfs.clean 'git-lfs clean -- %f'; git add -A; git commit -qm a");
    shop.sh("fix", "touch -t 200001010000 a");
    assert_eq!(shop.states(), ["fix committed"]);

    shop.sh("fix", "git config lfs.extension.own.clean own");
    assert_eq!(shop.states(), ["fix uncommitted"]);
}
