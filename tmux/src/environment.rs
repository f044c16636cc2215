//! What this process's environment says about tmux.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use pictl_os::subprocess::{self, Failure};
use pictl_protocol::ids::{PaneId, Pid, TmuxSessionId};

/// The oldest release of tmux that pictl works with, as its major and minor number.
pub const OLDEST_VERSION: (u32, u32) = (3, 2);

/// The tmux that this process runs in, from `$TMUX` and `$TMUX_PANE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enclosing {
    pub socket: String,
    pub server_pid: Pid,
    pub session: TmuxSessionId,
    /// A popup and a key binding have none.
    pub pane: Option<PaneId>,
}

/// What `tmux -V` says.
#[derive(Debug, PartialEq, Eq)]
pub struct Version {
    /// Such as `3.2a` or `next-3.6`.
    pub text: String,
    /// The major and the minor number. A build from source may have none.
    pub numbers: Option<(u32, u32)>,
}

impl Enclosing {
    /// `None` outside tmux.
    pub fn from_env() -> Option<Self> {
        Self::parse(&env::var("TMUX").ok()?, &env::var("TMUX_PANE").unwrap_or_default())
    }

    /// `tmux` is `socket,server pid,session number`. It is split from the right, because a path may hold commas.
    pub fn parse(tmux: &str, pane: &str) -> Option<Self> {
        let (rest, session) = tmux.rsplit_once(',')?;
        let (socket, server_pid) = rest.rsplit_once(',')?;
        Some(Self {
            socket: socket.into(),
            server_pid: server_pid.parse().ok()?,
            session: format!("${}", session.parse::<i64>().ok()?).into(),
            pane: (!pane.is_empty()).then(|| pane.into()),
        })
    }
}

impl Version {
    pub fn of(program: &Path, timeout: Duration) -> Result<Self, Failure> {
        Ok(Self::parse(&subprocess::run(Command::new(program).arg("-V"), &[], timeout)?))
    }

    pub(crate) fn parse(output: &str) -> Self {
        // The first word is the name that the program was called by.
        let text = output.split_whitespace().last().unwrap_or_default();
        let numbers = || {
            let (major, minor) = text.trim_matches(|c: char| !c.is_ascii_digit()).split_once('.')?;
            Some((major.parse().ok()?, minor.parse().ok()?))
        };
        Self { text: text.into(), numbers: numbers() }
    }
}

/// The socket that a bare `tmux` would reach from here.
pub fn default_socket() -> String {
    match Enclosing::from_env() {
        Some(enclosing) => enclosing.socket,
        None => socket_folder().join("default").to_string_lossy().into_owned(),
    }
}

/// The sockets of `tmux` and `tmux -L`, whether or not their servers still run.
pub fn sockets_in_default_folder() -> Vec<String> {
    let entries = fs::read_dir(socket_folder()).into_iter().flatten().flatten();
    let sockets = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket()));
    sockets.filter_map(|entry| entry.path().into_os_string().into_string().ok()).collect()
}

/// The folder of tmux's sockets, as the environment names it. This looks at no file.
pub fn default_folder() -> PathBuf {
    PathBuf::from(env::var_os("TMUX_TMPDIR").unwrap_or("/tmp".into())).join(folder_name())
}

fn folder_name() -> String {
    format!("tmux-{}", rustix::process::getuid().as_raw())
}

/// A real path, because that is what tmux puts in `$TMUX`.
fn socket_folder() -> PathBuf {
    let named = env::var_os("TMUX_TMPDIR").and_then(|folder| fs::canonicalize(folder).ok());
    let parent = named.or_else(|| fs::canonicalize("/tmp").ok()).unwrap_or_default();
    parent.join(folder_name())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_the_same_whatever_the_program_is_called() {
        assert_eq!(Version::parse("exe 3.3a\n"), Version::parse("tmux 3.3a\n"));
    }

    #[test]
    fn a_version_may_have_letters_around_its_numbers_or_no_numbers() {
        let numbers =
            ["tmux 3.2a\n", "tmux next-3.10", "tmux 3.4-rc", "tmux master"].map(|text| Version::parse(text).numbers);
        assert_eq!(numbers, [Some((3, 2)), Some((3, 10)), Some((3, 4)), None]);
    }
}
