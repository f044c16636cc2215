//! The one loader of stored JSON. Every stored format has its version in the key `v`.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{file, json};

/// A larger file is refused.
pub const MAX_MIB: u64 = 64;

/// Why some JSON cannot be used.
#[derive(Debug)]
pub enum ParseError {
    /// The file has this version, which is from a later release.
    Newer(u32),
    /// The file is not what its version says.
    Damaged(serde_json::Error),
}

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum LoadError {
    #[error("cannot read {0}: {1}; {advice}", advice = file::advice(.1))]
    Unreadable(PathBuf, io::Error),
    #[error("{0} is damaged ({1}); it is left as it is, so repair it or move it away")]
    Damaged(PathBuf, serde_json::Error),
    #[error("{0} has version {1}, from a later release; it is left as it is, so upgrade pictl")]
    Newer(PathBuf, u32),
}

/// Parses JSON whose `v` is at most `version`.
pub fn parse<T: DeserializeOwned>(content: &[u8], version: u32) -> Result<T, ParseError> {
    #[derive(Deserialize)]
    struct Versioned {
        v: u32,
    }
    // An editor may add a byte order mark while a file is being repaired.
    let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
    // The version is read alone first, because a later format may have any shape.
    let Versioned { v } = json::parse(content).map_err(ParseError::Damaged)?;
    if v > version {
        return Err(ParseError::Newer(v));
    }
    json::parse(content).map_err(ParseError::Damaged)
}

/// Reads a file whose `v` is at most `version`. Returns `None` if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>, LoadError> {
    let content = file::read(path, MAX_MIB).map_err(|error| LoadError::Unreadable(path.into(), error))?;
    let Some(content) = content else { return Ok(None) };
    match parse(&content, version) {
        Ok(value) => Ok(Some(value)),
        Err(ParseError::Newer(newer)) => Err(LoadError::Newer(path.into(), newer)),
        Err(ParseError::Damaged(error)) => Err(LoadError::Damaged(path.into(), error)),
    }
}

/// Everything in a folder, in the order of the names. A missing folder has nothing.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, LoadError> {
    let entries = match folder.read_dir() {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !folder.is_symlink() => return Ok(Vec::new()),
        entries => entries,
    };
    let paths = entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.map_err(|error| LoadError::Unreadable(folder.into(), error))?;
    paths.sort();
    Ok(paths)
}

/// The `.json` files in a folder, in the order of their names.
pub fn json_files(folder: &Path) -> Result<Vec<PathBuf>, LoadError> {
    let mut paths = list(folder)?;
    // macOS leaves a hidden `._name.json` beside each file that it copies to some disks.
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "json") && !is_hidden(path));
    Ok(paths)
}
