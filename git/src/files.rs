//! Looking at the user's files, and copying them without opening them to anyone new.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::Path;

use anyhow::{Context, ensure};
use pictl_os::atomic_file::{self, Owner};
use pictl_os::disk::WalkedEntry;
use pictl_protocol::text::sanitize;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::Git;

const MAX_NAMED: usize = 10;

impl Git<'_> {
    /// Follows no link, and nor do the others here.
    pub(crate) fn exists(&self, path: &Path) -> io::Result<bool> {
        Ok(self.disk.find_entry(path)?.is_some())
    }

    pub(crate) fn is_file(&self, path: &Path) -> io::Result<bool> {
        Ok(self.disk.find_entry(path)?.is_some_and(|found| found.is_file()))
    }

    pub(crate) fn has_entries(&self, path: &Path) -> io::Result<bool> {
        let is_folder = self.disk.find_entry(path)?.is_some_and(|found| found.is_dir());
        Ok(is_folder && self.disk.call(path, || Ok(fs::read_dir(path)?.next().is_some()))?)
    }

    /// The first `max_bytes` of a file. A missing file has none.
    pub(crate) fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        if self.exists(path)? { self.disk.read(path, max_bytes) } else { Ok(Vec::new()) }
    }

    /// Whether `file` is an ordinary file with just these bytes.
    pub(crate) fn has_content(&self, file: &Path, content: &[u8]) -> io::Result<bool> {
        Ok(self.is_file(file)? && self.read(file, content.len() as u64 + 1)? == content)
    }

    /// Visits `root` and all below it, following no link. `visit` says whether to look into a folder.
    pub(crate) fn walk(
        &self,
        root: &Path,
        mut visit: impl FnMut(&WalkedEntry) -> anyhow::Result<bool>,
    ) -> anyhow::Result<()> {
        self.disk.walk(root, |entry| self.check_wanted().map_err(Into::into).and_then(|()| visit(entry)))
    }

    /// Copies the file `relative` from one checkout to another, whole or not at all. It replaces nothing.
    pub(crate) fn copy_file(&self, relative: &Path, from: &Path, to: &Path) -> anyhow::Result<()> {
        self.copy_folders_above(relative, from, to)?;
        let (source, target) = (from.join(relative), to.join(relative));
        let original = self.disk.open(&source)?;
        let mut draft = self.disk.call(&target, || NamedTempFile::new_in(target.parent().unwrap_or(to)))?;
        io::copy(&mut &original, &mut draft)?;
        let mode = mode_like(&original.metadata()?, &draft.as_file().metadata()?);
        draft.as_file().set_permissions(Permissions::from_mode(mode))?;
        draft.as_file().sync_all()?;
        self.disk.call(&target, || Ok(draft.persist_noclobber(&target).map(drop)?))?;
        // The original may be deleted next, so the copy has to outlast a power cut.
        for folder in relative.ancestors().skip(1).map(|folder| to.join(folder)) {
            self.disk.call(&folder, || File::open(&folder))?.sync_all()?;
        }
        Ok(())
    }

    /// As [`copy_file`](Self::copy_file), but a link stays a link.
    pub(crate) fn copy_file_or_link(&self, relative: &Path, from: &Path, to: &Path) -> anyhow::Result<()> {
        let (source, target) = (from.join(relative), to.join(relative));
        if !self.disk.symlink_metadata(&source)?.is_symlink() {
            return self.copy_file(relative, from, to);
        }
        self.copy_folders_above(relative, from, to)?;
        Ok(self.disk.call(&target, || symlink(source.read_link()?, &target))?)
    }

    fn copy_folders_above(&self, relative: &Path, from: &Path, to: &Path) -> anyhow::Result<()> {
        let mut folders: Vec<_> = relative.ancestors().skip(1).filter(|up| *up != Path::new("")).collect();
        while let Some(folder) = folders.pop() {
            let (original, copy) = (from.join(folder), to.join(folder));
            match self.disk.find_entry(&copy)? {
                // A branch could otherwise have a secret written to any place that it links to.
                Some(found) => ensure!(found.is_dir(), "there is a symbolic link or a file at {}", copy.display()),
                None => self.disk.call(&copy, || {
                    create_folder_like(&copy, 0o700)?;
                    // The daemon's umask is not the user's.
                    let (original, own) = (original.metadata()?, copy.metadata()?);
                    fs::set_permissions(&copy, Permissions::from_mode(own.mode() & 0o7700 | mode_like(&original, &own)))
                })?,
            }
        }
        Ok(())
    }
}

/// The original's mode, without what it would give to another group.
pub(crate) fn mode_like(original: &Metadata, copy: &Metadata) -> u32 {
    let mode = original.mode() & 0o777;
    if original.gid() == copy.gid() { mode } else { mode & (0o707 | mode << 3) }
}

/// Makes the missing folders above it too.
pub(crate) fn create_folder_like(folder: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(mode & 0o777).create(folder)
}

pub(crate) fn save(path: &Path, value: &impl Serialize) -> anyhow::Result<()> {
    let json = serde_json::to_vec(value)?;
    atomic_file::write(path, &json[..], Owner::Command).with_context(|| format!("cannot write {}", path.display()))
}

/// `a, b and 12 more`.
pub fn some_of(paths: &[impl AsRef<Path>]) -> String {
    let name = |path: &Path| sanitize(&path.to_string_lossy()).into_owned();
    let named: Vec<_> = paths.iter().take(MAX_NAMED).map(|path| name(path.as_ref())).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
