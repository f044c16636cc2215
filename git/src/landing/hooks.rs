//! The hooks that git would have run in the task's worktree, had the work been done there.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::Show;
use crate::Checkout;
use crate::hook_file::HookFile;

pub struct Hooks<'a> {
    worktree: &'a Checkout<'a>,
    folder: PathBuf,
}

impl<'a> Hooks<'a> {
    pub fn of(worktree: &'a Checkout<'a>) -> anyhow::Result<Self> {
        let Checkout { git, top, .. } = worktree;
        Ok(Self {
            worktree,
            folder: top.join(git.run_as_typed(top, "git", &["rev-parse", "--git-path", "hooks"]).path()?),
        })
    }

    /// Whether landing may run any. A hook may be the agent's own, or run its code.
    pub fn has_any(&self) -> anyhow::Result<bool> {
        let files = self.worktree.git.disk.entries(&self.folder).unwrap_or_default();
        let is_hook = |file: PathBuf| file.extension().is_none() && HookFile::at(file).is_some();
        Ok(files.iter().any(|entry| is_hook(entry.path())) || self.worktree.settings("hook.")?.next().is_some())
    }

    /// Runs those that are defined in settings, and then the file, as git would. `input` is what each reads.
    pub(super) fn run(&self, name: &str, arguments: &[&str], input: Option<&Path>, show: Show) -> anyhow::Result<()> {
        let text = input.map_or(Ok(String::new()), fs::read_to_string)?;
        let configured = self.worktree.configured_hooks(name, input)?.map(|run| run.args(arguments));
        let file = HookFile::at(self.folder.join(name)).map(|hook| hook.run(self.worktree, arguments).input(text));
        for run in configured.into_iter().chain(file) {
            run.shown(show).bytes().with_context(|| format!("the hook {name} failed"))?;
        }
        Ok(())
    }
}
