//! The settings under `[worktrees]`, for one repository. Only the user's own file is read, and never one of the repository.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use pictl_protocol::config::{Config, RepoSettings, WorktreesSettings};
use pictl_protocol::home::{Home, expand_tilde};

use super::copies;

/// `copy` has the very files in it. The notes name each setting that may be meant for this repository, and does nothing.
pub fn for_repository(main_checkout: &Path) -> anyhow::Result<(RepoSettings, Vec<String>)> {
    let all = read()?;
    let (mut own, mut notes) = (None, Vec::new());
    for (key, settings) in all.repos {
        let is_checkout = checkout_named(&key)?.is_some();
        if expand_tilde(&key)?.canonicalize().is_ok_and(|path| path == main_checkout) {
            own = Some(settings);
        } else if !is_checkout {
            notes.push(names_no_checkout(&key));
        }
    }
    let Some(own) = own else { return Ok((RepoSettings { folder: all.folder, ..RepoSettings::default() }, notes)) };
    let (copy, notes) = files_to_copy(&own, main_checkout)?;
    Ok((RepoSettings { folder: own.folder.or(all.folder), copy, ..own }, notes))
}

/// Names each setting that does nothing or is refused, for any repository.
pub fn mistakes() -> Vec<String> {
    let of_one = |key: &str, settings: &RepoSettings| match checkout_named(key)? {
        Some(main_checkout) => anyhow::Ok(files_to_copy(settings, &main_checkout)?.1),
        None => Ok(vec![names_no_checkout(key)]),
    };
    // The daemon names a file that cannot be read.
    let repos = read().unwrap_or_default().repos;
    repos
        .iter()
        .flat_map(|(key, settings)| of_one(key, settings).unwrap_or_else(|error| vec![error.to_string()]))
        .collect()
}

fn read() -> anyhow::Result<WorktreesSettings> {
    Ok(Config::read(&Home::from_env()?.config())?.worktrees)
}

/// `None` unless the key is the top of a repository. A linked worktree's `.git` names the folder `worktrees`.
fn checkout_named(key: &str) -> anyhow::Result<Option<PathBuf>> {
    let path = expand_tilde(key)?;
    ensure!(path.is_absolute(), "worktrees.repos.\"{key}\" in config.toml must be a path that starts with / or ~");
    let is_linked = |path: &Path| {
        let pointer = pictl_protocol::file::read(&path.join(".git"), 1).ok().flatten().unwrap_or_default();
        Path::new(String::from_utf8_lossy(&pointer).trim_end()).parent().is_some_and(|up| up.ends_with("worktrees"))
    };
    let is_top = |path: &PathBuf| path.join(".git").exists() && !is_linked(path) || path.join("HEAD").is_file();
    Ok(path.canonicalize().ok().filter(is_top))
}

fn names_no_checkout(key: &str) -> String {
    format!("worktrees.repos.\"{key}\" in config.toml is not the main checkout of a repository, so it is not used")
}

fn files_to_copy(settings: &RepoSettings, main_checkout: &Path) -> anyhow::Result<(Vec<String>, Vec<String>)> {
    let copies::Matches { paths, unmatched } = copies::find(&settings.copy, main_checkout)?;
    let note =
        |entry| format!("`copy` in config.toml has \"{entry}\", which matches no file in {}", main_checkout.display());
    Ok((paths, unmatched.iter().map(note).collect()))
}
