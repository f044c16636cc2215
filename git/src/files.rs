//! Looking at the user's files, and copying them without opening them to anyone new.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pictl_os::private_file;
use pictl_protocol::text::sanitize;
use rustix::fs::OFlags;
use serde::Serialize;
use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

use crate::Git;

const MAX_NAMED: usize = 10;

/// An ordinary file, each read of which goes through [`Git::call_on`].
pub(crate) struct Reader<'a> {
    git: &'a Git<'a>,
    path: &'a Path,
    file: File,
}

impl Git<'_> {
    /// Does not follow a link. A path that leads to nothing gives `None`.
    pub(crate) fn find(&self, path: &Path) -> io::Result<Option<Metadata>> {
        match self.call_on(path, || path.symlink_metadata()) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            found => found.map(Some),
        }
    }

    pub(crate) fn exists(&self, path: &Path) -> io::Result<bool> {
        Ok(self.find(path)?.is_some())
    }

    pub(crate) fn is_file(&self, path: &Path) -> io::Result<bool> {
        Ok(self.find(path)?.is_some_and(|found| found.is_file()))
    }

    pub(crate) fn has_entries(&self, path: &Path) -> io::Result<bool> {
        let is_folder = self.find(path)?.is_some_and(|found| found.is_dir());
        Ok(is_folder && self.call_on(path, || Ok(fs::read_dir(path)?.next().is_some()))?)
    }

    pub(crate) fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.call_on(path, || path.canonicalize())
    }

    pub(crate) fn open<'a>(&'a self, path: &'a Path) -> io::Result<Reader<'a>> {
        // A pipe of that name must not block.
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
        let open = || {
            let file = File::options().read(true).custom_flags(flags).open(path)?;
            if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("not a regular file")) }
        };
        Ok(Reader { git: self, path, file: self.call_on(path, open)? })
    }

    /// Its first `max_bytes`. A missing file has none.
    pub(crate) fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        if self.exists(path)? {
            self.open(path)?.take(max_bytes).read_to_end(&mut content)?;
        }
        Ok(content)
    }

    /// Whether `file` is an ordinary file with just these bytes.
    pub(crate) fn has_content(&self, file: &Path, content: &[u8]) -> io::Result<bool> {
        Ok(self.is_file(file)? && self.read(file, content.len() as u64 + 1)? == content)
    }

    /// Visits `root` and all below it, following no link. `visit` says whether to look into a folder.
    pub(crate) fn walk(
        &self,
        root: &Path,
        mut visit: impl FnMut(&DirEntry) -> anyhow::Result<bool>,
    ) -> anyhow::Result<()> {
        let mut entries = WalkDir::new(root).follow_root_links(false).into_iter();
        while let Some(entry) = self.call_on(root, || Ok(entries.next().transpose()?))? {
            self.check_wanted()?;
            if !visit(&entry)? && entry.file_type().is_dir() {
                entries.skip_current_dir();
            }
        }
        Ok(())
    }

    /// Copies the file `relative` from one checkout to another, whole or not at all. It replaces nothing.
    pub(crate) fn copy_file(&self, relative: &Path, from: &Path, to: &Path) -> anyhow::Result<()> {
        let mut folders: Vec<_> = relative.ancestors().skip(1).filter(|up| *up != Path::new("")).collect();
        while let Some(folder) = folders.pop() {
            let (original, copy) = (from.join(folder), to.join(folder));
            match self.find(&copy)? {
                // A branch could otherwise have a secret written to any place that it links to.
                Some(found) => ensure!(found.is_dir(), "there is a symbolic link or a file at {}", copy.display()),
                None => self.call_on(&copy, || create_folder_like(&copy, original.metadata()?.mode() | 0o700))?,
            }
        }
        let (source, target) = (from.join(relative), to.join(relative));
        let mut original = self.open(&source)?;
        let mut draft = self.call_on(&target, || NamedTempFile::new_in(target.parent().unwrap_or(to)))?;
        io::copy(&mut original, &mut draft)?;
        let mode = mode_like(&original.file.metadata()?, &draft.as_file().metadata()?);
        draft.as_file().set_permissions(Permissions::from_mode(mode))?;
        draft.as_file().sync_all()?;
        self.call_on(&target, || Ok(draft.persist_noclobber(&target).map(drop)?))?;
        // The original may be deleted next, so the copy has to outlast a power cut.
        for folder in relative.ancestors().skip(1).map(|folder| to.join(folder)) {
            self.call_on(&folder, || File::open(&folder))?.sync_all()?;
        }
        Ok(())
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.git.call_on(self.path, || self.file.read(buffer))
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
    private_file::write(path, &serde_json::to_vec(value)?).with_context(|| format!("cannot write {}", path.display()))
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
