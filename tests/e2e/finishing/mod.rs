//! `pictl diff`, `pictl rename` and `pictl close`.

mod close;
mod diff;
mod remote;
mod rename;
mod screens;
mod script;
pub mod worktrees;

use std::path::{Path, PathBuf};

use crate::support::*;

const GIT_CONFIG: &str = "[user]\nname = T\nemail = t@example.com\n[protocol \"file\"]\nallow = always\n";

/// A sandbox whose folder `app` is a repository with one commit on `main`.
pub fn with_repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.model();
    sandbox.write("home/.gitconfig", GIT_CONFIG);
    // A login shell would reset PATH.
    sandbox.write("home/.tmux.conf", "set -g default-command 'exec env PS1=\"$ \" bash --noprofile --norc'\n");
    sandbox.write("home/app/.gitignore", ".env\nbuild/\n");
    sandbox.write("home/app/src/old", "1\n2\n");
    sh(&sandbox, &sandbox.folder("app"), "git init -qb main; git add .; git commit -qm first");
    sandbox
}

/// Adds the worktree `tree`, on a branch of that name.
pub fn add_worktree(sandbox: &Sandbox) -> PathBuf {
    sh(sandbox, &sandbox.folder("app"), "git worktree add -q ../tree");
    sandbox.folder("tree")
}

pub fn pi_in(sandbox: &Sandbox, folder: &Path) -> Pi {
    sandbox.pi().in_pane(&sandbox.tmux().window_in("work", folder))
}

/// Runs a script, of which every command must succeed, and returns what it prints.
#[track_caller]
pub fn sh(sandbox: &Sandbox, folder: &Path, script: &str) -> String {
    sandbox.run(sandbox.command("sh").args(["-ec", script]).current_dir(folder)).success().stdout
}

#[track_caller]
pub fn assert_fails(output: &Output, code: i32, words: &str) {
    assert!(output.code == code && output.stderr.contains(words), "wanted {code} and \"{words}\": {output:#?}");
}
