//! The Pi extension, which is embedded here, and its copy in Pi's agent directory.
//!
//! A Pi reads the whole bundle as it loads it, so the files can be replaced while Pis are running.

mod pi_settings;

use std::path::PathBuf;

use anyhow::Context;
use pictl_protocol::VERSION;
use serde_json::json;

pub use self::pi_settings::Package;
use crate::agents::pi;
pub use crate::install::folder::Condition;
use crate::install::folder::{Folder, MANIFEST};
use crate::program;

const BUNDLE: &str = include_str!("../../../plugins/pi/bundle/pictl.cjs");
const ENTRY: &str = include_str!("../../../plugins/pi/bundle/index.ts");

pub struct Installation {
    pub folder: PathBuf,
    agent_dir: PathBuf,
    /// Tells the extension where `pictl` is.
    manifest: String,
}

impl Installation {
    pub fn locate() -> anyhow::Result<Self> {
        let agent_dir = pi::agent_dir()?;
        let pictl = program::own_path()?;
        let manifest = json!({"v": 1, "version": VERSION, "pictl": pictl.to_string_lossy()});
        Ok(Self { folder: agent_dir.join("extensions/pictl"), agent_dir, manifest: format!("{manifest:#}\n") })
    }

    pub fn condition(&self) -> Condition {
        self.files().condition()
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
        self.files().install(&self.manifest).context("cannot install the extension")
    }

    /// Returns whether files of the user's are left in the folder.
    pub fn remove(&self) -> anyhow::Result<bool> {
        self.files().remove()
    }

    fn files(&self) -> Folder<'_> {
        Folder {
            path: &self.folder,
            files: vec![(MANIFEST, &self.manifest), ("pictl.cjs", BUNDLE), ("index.ts", ENTRY)],
            former: Vec::new(),
        }
    }
}
