//! The dashboard's Saved tab, in a pane and in the tmux plugin's popup.

use std::os::unix::fs::symlink;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::support::*;

fn git(sandbox: &Sandbox, hours_ago: u64, args: &[&str]) {
    let time = SystemTime::now() - Duration::from_secs(hours_ago * 3600);
    let mut git = sandbox.command("git");
    git.env("GIT_COMMITTER_DATE", format!("{} +0000", time.duration_since(UNIX_EPOCH).unwrap().as_secs()));
    sandbox.run(git.args(["-c", "user.name=T", "-c", "user.email=t@example.com"]).args(args)).success();
}

fn has_line(screen: &str, parts: [&str; 2]) -> bool {
    screen.lines().any(|line| parts.iter().all(|part| line.contains(part)))
}

/// Loads the plugin, and presses its key in a new client of the session `work`.
fn open_in_popup(tmux: &Tmux) -> Client {
    tmux.run(["run-shell", "pictl tmux | tmux source-file -"]);
    let client = tmux.attach("work");
    client.terminal.press(&["C-b", "a"]);
    client.terminal.wait_screen("Saved");
    client.terminal.press(&["Tab"]);
    client
}

#[test]
fn the_printed_table_has_the_worktrees_too_and_numbers_only_what_resume_counts() {
    let sandbox = Sandbox::bare();
    git(&sandbox, 9, &["init", "--initial-branch", "trunk"]);
    git(&sandbox, 9, &["commit", "--allow-empty", "--message", "first"]);
    git(&sandbox, 9, &["worktree", "add", "-b", "spike", "../linked"]);
    sandbox.session("app").user("in this folder").hours_old(2).save();
    sandbox.session("linked").user("in a worktree").hours_old(1).save();
    sandbox.session("shop").user("unrelated").save();

    let table = sandbox.pictl(["sessions"]).success().stdout;

    let [_, linked, own] = table.lines().collect::<Vec<_>>()[..] else { panic!("{table}") };
    assert!(linked.starts_with("   ") && linked.contains("~/linked") && linked.contains("in a worktree"), "{table}");
    assert!(own.starts_with("1  ") && own.contains("in this folder"), "{table}");
    assert_eq!(sandbox.pictl(["sessions", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
fn it_lists_every_worktrees_sessions_with_the_branch_that_each_was_on() {
    let sandbox = Sandbox::bare();
    git(&sandbox, 9, &["init", "--initial-branch", "trunk"]);
    git(&sandbox, 9, &["commit", "--allow-empty", "--message", "first"]);
    git(&sandbox, 9, &["worktree", "add", "-b", "spike", "../linked"]);
    git(&sandbox, 9, &["worktree", "add", "-b", "dropped", "../removed"]);
    git(&sandbox, 3, &["switch", "--create", "today"]);
    sandbox.session("app").user("before the switch").hours_old(5).save();
    sandbox.session("app").user("after the switch").hours_old(2).save();
    sandbox.session("linked").user("in a worktree").hours_old(1).save();
    sandbox.session("removed").user("in a deleted one").save();
    sandbox.session("shop").user("unrelated").save();
    std::fs::remove_dir_all(sandbox.folder("removed")).unwrap();
    let tmux = sandbox.tmux();

    for folder in ["app", "linked"] {
        let pane = tmux.window_in("work", &sandbox.folder(folder));
        pane.run("pictl resume");
        let rows = [
            ["trunk", "before the switch"],
            ["today", "after the switch"],
            ["spike", "in a worktree"],
            ["dropped", "in a deleted one"],
            ["~/removed (gone)", "dropped"],
        ];
        let screen = pane.wait_screen_that("the branches", |screen| rows.iter().all(|row| has_line(screen, *row)));
        assert!(!screen.contains("unrelated"), "{screen}");
    }
}

#[test]
fn it_searches_by_words_and_its_preview_shows_the_end_and_scrolls() {
    let sandbox = Sandbox::bare();
    let steps: String = (1..=60).map(|n| format!("step {n}.\n")).collect();
    let answer = json!(format!("{steps}{}at last", "and so on ".repeat(30)));
    sandbox.session("app").user("the zeppelin upload").message("assistant", answer).hours_old(1).save();
    sandbox.session("app").user("another upload").save();
    let pane = sandbox.tmux().window("work");
    pane.run("pictl resume");
    pane.wait_screen("> another upload");

    pane.type_text("upload zepp");
    pane.wait_frame(&["at last"], &["another", "step 1."]);
    pane.press(&["S-Up"; 70]);
    pane.wait_screen("> the zeppelin upload");

    pane.press(&["C-u"]);
    pane.wait_screen("> another upload");
}

#[test]
fn the_popup_lists_the_panes_folder_and_resumes_into_a_new_window() {
    for &version in tmux_versions() {
        let sandbox = Sandbox::new();
        sandbox.model();
        let tmux = sandbox.tmux().using(version);
        symlink(sandbox::tools().join(version), sandbox.path("bin/tmux")).unwrap();
        let odd = "it's \"a\"\t#{pid} $(x);";
        sandbox.session("app").user("where tmux began").save();
        let file = sandbox.session(odd).user("where the pane is").save();
        let shell = tmux.window("work");
        shell.run("cd ~/it*; echo moved-$?");
        shell.wait_screen("moved-0");

        let client = open_in_popup(&tmux);
        assert!(!client.terminal.wait_screen("where the pane is").contains("where tmux began"), "{version}");
        client.terminal.press(&["Enter"]);

        let row = sandbox.wait_row("the resumed Pi", |row| row["session_file"] == json!(file));
        assert_eq!(row["cwd"], json!(sandbox.folder(odd)));
        client.wait_viewing(&tmux.pane(row["tmux"]["pane"].as_str().unwrap()));
        client.terminal.wait_screen_that("the popup to close", |screen| !screen.contains("Saved"));
        sandbox.pictl(["back", "--client", &client.name]).success();
        client.wait_viewing(&shell);
    }
}

#[test]
fn the_popup_stays_open_and_says_so_when_pi_does_not_start() {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/pi", "echo 'no such model'; exit 1");
    sandbox.session("app").user("about pears").save();
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let client = open_in_popup(&tmux);

    client.terminal.wait_screen("about pears");
    client.terminal.press(&["Enter"]);

    client.terminal.wait_screen("window work:1 shows why");
    assert_eq!(client.pane_id(), shell.id);
    assert!(tmux.run(["capture-pane", "-p", "-t", "work:1"]).contains("no such model"));
}
