//! Copying the files that git does not track, such as `.env`, into a new worktree.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path};

use anyhow::{Context, ensure};

/// A record has room for no more.
const MAX_FILES: usize = 32;
const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;

pub fn check_paths(paths: &[String]) -> anyhow::Result<()> {
    ensure!(paths.len() <= MAX_FILES, "`copy` in config.toml has over {MAX_FILES} files; have `setup` copy the rest");
    for path in paths {
        let is_plain =
            !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_plain, "`copy` in config.toml has \"{path}\"; use a path inside the repository, such as app/.env");
    }
    Ok(())
}

/// Returns the paths that were copied. A file that is missing, or that the branch has already, is passed over.
pub fn copy(paths: &[String], main_checkout: &Path, worktree: &Path) -> anyhow::Result<Vec<String>> {
    let mut copied = Vec::new();
    for path in paths {
        let source = main_checkout.join(path);
        if source.exists() && worktree.join(path).symlink_metadata().is_err() {
            copy_file(&source, worktree, Path::new(path))
                .with_context(|| format!("cannot copy {}", source.display()))?;
            copied.push(path.clone());
        }
    }
    Ok(copied)
}

/// The paths at which the worktree has what the main checkout has.
pub fn unchanged(paths: &[String], main_checkout: &Path, worktree: &Path) -> Vec<String> {
    let is_unchanged = |path: &&String| match (read(&main_checkout.join(path)), read(&worktree.join(path))) {
        (Ok(original), Ok(copy)) => original == copy,
        _ => false,
    };
    paths.iter().filter(is_unchanged).cloned().collect()
}

fn copy_file(source: &Path, worktree: &Path, relative: &Path) -> anyhow::Result<()> {
    let content = read(source)?;
    let target = worktree.join(relative);
    // A branch could otherwise have a secret written to any place that it links to.
    let has_link = relative.ancestors().any(|part| worktree.join(part).is_symlink());
    ensure!(!has_link, "the branch has a symbolic link on the way to {}", target.display());
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mode = source.metadata()?.permissions().mode() & 0o777;
    let mut file = File::options().write(true).create_new(true).mode(mode).open(&target)?;
    Ok(io::Write::write_all(&mut file, &content)?)
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let found = path.metadata()?;
    ensure!(found.is_file(), "it is not a plain file; have `setup` in config.toml copy it");
    ensure!(found.len() <= MAX_FILE_BYTES, "it is over 64 MiB; have `setup` in config.toml copy it");
    let mut content = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut content)?;
    Ok(content)
}
