//! What keeps an agent from loading a plugin that is installed: its release, its settings or its flags.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use semver::Version;

use super::OtherAgent;
use crate::install::users_file;
use crate::program;

const VERSION_TIMEOUT: Duration = Duration::from_secs(30);
/// OpenCode 2 has another interface for plugins.
const FIRST_OTHER_OPENCODE: u64 = 2;

pub struct Obstacle {
    pub cause: String,
    pub fix: String,
}

/// The agent's program on the PATH.
pub struct Release {
    pub path: PathBuf,
    /// `None` if it does not say.
    pub version: Option<Version>,
}

/// `None` if the agent is not on the PATH.
pub fn release(agent: OtherAgent) -> anyhow::Result<Option<Release>> {
    let Ok(path) = which::which(agent.name()) else { return Ok(None) };
    let printed = program::output(Command::new(&path).arg("--version"), VERSION_TIMEOUT)?;
    let version = printed.split_whitespace().find_map(|word| Version::parse(word.trim_start_matches('v')).ok());
    Ok(Some(Release { path, version }))
}

pub fn obstacle_in_release(agent: OtherAgent, release: &Release) -> Option<Obstacle> {
    let version = release.version.as_ref()?;
    let found = format!("{version} at {}", release.path.display());
    let oldest = agent.oldest_version();
    if *version < oldest {
        let cause = format!("{found} is too old; the plugin needs {oldest} or later");
        return Some(Obstacle { cause, fix: agent.how_to_upgrade().into() });
    }
    (agent == OtherAgent::OpenCode && version.major >= FIRST_OTHER_OPENCODE).then(|| Obstacle {
        cause: format!("{found} has another kind of plugins; pictl's is for OpenCode 1"),
        fix: "use OpenCode 1, or run: pictl setup --agent opencode --remove".into(),
    })
}

/// Only the user's own settings are read. A file that cannot be read turns nothing off.
pub fn obstacle_in_settings(agent: OtherAgent) -> Option<Obstacle> {
    let switches: &[(&str, &[&str], bool)] = match agent {
        OtherAgent::Claude => &[
            ("settings.json", &["disableAllHooks"], true),
            ("settings.json", &["enabledPlugins", "pictl@skills-dir"], false),
        ],
        OtherAgent::OpenCode => {
            &[("tui.jsonc", &["plugin_enabled", "pictl"], false), ("tui.json", &["plugin_enabled", "pictl"], false)]
        }
    };
    let folder = agent.settings_folder().ok()?;
    switches.iter().find_map(|&(file, keys, off)| {
        let path = folder.join(file);
        let text = String::from_utf8(users_file::read(&path).ok()??).ok()?;
        (switch_in(&text, keys)? == off).then(|| Obstacle {
            cause: format!("{} has {} set to {off}, which turns the plugin off", path.display(), keys.join(".")),
            fix: "remove that setting".into(),
        })
    })
}

/// The flag or subcommand among `arguments` with which the agent loads no plugin.
pub fn obstacle_in_arguments(agent: OtherAgent, arguments: &[String]) -> Option<String> {
    let words: Vec<&str> =
        arguments.iter().take_while(|word| *word != "--").flat_map(|word| word.splitn(2, '=')).collect();
    let one_of = |stoppers: &[&str]| words.iter().find(|word| stoppers.contains(word)).map(ToString::to_string);
    match agent {
        OtherAgent::Claude => one_of(&["--bare", "--restricted", "--safe-mode"]).or_else(|| {
            let sources = words.windows(2).rfind(|pair| pair[0] == "--setting-sources")?;
            (!sources[1].split(',').any(|source| source.trim() == "user")).then(|| sources.join(" "))
        }),
        OtherAgent::OpenCode => one_of(&["--pure"])
            .or_else(|| words.first().filter(|word| ["run", "serve", "web"].contains(word)).map(ToString::to_string)),
    }
}

fn switch_in(text: &str, keys: &[&str]) -> Option<bool> {
    let root = CstRootNode::parse(text.trim_start_matches('\u{feff}'), &ParseOptions::default()).ok()?;
    let value = keys.iter().try_fold(root.value()?, |value, key| value.as_object()?.get(key)?.value())?;
    Some(value.as_boolean_lit()?.value())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_flags_that_leave_out_the_users_plugins_are_obstacles() {
        let found =
            |agent, line: &str| obstacle_in_arguments(agent, &line.split(' ').map(String::from).collect::<Vec<_>>());
        for (line, obstacle) in [
            ("--model opus --restricted", Some("--restricted")),
            ("--setting-sources=project,local", Some("--setting-sources project,local")),
            ("--setting-sources project,user", None),
            ("-- --bare", None),
        ] {
            assert_eq!(found(OtherAgent::Claude, line).as_deref(), obstacle, "{line}");
        }
        assert_eq!(found(OtherAgent::OpenCode, "run hello").as_deref(), Some("run"));
        assert_eq!(found(OtherAgent::OpenCode, "--agent run"), None);
    }
}
