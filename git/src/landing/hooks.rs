//! The hooks that git would have run in the task's worktree, had the work been done there.

use std::path::{Path, PathBuf};

use anyhow::Context;
use rustix::fs::{Access, access};

use super::Show;
use crate::Checkout;

/// Whether landing may run any. A hook may be the agent's own, or run its code.
pub fn has_hooks(checkout: &Checkout) -> anyhow::Result<bool> {
    let files = checkout.git.disk.entries(&folder(checkout)?).unwrap_or_default();
    let is_hook = |file: PathBuf| file.extension().is_none() && is_program(&file);
    Ok(files.iter().any(|entry| is_hook(entry.path())) || checkout.settings("hook.")?.next().is_some())
}

pub fn run(worktree: &Checkout, name: &str, arguments: &[&str], input: &str, show: Show) -> anyhow::Result<()> {
    let file = folder(worktree)?.join(name);
    if is_program(&file) {
        let sh = worktree.git.run_as_typed(&worktree.top, "sh", &["-c", r#""$0" "$@" >&2"#]);
        sh.args([&file])
            .args(arguments)
            .input(input)
            .shown(show)
            .bytes()
            .with_context(|| format!("the hook {name} failed"))?;
    }
    Ok(())
}

fn folder(Checkout { git, top, .. }: &Checkout) -> anyhow::Result<PathBuf> {
    Ok(top.join(git.run_as_typed(top, "git", &["rev-parse", "--git-path", "hooks"]).path()?))
}

fn is_program(file: &Path) -> bool {
    file.is_file() && access(file, Access::EXEC_OK).is_ok()
}
