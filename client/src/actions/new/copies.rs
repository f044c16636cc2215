//! Copying the files that git does not track, such as `.env`, into a new worktree.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};

/// A record has room for no more.
const MAX_FILES: usize = 32;
const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;

/// What the setting `copy` names in a main checkout.
#[derive(Default)]
pub struct Matches {
    /// Relative to the main checkout.
    pub paths: Vec<String>,
    /// The entries that name no file.
    pub unmatched: Vec<String>,
}

/// An entry is a path or, if nothing has that very name, a pattern such as `.env*`.
pub fn find(entries: &[String], main_checkout: &Path) -> anyhow::Result<Matches> {
    let mut matches = Matches::default();
    for entry in entries {
        let path: PathBuf = Path::new(entry).components().filter(|part| *part != Component::CurDir).collect();
        let is_inside =
            path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_inside, "`copy` in config.toml has \"{entry}\"; use a path inside the repository, such as app/.env");
        let path = path.to_string_lossy().into_owned();
        let found = if main_checkout.join(&path).exists() { vec![path] } else { files_like(&path, main_checkout) };
        if found.is_empty() {
            matches.unmatched.push(entry.clone());
        }
        for path in found {
            if !matches.paths.contains(&path) {
                matches.paths.push(path);
            }
        }
    }
    let count = matches.paths.len();
    ensure!(count <= MAX_FILES, "`copy` in config.toml names over {MAX_FILES} files; have `setup` copy the rest");
    Ok(matches)
}

/// Text that is no valid pattern matches nothing.
fn files_like(pattern: &str, main_checkout: &Path) -> Vec<String> {
    let whole = format!("{}/{pattern}", glob::Pattern::escape(&main_checkout.to_string_lossy()));
    let files = glob::glob(&whole).into_iter().flatten().flatten().filter(|path| path.is_file());
    let relative = files.filter_map(|path| Some(path.strip_prefix(main_checkout).ok()?.to_str()?.to_owned()));
    relative.filter(|path| !Path::new(path).starts_with(".git")).take(MAX_FILES + 1).collect()
}

/// Returns the paths that were copied. A file that the branch has already is passed over.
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
