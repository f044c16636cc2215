//! The variables that a login has, as against those that a command, a project or an agent adds.
//!
//! A tmux server and the daemon outlive the command that starts them, and serve every project. They get only these.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use pictl_protocol::text::is_among;

const NAMES: &str = "HOME USER LOGNAME SHELL PATH MAIL TZ TMPDIR LANG LANGUAGE LOCALE_ARCHIVE TERM TERMINFO \
    TERMINFO_DIRS COLORTERM EDITOR VISUAL ENV ZDOTDIR TMUX_TMPDIR PICTL_HOME DISPLAY WAYLAND_DISPLAY XAUTHORITY \
    DBUS_SESSION_BUS_ADDRESS KRB5CCNAME __CF_USER_TEXT_ENCODING SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS SSH_CLIENT \
    SSH_CONNECTION LC_* XDG_* WSL*";

pub fn has_variable(name: &str) -> bool {
    is_among(name, NAMES)
}

/// The variables of this process that a login has.
pub fn variables() -> impl Iterator<Item = (OsString, OsString)> {
    let variables = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(has_variable));
    variables.map(|(name, value)| if name == "PATH" { (name, without_projects(value)) } else { (name, value) })
}

/// Takes out what direnv or a virtual environment has added, since nothing would be left to undo that.
fn without_projects(search_path: OsString) -> OsString {
    // direnv puts a dash before its folder.
    let folder = |name| Some(PathBuf::from(env::var(name).ok()?.trim_start_matches('-')));
    let is_project =
        |folder: &PathBuf| folder.is_absolute() && !env::home_dir().is_some_and(|home| home.starts_with(folder));
    let projects: Vec<_> = ["DIRENV_DIR", "VIRTUAL_ENV"].into_iter().filter_map(folder).filter(is_project).collect();
    let kept =
        env::split_paths(&search_path).filter(|entry| !projects.iter().any(|project| entry.starts_with(project)));
    env::join_paths(kept).unwrap_or(search_path)
}
