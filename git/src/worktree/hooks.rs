//! The hooks that `git worktree add` runs. The user's own are run, and none that comes with a branch's files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::hook_file::HookFile;
use crate::repository::{ListedCheckout, Repository};
use crate::{Checkout, Git};

const HOOK: &str = "post-checkout";
/// git itself runs the others, as it writes the index and the refs.
const ALL_HOOKS: [&str; 3] = [HOOK, "post-index-change", "reference-transaction"];

pub struct Hooks {
    /// The folder as the setting has it. A relative one means another folder in each checkout.
    named: PathBuf,
    /// `None` if it is in a checkout, where whoever makes a commit decides what they do.
    own_folder: Option<PathBuf>,
}

impl Hooks {
    pub fn of(repository: &Repository, checkouts: &[ListedCheckout]) -> anyhow::Result<Self> {
        let Repository { git, folder, common_dir } = repository;
        let setting = git.run_as_typed(folder, "git", &["config", "--type=path", "core.hooksPath"]).answer()?;
        let named = setting.map_or(common_dir.join("hooks"), PathBuf::from);
        let is_own = |folder: &PathBuf| {
            folder.starts_with(common_dir) || checkouts.iter().all(|listed| !folder.starts_with(&listed.path))
        };
        Ok(Self { own_folder: checkouts[0].path.join(&named).canonicalize().ok().filter(is_own), named })
    }

    /// The options with which git runs these hooks and no others.
    pub fn options(&self, git: &Git) -> [OsString; 2] {
        let folder = self.own_folder.as_deref().filter(|_| git.runs_hooks).unwrap_or(Path::new("/dev/null"));
        ["-c".into(), OsString::from_iter(["core.hooksPath=".as_ref(), folder.as_os_str()])]
    }

    /// Whether filling this worktree would run any.
    pub fn has_any(&self, checkout: &Checkout) -> anyhow::Result<bool> {
        let has_file = |folder: &PathBuf| ALL_HOOKS.iter().any(|name| HookFile::at(folder.join(name)).is_some());
        let has_configured = checkout.settings("hook.")?.any(|(_, event)| ALL_HOOKS.contains(&event.as_str()));
        Ok(has_configured || self.own_folder.as_ref().is_some_and(has_file))
    }

    /// Names the hook that git would have run from one of these checkouts.
    pub fn note_of_skipped(&self, tops: [&Path; 2]) -> Option<String> {
        let found = tops.iter().find_map(|top| HookFile::at(top.join(&self.named).join(HOOK)));
        let HookFile(file) = found.filter(|_| self.own_folder.is_none())?;
        let reason = "as it comes with the repository's files; `setup` in config.toml can run it";
        Some(format!("the hook {} was not run, {reason}", file.display()))
    }

    /// Returns whether there was any to run.
    pub fn run_post_checkout(&self, checkout: &Checkout) -> anyhow::Result<bool> {
        if !checkout.git.runs_hooks {
            return Ok(false);
        }
        let head = checkout.commit("HEAD")?.unwrap_or_default();
        // The zeros tell a hook that the worktree is new.
        let arguments = ["0".repeat(head.len()), head, "1".into()];
        let configured = checkout.configured_hooks(HOOK, None)?;
        let has_configured = configured.is_some();
        if let Some(run) = configured {
            run.args(&arguments).bytes().with_context(|| format!("a {HOOK} hook failed"))?;
        }
        let found = self.own_folder.as_ref().and_then(|folder| HookFile::at(folder.join(HOOK)));
        let Some(hook) = found else { return Ok(has_configured) };
        hook.run(checkout, &arguments).bytes().with_context(|| format!("the hook {} failed", hook.0.display()))?;
        Ok(true)
    }
}
