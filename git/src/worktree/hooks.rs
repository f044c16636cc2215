//! The hook that `git worktree add` runs. The user's own is run, and none that comes with a branch's files.

use std::path::{Path, PathBuf};

use anyhow::Context;
use rustix::fs::{Access, access};

use crate::Checkout;
use crate::repository::Repository;

const HOOK: &str = "post-checkout";

pub struct Hooks<'a> {
    checkout: &'a Checkout<'a>,
    file: Option<PathBuf>,
    /// Its folder is in a checkout, so whoever makes a commit decides what it does.
    is_from_branch: bool,
}

impl<'a> Hooks<'a> {
    pub fn of(checkout: &'a Checkout<'a>, main_checkout: &Path) -> anyhow::Result<Self> {
        let git = checkout.git;
        let setting = git.run_as_typed(&checkout.top, "git", &["config", "--type=path", "core.hooksPath"]).answer()?;
        let folder = setting.map_or(checkout.common_dir.join("hooks"), PathBuf::from);
        // A relative one means another folder in each checkout.
        let mut folders =
            [main_checkout, &checkout.top].into_iter().filter_map(|top| top.join(&folder).canonicalize().ok());
        let found = folders.find(|folder| access(folder.join(HOOK), Access::EXEC_OK).is_ok());
        let checkouts = Repository::containing(git, &checkout.top)?.checkouts()?;
        let is_in_checkout = |folder: &PathBuf| {
            !folder.starts_with(&checkout.common_dir) && checkouts.iter().any(|listed| folder.starts_with(&listed.path))
        };
        Ok(Self {
            checkout,
            is_from_branch: found.as_ref().is_some_and(is_in_checkout),
            file: found.map(|folder| folder.join(HOOK)),
        })
    }

    pub fn note(&self) -> Option<String> {
        let file = self.file.as_ref().filter(|_| self.is_from_branch)?.display();
        Some(format!(
            "the hook {file} was not run, as it comes with the repository's files; `setup` in config.toml can run it"
        ))
    }

    /// Returns whether there was any to run.
    pub fn run_post_checkout(&self) -> anyhow::Result<bool> {
        let Checkout { git, top, .. } = self.checkout;
        let head = self.checkout.commit("HEAD")?.unwrap_or_default();
        // The zeros tell a hook that the worktree is new.
        let arguments = ["0".repeat(head.len()), head, "1".into()];
        let has_configured = self.checkout.settings("hook.")?.any(|(_, event)| event == HOOK);
        if has_configured {
            let run = ["-c", "core.hooksPath=/dev/null", "hook", "run", "--ignore-missing", HOOK, "--"];
            git.run_as_typed(top, "git", &run)
                .args(&arguments)
                .bytes()
                .with_context(|| format!("a {HOOK} hook failed"))?;
        }
        let Some(file) = self.file.as_ref().filter(|_| !self.is_from_branch) else { return Ok(has_configured) };
        // `git hook run` would set `GIT_DIR`, which `git worktree add` does not.
        let hook = git.run_as_typed(top, "sh", &["-c", r#""$0" "$@" >&2"#]).args([file]).args(&arguments);
        hook.bytes().with_context(|| format!("the hook {} failed", file.display()))?;
        Ok(true)
    }
}
