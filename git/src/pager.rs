//! How the user has git show a diff.

use std::env;
use std::path::Path;

use crate::Git;

/// The pager of `git diff` in `folder`, as a line for the shell. Without git, there is none.
pub fn command(git: &Git, folder: &Path) -> Option<String> {
    let ask = |arguments: &[&str]| git.run_as_typed(folder, "git", arguments).text().ok();
    let usual = || ask(&["var", "GIT_PAGER"]);
    // `pager.diff` is a yes, a no, or a command.
    match ask(&["config", "--type=bool", "pager.diff"]).as_deref() {
        Some("false") => None,
        Some(_) => usual(),
        None => env::var("GIT_PAGER").ok().or_else(|| ask(&["config", "pager.diff"])).or_else(usual),
    }
}

/// Whether `git diff` in `folder` would use colours on a terminal.
pub fn wants_colour(git: &Git, folder: &Path) -> bool {
    let answer = git.run_as_typed(folder, "git", &["config", "--get-colorbool", "color.diff", "true"]).text();
    !answer.is_ok_and(|answer| answer == "false")
}
