//! The variables that choose a git and its settings. A service has other ones than the user's shell.

use std::collections::BTreeMap;
use std::env;
use std::process::Command;

use pictl_protocol::text::is_among;
use serde::{Deserialize, Serialize};

const NAMES: &str = "HOME XDG_CONFIG_HOME PATH GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_ATTR_NOSYSTEM \
    GIT_EXEC_PATH GIT_CEILING_DIRECTORIES GIT_DISCOVERY_ACROSS_FILESYSTEM";
/// Settings can be given in variables too. These decide what git sees in a checkout, and others may hold a token.
const SECTIONS: &str = "core filter include includeif safe sparse";
/// A caller that is a hook or an alias of git has these, and they would overrule the folder.
const OF_ONE_REPOSITORY: &str = "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY \
    GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_PREFIX";

/// The variables that git is run with. They hold no secret, and may be stored. The default is this process's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variables(BTreeMap<String, String>);

impl Default for Variables {
    fn default() -> Self {
        let named = NAMES.split_whitespace().filter_map(|name| Some((name.into(), env::var(name).ok()?)));
        let mut variables: BTreeMap<_, _> = named.collect();
        let settings = settings_in_variables();
        variables.insert("GIT_CONFIG_COUNT".into(), settings.len().to_string());
        for (index, (key, value)) in settings.into_iter().enumerate() {
            variables.extend([(format!("GIT_CONFIG_KEY_{index}"), key), (format!("GIT_CONFIG_VALUE_{index}"), value)]);
        }
        Self(variables)
    }
}

impl From<BTreeMap<String, String>> for Variables {
    fn from(stored: BTreeMap<String, String>) -> Self {
        if stored.is_empty() { Self::default() } else { Self(stored) }
    }
}

impl From<Variables> for BTreeMap<String, String> {
    fn from(variables: Variables) -> Self {
        variables.0
    }
}

impl Variables {
    /// None of git's many other variables reaches the command.
    pub(super) fn give_alone(&self, command: &mut Command) {
        remove(command, |name| name.starts_with("GIT_") || is_among(name, NAMES));
        command.envs(self.0.iter().filter(|(name, _)| is_among(name, NAMES) || name.starts_with("GIT_CONFIG_")));
    }

    /// The command keeps this process's own, which may be how it logs in.
    pub(super) fn give_with_others(&self, command: &mut Command) {
        remove(command, |name| is_among(name, OF_ONE_REPOSITORY));
        command.envs(self.0.iter().filter(|(name, _)| is_among(name, NAMES)));
    }
}

fn remove(command: &mut Command, is_unwanted: impl Fn(&str) -> bool) {
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(&is_unwanted)) {
        command.env_remove(name);
    }
}

fn settings_in_variables() -> Vec<(String, String)> {
    let count = env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0_usize);
    let read = |part: &str, index| env::var(format!("GIT_CONFIG_{part}_{index}")).ok();
    let settings = (0..count).map_while(|index| read("KEY", index).zip(read("VALUE", index)));
    let matters = |key: &str| key.split('.').next().is_some_and(|section| is_among(section, SECTIONS));
    // `core.sshCommand` is a command line, in which people put passwords.
    settings.filter(|(key, _)| matters(&key.to_lowercase()) && !key.eq_ignore_ascii_case("core.sshCommand")).collect()
}
