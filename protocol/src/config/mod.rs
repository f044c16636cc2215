//! `config.toml`, the one place for settings. Every setting has a default, and an unknown one is an error.

pub mod keys;
mod mistakes;
pub mod notify;
mod tables;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, Deserializer};

pub use self::tables::*;
use crate::file;

/// The version of the format that this release reads.
pub const VERSION: u32 = 1;

/// A larger file is refused.
pub const MAX_BYTES: u64 = 1024 * 1024;

/// All settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The format's version: 1, if given.
    pub v: Option<u32>,
    /// When and how you are told that an agent needs you.
    pub notify: notify::NotifySettings,
    /// What the live list shows.
    pub list: ListSettings,
    /// The keys of the dashboards and the review.
    pub keys: keys::KeySettings,
    /// Who may answer dialogs.
    pub answer: AnswerSettings,
    /// How saved sessions are listed and tidied.
    pub sessions: SessionsSettings,
    /// Whether sessions and windows are named for you.
    pub naming: NamingSettings,
    /// Which flags a restored agent is given again.
    pub restore: RestoreSettings,
    /// The tmux plugin's keys and counts.
    pub tmux: TmuxSettings,
    /// Limits for profiles.
    pub profiles: ProfilesSettings,
    /// Where `pictl new -w` puts worktrees, and how it makes them ready.
    pub worktrees: WorktreesSettings,
    /// Other machines, by the name that their rows are to have.
    pub hosts: BTreeMap<String, Host>,
}

/// Why the settings cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum ConfigError {
    #[error("{0} cannot be read ({1}); {advice}", advice = file::advice(.1))]
    Unreadable(PathBuf, io::Error),
    #[error("{0} is over the limit of 1 MiB")]
    TooLarge(PathBuf),
    #[error("{0} has version {1}, and this release reads version {VERSION}; upgrade pictl")]
    Newer(PathBuf, u32),
    #[error("{path}, line {line}: {cause}")]
    Mistake { path: PathBuf, line: usize, cause: String },
}

impl Config {
    /// Reads the settings. Without a file, they are the defaults.
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        Self::parse(path, &read_text(path)?)
    }

    /// Like [`Config::read`], for a program that has to go on despite an error.
    ///
    /// The settings then have nothing on that the file may turn off. `earlier` are those in force until now.
    pub fn read_cautiously(path: &Path, earlier: Option<&Self>) -> (Self, Option<ConfigError>) {
        match read_text(path) {
            Ok(text) => Self::parse_cautiously(path, &text, earlier),
            Err(error) => (earlier.cloned().unwrap_or_else(Self::all_off), Some(error)),
        }
    }

    /// What holds while nothing is known of the file.
    pub fn all_off() -> Self {
        toml::from_str(mistakes::ALL_OFF).expect("these are valid settings")
    }

    /// Parses the text of the file at `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self, ConfigError> {
        let mistake = |offset: usize, cause: &str| {
            let line = memchr::memchr_iter(b'\n', text.as_bytes()).take_while(|&at| at < offset).count() + 1;
            ConfigError::Mistake { path: path.into(), line, cause: cause.into() }
        };
        let explain = |error: toml::de::Error| mistake(error.span().map_or(0, |span| span.start), error.message());
        let root = DeTable::parse(text).map_err(explain)?;
        if let Some(newer) = version_of(root.get_ref()).filter(|&version| version > VERSION) {
            return Err(ConfigError::Newer(path.into(), newer));
        }
        if let Some(offset) = list_in_place_of_table(root.get_ref()) {
            return Err(mistake(offset, "a list cannot stand here; set each key of a table by its name"));
        }
        Self::deserialize(Deserializer::from(root)).map_err(explain)
    }

    /// What [`Config::read_cautiously`] makes of the file's text.
    pub fn parse_cautiously(path: &Path, text: &str, earlier: Option<&Self>) -> (Self, Option<ConfigError>) {
        let error = match Self::parse(path, text) {
            Ok(config) => return (config, None),
            Err(error) => error,
        };
        let config = match (earlier, &error) {
            (Some(earlier), _) => mistakes::with_earlier(text, earlier).unwrap_or_else(|| earlier.clone()),
            (None, ConfigError::Newer(..)) => Self::all_off(),
            (None, _) => mistakes::without_earlier(text).unwrap_or_else(Self::all_off),
        };
        (config, Some(error))
    }
}

/// The text of the file, which is empty if there is none.
pub fn read_text(path: &Path) -> Result<String, ConfigError> {
    let content = file::read(path, MAX_BYTES >> 20).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => ConfigError::TooLarge(path.into()),
        _ => ConfigError::Unreadable(path.into(), error),
    })?;
    String::from_utf8(content.unwrap_or_default())
        .map_err(|_| ConfigError::Unreadable(path.into(), io::Error::other("not UTF-8 text")))
}

fn version_of(root: &DeTable) -> Option<u32> {
    let version = root.get("v")?.get_ref().as_integer()?;
    u32::from_str_radix(version.as_str(), version.radix()).ok()
}

/// Serde would read `notify = []` as the defaults, although it seems to turn everything off.
fn list_in_place_of_table(root: &DeTable) -> Option<usize> {
    let keys = root.get("tmux").and_then(|tmux| tmux.get_ref().get("keys"));
    let tables = root.iter().filter(|(name, _)| name.get_ref() != "v").map(|(_, value)| value);
    tables.chain(keys).find(|value| value.get_ref().is_array()).map(|list| list.span().start)
}
