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

    assert_fails(&resume(&shop, "fix"), 1, "its agent was in a sandbox");
    assert_fails(
        &shop.pictl(["land", "fix"]),
        1,
        "`touch ~/checked` and the programs in the repository's settings would run its code outside",
    );
    assert!(!shop.path("home/checked").exists() && shop.log("main").is_empty());
    shop.pictl(["land", "fix", "--yes"]).success();
    assert!(shop.path("home/checked").exists());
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
