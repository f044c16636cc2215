//! The variables that a login has, as against those that a command, a project or an agent adds.
//!
//! A tmux server and the daemon outlive the command that starts them, and serve every project. They get only these.

use std::ffi::OsString;

const NAMES: &str = "HOME USER LOGNAME SHELL PATH MAIL TZ TMPDIR LANG LANGUAGE LOCALE_ARCHIVE TERM TERMINFO \
    TERMINFO_DIRS COLORTERM EDITOR VISUAL ENV ZDOTDIR TMUX_TMPDIR PICTL_HOME DISPLAY WAYLAND_DISPLAY XAUTHORITY \
    DBUS_SESSION_BUS_ADDRESS KRB5CCNAME __CF_USER_TEXT_ENCODING SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS SSH_CLIENT \
    SSH_CONNECTION";
const PREFIXES: [&str; 3] = ["LC_", "XDG_", "WSL"];

pub fn has_variable(name: &str) -> bool {
    NAMES.split_whitespace().any(|listed| listed == name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Those of this process's variables that a login has.
pub fn variables() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(has_variable))
}
