//! `pictl new`.

mod failures;
mod prompts;
mod remote;
mod shells;
mod windows;
pub mod worktrees;

use std::fs;
use std::path::PathBuf;

use crate::support::*;

const CONFIG: &str = "home/.pi/pictl/config.toml";

/// A sandbox whose model is set up, and whose tmux has a plain shell even if `pictl new` starts it.
fn sandbox() -> Sandbox {
    with_plain_shell(Sandbox::new())
}

fn with_plain_shell(sandbox: Sandbox) -> Sandbox {
    sandbox.model();
    // A login shell would reset PATH.
    sandbox.write("home/.tmux.conf", "set -g default-command 'exec env PS1=\"$ \" bash --noprofile --norc'\n");
    sandbox
}

/// Runs `pictl new --json`, and returns the row.
#[track_caller]
fn new(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.pictl([&["new", "--json"], arguments].concat()).json()
}

/// Runs a `pictl new` that must fail with `words`, print no id, and leave no pane, row or request.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &[&str], words: &str) {
    let output = sandbox.pictl([&["new"], arguments].concat());
    assert!(output.code == 1 && output.stdout.is_empty() && output.stderr.contains(words), "{output:?}");
    assert_nothing_left(sandbox);
}

#[track_caller]
fn assert_nothing_left(sandbox: &Sandbox) {
    assert_eq!(sandbox.tmux().try_run(["list-panes", "-a"]).stdout, "");
    sandbox.wait_rows(0);
    assert_eq!(requests_left(sandbox), 0);
}

fn requests(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.path("tmp")).unwrap().map(Result::unwrap);
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("pictl-"))
        .map(|entry| entry.path())
        .collect()
}

fn requests_left(sandbox: &Sandbox) -> usize {
    requests(sandbox).len()
}

fn pane_of(sandbox: &Sandbox, row: &Value) -> Pane {
    sandbox.tmux().pane(row["tmux"]["pane"].as_str().unwrap())
}

/// The prompt of each of the model's turns so far.
fn prompts_run(sandbox: &Sandbox) -> Vec<String> {
    sandbox.model().turns().iter().map(|turn| turn.prompt()).collect()
}

#[track_caller]
fn wait_finished(sandbox: &Sandbox, row: &Value) -> Value {
    sandbox.wait_row("its run to end", |now| now["id"] == row["id"] && state(now) == "finished")
}
