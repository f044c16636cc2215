//! The caller's Pi: where it keeps things.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pictl_protocol::methods::sessions::{SavedSession, SessionDirs};
use serde_json::Value;

/// `$PI_CODING_AGENT_DIR`, else `~/.pi/agent`.
pub fn agent_dir() -> anyhow::Result<PathBuf> {
    expand(&variable("PI_CODING_AGENT_DIR").unwrap_or("~/.pi/agent".into()))
}

/// Fails if it has been deleted.
pub fn current_folder() -> anyhow::Result<PathBuf> {
    std::env::current_dir().context("the current folder is gone; change to another")
}

pub fn current_folder_as_text() -> anyhow::Result<String> {
    current_folder()?
        .into_os_string()
        .into_string()
        .ok()
        .context("the current folder's path is not UTF-8 text; rename it")
}

/// Where a Pi that was started here would keep its sessions.
///
/// This works in a deleted folder too. Whatever is about this folder alone checks [`current_folder`] first.
pub fn session_dirs(session_dir: Option<PathBuf>) -> anyhow::Result<SessionDirs> {
    let deleted_folder = || variable("PWD").filter(|folder| folder.is_absolute() && !folder.exists());
    let cwd = current_folder().ok().or_else(deleted_folder).unwrap_or("/".into());
    let agent_dir = agent_dir()?;
    let setting = |folder: &Path| Some(settings(folder)["sessionDir"].as_str()?.into());
    // This is the order in which Pi looks.
    let named = session_dir.or_else(|| variable("PI_CODING_AGENT_SESSION_DIR"));
    let named = named.or_else(|| setting(&cwd.join(".pi"))).or_else(|| setting(&agent_dir));
    let text = |path: PathBuf| path.to_string_lossy().into_owned();
    let in_cwd = |folder: PathBuf| if folder.starts_with("~") { folder } else { cwd.join(folder) };
    let session_dir = named.map(|folder| expand(&in_cwd(folder))).transpose()?.map(text);
    Ok(SessionDirs { cwd: text(cwd), agent_dir: Some(text(agent_dir)), session_dir })
}

/// Pi's `settings.json` in `folder`. Null where Pi would have none either.
pub fn settings(folder: &Path) -> Value {
    let text = std::fs::read_to_string(folder.join("settings.json")).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

/// Whether another extension is installed: as a package, by a path in the settings, or in Pi's own folder.
pub fn has_extension(agent_dir: &Path, name: &str) -> bool {
    let settings = settings(agent_dir);
    let sources = ["packages", "extensions"].iter().filter_map(|key| settings[key].as_array()).flatten();
    // A package is its source, or an object that has one.
    let mut sources = sources.filter_map(|source| source.as_str().or(source["source"].as_str()));
    let folder = agent_dir.join("extensions").join(name);
    sources.any(|source| names_extension(source, name))
        || ["index.ts", "index.js", "package.json"].iter().any(|entry| folder.join(entry).exists())
}

/// `source` is such as `npm:pi-rex@1.2`, `git:github.com/me/pi-rex` or a path.
fn names_extension(source: &str, name: &str) -> bool {
    source.split(['/', ':', '@']).any(|part| part == name)
}

/// The session's own folder. If that has gone, the current one, or else the home directory.
pub fn folder_to_resume_in(session: &SavedSession) -> String {
    let own = session.cwd.as_ref().map(PathBuf::from).filter(|folder| folder.is_dir());
    let folder = own.or_else(|| current_folder().ok()).or_else(std::env::home_dir).unwrap_or("/".into());
    folder.to_string_lossy().into_owned()
}

pub fn check_folder(cwd: &str) -> anyhow::Result<()> {
    ensure!(Path::new(cwd).is_dir(), "the folder {cwd} is missing; put it back and try again");
    Ok(())
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn expand(path: &Path) -> anyhow::Result<PathBuf> {
    Ok(match path.strip_prefix("~") {
        Ok(rest) => std::env::home_dir().context("cannot tell where your home directory is; set HOME")?.join(rest),
        Err(_) => std::path::absolute(path)?,
    })
}
