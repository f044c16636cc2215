//! Puts an agent's launcher, if it has one, between the user's shell and the agent.
//!
//! An alias or a function is run with a stand-in for the agent's command first on the `PATH`. So the launcher gets the
//! flags and the variables that it adds, and is inside any sandbox that it enters.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use pictl_agents::{Agent, Launcher};
use pictl_git::{Checkout, Git};
use pictl_protocol::text::is_among;

use super::checks::enters_a_sandbox;
use crate::install::obstacles;
use crate::install::plugin::Installation;
use crate::program;

/// Marks the call that is the start, among all that a function may make. The agent itself refuses it, so an alias that
/// goes round the stand-in starts nothing, and shows this as the reason.
pub const MARK: &str = "--pictl-needs-your-alias-to-call-it-by-name";

/// The plugin's folder.
pub fn folder(agent: Agent) -> anyhow::Result<PathBuf> {
    let installation = Installation::locate(agent)?;
    installation.copy().map(Path::to_owned).with_context(|| installation.absence())
}

pub fn path_with_stand_in(agent: Agent) -> anyhow::Result<OsString> {
    Ok(env::join_paths([folder(agent)?.join(Launcher::STAND_INS)].into_iter().chain(search_path()))?)
}

/// What the stand-in does. It returns only the reason that it could not.
pub fn stand_in(agent: Agent, stand_ins: &Path, mut arguments: Vec<String>) -> anyhow::Result<()> {
    let path = env::join_paths(search_path().into_iter().filter(|folder| folder != stand_ins))?;
    let mut command = match arguments.iter().position(|word| word == MARK) {
        Some(at) => {
            arguments.remove(at);
            command(agent, stand_ins.parent().unwrap_or(stand_ins), &path, &arguments)?
        }
        None => {
            let mut plain = Command::new(agent.name());
            plain.args(arguments);
            plain
        }
    };
    Err(program::replace_with(command.env("PATH", path)))
}

/// Runs the launcher in `folder`, which looks for the agent on `path`.
pub fn command(agent: Agent, folder: &Path, path: &OsString, arguments: &[String]) -> anyhow::Result<Command> {
    let (kind, name) = (agent.kind(), agent.name());
    let launcher = agent.about().launcher.with_context(|| format!("{kind} has no launcher"))?;
    let mut options = arguments.iter().take_while(|word| *word != "--").filter_map(|word| word.split('=').next());
    if let Some(option) = options.find(|option| is_among(option, launcher.unfit_options)) {
        bail!(
            "`{option}` does not work with the server that pictl gives {kind}; leave it out, or type `{name}` yourself"
        );
    }
    let program = which::which_in(name, Some(path), ".").ok().with_context(|| format!("`{name}` is not on PATH"))?;
    // The launcher would be outside it, and take the agent for one that has no sandbox.
    ensure!(
        !enters_a_sandbox(&program.to_string_lossy()),
        "{} enters a sandbox, and pictl cannot follow it there; enter that from an alias that calls `{name}` by name",
        program.display(),
    );
    let mut node = Command::new(obstacles::node(agent).map_err(|obstacle| obstacle.into_error())?);
    let git = Git::in_background(&|| true);
    let checkout = Checkout::containing(&git, Path::new(".")).ok();
    let main_checkout = checkout.as_ref().and_then(Checkout::linked_to).unwrap_or(Path::new(""));
    // tmux names the window after this.
    node.arg0(name).arg(folder.join(launcher.script)).arg("launch").arg(main_checkout).args(arguments);
    Ok(node)
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}
