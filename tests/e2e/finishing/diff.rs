use std::fs;

use super::*;

const WORK: &str = "echo a > committed; git add .; git commit -qm work; echo b > staged; git add staged
    echo 1 > src/old; echo c > 'un tracked*'; echo secret > .env";

#[test]
fn a_diff_has_all_kinds_of_change_agrees_with_the_row_and_touches_no_index() {
    let sandbox = with_repository();
    let (main, tree) = (sandbox.folder("app"), add_worktree(&sandbox));
    let pi = pi_in(&sandbox, &tree.join("src"));
    let id = pi.id();
    assert_eq!(sandbox.pictl(["diff", &id]).success().stdout, "");
    sh(&sandbox, &main, "echo later > on-main; git add .; git commit -qm later");
    sh(&sandbox, &tree, WORK);
    // The base moves on with no event in Pi.
    sh(&sandbox, &tree, "git stash -q; git merge -q main -m merge; git stash pop -q --index; touch .gitignore");
    let index = main.join(".git/worktrees/tree/index");
    let index_now = || (fs::read(&index).unwrap(), index.metadata().unwrap().modified().unwrap());
    let before = index_now();

    let stat = sandbox.pictl(["diff", &id, "--stat"]).success().stdout;
    assert!(stat.ends_with(" 4 files changed, 3 insertions(+), 1 deletion(-)\n"), "{stat}");
    pi.wait_row("the same count", |row| row["changes"] == json!({"files": 4, "added": 3, "removed": 1}));
    let diff = sandbox.pictl(["diff", &id, "--json"]).json();
    assert_eq!(diff["text"], sandbox.pictl(["diff", &id]).success().stdout);
    assert_eq!(diff["base"], sh(&sandbox, &main, "git rev-parse main").trim());
    assert_eq!(index_now(), before);

    sh(&sandbox, &tree, "printf 'caf\\351\\r\\n' > latin; printf 'a\\0b' > binary; git init -q empty-repository");
    sh(&sandbox, &main, &format!("pictl diff {id} | git apply; diff -r -x .git -x .env -x empty-repository . ../tree"));
    // The count that the diff has caused may still be under way.
    wait_until("no file", || sh(&sandbox, &sandbox.path("tmp"), "ls | grep pictl-git || true"), String::is_empty);
}

#[test]
fn the_base_is_the_starting_commit_on_the_default_branch_and_else_the_one_that_new_was_given() {
    let sandbox = with_repository();
    let main = sandbox.folder("app");
    sh(&sandbox, &main, "git switch -qc release; echo r > released; git add .; git commit -qm r; git switch -q main");
    let on_main = pi_in(&sandbox, &main);
    on_main.wait_row("a count", |row| row["changes"].is_object());
    let from_release = sandbox.pictl(["new", "-w", "fix", "--base", "release", "--json"]).json();

    for (folder, id) in
        [(main, json!(on_main.id())), (from_release["cwd"].as_str().unwrap().into(), from_release["id"].clone())]
    {
        sh(&sandbox, &folder, "echo a > committed; git add .; git commit -qm work");
        let stat = sandbox.pictl(["diff", id.as_str().unwrap(), "--stat"]).success().stdout;
        assert_eq!(stat, " committed | 1 +\n 1 file changed, 1 insertion(+)\n");
    }
}

#[test]
fn a_folder_with_no_repository_is_refused_and_one_with_no_commit_is_all_new() {
    let sandbox = Sandbox::new();
    let pi = pi_in(&sandbox, &sandbox.folder("app"));
    assert_fails(&sandbox.pictl(["diff", &pi.id()]), 1, "not a git repository");
    assert_fails(&sandbox.pictl(["diff", "nobody"]), 3, "no live agent");

    sh(&sandbox, &sandbox.folder("app"), "git init -q; echo first > file");
    assert!(sandbox.pictl(["diff", &pi.id()]).success().stdout.ends_with("+first\n"));
}

#[test]
fn a_terminal_gets_the_pager_that_git_would_use_with_colours_and_no_other_escape() {
    let sandbox = with_repository();
    let main = sandbox.folder("app");
    let pi = pi_in(&sandbox, &main);
    fs::write(main.join("notes"), "\x1b]2;title\nafter the escape\n").unwrap();
    let shell = sandbox.tmux().window("shell");
    let show = |settings: &str, variables: &str, words: &str| {
        sh(&sandbox, &main, settings);
        shell.run(&format!("clear; {variables} pictl diff {}", pi.id()));
        shell.wait_screen_that(words, |screen| screen.contains(words) && screen.contains("after the escape"))
    };

    show("git config core.pager 'sed s/^/core:/'", "", "core:+\u{fffd}]2;title");
    assert!(shell.styled_screen().contains("\x1b[32m+"));
    show("git config pager.diff 'sed s/^/own:/'", "", "own:+after");
    show("git config color.diff never", "GIT_PAGER='sed s/^/variable:/'", "variable:+\u{fffd}]2;title");
    assert!(!shell.styled_screen().contains("\x1b[32m+"));
    show("git config pager.diff false", "", "\n+after");
    assert_ne!(shell.format("#{pane_title}"), "title");
}

#[test]
fn a_large_diff_is_cut_at_a_line_for_a_preview_and_is_whole_in_a_pipe() {
    let sandbox = with_repository();
    let pi = pi_in(&sandbox, &sandbox.folder("app"));
    let line = format!("{}\n", "x".repeat(999));
    sandbox.write("home/app/large", line.repeat(20_000) + "the end\n");

    let preview =
        sandbox.connect().call("instances.diff", json!({"target": pi.id(), "max_bytes": 5000, "colour": true}));
    let text = preview["text"].as_str().unwrap();
    assert!(
        preview["truncated"] == true && (4000..5000).contains(&text.len()) && text.ends_with("\x1b[m\n"),
        "{preview}"
    );
    let ends = sh(
        &sandbox,
        &sandbox.folder("app"),
        &format!("pictl diff {0} | tail -1; pictl diff {0} 2>&1 | head -1", pi.id()),
    );
    assert_eq!(ends, "+the end\ndiff --git a/large b/large\n");
}

#[test]
fn a_line_that_does_not_fit_hides_no_later_file_that_does() {
    let sandbox = with_repository();
    let pi = pi_in(&sandbox, &sandbox.folder("app"));
    sandbox.write("home/app/a", format!("first\n{}\nhidden\n", "x".repeat(9000)));
    sandbox.write("home/app/b", "hidden\n".repeat(2000));
    sandbox.write("home/app/c", "last\n");

    for colour in [false, true] {
        let request = json!({"target": pi.id(), "max_bytes": 5000, "colour": colour});
        let diff = sandbox.connect().call("instances.diff", request);
        let (before, after) = diff["text"].as_str().unwrap().split_once("\n\\ The diff is cut here").unwrap();
        assert!(before.contains("first") && after.contains("last") && diff["truncated"] == true, "{diff}");
        assert!(!diff.to_string().contains("hidden") && !after.contains("b/b"), "{diff}");
    }
}
