//! Which of the files that git does not track, such as `.env`, are copied into a new worktree.

use std::path::{Component, Path, PathBuf};

use anyhow::ensure;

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
            let is_small_file = main_checkout
                .join(&path)
                .metadata()
                .is_ok_and(|found| found.is_file() && found.len() <= MAX_FILE_BYTES);
            ensure!(
                is_small_file,
                "`copy` in config.toml has {path}, which is not a plain file of at most 64 MiB; have `setup` copy it"
            );
            if !matches.paths.contains(&path) {
                matches.paths.push(path);
            }
        }
    }
    let count = matches.paths.len();
    ensure!(count <= MAX_FILES, "`copy` in config.toml names over {MAX_FILES} files; have `setup` copy the rest");
    Ok(matches)
}

fn files_like(pattern: &str, main_checkout: &Path) -> Vec<String> {
    let names = files_matching(pattern, main_checkout).filter_map(|path| path.into_os_string().into_string().ok());
    names.filter(|path| !Path::new(path).starts_with(".git")).take(MAX_FILES + 1).collect()
}

/// The files in `folder` that match, relative to it. Text that is no valid pattern matches nothing.
pub fn files_matching<'a>(pattern: &str, folder: &'a Path) -> impl Iterator<Item = PathBuf> + use<'a> {
    let whole = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    let files = glob::glob(&whole).into_iter().flatten().flatten().filter(|path| path.is_file());
    files.filter_map(move |path| Some(path.strip_prefix(folder).ok()?.to_owned()))
}
