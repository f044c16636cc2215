//! That counts, diffs, new worktrees and their removal are right in every kind of repository.

mod background;
mod bases;
mod counts;
mod main_checkout;
mod preparing;
mod random;
mod removal;
mod whole;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::finishing::{add_worktree, assert_fails, pi_in, sh, with_repository};
use crate::support::fake::now_ms;
use crate::support::process::quote;
use crate::support::*;

const CONFIG: &str = "home/.pi/pictl/config.toml";
/// Gives `app` the remote `up.git`, which a colleague has cloned as `theirs`.
pub const ADD_REMOTE: &str = "git clone -q --bare . ../up.git; git remote add origin ~/up.git; git fetch -q
    git branch -qu origin/main; git clone -q ../up.git ../theirs; git -C ../theirs config user.email colleague@example.com";

/// A script that commits a new file of one line.
pub fn commit(name: &str) -> String {
    format!("echo {name} > {name}; git add {name}; git commit -qm {name}")
}

/// Runs a script in the colleague's clone, and pushes what it has committed.
pub fn colleague(sandbox: &Sandbox, script: &str) {
    sh(sandbox, &sandbox.folder("theirs"), &format!("git pull -q --no-rebase; {script}; git push -qf"));
}

/// Puts one of the gits in `.tools/bin` before the system's.
pub fn use_git(sandbox: &Sandbox, name: &str) {
    symlink(fs::canonicalize(sandbox::tools().join(name)).unwrap(), sandbox.path("bin/git")).unwrap();
}

/// Puts a git on PATH that first runs `script`, which has its arguments.
pub fn before_git(sandbox: &Sandbox, script: &str) {
    let real = sh(sandbox, &sandbox.folder("app"), "command -v git");
    sandbox.script("bin/git", &format!("{script}\nexec {} \"$@\"", quote(real.trim())));
}

/// Starts a Pi with `pictl new`, and returns its id and its folder.
#[track_caller]
fn new(sandbox: &Sandbox, arguments: &[&str]) -> (String, PathBuf) {
    let row = sandbox.pictl([&["new", "--json"], arguments].concat()).json();
    (row["id"].as_str().unwrap().into(), row["cwd"].as_str().unwrap().into())
}

/// The row's `changes` as `pictl wait` leaves them.
#[track_caller]
fn counted(sandbox: &Sandbox, id: &str) -> Value {
    sandbox.connect().call("instances.wait", json!({"target": id}))["changes"].take()
}

/// Such as `+2 -1 src/old`, for each file of a patch.
fn files_in(sandbox: &Sandbox, patch: &Path) -> Vec<String> {
    if patch.metadata().unwrap().len() == 0 {
        return Vec::new();
    }
    let listing = sh(sandbox, &sandbox.path("scratch"), &format!("git apply --numstat -z {}", quote(patch)));
    let describe = |line: &str| format!("+{}", line.replacen('\t', " -", 1).replacen('\t', " ", 1));
    listing.split_terminator('\0').map(describe).collect()
}

/// The sum of what [`files_in`] returns, as a row has it.
fn total(files: &[String]) -> Value {
    let sum = |column: usize| {
        files.iter().map(|file| file.split(' ').nth(column).unwrap()[1..].parse().unwrap_or(0_u64)).sum::<u64>()
    };
    json!({"files": files.len(), "added": sum(0), "removed": sum(1)})
}

/// Writes the piped diff to a file.
#[track_caller]
fn patch_of(sandbox: &Sandbox, arguments: &str) -> PathBuf {
    let patch = sandbox.unique_path("patch");
    sh(sandbox, &sandbox.path("scratch"), &format!("pictl diff {arguments} > {}", quote(&patch)));
    patch
}

/// The patch has just these files, and the row counts the same.
#[track_caller]
fn assert_work(sandbox: &Sandbox, id: &str, expected: &[&str]) {
    let files = files_in(sandbox, &patch_of(sandbox, id));
    assert_eq!(files, expected);
    assert_eq!(counted(sandbox, id), total(&files));
}
