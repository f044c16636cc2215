//! Showing a diff as the user's git would: in its pager, and in colour unless that is turned off.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, ensure};
use pictl_git::{Git, pager};
use signal_hook::consts::{SIGINT, SIGQUIT};

/// What git sets for a pager, unless the user has.
const PAGER_DEFAULTS: [(&str, &str); 2] = [("LESS", "FRX"), ("LV", "-c")];
/// A shell's exit code for a program that it cannot find.
const NOT_FOUND: i32 = 127;

pub struct GitPager {
    /// A line for the shell; `None` if there is to be no pager.
    command: Option<String>,
    folder: PathBuf,
    pub wants_colour: bool,
}

impl GitPager {
    /// The settings are those that git has in `folder`. Without git, there is no pager.
    pub fn for_diff_in(folder: &Path) -> Self {
        let git = Git::for_person(&|| true);
        let allows_colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        Self {
            command: pager::command(&git, folder).filter(|command| !command.is_empty() && is_installed(command)),
            folder: folder.into(),
            wants_colour: allows_colour && pager::wants_colour(&git, folder),
        }
    }

    /// Returns once the pager has been left.
    pub fn show(&self, text: &str) -> anyhow::Result<()> {
        let Some(line) = &self.command else { return Ok(io::stdout().write_all(text.as_bytes())?) };
        // These keys are the pager's. If we ended first, the shell and the pager would share the terminal.
        for signal in [SIGINT, SIGQUIT] {
            signal_hook::flag::register(signal, Arc::default())?;
        }
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&self.folder).stdin(Stdio::piped());
        command.envs(PAGER_DEFAULTS.into_iter().filter(|(name, _)| env::var_os(name).is_none()));
        let mut pager = command.spawn().context("cannot run sh for git's pager")?;
        if let Some(mut input) = pager.stdin.take() {
            // It fails if the pager is left before the end.
            let _ = input.write_all(text.as_bytes());
        }
        ensure!(pager.wait()?.code() != Some(NOT_FOUND), "cannot run git's pager, `{line}`; set core.pager to another");
        Ok(())
    }
}

/// git names `less` by default, also where it is missing. A whole line for the shell cannot be checked.
fn is_installed(command: &str) -> bool {
    command.contains([' ', '~', '$']) || which::which(command).is_ok()
}
