//! `config.toml`, the one place for settings. Every setting has a default, and an unknown one is an error.

pub mod answer;
pub mod hosts;
pub mod naming;
pub mod notify;
pub mod profiles;
pub mod restore;
pub mod sessions;
pub mod tmux;
pub mod worktrees;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// When and how you are told that a Pi needs you.
    pub notify: notify::NotifySettings,
    /// Who may answer dialogs.
    pub answer: answer::AnswerSettings,
    /// How saved sessions are listed and tidied.
    pub sessions: sessions::SessionsSettings,
    /// Whether sessions and windows are named for you.
    pub naming: naming::NamingSettings,
    /// Which flags a restored Pi is given again.
    pub restore: restore::RestoreSettings,
    /// The tmux plugin's keys and counts.
    pub tmux: tmux::TmuxSettings,
    /// Limits for profiles.
    pub profiles: profiles::ProfilesSettings,
    /// Where `pictl new -w` puts worktrees, and how it makes them ready.
    pub worktrees: worktrees::WorktreesSettings,
    /// Other machines, by the name that their rows are to have.
    pub hosts: BTreeMap<String, hosts::Host>,
}

/// Why the settings cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum ConfigError {
    #[error("{0} cannot be read ({1}); it should be a UTF-8 text file")]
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
        let unreadable = |error| ConfigError::Unreadable(path.into(), error);
        let text = match path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            Ok(found) if found.len() > MAX_BYTES => return Err(ConfigError::TooLarge(path.into())),
            Ok(found) if !found.is_file() => return Err(unreadable(io::Error::other("not a regular file"))),
            _ => File::open(path).and_then(|file| io::read_to_string(file.take(MAX_BYTES))).map_err(unreadable)?,
        };
        let config: Self = toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = memchr::memchr_iter(b'\n', before).count() + 1;
            ConfigError::Mistake { path: path.into(), line, cause: error.message().into() }
        })?;
        match config.v {
            Some(newer) if newer > VERSION => Err(ConfigError::Newer(path.into(), newer)),
            _ => Ok(config),
        }
    }
}
