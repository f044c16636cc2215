//! The Pi extension, which is embedded here, and its copy in Pi's agent directory.
//!
//! Each release's code has a folder of its own, named for its version, and `index.ts` points to the
//! current one. Earlier code stays, because a running Pi loads parts of it only at first use.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, ensure};
use include_dir::{Dir, DirEntry, File, include_dir};
use pictl_protocol::VERSION;
use serde_json::json;

use crate::{pi, program};

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../extension");

/// Tells the extension where `pictl` is, and marks the folder as ours to replace.
const MANIFEST: &str = "install.json";
/// The file that Pi loads.
const ENTRY: &str = "index.ts";

pub struct Installation {
    pub folder: PathBuf,
    agent_dir: PathBuf,
    manifest: String,
    entry: String,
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
        Ok(Self {
            folder: agent_dir.join("extensions/pictl"),
            agent_dir,
            manifest: format!("{manifest:#}\n"),
            entry: format!("export {{ default }} from \"./{VERSION}/index.ts\";\n"),
        })
    }

    pub fn condition(&self) -> Condition {
        let is_current =
            |(path, content): (PathBuf, &[u8])| fs::read(self.folder.join(path)).is_ok_and(|found| found == content);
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

    pub fn install(&self) -> anyhow::Result<()> {
        self.ensure_ours()?;
        self.swap_in().with_context(|| format!("cannot install the extension in {}", self.folder.display()))
    }

    /// Everything is renamed into place, so that a Pi that is starting never loads half of each version.
    fn swap_in(&self) -> io::Result<()> {
        let extensions = self.agent_dir.join("extensions");
        fs::create_dir_all(&extensions)?;
        // It is beside the real folder, for the renames, and one level too deep for Pi to load from.
        let staging = tempfile::Builder::new().prefix(".pictl-").tempdir_in(extensions)?;
        let staged = staging.path().join("new");
        for (path, content) in self.files() {
            let path = staged.join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, content)?;
        }
        if !self.folder.exists() {
            return fs::rename(staged, &self.folder);
        }
        if self.folder.join(VERSION).exists() {
            fs::rename(self.folder.join(VERSION), staging.path().join("old"))?;
        }
        [VERSION, MANIFEST, ENTRY]
            .into_iter()
            .try_for_each(|name| fs::rename(staged.join(name), self.folder.join(name)))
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

    /// Each file's path in the folder, and its content.
    fn files(&self) -> impl Iterator<Item = (PathBuf, &[u8])> {
        let shipped = embedded(&SOURCE).into_iter().filter(|file| !file.path().to_string_lossy().contains(".test.ts"));
        let code = shipped.map(|file| (Path::new(VERSION).join(file.path()), file.contents()));
        code.chain([(MANIFEST.into(), self.manifest.as_bytes()), (ENTRY.into(), self.entry.as_bytes())])
    }
}

fn embedded<'a>(folder: &Dir<'a>) -> Vec<&'a File<'a>> {
    let files = |entry: &'a DirEntry<'a>| match entry {
        DirEntry::Dir(folder) => embedded(folder),
        DirEntry::File(file) => vec![file],
    };
    folder.entries().iter().flat_map(files).collect()
}
