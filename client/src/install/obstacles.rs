//! What keeps an agent from loading a plugin that is installed: its release, its settings or its flags.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstNode, CstRootNode};
use pictl_agents::{Agent, NextMajor, Switch};
use semver::Version;

use super::plugin::Installation;
use super::users_file;
use crate::program;

const OLDEST_NODE: u64 = 20;

pub struct Obstacle {
    pub cause: String,
    pub fix: String,
}

impl Obstacle {
    pub fn into_error(self) -> anyhow::Error {
        anyhow::anyhow!("{}; {}", self.cause, self.fix)
    }
}

/// The Node on the PATH, for an agent whose launcher it is to run.
pub fn node(agent: Agent) -> Result<PathBuf, Obstacle> {
    let lack = |found: String| Obstacle {
        cause: format!("pictl needs Node {OLDEST_NODE} or later for {}, and {found}", agent.kind()),
        fix: "install it, and put it first on your PATH".into(),
    };
    match release_of("node").map_err(|error| lack(format!("{error:#}")))? {
        None => Err(lack("no `node` is on your PATH".into())),
        Some(Release { path, version: Some(version) }) if version.major < OLDEST_NODE => {
            Err(lack(format!("{} is {version}", path.display())))
        }
        Some(Release { path, .. }) => Ok(path),
    }
}

/// The agent's program on the PATH.
pub struct Release {
    pub path: PathBuf,
    /// `None` if it does not say.
    pub version: Option<Version>,
}

/// `None` if the agent is not on the PATH.
pub fn release(agent: Agent) -> anyhow::Result<Option<Release>> {
    release_of(agent.name())
}

fn release_of(name: &str) -> anyhow::Result<Option<Release>> {
    let Ok(path) = which::which(name) else { return Ok(None) };
    let version =
        pictl_agents::version_of(&path).map_err(|failure| program::explain(&path.to_string_lossy(), failure))?;
    Ok(Some(Release { path, version }))
}

pub fn in_release(Installation { agent, plugin, .. }: &Installation, release: &Release) -> Option<Obstacle> {
    if let Some(Err(obstacle)) = agent.about().launcher.map(|_| node(*agent)) {
        return Some(obstacle);
    }
    let too_old = |Release { path, version }: &Release, oldest: &Version| {
        let version = version.as_ref().filter(|version| *version < oldest)?;
        let cause = format!("{version} at {} is too old; the plugin needs {oldest} or later", path.display());
        Some(Obstacle { cause, fix: plugin.how_to_upgrade.into() })
    };
    match &plugin.next_major {
        Some(next) if is_of(next, release) => too_old(release, &next.oldest_version),
        next => too_old(release, &plugin.oldest_version).or_else(|| {
            let next = next.as_ref()?;
            let obstacle = too_old(&release_of(next.command).ok()??, &next.oldest_version)?;
            Some(Obstacle { fix: format!("{} upgrade", next.command), ..obstacle })
        }),
    }
}

fn is_of(next: &NextMajor, release: &Release) -> bool {
    release.version.as_ref().is_some_and(|version| version.major >= next.oldest_version.major)
}

/// Only the user's own settings are read, and only those of a release that they have.
pub fn in_settings(Installation { agent, plugin, settings_folder: folder, .. }: &Installation) -> Option<Obstacle> {
    let of_first = in_switches(folder, plugin.switches);
    let Some(next) = &plugin.next_major else { return of_first };
    let of_next = in_switches(folder, next.switches);
    // To ask for the release takes a moment.
    of_first.as_ref().or(of_next.as_ref())?;
    match release(*agent).ok().flatten() {
        Some(release) if is_of(next, &release) => of_next,
        Some(Release { version: Some(_), .. }) if which::which(next.command).is_err() => of_first,
        _ => of_first.or(of_next),
    }
}

/// A file that cannot be read turns nothing off.
fn in_switches(folder: &Path, switches: &[Switch]) -> Option<Obstacle> {
    switches.iter().find_map(|&(file, keys, off)| {
        let path = folder.join(file);
        let text = String::from_utf8(users_file::read(&path).ok()??).ok()?;
        values_at(&text, keys)?.iter().any(|value| value.to_string() == off).then(|| Obstacle {
            cause: format!("{} has {off} in {}, which turns the plugin off", path.display(), keys.join(".")),
            fix: "remove that setting".into(),
        })
    })
}

/// The flag or subcommand among `arguments` with which the agent loads no plugin.
pub fn in_arguments(agent: Agent, arguments: &[String]) -> Option<String> {
    let words: Vec<&str> =
        arguments.iter().take_while(|word| *word != "--").flat_map(|word| word.splitn(2, '=')).collect();
    agent.driver().obstacle_in_arguments(&words)
}

fn values_at(text: &str, keys: &[&str]) -> Option<Vec<CstNode>> {
    let root = CstRootNode::parse(text.trim_start_matches('\u{feff}'), &ParseOptions::default()).ok()?;
    let value = keys.iter().try_fold(root.value()?, |value, key| value.as_object()?.get(key)?.value())?;
    Some(value.as_array().map_or_else(|| vec![value.clone()], |list| list.elements()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_flags_that_leave_out_the_users_plugins_are_obstacles() {
        let found = |agent, line: &str| in_arguments(agent, &line.split(' ').map(String::from).collect::<Vec<_>>());
        for (line, obstacle) in [
            ("--model opus --restricted", Some("--restricted")),
            ("--setting-sources=project,local", Some("--setting-sources project,local")),
            ("--setting-sources project,user", None),
            ("-- --bare", None),
        ] {
            assert_eq!(found(Agent::Claude, line).as_deref(), obstacle, "{line}");
        }
        assert_eq!(found(Agent::OpenCode, "run hello").as_deref(), Some("run"));
        assert_eq!(found(Agent::OpenCode, "--agent run"), None);
    }
}
