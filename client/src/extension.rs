//! The Pi extension, which is embedded here, and its copy in Pi's agent directory.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use include_dir::{Dir, DirEntry, File, include_dir};
use serde_json::json;

use crate::{pi, program};

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../extension");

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
        let manifest = json!({"v": 1, "version": pictl_protocol::VERSION, "pictl": pictl.to_string_lossy()});
        Ok(Self { folder: agent_dir.join("extensions/pictl"), agent_dir, manifest: format!("{manifest:#}\n") })
    }

    pub fn condition(&self) -> Condition {
        let is_current =
            |(path, content): (&Path, &[u8])| fs::read(self.folder.join(path)).is_ok_and(|found| found == content);
        if self.folder.symlink_metadata().is_err() {
            Condition::Absent
        } else if !self.folder.join(MANIFEST).is_file() {
            Condition::Foreign
        } else if self.files().all(is_current) {
            Condition::Current
        } else {
            Condition::Outdated
        }
    }

    /// Swaps in a whole folder, so that a Pi that is starting never loads half of each version.
    pub fn install(&self) -> anyhow::Result<()> {
        self.ensure_ours()?;
        let swap = || {
            fs::create_dir_all(self.agent_dir.join("extensions"))?;
            // Beside the real folder, for the renames, and one level too deep for Pi to load from.
            let staging = tempfile::Builder::new().prefix(".pictl-").tempdir_in(self.agent_dir.join("extensions"))?;
            for (path, content) in self.files() {
                let path = staging.path().join("new").join(path);
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::write(path, content)?;
            }
            if self.folder.exists() {
                fs::rename(&self.folder, staging.path().join("old"))?;
            }
            fs::rename(staging.path().join("new"), &self.folder)
        };
        swap().with_context(|| format!("cannot install the extension in {}", self.folder.display()))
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

    fn files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        let shipped = embedded(&SOURCE).into_iter().filter(|file| !file.path().to_string_lossy().ends_with(".test.ts"));
        shipped.map(|file| (file.path(), file.contents())).chain([(Path::new(MANIFEST), self.manifest.as_bytes())])
    }
}

fn embedded<'a>(folder: &Dir<'a>) -> Vec<&'a File<'a>> {
    let files = |entry: &'a DirEntry<'a>| match entry {
        DirEntry::Dir(folder) => embedded(folder),
        DirEntry::File(file) => vec![file],
    };
    folder.entries().iter().flat_map(files).collect()
}
