//! Claude Code, OpenCode and Codex beside Pi. The real programs start slowly, so each test does much with one.

mod acting;
mod all_four;
mod any_agent;
mod beginning;
mod codex;
mod opencode_2;
mod plain_codex;
mod restoring;
mod saved;
mod setup;
mod side_by_side;
mod statuses;
mod tasks;
mod without_pane;

use crate::support::*;

/// A sandbox whose `app` is a repository, and in which `pictl new` and `pictl restore` find the tests' programs.
fn with_repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n");
    // A login shell would reset PATH.
    sandbox.write("home/.tmux.conf", "set -g default-command 'exec env PS1=\"$ \" bash --noprofile --norc'\n");
    sandbox.write("home/app/old", "1\n2\n");
    let script = "git init -qb main; git add .; git commit -qm first";
    sandbox.run(sandbox.command("sh").args(["-ec", script])).success();
    sandbox
}

#[track_caller]
fn assert_fails(output: &Output, code: i32, words: &str) {
    assert!(output.code == code && output.stderr.contains(words), "wanted {code} and \"{words}\": {output:#?}");
}
