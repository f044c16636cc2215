//! Nothing in a new worktree is open to anyone who cannot reach its original in the main checkout.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use crate::files::{create_folder_like, mode_like};
use crate::{Checkout, Git};

/// Makes the worktree's folder, for now for the user alone.
pub fn create_private(git: &Git, top: &Path, main_checkout: &Path) -> anyhow::Result<()> {
    if let Some(parent) = top.parent().filter(|parent| !parent.exists()) {
        create_folder_like(parent, main_checkout.metadata()?.mode() | 0o700)?;
        if Checkout::containing(git, parent).is_ok() {
            // `git add` in the checkout around them would otherwise take the worktrees in.
            fs::write(parent.join(".gitignore"), "/*\n")?;
        }
    }
    Ok(create_folder_like(top, 0o700)?)
}

/// Gives the worktree's folder the mode of the main checkout, once each file and folder in it is as private as its original.
pub fn match_permissions(git: &Git, top: &Path, main_checkout: &Path) -> anyhow::Result<()> {
    let own = top.metadata()?;
    let mut mode = mode_like(&main_checkout.metadata()?, &own);
    for folder in main_checkout.ancestors().take_while(|folder| !top.starts_with(folder)) {
        // Whoever cannot pass through a folder above the original cannot reach that.
        let may_enter = mode_like(&folder.metadata()?, &own) & 0o011;
        mode &= may_enter * 0o7;
    }
    // A bare repository has no originals.
    if mode & 0o077 != 0 && main_checkout.join(".git").exists() {
        git.walk(top, |entry| {
            let original = main_checkout.join(entry.path().strip_prefix(top)?).metadata();
            let Ok(original) = original else { return Ok(false) };
            if entry.file_type() == original.file_type() {
                restrict_like(entry.path(), &entry.metadata()?, &original)?;
            }
            Ok(true)
        })?;
    }
    Ok(fs::set_permissions(top, Permissions::from_mode(own.mode() & 0o7700 | mode & 0o077))?)
}

fn restrict_like(path: &Path, own: &Metadata, original: &Metadata) -> io::Result<()> {
    let excess = own.mode() & 0o077 & !mode_like(original, own);
    if excess == 0 { Ok(()) } else { fs::set_permissions(path, Permissions::from_mode(own.mode() & !excess)) }
}
