//! A folder of pictl's files among an agent's settings. It may be a link, and may hold files of the user's too.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};

use super::users_file;

/// Marks the folder as one that set-up has written in.
pub const MANIFEST: &str = "install.json";

#[derive(PartialEq, Eq)]
pub enum Condition {
    Absent,
    /// Something that `pictl setup` did not put there.
    Foreign,
    Outdated,
    Current,
}

pub struct Folder<'a> {
    pub path: &'a Path,
    /// Each file's relative path and text. The one that the agent loads is last, because it needs the others.
    pub files: Vec<(&'a str, &'a str)>,
    /// The files that only another release installed. They go with an upgrade or a removal.
    pub former: Vec<String>,
}

impl Folder<'_> {
    pub fn condition(&self) -> Condition {
        let is_current =
            |&(name, text): &(&str, &str)| fs::read(self.path.join(name)).is_ok_and(|found| found == text.as_bytes());
        if !self.path.join(MANIFEST).is_file() {
            let is_empty = self.path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            if is_empty || self.path.symlink_metadata().is_err() { Condition::Absent } else { Condition::Foreign }
        } else if !self.code_files().any(|name| self.path.join(name).exists()) {
            Condition::Absent
        } else if self.files.iter().all(is_current) {
            Condition::Current
        } else {
            Condition::Outdated
        }
    }

    pub fn ensure_ours(&self) -> anyhow::Result<()> {
        let path = self.path.display();
        ensure!(self.condition() != Condition::Foreign, "{path} was not put there by pictl; move it away first");
        Ok(())
    }

    /// The manifest is first, so that an installation that was cut off can be repeated.
    pub fn install(&self, manifest: &str) -> anyhow::Result<()> {
        self.ensure_ours()?;
        let code = self.files.iter().copied().filter(|(name, _)| *name != MANIFEST);
        for (name, text) in [(MANIFEST, manifest)].into_iter().chain(code) {
            let path = self.path.join(name);
            users_file::replace(&path, text)?;
        }
        self.former.iter().try_for_each(|name| self.remove_file(name))
    }

    /// Returns whether other files are left. The manifest then stays too, so that set-up may come back.
    pub fn remove(&self) -> anyhow::Result<bool> {
        self.ensure_ours()?;
        self.code_files().rev().try_for_each(|name| self.remove_file(name))?;
        let mut entries = self.path.read_dir().into_iter().flatten().flatten();
        let has_others = entries.any(|entry| entry.file_name() != MANIFEST);
        if !has_others {
            self.remove_file(MANIFEST)?;
        }
        Ok(has_others)
    }

    fn code_files(&self) -> impl DoubleEndedIterator<Item = &str> {
        let current = self.files.iter().map(|(name, _)| *name).filter(|name| *name != MANIFEST);
        self.former.iter().map(String::as_str).chain(current)
    }

    /// The folders that this leaves empty go too.
    fn remove_file(&self, name: &str) -> anyhow::Result<()> {
        let path = self.path.join(name);
        if path.symlink_metadata().is_ok() {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(self.path)) {
            // It fails for a link, and unless the folder is empty.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}
