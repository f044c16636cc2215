//! A file among the user's settings: one of pictl's, or one of their own in which set-up changes one line.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use anyhow::{Context, ensure};
use pictl_os::atomic_file::{self, Owner};

const MAX_MIB: u64 = 4;

/// `None` if nothing has that name.
pub fn read(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    pictl_protocol::file::read(path, MAX_MIB).with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file that is all pictl's, so that a program that is starting never loads half of it.
pub fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    atomic_file::write(path, text.as_bytes(), Owner::User).with_context(|| format!("cannot write {}", path.display()))
}

/// Changes a file of the user's own in place, so that its links of both kinds, its owner and its attributes stay.
/// If that fails, as on a full disk, the file gets its old content back.
pub fn write(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    let old = read(path)?.unwrap_or_default();
    ensure!(!path.metadata().is_ok_and(|found| found.permissions().readonly()), "it is read-only");
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    let same = old.iter().zip(content).take_while(|(old, new)| old == new).count();
    let write_rest = |whole: &[u8]| -> io::Result<()> {
        file.write_all_at(&whole[same..], same as u64)?;
        file.set_len(whole.len() as u64)?;
        file.sync_all()
    };
    Ok(write_rest(content).inspect_err(|_| drop(write_rest(&old)))?)
}

/// Removes a file that set-up made. If the user has linked it since, it stays, with `empty` in it.
pub fn remove(path: &Path, empty: &[u8]) -> anyhow::Result<()> {
    let found = path.symlink_metadata()?;
    if found.is_symlink() || found.nlink() > 1 { write(path, empty) } else { Ok(std::fs::remove_file(path)?) }
}

/// Deletes a file or a link, unless it has gone already.
pub fn delete(path: &Path) -> anyhow::Result<()> {
    match std::fs::remove_file(path) {
        Err(_) if path.symlink_metadata().is_err() => Ok(()),
        outcome => outcome.with_context(|| format!("cannot remove {}", path.display())),
    }
}
