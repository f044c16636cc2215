//! The PATH of a command that another machine runs here. The one that sshd gives often lacks tmux.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use pictl_os::ssh::USUAL_FOLDERS;
use pictl_protocol::home::expand_tilde;
use pictl_protocol::methods::daemon::GetSearchPath;

use super::CALL_TIMEOUT;
use crate::daemon::Daemon;
use crate::program;

/// Runs this command again with a fuller PATH, and returns only if it has that already.
pub fn complete() -> anyhow::Result<()> {
    let path = completed()?;
    if env::var_os("PATH").as_ref() == Some(&path) {
        return Ok(());
    }
    Err(program::replace_with(Command::new(program::own_path()?).args(env::args_os().skip(1)).env("PATH", path)))
}

/// Becomes a command that the daemon has named, and finds its program where the daemon would.
pub fn replace_with_daemons_command(argv: &[String]) -> anyhow::Error {
    let mut argv = argv.to_vec();
    if let Some(name) = argv.first_mut()
        && let Ok(found) = which::which_in(&name, completed().ok(), "/")
    {
        *name = found.to_string_lossy().into_owned();
    }
    program::replace_with_argv(&argv)
}

/// The daemon's folders, because its tmux is known to work, then this command's, then the usual ones.
fn completed() -> anyhow::Result<OsString> {
    let daemons = Daemon::call_if_running(&GetSearchPath {}, CALL_TIMEOUT).ok().flatten();
    let own = env::var_os("PATH").unwrap_or_default();
    let usual = USUAL_FOLDERS.into_iter().flat_map(expand_tilde);
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in
        daemons.iter().flat_map(|found| env::split_paths(&found.path)).chain(env::split_paths(&own)).chain(usual)
    {
        if folder.is_absolute() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    Ok(env::join_paths(folders)?)
}
