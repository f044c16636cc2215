//! The one loader of stored JSON. Every stored format has its version in the key `v`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::json;

/// No more than this is read of a file.
const MAX_BYTES: u64 = 64 * 1024 * 1024;

/// Why some JSON cannot be used.
#[derive(Debug)]
pub enum ParseError {
    /// It has this version, which is from a later release.
    Newer(u32),
    /// It is not what its version says.
    Damaged(serde_json::Error),
}

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum LoadError {
    #[error("cannot read {0}: {1}")]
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
    // The version is read alone first, because a later format may have any shape.
    let Versioned { v } = json::parse(content).map_err(ParseError::Damaged)?;
    if v > version {
        return Err(ParseError::Newer(v));
    }
    json::parse(content).map_err(ParseError::Damaged)
}

/// Reads a file whose `v` is at most `version`. Returns `None` if there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>, LoadError> {
    let mut content = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut content)) {
        Ok(_) => {}
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(LoadError::Unreadable(path.into(), error)),
    }
    match parse(&content, version) {
        Ok(value) => Ok(Some(value)),
        Err(ParseError::Newer(newer)) => Err(LoadError::Newer(path.into(), newer)),
        Err(ParseError::Damaged(error)) => Err(LoadError::Damaged(path.into(), error)),
    }
}
