//! Finding the errors of our extension.
//!
//! The extension logs them in its home, so it does not matter who started a Pi, or what became of its screen.

use std::fs;
use std::path::Path;

use super::process::read_lossy;

/// All that the Pis of any home under `folder` have logged.
pub(super) fn logged_under(folder: &Path) -> String {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let logged = entries.map(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => logged_under(&entry.path()),
        Ok(kind) if kind.is_file() && entry.file_name() == "extension.log" => read_lossy(&entry.path()),
        _ => String::new(),
    });
    logged.collect()
}
