//! Codex. pictl lists its process, and has no plugin for it.

use std::path::PathBuf;

use crate::About;
use crate::driver::{Driver, folder_named_by};

pub const ABOUT: About = About { name: "codex", process_names: "codex", marks: "CODEX_THREAD_ID", ..About::ANY };

pub struct Codex;

impl Driver for Codex {
    fn settings_folder(&self) -> anyhow::Result<PathBuf> {
        folder_named_by("CODEX_HOME", "~/.codex")
    }
}
