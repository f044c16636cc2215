//! A link to this program in a folder on the PATH, for an installation that is in no such folder.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, ensure};
use pictl_protocol::home::expand_tilde;
use rustix::fs::{Access, access};

use super::users_file;

pub struct Link {
    pub path: PathBuf,
    pub is_new: bool,
    pub is_on_path: bool,
    /// Another pictl that comes before it on the PATH.
    pub hidden_by: Option<PathBuf>,
}

/// Uses the first suitable folder that is on the PATH, and otherwise `~/.local/bin`.
pub fn add() -> anyhow::Result<Link> {
    let program = env::current_exe()?.canonicalize()?;
    let on_path: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let folders = candidate_folders()?;
    let is_usable =
        |folder: &&PathBuf| on_path.contains(folder) && (!folder.exists() || access(*folder, Access::WRITE_OK).is_ok());
    let usable = folders.iter().find(is_usable);
    let folder = usable.unwrap_or(&folders[0]);
    let path = folder.join("pictl");
    let is_this_program = |path: &Path| path.canonicalize().is_ok_and(|target| target == program);
    let is_new = !is_this_program(&path);
    if is_new {
        // A link that leads nowhere is left of an installation that has gone.
        ensure!(!path.exists(), "{} is another installation of pictl; remove it, or use that one", path.display());
        replace(&path, &program).with_context(|| format!("cannot make the link {}", path.display()))?;
    }
    let hidden_by = which::which("pictl").ok().filter(|first| !is_this_program(first));
    Ok(Link { path, is_new, is_on_path: usable.is_some(), hidden_by })
}

/// Returns the links that were removed. A package manager's own are relative, and so stay.
pub fn remove() -> anyhow::Result<Vec<PathBuf>> {
    let program = env::current_exe()?.canonicalize()?;
    let mut removed = Vec::new();
    for link in candidate_folders()?.into_iter().map(|folder| folder.join("pictl")) {
        if link.read_link().is_ok_and(|target| target == program) {
            users_file::delete(&link)?;
            removed.push(link);
        }
    }
    Ok(removed)
}

/// A fresh Mac has neither of the first two on its PATH, but whoever has Pi has Pi's folder there.
fn candidate_folders() -> anyhow::Result<Vec<PathBuf>> {
    let beside_pi = which::which("pi").ok().and_then(|pi| pi.parent().map(Path::to_owned));
    Ok([expand_tilde("~/.local/bin")?, expand_tilde("~/bin")?].into_iter().chain(beside_pi).collect())
}

fn replace(link: &Path, target: &Path) -> std::io::Result<()> {
    link.parent().map_or(Ok(()), fs::create_dir_all)?;
    if link.is_symlink() {
        fs::remove_file(link)?;
    }
    symlink(target, link)
}
