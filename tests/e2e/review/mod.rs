//! `pictl review`, and the diff by file that it shows.

mod comments;
mod files;
mod later;
mod reading;
mod remote;

use std::path::PathBuf;

use crate::support::*;
use crate::tasks::{Shop, commit_edit, edit};

/// Opens a review in a pane of its own, and awaits `shown`. Its standard error goes to [`told`].
#[track_caller]
fn review(sandbox: &Sandbox, target: &str, shown: &str) -> Pane {
    let pane = sandbox.tmux().window("desk");
    pane.resize(120, 40);
    reopen(&pane, "", target, shown);
    pane
}

#[track_caller]
fn reopen(pane: &Pane, variables: &str, target: &str, shown: &str) -> String {
    pane.run(&format!("clear; {variables} pictl review {target} 2> ~/told; echo left with $?"));
    pane.wait_frame(&[shown, "? keys"], &["reading the rest"])
}

/// Awaits the review's end, and returns what it said.
#[track_caller]
fn told(pane: &Pane) -> String {
    pane.wait_screen("left with 0");
    std::fs::read_to_string(pane.tmux.sandbox().path("home/told")).unwrap()
}

#[track_caller]
fn leave(pane: &Pane) {
    pane.press(&["q"]);
    assert_eq!(told(pane), "");
}

#[track_caller]
fn find(pane: &Pane, text: &str) {
    pane.type_text(&format!("/{text}\r"));
    await_cursor(pane, text);
}

/// Returns the line of the screen that the cursor is on.
#[track_caller]
fn await_cursor(pane: &Pane, text: &str) -> usize {
    let row =
        |screen: &str| screen.lines().position(|line| line.split_once("│▌").is_some_and(|(_, row)| row.contains(text)));
    row(&pane.wait_screen_that(&format!("the cursor at {text}"), |screen| row(screen).is_some())).unwrap()
}

#[track_caller]
fn comment(pane: &Pane, text: &str) {
    pane.type_text(&format!("c{text}\r"));
    pane.wait_frame(&[&format!("│ {text}"), "? keys"], &[]);
}

/// The store's files that have this ending.
fn stored(sandbox: &Sandbox, ending: &str) -> Vec<PathBuf> {
    let entries = sandbox.pictl_home().join("state/reviews").read_dir().into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.to_str().unwrap().ends_with(ending)).collect()
}

fn stored_comments(sandbox: &Sandbox) -> String {
    stored(sandbox, "comments.json").iter().flat_map(std::fs::read_to_string).collect()
}
