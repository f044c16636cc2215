//! The Pi extension, which is embedded here, and its copy in Pi's agent directory.
//!
//! A Pi reads the whole bundle as it loads it, so the files can be replaced while Pis are running.

mod pi_settings;

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, ensure};
use pictl_protocol::VERSION;
use serde_json::json;

pub use self::pi_settings::Package;
use crate::{pi, program};

const BUNDLE: &str = include_str!("../../../extension/bundle/pictl.cjs");
const ENTRY: &str = include_str!("../../../extension/bundle/index.ts");

/// Tells the extension where `pictl` is, and marks the folder as ours to replace.
const MANIFEST: &str = "install.json";

pub struct Installation {
    pub folder: PathBuf,
    agent_dir: PathBuf,
    manifest: String,
}

#[derive(PartialEq, Eq)]
pub enum Condition {
    Absent,
    /// Something that `pictl setup` did not put there.
    Foreign,
    Outdated,
    Current,
}

impl Installation {
    pub fn locate() -> anyhow::Result<Self> {
        let agent_dir = pi::agent_dir()?;
        let pictl = program::own_path()?;
        let manifest = json!({"v": 1, "version": VERSION, "pictl": pictl.to_string_lossy()});
        Ok(Self { folder: agent_dir.join("extensions/pictl"), agent_dir, manifest: format!("{manifest:#}\n") })
    }

    pub fn condition(&self) -> Condition {
        let is_current =
            |(name, text): (&str, &str)| fs::read(self.folder.join(name)).is_ok_and(|found| found == text.as_bytes());
        if self.folder.symlink_metadata().is_err() {
            Condition::Absent
        } else if !self.folder.join(MANIFEST).is_file() {
            Condition::Foreign
        } else if self.files().into_iter().all(is_current) {
            Condition::Current
        } else {
            Condition::Outdated
        }
    }

    pub fn is_turned_off(&self) -> bool {
        pi_settings::is_turned_off(&self.agent_dir, &self.folder.join("index.ts"))
    }

    /// The other kind of installation, which `pi install` makes.
    pub fn packages(&self) -> Vec<Package> {
        pi_settings::packages(&self.agent_dir)
    }

    /// What Pi loads: this copy, else a package. `None` if there is neither, or all are turned off.
    pub fn loaded_path(&self) -> Option<PathBuf> {
        if self.condition() != Condition::Absent && !self.is_turned_off() {
            return Some(self.folder.clone());
        }
        self.packages().into_iter().find(|package| !package.is_turned_off).map(|package| package.entry)
    }

    pub fn install(&self) -> anyhow::Result<()> {
        self.ensure_ours()?;
        self.swap_in().with_context(|| format!("cannot install the extension in {}", self.folder.display()))
    }

    /// Everything is renamed into place, so that a Pi that is starting never loads half of a file.
    fn swap_in(&self) -> io::Result<()> {
        let extensions = self.agent_dir.join("extensions");
        fs::create_dir_all(&extensions)?;
        // It is beside the real folder, for the renames, and one level too deep for Pi to load from.
        let staging = tempfile::Builder::new().prefix(".pictl-").tempdir_in(extensions)?;
        let staged = staging.path().join("new");
        fs::create_dir(&staged)?;
        for (name, text) in self.files() {
            fs::write(staged.join(name), text)?;
        }
        if !self.folder.exists() {
            return fs::rename(staged, &self.folder);
        }
        self.files().into_iter().try_for_each(|(name, _)| fs::rename(staged.join(name), self.folder.join(name)))
    }

    pub fn remove(&self) -> anyhow::Result<()> {
        self.ensure_ours()?;
        fs::remove_dir_all(&self.folder).with_context(|| format!("cannot remove {}", self.folder.display()))
    }

    fn ensure_ours(&self) -> anyhow::Result<()> {
        let folder = self.folder.display();
        ensure!(self.condition() != Condition::Foreign, "{folder} was not put there by pictl; move it away first");
        Ok(())
    }

    /// Each file's name and text. The one that Pi loads is last, because it needs the others.
    fn files(&self) -> [(&str, &str); 3] {
        [("pictl.cjs", BUNDLE), (MANIFEST, &self.manifest), ("index.ts", ENTRY)]
    }
}
