//! The line in the user's `tmux.conf` that loads the plugin. All else in that file is kept byte for byte.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

/// Ends the line that set-up wrote, and tells it from one that the user wrote.
const MARK: &str = " # added by `pictl setup --tmux`";
/// A line that has one of these loads the plugin: by our command, in its earlier form, or through TPM.
const LOADERS: [&str; 4] = ["tmux --load", "pictl tmux", "/pictl'", "/pictl\""];

pub enum Added {
    To(PathBuf),
    AlreadyIn(PathBuf),
}

/// Puts `command` at the end of the file that tmux reads last, so that it comes after any theme.
pub fn add(command: &str) -> anyhow::Result<Added> {
    let line = format!("{command}{MARK}\n");
    let files = existing_files()?;
    for file in &files {
        let text = read(file)?;
        let is_current = |found: &[u8]| found.trim_ascii_end() == line.trim_end().as_bytes();
        if lines(&text).any(|found| is_current(found) || is_users_own_loader(found)) {
            return Ok(Added::AlreadyIn(file.clone()));
        }
    }
    // A line that an earlier set-up wrote may name a pictl that has moved.
    remove()?;
    let file = files.last().cloned().map_or_else(|| home().map(|home| home.join(".tmux.conf")), Ok)?;
    let mut text = read(&file)?;
    if text.last().is_some_and(|&last| last != b'\n') {
        text.push(b'\n');
    }
    text.extend(line.as_bytes());
    replace(&file, &text)
        .with_context(|| format!("cannot change {}; add this line to it yourself: {command}", file.display()))?;
    Ok(Added::To(file))
}

/// Returns the files that had our line.
pub fn remove() -> anyhow::Result<Vec<PathBuf>> {
    let mut changed = Vec::new();
    for file in existing_files()? {
        let text = read(&file)?;
        let kept: Vec<u8> = lines(&text).filter(|line| !is_ours(line)).flatten().copied().collect();
        if kept.len() == text.len() {
            continue;
        }
        // Set-up made a file that has nothing else.
        let removed = if kept.is_empty() && !file.is_symlink() {
            fs::remove_file(&file).map_err(Into::into)
        } else {
            replace(&file, &kept)
        };
        removed.with_context(|| format!("cannot change {}; remove pictl's line from it yourself", file.display()))?;
        changed.push(file);
    }
    Ok(changed)
}

/// In the order in which tmux reads them.
fn existing_files() -> anyhow::Result<Vec<PathBuf>> {
    let home = home()?;
    let named = std::env::var_os("XDG_CONFIG_HOME").map(|folder| Path::new(&folder).join("tmux/tmux.conf"));
    let places = [Some(home.join(".tmux.conf")), named, Some(home.join(".config/tmux/tmux.conf"))];
    Ok(places.into_iter().flatten().filter(|file| file.is_file()).collect())
}

fn home() -> anyhow::Result<PathBuf> {
    std::env::home_dir().context("cannot tell where your home directory is; set HOME")
}

fn read(file: &Path) -> anyhow::Result<Vec<u8>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.with_context(|| format!("cannot read {}", file.display())),
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn is_ours(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(MARK.as_bytes())
}

fn is_users_own_loader(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(line);
    !is_ours(line) && !text.trim_start().starts_with('#') && LOADERS.iter().any(|loader| text.contains(loader))
}

/// A link into a repository of dotfiles stays a link, and a full disk leaves the file whole.
fn replace(file: &Path, text: &[u8]) -> anyhow::Result<()> {
    if !file.exists() {
        return Ok(fs::write(file, text)?);
    }
    let real = file.canonicalize()?;
    let permissions = real.metadata()?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");
    let mut draft = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(Path::new("/")))?;
    draft.write_all(text)?;
    draft.as_file().set_permissions(permissions)?;
    draft.persist(real)?;
    Ok(())
}
