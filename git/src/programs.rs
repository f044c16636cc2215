//! The programs that a repository names, which an agent in a sandbox could have written.

use crate::Checkout;
use crate::run::Run;

const PROGRAM_SETTINGS: &str = concat!(
    r"^(filter|credential|protocol|lfs\.extension|lfs\.customtransfer)\.|^core\.(fsmonitor|sshcommand|askpass|gitproxy)$",
    r"|\.(driver|program|receivepack|uploadpack|defaultkeycommand)$"
);

impl<'a> Checkout<'a> {
    /// Whether the repository's own settings name a program that a checkout or a landing may run.
    pub fn has_programs_in_settings(&self) -> anyhow::Result<bool> {
        let listing = self.run(&["config", "--show-scope", "--get-regexp", PROGRAM_SETTINGS]).answer()?;
        Ok(listing.unwrap_or_default().lines().any(|line| line.starts_with("local") || line.starts_with("worktree")))
    }

    /// Prepares a command that makes or fills a worktree. It is run as typed, but for what this git may not run.
    pub(crate) fn run_to_check_out(&self) -> Run<'a> {
        if !self.git.runs_filters {
            // git-lfs would fetch through whatever the settings name.
            return self.run_without_hooks(&[]).env("GIT_LFS_SKIP_SMUDGE", "1");
        }
        let typed = self.git.run_as_typed(&self.top, "git", &[]);
        if self.git.runs_hooks {
            return typed;
        }
        typed.args(["-c", "core.hooksPath=/dev/null"]).env("GIT_OPTIONAL_LOCKS", "0").try_args(self.without_hooks())
    }
}
